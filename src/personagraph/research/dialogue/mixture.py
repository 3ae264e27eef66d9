"""What the people model learns from: DialogRE, DDRel and everyday conversations."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, cycle, islice
from pathlib import Path

import numpy as np

from personagraph.corpus.dialogues import Dialogue, Pair, targets
from personagraph.corpus.files import read_corpus
from personagraph.corpus.inferred import read_sketches
from personagraph.corpus.labelled import LabelledConversation
from personagraph.people.labels import DDREL, EVERYDAY, EVERYDAY_OF, SAME_PERSON
from personagraph.people.scenes import Line, Person
from personagraph.research.dialogue.ddrel import read_ddrel
from personagraph.research.dialogue.dialogre import Episode, read_dialogre
from personagraph.training.people.renaming import renamed

_IN_DIALOGRE = tuple(label for label in EVERYDAY if label != "colleague")  # it has no such relation
_UNRELATED_PAIRS = 2  # for each dialogue of DialogRE


@dataclass(frozen=True)
class Source:
    dialogues: Sequence[Dialogue]
    share: float = 1.0  # of them in each epoch
    has_cast: bool = False  # the same people come again and again


def epochs(sources: Sequence[Source], count: int, seed: int) -> Iterator[list[Dialogue]]:
    """Each epoch goes on through each source from where the last one stopped, with new names for a cast."""
    chance = np.random.default_rng(seed)
    orders = [cycle(chance.permutation(len(source.dialogues))) for source in sources]
    for _ in range(count):
        yield [
            renamed(source.dialogues[place], chance) if source.has_cast else source.dialogues[place]
            for source, order in zip(sources, orders, strict=True)
            for place in islice(order, round(source.share * len(source.dialogues)))
        ]


def people_sources(corpus: Path, data: Path | None, seed: int) -> list[Source]:
    chance = np.random.default_rng(seed)

    def labelled(files: str) -> list[LabelledConversation]:
        return [each for each in read_corpus(sorted(corpus.glob(files)), data) if not each.is_dev]

    showing = (each.dialogue() for each in read_sketches(corpus / "inferred") if not each.is_dev)
    stating = map(_stating, labelled("people-*.txt"))
    return [
        Source([_with_everyday_targets(episode, chance) for episode in read_dialogre(data, "train")], has_cast=True),
        Source([session.dialogue for session in read_ddrel(data, "train")], 0.22, has_cast=True),
        Source([_with_kinds(each) for each in showing if each.pairs], 0.6),
        Source([each for each in stating if each.pairs], 0.15),
        Source([_between_strangers(each) for each in labelled("msc-*.labels")], 0.02),
    ]


def _with_everyday_targets(episode: Episode, chance: np.random.Generator) -> Dialogue:
    """DialogRE lists hardly any pair that is not related, so some of those that it leaves out are added."""
    dialogue, pairs, aliases = episode.dialogue, [], set()
    for query, pair in zip(episode.queries, dialogue.pairs, strict=True):
        true = {label for relation in query.triggers for label in EVERYDAY_OF[relation]}
        known = targets(_IN_DIALOGRE, true) if query.is_between_people else {}
        pairs.append(pair._replace(targets={**pair.targets, **known}))
        if SAME_PERSON in true:
            aliases.add(pair.object)
    speakers = dict.fromkeys(speaker for line in dialogue.lines for speaker in line.speakers)
    people = [*map(Person, speakers), *(Person(names=(name,)) for name in dialogue.names)]
    listed = {frozenset(pair[:2]) for pair in pairs}
    others = [two for two in combinations(people, 2) if frozenset(two) not in listed and aliases.isdisjoint(two)]
    unrelated = (Pair(one, other, targets(_IN_DIALOGRE, ())) for one, other in drawn(others, _UNRELATED_PAIRS, chance))
    return replace(dialogue, pairs=(*pairs, *unrelated))


def drawn(
    pairs: Sequence[tuple[Person, Person]], most: int, chance: np.random.Generator
) -> list[tuple[Person, Person]]:
    return [pairs[place] for place in chance.permutation(len(pairs))[:most]]


def _with_kinds(dialogue: Dialogue) -> Dialogue:
    """So that kinds of relationship are learned from more than films."""

    def with_kind(pair: Pair) -> Pair:
        true = [kind for kind in DDREL if any(map(pair.targets.get, EVERYDAY_OF[kind]))]
        is_known = true and pair.subject.speaker and pair.object.speaker
        return pair._replace(targets={**pair.targets, **targets(DDREL, true)}) if is_known else pair

    return replace(dialogue, pairs=tuple(map(with_kind, dialogue.pairs)))


def _stating(conversation: LabelledConversation) -> Dialogue:
    """The fact model's labels give only what is stated, so they say nothing of the other pairs."""
    lines = _lines(conversation)
    speakers = {speaker for line in lines for speaker in line.speakers}
    stated = [label for labels in conversation.labels for label in labels if label.relation in EVERYDAY]

    def person(name: str) -> Person:
        return Person(name if name in speakers else None, (name,))

    pairs = (
        Pair(person(each.subject), person(each.object), {each.relation: float(each.status == "present")})
        for each in stated
    )
    return Dialogue(lines, tuple(pairs))


def _between_strangers(conversation: LabelledConversation) -> Dialogue:
    """Crowd workers who get to know each other: much talk of family and work, and no relation."""
    return Dialogue(_lines(conversation), (Pair(Person("A"), Person("B"), targets(EVERYDAY, ())),))


def _lines(conversation: LabelledConversation) -> tuple[Line, ...]:
    return tuple(Line((turn.speaker,), turn.text) for turn in conversation.turns if turn.role == "person")
