"""Who is who: which names and descriptions in a body of statements mean the same person."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from personagraph.facts import Statement
from personagraph.kinship import PLURALS, SINGULARS, Kin
from personagraph.mentions import description, first_owner, is_description, owner_and_role
from personagraph.relations import RelationTable
from personagraph.words import plain_words

_NAME = re.compile(r"[^\W\d_]+(?:[-.' ]+[^\W\d_]+)*")
_POINTS_TO_ANOTHER = frozenset(
    "other another second older younger oldest youngest elder eldest middle big little new ex former late".split()
)
_WORDS_FROM_NOUN_TO_NAME = 4


class _Role(NamedTuple):
    """A place in someone's life, such as Ana's sister."""

    owner: str
    kin: Kin


class Cast:
    """Where it cannot tell that two mentions are one person, they stay two."""

    def __init__(self, relations: RelationTable, mentions: Iterable[str] = ()) -> None:
        self._relations = relations
        self._speakers: set[str] = set()
        self._mentions = dict.fromkeys(mentions)  # in order, since the first wording is the one shown
        self._own_names: dict[tuple[str, str], None] = {}  # speaker and name
        self._holders: dict[tuple[_Role, str], None] = {}  # role and name
        self._crowded: set[_Role] = set()  # roles with a sign of a second holder: "my sisters", "my other sister"
        self._people: dict[str, str] = {}

    def __getitem__(self, mention: str) -> str:
        return self._people[mention]

    def learn(self, statements: Iterable[Statement]) -> bool:
        """Take in `statements`, and tell whether an earlier mention now means someone else."""
        known = self._size()
        for statement in statements:
            self._note(statement)
        if self._size() == known:
            return False
        earlier, self._people = self._people, self._resolve()
        return any(self._people[mention] != person for mention, person in earlier.items())

    def _size(self) -> int:
        return sum(map(len, (self._speakers, self._mentions, self._own_names, self._holders, self._crowded)))

    def _note(self, statement: Statement) -> None:
        speaker, relation = statement.quote.speaker, self._relations[statement.relation]
        words = plain_words(statement.quote.text)
        self._speakers.add(speaker)
        self._mentions |= dict.fromkeys((speaker, first_owner(statement.subject), statement.subject))
        for before, word in zip(["", *words], words, strict=False):
            if word in PLURALS:
                self._crowded.add(_Role(speaker, PLURALS[word]))
            elif word in SINGULARS and before in _POINTS_TO_ANOTHER:
                self._crowded.add(_Role(speaker, SINGULARS[word]))
        if relation.object_kind == "person":
            self._mentions[statement.object] = None
            self._note_holder(statement.subject, relation.name, statement.object, statement)
            self._note_holder(statement.object, relation.inverse, statement.subject, statement)
        elif relation.name == "name" and statement.status == "present":
            self._mentions[statement.object] = None
            if role := _role(statement.subject):
                self._holders[role, statement.object] = None
            elif statement.subject == speaker:
                self._own_names[speaker, statement.object] = None

    def _note_holder(self, owner: str, relation: str | None, name: str, statement: Statement) -> None:
        """Note which noun goes with `name`: the relation says "sibling", and only the words say "sister"."""
        words = plain_words(" ".join(quote.text for quote in statement.evidence))
        nouns = [(at, SINGULARS[word]) for at, word in enumerate(words) if word in SINGULARS]
        named_at = [at for at, word in enumerate(words) if [word] == plain_words(name)[:1]]
        near = [(abs(at - there), at, kin) for at, kin in nouns if kin.relation == relation for there in named_at]
        if near and (nearest := min(near, key=lambda found: found[:2]))[0] <= _WORDS_FROM_NOUN_TO_NAME:
            role = _Role(owner, nearest[2])
            self._holders[role, name] = None
            if statement.status != "present":
                self._crowded.add(role)

    def _resolve(self) -> dict[str, str]:
        names = bearers_of(named(self._mentions, self._speakers), self._speakers, self._own_names)
        shown: dict[tuple[str, ...], str] = {}
        holders: dict[_Role, set[str]] = defaultdict(set)
        for role, name in self._holders:
            holders[role._replace(owner=names.get(role.owner, role.owner))].add(names.get(name, name))

        def person(mention: str) -> str:
            if mention in names or not (parts := owner_and_role(mention)):
                return names.get(mention, mention)
            owner, who, role = person(parts[0]), parts[1], _role(mention)
            role = role and role._replace(owner=owner)
            if role and role.kin.usually_one and role not in self._crowded and len(holders[role]) == 1:
                return next(iter(holders[role]))
            nouns = (SINGULARS[word].noun if word in SINGULARS else word for word in plain_words(who))
            return shown.setdefault((owner, *nouns), description(owner, who))

        return {mention: person(mention) for mention in self._mentions}


def named(mentions: Iterable[str], speakers: Collection[str]) -> list[str]:
    """Those that are no description, such as "Priya's mother"."""
    return [each for each in mentions if each in speakers or not is_description(each)]


def bearers_of(
    names: Collection[str], speakers: Collection[str], own_names: Iterable[tuple[str, str]] = ()
) -> dict[str, str]:
    """A name means the speaker who goes by it, or else the only fuller name that begins with it."""
    bearers: dict[tuple[str, ...], dict[str, None]] = defaultdict(dict)
    spellings = [(name, name) for name in names if name in speakers] + list(own_names)
    spellings += sorted(((name, name) for name in names if name not in speakers), key=lambda pair: -len(pair[0]))
    for bearer, name in spellings:
        words = tuple(plain_words(name)) or (name,)
        if bearer in speakers or words not in bearers:
            for length in range(1 if _NAME.fullmatch(name) else len(words), len(words) + 1):
                bearers[words[:length]][bearer] = None
    people = {speaker: speaker for speaker in speakers}
    for name in names:
        candidates = bearers[tuple(plain_words(name)) or (name,)]
        people.setdefault(name, next(iter(candidates)) if len(candidates) == 1 else name)
    return people


def may_be_several(person: str) -> bool:
    """Whether two mentions of `person` are as likely as not two people, as with "Ana's friend"."""
    role = _role(person)
    return role is not None and not role.kin.usually_one


def _role(mention: str) -> _Role | None:
    owner, who = owner_and_role(mention) or ("", "")
    kin = SINGULARS.get(" ".join(plain_words(who)))
    return _Role(owner, kin) if kin else None
