"""The public way to remember people."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from os import PathLike
from types import EllipsisType
from typing import Any, Self, get_args

from pydantic_core import to_jsonable_python

from personagraph.conversation import Turn
from personagraph.credentials import without_credentials
from personagraph.errors import InputError, OptionError, PersonagraphError
from personagraph.extractor import Extractor
from personagraph.facts import Changes, Evidence, Statement, Status
from personagraph.memory import forgetting
from personagraph.memory.account import Account, Kept, user_row
from personagraph.memory.arguments import checked_messages, checked_name, checked_time
from personagraph.memory.database import NO_USER, Database
from personagraph.memory.intake import Intake
from personagraph.memory.naming import USER, in_third_person, renamed, who_is_who, with_user_renamed
from personagraph.memory.prompt import prompt
from personagraph.memory.vocabulary import Vocabulary, define
from personagraph.mentions import is_description
from personagraph.profile import Selection, involving
from personagraph.readers import ConversationLike
from personagraph.results import Facts

REMEMBERED = "remembered"  # the conversation that holds what `remember` is told


class Memory:
    """What is known of each user and the people around them. Safe to share between threads and processes.

    Args:
        database: A path, or a SQLite or PostgreSQL URL. It is created or upgraded on opening.
        extractor: Decides the model, the least score, and the relations that are shown or never stored. Its own
            relations are stored, each in place of any with that name, and those stored earlier are found too.
    """

    def __init__(self, database: str | PathLike[str] = "people.db", *, extractor: Extractor | None = None) -> None:
        extractor = extractor or Extractor()
        if extractor.infers:
            raise OptionError("a Memory stores only what is stated. Give it an extractor without infer=True.")
        self._database = Database(database)
        try:
            if extractor.relations.own:
                with self._database.transaction(NO_USER, writes=True) as connection:
                    define(connection, extractor.relations.own)
            with self._database.transaction(NO_USER) as connection:  # apart, since the model may take a while
                self._vocabulary = Vocabulary(extractor).current(connection)
        except PersonagraphError:
            self.close()
            raise

    @property
    def extractor(self) -> Extractor:
        """The one that was given, with the relations that the store held at the last call."""
        return self._vocabulary.extractor

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    def check(self) -> None:
        """Raise StoreError unless the database answers, and is one that this release can use."""
        self._database.is_current()

    def add(
        self,
        messages: ConversationLike,
        *,
        user_id: str,
        conversation_id: str | None = None,
        time: datetime | str | None = None,
        me: str | None = None,
    ) -> Changes:
        """Learn from the messages that are new. `time` dates those without one; `me` is the user's name in a chat."""
        checked_name("user_id", user_id)
        conversation = checked_messages(messages)
        name = checked_name("conversation_id", conversation.id if conversation_id is None else conversation_id)
        time, me = checked_time("time", time), None if me is None else checked_name("me", me)
        if not conversation.turns:
            return Changes()
        intake = Intake(name, conversation.turns, time, me)
        with self._account(user_id) as (account, vocabulary):
            plan = intake.plan(account)
        intake.read(plan, vocabulary.extractor)
        with self._account(user_id, writes=True) as (account, vocabulary):
            intake.store(account, plan, vocabulary.extractor)
            return _saved(account, vocabulary)

    def remember(
        self,
        subject: str,
        relation: str,
        object: str,
        *,
        user_id: str,
        status: Status = "present",
        time: datetime | str | None = None,
    ) -> Changes:
        """State a fact, as if it had been said. A `status` of `past` ends it, and `retracted` removes it."""
        subject, value = in_third_person(checked_name("subject", subject)), checked_name("object", object).strip()
        if status not in get_args(Status):
            raise OptionError(f"status must be one of {', '.join(get_args(Status))}")
        time = checked_time("time", time) or datetime.now(UTC)
        with self._account(user_id, writes=True) as (account, vocabulary):
            text = _sentence(subject, checked_name("relation", relation), value, vocabulary.extractor.selection)
            if account.relations[relation].object_kind == "person":
                value = in_third_person(value)
            thread = account.thread(REMEMBERED)
            account.put_thread(REMEMBERED, thread.model_copy(update={"length": thread.length + 1}))
            quote = Evidence(
                conversation=REMEMBERED, turn=thread.length, speaker=USER, start=0, end=len(text), text=text, time=time
            )
            statement = Statement(subject=subject, relation=relation, object=value, status=status, evidence=(quote,))
            account.add_statements([Kept(account.marks.digest(text), with_user_renamed(statement, account))])
            return _saved(account, vocabulary)

    def facts(
        self,
        *,
        user_id: str,
        person: str | None = None,
        relation: str | None = None,
        history: bool = False,
        at: datetime | str | None = None,
    ) -> Facts:
        """The current facts, or with `history` the past ones too. `at` leaves out what was said after that time."""
        at = checked_time("at", at)
        with self._account(user_id) as (account, vocabulary):
            facts = vocabulary.profiles.facts_at(account, at) if at else vocabulary.profiles.facts(account)
            if person is not None:
                asked = renamed(in_third_person(checked_name("person", person)), account.marks)
                if is_description(asked):
                    asked = who_is_who(account.statements(), account.relations, asked)(asked)
                facts = involving(facts, asked)
        if relation is not None:
            names = account.relations.named([checked_name("relation", relation)])
            facts = facts.where(lambda fact: fact.relation in names)
        return facts.where(lambda fact: history or not fact.past)

    def context(self, *, user_id: str, query: str | None = None, max_chars: int = 1000) -> str:
        """The current facts as lines for a prompt, those that bear on `query` first."""
        if not isinstance(max_chars, int) or max_chars < 0:
            raise OptionError("max_chars must be a whole number, 0 or more")
        if not isinstance(query, str | None):
            raise OptionError("query must be a string")
        with self._account(user_id) as (account, vocabulary):
            facts = [fact for fact in vocabulary.profiles.facts(account) if not fact.past]
        return prompt(vocabulary.topics.ranked(facts, query or ""), account.relations, max_chars)

    def export(self, *, user_id: str) -> dict[str, Any]:
        """Everything that is held for the user, ready for `json.dump`. Hashes are only counted."""
        with self._account(user_id) as (account, vocabulary):
            threads = sorted(account.threads(), key=lambda thread: thread.id or "")
            statements = account.statements()
            used = {statement.relation for statement in statements}
            held = {
                "user_id": user_id,
                "facts": vocabulary.profiles.facts(account),
                "statements": statements,
                "relations": [each.without_examples for each in account.relations.own if each.name in used],
                "conversations": [thread.model_dump(exclude={"cursor"}) for thread in threads],
                "hashes": len(account.marks),
            }
        return dict(to_jsonable_python(held))

    def forget(
        self,
        *,
        user_id: str,
        person: str | EllipsisType = ...,
        conversation_id: str | EllipsisType = ...,
        fact_id: str | EllipsisType = ...,
    ) -> Changes:
        """Erase one person, conversation or fact, or else the whole user. Tells what is gone and what holds again.

        None is refused, so that a look-up that found nothing cannot erase the user.
        """
        given = {"person": person, "conversation_id": conversation_id, "fact_id": fact_id}
        chosen = [checked_name(name, value) for name, value in given.items() if value is not ...]
        if len(chosen) > 1:
            raise OptionError("give only one of person, conversation_id and fact_id")
        with self._account(user_id, writes=True) as (account, vocabulary):
            facts = vocabulary.profiles.facts(account)
            if account.exists and chosen:
                if person is not ...:
                    forgetting.forget_person(account, in_third_person(person))
                if conversation_id is not ...:
                    forgetting.forget_conversation(account, conversation_id)
                if fact := next((fact for fact in facts if fact.id == fact_id), None):
                    forgetting.forget_fact(account, fact)
                changes = _saved(account, vocabulary)
            else:
                account.erase()
                vocabulary.profiles.drop(user_id)
                changes = Changes(removed=tuple(facts))
        self._database.scrub()
        return changes

    @contextmanager
    def _account(self, user_id: str, *, writes: bool = False) -> Iterator[tuple[Account, Vocabulary]]:
        with self._database.transaction(checked_name("user_id", user_id), writes=writes) as connection:
            row, vocabulary = user_row(connection, user_id), self._vocabulary
            if not row or (row.definitions or b"") != vocabulary.revision:
                self._vocabulary = vocabulary = vocabulary.current(connection)
            yield Account(connection, user_id, row, vocabulary.extractor.relations), vocabulary


def _saved(account: Account, vocabulary: Vocabulary) -> Changes:
    account.save()
    return vocabulary.profiles.changes(account)


def _sentence(subject: str, relation: str, value: str, selection: Selection) -> str:
    """The evidence for a remembered fact, if it may be stored."""
    if relation not in selection.relations.named([relation]):
        raise OptionError(f"{relation!r} is a group. `personagraph relations` lists its relations.")
    if relation in selection.excluded:
        raise OptionError(f"{relation!r} is excluded, and so is never stored")
    text = f"{subject} {selection.relations[relation].phrase} {value}"
    if without_credentials(Turn(speaker=USER, text=text))[1]:
        raise InputError("this looks like a card number, a key or a password, which are never stored")
    return text
