"""An extractor's relations between people, against those that labelled conversations show."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from personagraph.conversation import Conversation
from personagraph.corpus.inferred import Sketch
from personagraph.extractor import Extractor
from personagraph.facts import Fact
from personagraph.metrics import Tally
from personagraph.people.labels import EVERYDAY, INVERSES
from personagraph.words import goes_by


class Finding(NamedTuple):
    sketch: int
    fact: Fact
    link: int | None  # the labelled relation that it gives, if any


def findings(extractor: Extractor, sketches: Sequence[Sketch]) -> Iterator[Finding]:
    results = extractor.extract_many(Conversation(turns=tuple(each.turns)) for each in sketches)
    for number, (_, facts) in enumerate(results):
        for fact in facts:
            if fact.relation in EVERYDAY and not fact.past:
                yield Finding(number, fact, _link_of(fact, sketches[number]))


def tallies(found: Sequence[Finding], sketches: Sequence[Sketch]) -> dict[str, Tally]:
    """For stated facts, inferred ones, and both. A relation that is given twice is right once, and wrong once."""
    links = sum(len(sketch.links) for sketch in sketches)

    def tally(chosen: Sequence[Finding]) -> Tally:
        right = len({(each.sketch, each.link) for each in chosen if each.link is not None})
        return Tally(right, len(chosen) - right, links - right)

    stated, inferred = ([each for each in found if each.fact.inferred == side] for side in (False, True))
    return {"stated": tally(stated), "inferred": tally(inferred), "both": tally(found)}


def _link_of(fact: Fact, sketch: Sketch) -> int | None:
    subject, object_ = _person(fact.subject, sketch), _person(fact.object, sketch)
    readings = (subject, fact.relation, object_), (object_, INVERSES.get(fact.relation), subject)
    return next((place for place, link in enumerate(sketch.links) if link[:3] in readings), None)


def _person(name: str, sketch: Sketch) -> str | None:
    """A name may lack its title or its family name."""
    if name in sketch.people:
        return name
    bearers = (
        key for key, names in sketch.people.items() for own in names if goes_by(own, name) or own.endswith(f" {name}")
    )
    return next(bearers, None)
