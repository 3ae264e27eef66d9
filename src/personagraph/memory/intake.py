"""From a batch of messages to what is stored of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count

from personagraph.conversation import Turn
from personagraph.credentials import without_credentials, without_replies
from personagraph.extraction.context import CONTEXT_TURNS, Exchange, NumberedTurn, exchanges
from personagraph.extractor import Extractor
from personagraph.facts import Statement
from personagraph.masking import HiddenPhrases
from personagraph.memory.account import Account, Kept, Said, Thread, Trace
from personagraph.memory.concealment import Concealment
from personagraph.memory.naming import note_name, with_user_renamed
from personagraph.memory.prompt import without_own_lines
from personagraph.memory.repeats import Repeats

_A_MOMENT = timedelta(microseconds=1)


@dataclass(frozen=True)
class Plan:
    """How a batch fits onto its conversation as that is stored."""

    key: bytes  # under which its hashes were made
    before: Thread
    after: Thread
    said: list[Said]  # the batch, after any stored turns that lead up to it
    fresh: dict[int, Trace]  # the turns that are new or replace one, by their place in `said`

    @property
    def exchanges(self) -> list[Exchange]:
        """What the model has to read, numbered by place in `said`."""
        every = exchanges(said.turn for said in self.said)
        return [each for each in every if each[-1].number in self.fresh and each[-1].turn.role == "person"]

    @property
    def replaced(self) -> set[int]:
        return {trace.number for trace in self.fresh.values() if trace.number < self.before.length}


class Intake:
    """One call of `add`. The model reads between two transactions, so that it keeps no other caller waiting."""

    def __init__(self, conversation_id: str, turns: Sequence[Turn], time: datetime | None, me: str | None) -> None:
        self._conversation_id = conversation_id
        self._time = time
        self._now = time or datetime.now(UTC)
        self._me = me
        latest = {turn.id or index: turn for index, turn in enumerate(turns)}
        self._cleaned = [without_credentials(without_own_lines(turn)) for turn in latest.values()]
        self._turns = [turn for turn, _ in self._cleaned]
        self._readings: dict[tuple[Turn, ...], list[Statement]] = {}

    def plan(self, account: Account) -> Plan:
        thread, marks = account.thread(self._conversation_id), account.marks
        digests = [marks.digest(self._conversation_id, *_content(turn)) for turn in self._turns]
        identities = [
            marks.digest(self._conversation_id, turn.id) if turn.id else digest
            for turn, digest in zip(self._turns, digests, strict=True)
        ]
        traces = account.traces(self._conversation_id, set(identities))
        known = Repeats(self._turns, thread, self._time).known(identities, traces)
        said = [each for each in thread.context if not known[0] or each.number < known[0].number]
        lead_in, stored = len(said), {each.number: each for each in thread.context}
        cleaned = list(without_replies([*((each.turn, []) for each in said), *self._cleaned]))[lead_in:]
        numbers, fresh = count(thread.length), {}
        for index, (turn, trace, time) in enumerate(zip(cleaned, known, self._times(known), strict=True)):
            number = trace.number if trace else next(numbers)
            dated = turn.model_copy(update={"time": turn.time or self._time})  # the clock shows no pause
            said.append(Said(number=number, turn=dated, time=turn.time or time))
            if trace and trace.digest == digests[index]:
                said[-1] = stored.get(number, said[-1])
            else:
                fresh[lead_in + index] = Trace(number, identities[index], digests[index], said[-1].time)
        return Plan(marks.key, thread, _advanced(thread, said, {trace.number for trace in fresh.values()}), said, fresh)

    def read(self, plan: Plan, extractor: Extractor) -> list[tuple[Exchange, list[Statement]]]:
        """The statements in each exchange, whose turns they number from 0. No exchange is read twice."""
        spoken = {exchange: tuple(turn for _, turn in exchange) for exchange in plan.exchanges}
        unread = list(dict.fromkeys(turns for turns in spoken.values() if turns not in self._readings))
        renumbered = [tuple(map(NumberedTurn, count(), turns)) for turns in unread]
        self._readings |= zip(unread, extractor.statements(self._conversation_id, renumbered), strict=True)
        return [(exchange, self._readings[turns]) for exchange, turns in spoken.items()]

    def store(self, account: Account, plan: Plan, extractor: Extractor) -> None:
        marks, selection = account.marks, extractor.selection
        if (plan.key, plan.before) != (marks.key, account.thread(self._conversation_id)):
            plan = self.plan(account)  # another caller has written meanwhile, or the user is new
        if self._me:
            note_name(marks, self._me, {turn.speaker for turn in self._turns})
        has_new_name = account.has_new_marks
        speakers = {said.turn.speaker for said in plan.said}
        new, hidden = [], []
        for exchange, found in self.read(plan, extractor):
            for statement in found:
                mark = marks.digest(*_content(self._as_sent(plan, exchange)), *_claim(statement))
                placed = with_user_renamed(_placed(statement, exchange, plan.said), account, speakers)
                if statement.relation in selection.excluded or mark in marks:
                    hidden.append(placed)
                elif statement.score >= selection.min_score:
                    new.append(Kept(mark, placed))
        words = HiddenPhrases(hidden)
        new = [kept for kept in new if not words.has_twin(kept.statement)]
        concealment, replaced = Concealment(marks, hidden), plan.replaced

        def revised(kept: Kept) -> Statement | None:
            quote = kept.statement.quote
            if quote.conversation == self._conversation_id and quote.turn in replaced:
                return None
            # Only once: a later batch may lack the other Ana, who kept a first name from meaning the user.
            statement = with_user_renamed(kept.statement, account, speakers) if has_new_name else kept.statement
            return concealment.statement(statement)

        if replaced or account.has_new_marks:
            account.revise_statements(revised)
            account.revise_threads(concealment.thread)
        account.put_traces(plan.before, self._conversation_id, list(plan.fresh.values()))
        if plan.after != plan.before:
            account.put_thread(self._conversation_id, concealment.thread(plan.after))
        account.add_statements([Kept(mark, concealment.statement(statement)) for mark, statement in new])

    def _as_sent(self, plan: Plan, exchange: Exchange) -> Turn:
        return self._turns[exchange[-1].number - len(plan.said)]

    def _times(self, known: list[Trace | None]) -> list[datetime]:
        """When each turn was said, if it does not tell. Turns that lead up to the first stored one came before it."""
        times = [trace.time if trace else self._now for trace in known]
        first = next((index for index, trace in enumerate(known) if trace and trace.number == 0), 0)
        return [min(time, times[first] - _A_MOMENT) for time in times[:first]] + times[first:]


def _content(turn: Turn) -> tuple[str | None, ...]:
    return turn.speaker.casefold(), turn.role, " ".join(turn.text.split()), turn.time.isoformat() if turn.time else None


def _claim(statement: Statement) -> tuple[str, ...]:
    return statement.subject.casefold(), statement.relation, statement.object.casefold()


def _placed(statement: Statement, exchange: Exchange, said: list[Said]) -> Statement:
    sources = [said[exchange[quote.turn].number] for quote in statement.evidence]
    evidence = tuple(
        quote.model_copy(update={"turn": source.number, "time": source.time})
        for quote, source in zip(statement.evidence, sources, strict=True)
    )
    return statement.model_copy(update={"evidence": evidence})


def _advanced(thread: Thread, said: list[Said], fresh: set[int]) -> Thread:
    """A repeated turn never enters the context again, since it may have been forgotten."""
    context = {each.number: each for each in thread.context}
    current = {each.number: each for each in said if each.number in fresh or each.number in context}
    last = [each.number for each in said[-CONTEXT_TURNS:]] if said[-1].number >= thread.length else list(context)
    context |= current
    return Thread(
        id=thread.id,
        length=max(thread.length, max(fresh, default=-1) + 1),
        cursor=said[-1].number + 1,
        context=tuple(context[number] for number in last if number in context),
    )
