"""Relations, and the table of those that are in play. The built-in ones are read from relations.tsv."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

from personagraph.errors import OptionError
from personagraph.tables import rows

CUSTOM = "custom"  # the group of all the user's own relations
MAX_OWN_RELATIONS = 1000

_BETWEEN_WORDS = re.compile(r"[_-]+|(?<=[a-z])(?=[A-Z])")
_MARKED_VALUE = re.compile(r"\[([^\[\]]*)\]")


@dataclass(frozen=True)
class Relation:
    name: str
    single: bool  # a person holds one value at a time
    object_kind: str  # person, name, number, text or none: how two objects are compared
    phrase: str
    description: str
    groups: tuple[str, ...]
    inverse: str | None
    ends_same: tuple[str, ...]  # relations whose earlier fact with the same object it ends
    ends_any: tuple[str, ...]  # relations whose earlier facts it ends, whatever their object
    implies: tuple[str, ...]  # relations that say less of the same object: a favourite is a liking
    examples: tuple[str, ...] = ()  # as `marked_values` reads them

    def __hash__(self) -> int:
        return hash(self.name)  # settling hashes a relation for every value that it compares

    @property
    def is_own(self) -> bool:
        return CUSTOM in self.groups

    @property
    def without_examples(self) -> "Relation":
        """Examples may be private, so they stay out of what gets passed on: a model folder, or a user's export."""
        return replace(self, examples=())

    def shown(self, value: str) -> str:
        """What follows `phrase`. After "has no children", that is nothing."""
        return "" if self.object_kind == "none" else value


def from_columns(name: str, columns: Mapping[str, Any], examples: Iterable[str] = ()) -> Relation:
    """The relation that a row of relations.tsv stands for."""
    ends = columns["ends"].split()
    return Relation(
        name=name,
        single=columns["values"] == "one",
        object_kind=columns["object"],
        phrase=columns["phrase"],
        description=columns["description"],
        groups=tuple(dict.fromkeys(columns["groups"].split())),
        inverse=columns["inverse"] or None,
        ends_same=tuple(other for other in ends if not other.endswith("*")),
        ends_any=tuple(other[:-1] for other in ends if other.endswith("*")),
        implies=tuple(columns["implies"].split()),
        examples=tuple(examples),
    )


def words_of(name: str) -> list[str]:
    """The words of shoe_size, shoe-size or shoeSize."""
    return _BETWEEN_WORDS.sub(" ", name).lower().split()


def marked_values(example: str) -> tuple[str, list[tuple[int, int]]]:
    """The text of "I take a [size 9]." without its brackets, and the span of each value in that text."""
    text, spans = "", []
    for number, piece in enumerate(_MARKED_VALUE.split(example)):
        if "[" in piece or "]" in piece:
            raise OptionError(f"the square brackets in {example!r} do not pair up")
        if number % 2:
            if not any(map(str.isalnum, piece)):
                raise OptionError(f"{example!r} has square brackets with no value in them")
            spans.append((len(text) + len(piece) - len(piece.lstrip()), len(text) + len(piece.rstrip())))
        text += piece
    return text, spans


_BUILT_IN = [from_columns(row["relation"], row) for row in rows(__file__)]


class RelationTable(Mapping[str, Relation]):
    """The built-in relations, then the user's `own`, by name. Raises OptionError where they do not fit together."""

    def __init__(self, own: Iterable[Relation] = ()) -> None:
        self.own = tuple(own)
        if len(self.own) > MAX_OWN_RELATIONS:
            raise OptionError(f"{len(self.own):,} relations of your own are over the limit of {MAX_OWN_RELATIONS:,}")
        _check_names(self.own)
        self._by_name = {relation.name: relation for relation in (*_BUILT_IN, *self.own)}
        self._members: dict[str, list[str]] = defaultdict(list, {CUSTOM: []})
        self._alike: dict[str, tuple[str, ...]] = {name: each.implies for name, each in self._by_name.items()}
        for relation in self.own:
            self._check_references(relation)
        for name, relation in self._by_name.items():
            for label in (name, *relation.groups):
                self._members[label].append(name)
            for implied in relation.implies:
                self._alike[implied] += (name,)
        self.labels = frozenset(self._members)  # the names of the relations and of their groups

    def __getitem__(self, name: str) -> Relation:
        return self._by_name[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_name)

    def __len__(self) -> int:
        return len(self._by_name)

    def updated(self, own: Iterable[Relation]) -> "RelationTable":
        """A table that has `own` too, each in place of any of the user's with that name."""
        return RelationTable({relation.name: relation for relation in (*self.own, *own)}.values())

    def alike(self, name: str) -> tuple[str, ...]:
        """The relations that say more or less of the same object, and so make one fact with it."""
        return self._alike[name]

    def named(self, names: Iterable[str]) -> frozenset[str]:
        """The relations that `names` stand for, each being a relation or a group."""
        chosen = set()
        for name in names:
            if name not in self.labels:
                raise OptionError(f"{name!r} is not a relation or a group. {_hint(name, self.labels)}")
            chosen.update(self._members[name])
        return frozenset(chosen)

    def _check_references(self, relation: Relation) -> None:
        name, inverse = relation.name, [relation.inverse] if relation.inverse else []
        for other in (*inverse, *relation.ends_same, *relation.ends_any, *relation.implies):
            if other not in self:
                raise OptionError(f"{name!r} refers to {other!r}, which is not a relation. {_hint(other, self)}")
        if relation.inverse and (relation.object_kind, self[relation.inverse].inverse) != ("person", name):
            raise OptionError(
                f"{name!r} and {relation.inverse!r} must each be the other's inverse, and have a person as object"
            )
        for other in relation.implies:
            if (relation.object_kind == "person") != (self[other].object_kind == "person"):
                raise OptionError(f"{name!r} cannot imply {other!r}: only one of them has a person as object")


def _check_names(own: Sequence[Relation]) -> None:
    """Relations and groups share one set of names, in which case tells no two apart."""
    taken = {relation.name: f"the built-in relation {relation.name!r}" for relation in _BUILT_IN}
    groups = {group: group for relation in _BUILT_IN for group in relation.groups} | {CUSTOM: CUSTOM}
    for group in (group for relation in own for group in relation.groups):
        if group.casefold() not in groups and (holder := taken.get(group.casefold())):
            raise OptionError(f"the group {group!r} clashes with {holder}. Choose another name.")
        if (known := groups.setdefault(group.casefold(), group)) != group:
            raise OptionError(f"the group {group!r} must be written {known!r}")
    taken = {key: f"the group {group!r}" for key, group in groups.items()} | taken
    for relation in own:
        if holder := taken.get(relation.name.casefold()):
            raise OptionError(f"the relation {relation.name!r} clashes with {holder}. Rename it, or leave it out.")
        taken[relation.name.casefold()] = (
            f"your relation {relation.name!r}, which is already defined or taught (`teach` replaces one)"
        )


def _hint(name: str, known: Iterable[str]) -> str:
    close = get_close_matches(name, known, n=1)
    return f"Did you mean {close[0]!r}?" if close else "`personagraph relations` lists them."


RELATIONS = RelationTable()
