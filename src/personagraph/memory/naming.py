"""Whom a name means. The user is one person, whatever a chat calls them."""

import re
from collections.abc import Callable, Collection

from personagraph.errors import OptionError
from personagraph.facts import Statement
from personagraph.memory.account import Account
from personagraph.memory.marks import Marks
from personagraph.mentions import description, is_description, owner_and_role
from personagraph.readers.roles import USER_ROLES
from personagraph.relations import RelationTable
from personagraph.settling.cast import Cast
from personagraph.words import goes_by, plain_words

USER = "user"

_MY = re.compile(r"\A[Mm]y (?=[a-z])")  # not My Linh


def in_third_person(mention: str) -> str:
    """A caller's "me" is `user`, and "my sister" is `user's sister`."""
    mention = mention.strip()
    return USER if mention.casefold() in ("i", "me", "myself") else _MY.sub(description(USER, ""), mention)


def note_name(marks: Marks, me: str, speakers: Collection[str]) -> None:
    """A name cannot be taken back, so a new one is refused if it would split the user or join them to someone else."""
    if _is_user(me, marks):
        return
    alike = {name for name in speakers if _begin_alike(name, me)}
    speaks = any(marks.of_name("name", name) == marks.of_name("name", me) for name in speakers)
    if not speaks and not all(_is_user(name, marks) for name in alike):
        raise OptionError("me is only partly a speaker's name. Give their whole name, just as the chat has it.")
    if speaks and any(marks.of_name("name", name) in marks for name in set(speakers) - alike):
        raise OptionError("another speaker in this chat is already the user. If both are, give them one name first.")
    marks.add(marks.of_name("name", me))
    marks.add(marks.of_name("first name", me.split()[0]))


def renamed(mention: str, marks: Marks, speakers: Collection[str] = ()) -> str:
    """`user` for Ana, and `user's sister` for hers. A first name counts unless another of `speakers` has it."""
    if _is_user(mention, marks):
        return USER
    if marks.of_name("first name", mention) in marks:
        return mention if any(goes_by(name, mention) and not _is_user(name, marks) for name in speakers) else USER
    parts = owner_and_role(mention)
    return description(renamed(parts[0], marks, speakers), parts[1]) if parts else mention


def with_user_renamed(statement: Statement, account: Account, speakers: Collection[str] = ()) -> Statement:
    speakers = {*speakers, *(quote.speaker for quote in statement.evidence)}
    marks, relation = account.marks, account.relations[statement.relation]
    names_a_person = "people" in relation.groups and relation.object_kind != "name"  # a pet's name is not one
    evidence = tuple(
        quote.model_copy(update={"speaker": USER}) if _is_user(quote.speaker, marks) else quote
        for quote in statement.evidence
    )
    value = renamed(statement.object, marks, speakers) if names_a_person else statement.object
    subject = renamed(statement.subject, marks, speakers)
    return statement.model_copy(update={"subject": subject, "object": value, "evidence": evidence})


def who_is_who(statements: list[Statement], relations: RelationTable, *asked: str) -> Callable[[str], str]:
    """The person whom each mention means. `asked` may be one that no statement has, such as `user's wife` for Jo."""
    cast = Cast(relations, filter(is_description, asked))
    cast.learn(statements)

    def who(mention: str) -> str:
        try:
            return cast[mention]
        except KeyError:
            return mention

    return who


def _is_user(name: str, marks: Marks) -> bool:
    return name.casefold() in USER_ROLES or marks.of_name("name", name) in marks


def _begin_alike(one: str, other: str) -> bool:
    """Whether one name is the other, or its first words."""
    shorter, longer = sorted((plain_words(name) or [name] for name in (one, other)), key=len)
    return longer[: len(shorter)] == shorter
