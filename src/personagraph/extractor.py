"""The public way in: conversations to facts, whole, in bulk or a turn at a time."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from datetime import datetime
from functools import cache, cached_property, partial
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
from personagraph.people.belief import Belief
from personagraph.people.excerpts import Cutter, Excerpt, excerpts
from personagraph.profile import Profile, Selection
from personagraph.readers import ConversationLike, as_conversation, as_conversations
from personagraph.relations import Relation, RelationTable
from personagraph.results import Facts

if TYPE_CHECKING:
    from personagraph.extraction.model import FactModel
    from personagraph.people.clues import Reading
    from personagraph.people.model import PeopleModel

_Job = tuple[Conversation, Exchange, list[Excerpt]]  # a turn, and the excerpts that end in it

_MOST_THREADS_FOR_ONE_TURN = 4


def extract(conversation: ConversationLike, *, infer: bool = False) -> Facts:
    """The facts in a transcript, a list of messages or a Conversation. A str is a transcript, never a path."""
    return Extractor(infer=infer).extract(conversation)


class Extractor:
    """Finds facts with a model. One extractor is safe to share between threads.

    Args:
        relations: Your own: {name: description}, {name: {columns}}, the path of a TOML file, or a list of these.
        model: A folder written by `personagraph train` or `teach`. The default is the bundled model.
        only: Relations or groups to give. The default is all.
        exclude: Relations or groups to leave out, and to mask in the evidence of other facts.
        min_score: Statements that score less are ignored. The default is the model's own threshold.
        infer: Also give the relations between people that show without being stated. It needs the people model.
        people_model: A folder written by `personagraph reproduce people`. The default is the installed one.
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
        infer: bool = False,
        people_model: str | PathLike[str] | None = None,
        threads: int | None = None,
    ) -> None:
        if min_score is not None and not 0 <= min_score <= 1:
            raise OptionError(f"the least score must be between 0 and 1, not {min_score}")
        if threads is not None and threads < 1:
            raise OptionError(f"threads must be at least 1, not {threads}")
        self._loaded = _load(model) if model else _bundled_model()
        self._only, self._exclude = None if only is None else _names(only), _names(exclude or ())
        self._min_score = self._loaded.manifest.min_score if min_score is None else min_score
        self.infers, self._people_folder = infer, people_model
        self._min_inferred_score = self._people.manifest.min_score if infer and min_score is None else self._min_score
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
        read = partial(self._reading, conversation.id)
        return self._settled(conversation, said, list(ordered_map(read, self._excerpts(conversation), self._threads)))

    def extract_many(
        self, conversations: Iterable[ConversationLike], on_turn: Callable[[Conversation], None] | None = None
    ) -> Iterator[tuple[Conversation, Facts]]:
        """Each conversation with its facts: lazy, parallel and in order. `on_turn` is called as each turn is done."""

        def read(job: _Job) -> tuple[_Job, list[Statement], list["Reading"]]:
            conversation, exchange, ending = job
            readings = [self._reading(conversation.id, excerpt) for excerpt in ending]
            return job, self._model.statements(conversation.id, exchange), readings

        if isinstance(conversations, str | Conversation):
            raise InputError("extract_many takes several conversations. For one, call extract.")
        jobs = (job for each in map(as_conversation, conversations) for job in self._jobs(each))
        said: list[Statement] = []
        shown: list[Reading] = []
        for (conversation, exchange, _), statements, readings in ordered_map(read, jobs, self._threads):
            said += statements
            shown += readings
            if on_turn:
                on_turn(conversation)
            if exchange[-1].number == len(conversation.turns) - 1:
                yield conversation, self._settled(conversation, said, shown)
                said, shown = [], []

    def stream(self, conversation_id: str = "conversation") -> "Stream":
        """A conversation that is fed a turn at a time."""
        cutter = Cutter()

        def read(exchange: Exchange) -> tuple[list[Statement], list["Reading"]]:
            touched = cutter.add(*exchange[-1]) if self.infers else []
            with self._threads_for_one_turn() as threads:
                readings = [self._reading(conversation_id, excerpt, threads) for excerpt in touched]
                return self._model.statements(conversation_id, exchange, threads), readings

        return Stream(read, self._profile())

    def relationship(
        self, conversations: ConversationLike | Iterable[ConversationLike], one: str, other: str, *, classes: int = 4
    ) -> dict[str, float]:
        """The probability of each kind of relationship between two speakers, over one conversation or several.

        `classes` is 4 (family, romance, friends, work), 6 or 13. It needs the people model.
        """
        from personagraph.people.relationships import relationship

        return relationship(self._people, as_conversations(conversations), (one, other), classes, self._threads)

    def statements(self, conversation_id: str, spoken: Sequence[Exchange]) -> list[list[Statement]]:
        """What the last turn of each exchange may state, whatever the score or relation: `selection` is not applied."""
        if len(spoken) <= 1:
            with self._threads_for_one_turn() as threads:
                return [self._model.statements(conversation_id, exchange, threads) for exchange in spoken]
        return list(ordered_map(partial(self._model.statements, conversation_id), spoken, self._threads))

    def _use(self, relations: RelationTable) -> None:
        excluded = relations.named(self._exclude)
        shown = relations.named(relations if self._only is None else self._only) - excluded
        self.selection = Selection(relations, self._min_score, shown, excluded)
        taught = {relation.name for relation in self._loaded.taught}
        untaught = [relation for relation in relations.own if relation.name not in taught]
        self._model = self._loaded.with_relations(untaught, excluded)

    @cached_property
    def _people(self) -> "PeopleModel":
        from personagraph.people.model import people_model

        return people_model(self._people_folder)

    def _excerpts(self, conversation: Conversation) -> list[Excerpt]:
        return excerpts(conversation.turns) if self.infers else []

    def _jobs(self, conversation: Conversation) -> Iterator[_Job]:
        ending = defaultdict(list)
        for excerpt in self._excerpts(conversation):
            ending[excerpt.pieces[-1].number].append(excerpt)
        return ((conversation, each, ending.get(each[-1].number, [])) for each in exchanges(conversation.turns))

    def _reading(self, conversation_id: str, excerpt: Excerpt, threads: int = 1) -> "Reading":
        from personagraph.people.clues import read_excerpt

        return read_excerpt(self._people, conversation_id, excerpt, threads)

    @contextmanager
    def _threads_for_one_turn(self) -> Iterator[int]:
        """A lone caller's turn is spread over the cores. Beside other callers, a core each gets more done."""
        caller = get_ident()
        self._callers.add(caller)
        try:
            yield min(self._threads, _MOST_THREADS_FOR_ONE_TURN) if len(self._callers) == 1 else 1
        finally:
            self._callers.remove(caller)

    def _profile(self, conversation: Conversation | None = None) -> Profile:
        return Profile(self.selection, conversation, Belief(self._min_inferred_score) if self.infers else None)

    def _settled(self, conversation: Conversation, said: list[Statement], shown: list["Reading"]) -> Facts:
        profile = self._profile(conversation)
        profile.add(said, shown)
        return profile.facts


class Stream:
    """A live conversation. Get one from `Extractor.stream()`."""

    def __init__(self, read: Callable[[Exchange], tuple[list[Statement], list["Reading"]]], profile: Profile) -> None:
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
            return self._profile.add(*self._read(self._history.add(turn)))


def _names(names: Iterable[str]) -> frozenset[str]:
    return frozenset([names] if isinstance(names, str) else names)


def _load(folder: str | PathLike[str] | None) -> "FactModel":
    from personagraph.extraction.model import FactModel  # numpy and ONNX Runtime would slow `read` and `--help`

    return FactModel(folder)


@cache
def _bundled_model() -> "FactModel":
    return _load(None)
