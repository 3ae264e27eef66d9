"""The user is one person, whatever a chat calls them."""

from collections.abc import Collection

from personagraph.facts import Statement
from personagraph.memory.account import Account
from personagraph.memory.marks import Marks
from personagraph.readers.roles import USER_ROLES
from personagraph.words import goes_by

USER = "user"


def note_name(marks: Marks, me: str) -> None:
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
