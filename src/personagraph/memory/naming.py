"""The user is one person, whatever a chat calls them."""

import re
from collections.abc import Collection

from personagraph.errors import OptionError
from personagraph.facts import Statement
from personagraph.memory.account import Account
from personagraph.memory.marks import Marks
from personagraph.readers.roles import USER_ROLES
from personagraph.words import goes_by

USER = "user"

_MY = re.compile(r"\A[Mm]y (?=[a-z])")  # not My Linh


def in_third_person(mention: str) -> str:
    """A caller's "me" is `user`, and "my sister" is `user's sister`."""
    mention = mention.strip()
    return USER if mention.casefold() in ("i", "me", "myself") else _MY.sub(f"{USER}'s ", mention)


def note_name(marks: Marks, me: str, speakers: Collection[str]) -> None:
    """A name cannot be taken back, so a new one is refused if it would split the user or join them to someone else."""
    if _is_user(me, marks):
        return
    speaks = any(name.casefold() == me.casefold() for name in speakers)
    if not speaks and any(goes_by(name, me) and not _is_user(name, marks) for name in speakers):
        raise OptionError("me is only the first name of a speaker. Give their whole name, as the chat has it.")
    known = [name for name in speakers if marks.of_name("name", name) in marks]
    if speaks and any(not (goes_by(name, me) or goes_by(me, name)) for name in known):
        raise OptionError("another speaker in this chat is already the user. If both are, give them one name first.")
    marks.add(marks.of_name("name", me))
    marks.add(marks.of_name("first name", me.split()[0]))


def renamed(mention: str, marks: Marks, speakers: Collection[str] = ()) -> str:
    """`user` for Ana, and `user's sister` for hers. A first name counts unless another of `speakers` has it."""
    if _is_user(mention, marks):
        return USER
    if marks.of_name("first name", mention) in marks:
        return mention if any(goes_by(name, mention) and not _is_user(name, marks) for name in speakers) else USER
    owner, owns, who = mention.rpartition("'s ")
    return renamed(owner, marks, speakers) + owns + who if owner else mention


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


def _is_user(name: str, marks: Marks) -> bool:
    return name.casefold() in USER_ROLES or marks.of_name("name", name) in marks
