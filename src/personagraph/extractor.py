"""The public way in: conversations to facts, whole, in bulk or a turn at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from datetime import datetime
from functools import cache, partial
from os import PathLike
from threading import Lock, get_ident
from typing import TYPE_CHECKING, Self

from pydantic import ValidationError

from personagraph.conversation import Conversation, Role, Turn
from personagraph.definitions import Definitions, read_relations
from personagraph.errors import InputError, OptionError
from personagraph.extraction.context import Exchange, History, exchanges
from personagraph.extraction.parallel import ordered_map, usable_cores
from personagraph.facts import Changes, Statement
from personagraph.profile import Profile, Selection
from personagraph.readers import ConversationLike, as_conversation
from personagraph.relations import Relation, RelationTable
from personagraph.results import Facts

if TYPE_CHECKING:
    from personagraph.extraction.model import FactModel

_MOST_THREADS_FOR_ONE_TURN = 4


def extract(conversation: ConversationLike) -> Facts:
    """The facts in a transcript, a list of messages or a Conversation. A str is a transcript, never a path."""
    return Extractor().extract(conversation)


class Extractor:
    """Finds facts with a model. One extractor is safe to share between threads.

    Args:
        relations: Your own: {name: description}, {name: {columns}}, the path of a TOML file, or a list of these.
        model: A folder written by `personagraph train` or `teach`. The default is the bundled model.
        only: Relations or groups to give. The default is all.
        exclude: Relations or groups to leave out, and to mask in the evidence of other facts.
        min_score: Statements that score less are ignored. The default is the model's own threshold.
        threads: How many cores to use. The default is all that the process may.
    """

    def __init__(
        self,
        *,
        relations: Definitions | None = None,
        model: str | PathLike[str] | None = None,
        only: Iterable[str] | None = None,
        exclude: Iterable[str] | None = None,
        min_score: float | None = None,
        threads: int | None = None,
    ) -> None:
        if min_score is not None and not 0 <= min_score <= 1:
            raise OptionError(f"the least score must be between 0 and 1, not {min_score}")
        if threads is not None and threads < 1:
            raise OptionError(f"threads must be at least 1, not {threads}")
        self._loaded = _load(model) if model else _bundled_model()
        self._only, self._exclude = None if only is None else _names(only), _names(exclude or ())
        self._min_score = self._loaded.manifest.min_score if min_score is None else min_score
        self._threads = threads or usable_cores()
        self._callers: set[int] = set()
        taught = self._loaded.taught
        self._use(RelationTable((*taught, *read_relations(() if relations is None else relations, beside=taught))))

    @property
    def relations(self) -> RelationTable:
        """The built-in relations, those that the model was taught and those that were given, by name."""
        return self.selection.relations

    def with_relations(self, relations: Iterable[Relation]) -> Self:
        """A copy that finds `relations` too, each in place of any of that name. What was excluded stays so."""
        wider, table = copy(self), self.relations.updated(relations)
        # A new definition may leave a group that was chosen by name, and even empty it.
        wider._only = self._only and (self._only & table.labels) | self.selection.shown
        wider._exclude = (self._exclude & table.labels) | self.selection.excluded
        wider._use(table)
        return wider

    def extract(self, conversation: ConversationLike) -> Facts:
        """The facts in one conversation."""
        conversation = as_conversation(conversation)
        spoken = [exchange for exchange in exchanges(conversation.turns) if exchange[-1].turn.role == "person"]
        said = [each for found in self.statements(conversation.id, spoken) for each in found]
        return self._settled(conversation, said)

    def extract_many(
        self, conversations: Iterable[ConversationLike], on_turn: Callable[[Conversation], None] | None = None
    ) -> Iterator[tuple[Conversation, Facts]]:
        """Each conversation with its facts: lazy, parallel and in order. `on_turn` is called as each turn is done."""

        def read(job: tuple[Conversation, Exchange]) -> tuple[Conversation, int, list[Statement]]:
            conversation, exchange = job
            return conversation, exchange[-1].number, self._model.statements(conversation.id, exchange)

        if isinstance(conversations, str | Conversation):
            raise InputError("extract_many takes several conversations. For one, call extract.")
        jobs = ((each, exchange) for each in map(as_conversation, conversations) for exchange in exchanges(each.turns))
        said: list[Statement] = []
        for conversation, number, found in ordered_map(read, jobs, self._threads):
            said += found
            if on_turn:
                on_turn(conversation)
            if number == len(conversation.turns) - 1:
                yield conversation, self._settled(conversation, said)
                said = []

    def stream(self, conversation_id: str = "conversation") -> "Stream":
        """A conversation that is fed a turn at a time."""
        return Stream(lambda exchange: self._read_at_once(conversation_id, exchange), Profile(self.selection))

    def statements(self, conversation_id: str, spoken: Sequence[Exchange]) -> list[list[Statement]]:
        """What the last turn of each exchange may state, whatever the score or relation: `selection` is not applied."""
        if len(spoken) <= 1:
            return [self._read_at_once(conversation_id, exchange) for exchange in spoken]
        return list(ordered_map(partial(self._model.statements, conversation_id), spoken, self._threads))

    def _use(self, relations: RelationTable) -> None:
        excluded = relations.named(self._exclude)
        shown = relations.named(relations if self._only is None else self._only) - excluded
        self.selection = Selection(relations, self._min_score, shown, excluded)
        taught = {relation.name for relation in self._loaded.taught}
        untaught = [relation for relation in relations.own if relation.name not in taught]
        self._model = self._loaded.with_relations(untaught, apart=excluded)

    def _read_at_once(self, conversation_id: str, exchange: Exchange) -> list[Statement]:
        """A lone caller's turn is spread over the cores. Beside other callers, a core each gets more done."""
        caller = get_ident()
        self._callers.add(caller)
        try:
            threads = min(self._threads, _MOST_THREADS_FOR_ONE_TURN) if len(self._callers) == 1 else 1
            return self._model.statements(conversation_id, exchange, threads)
        finally:
            self._callers.remove(caller)

    def _settled(self, conversation: Conversation, said: list[Statement]) -> Facts:
        profile = Profile(self.selection, conversation)
        profile.add(said)
        return profile.facts


class Stream:
    """A live conversation. Get one from `Extractor.stream()`."""

    def __init__(self, read: Callable[[Exchange], list[Statement]], profile: Profile) -> None:
        self._read = read
        self._profile = profile
        self._history = History()
        self._lock = Lock()

    @property
    def facts(self) -> Facts:
        """What `extract` gives for the turns so far."""
        with self._lock:
            return self._profile.facts

    def add(
        self,
        speaker: str,
        text: str,
        *,
        role: Role | None = None,
        time: datetime | None = None,
        id: str | None = None,
        reply_to: str | None = None,
    ) -> Changes:
        """Read one more turn, and tell what it changed."""
        fields = {"speaker": speaker, "text": text, "role": role, "time": time, "id": id, "reply_to": reply_to}
        try:
            turn = Turn.model_validate({name: value for name, value in fields.items() if value is not None})
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(f"{fault['loc'][0]}: {fault['msg']}") from None
        with self._lock:
            return self._profile.add(self._read(self._history.add(turn)))


def _names(names: Iterable[str]) -> frozenset[str]:
    return frozenset([names] if isinstance(names, str) else names)


def _load(folder: str | PathLike[str] | None) -> "FactModel":
    from personagraph.extraction.model import FactModel  # numpy and ONNX Runtime would slow `read` and `--help`

    return FactModel(folder)


@cache
def _bundled_model() -> "FactModel":
    return _load(None)
