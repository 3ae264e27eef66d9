"""Whether one place to live rules out another. Countries, regions and larger towns are read from places.tsv."""

from personagraph.relations import RELATIONS
from personagraph.settling.values import Key, value_key
from personagraph.tables import rows

HOME = RELATIONS["live_in_citystatecountry"]

_PLACES = {
    value_key(HOME, name): row
    for row in rows(__file__)
    for name in (row["place"], *row["synonyms"].split(", "))
    if name
}
_COMPASS = frozenset(
    "north south east west northern southern eastern western central upstate rural coastal northeast northwest "
    "southeast southwest".split()
)


def standard_place(place: Key) -> Key:
    return value_key(HOME, _PLACES[place]["place"]) if place in _PLACES else place


def rules_out(new: Key, old: Key, moved: bool) -> bool:
    """A move does, as do two towns, two states or two countries. A place never rules out one that it lies in."""
    return not (_lies_in(new, old) or _lies_in(old, new)) and (moved or _scale(new) == _scale(old) != "area")


def is_part_by_name(part: Key, whole: Key) -> bool:
    """North Leeds is of Leeds, but New York is not of York."""
    return part not in _PLACES and set(whole) <= set(part)


def _lies_in(inner: Key, outer: Key) -> bool:
    around = _PLACES[inner]["within"].split(", ") if inner in _PLACES else []
    is_within = any(_lies_in(value_key(HOME, name), outer) for name in around if name)
    return inner == outer or is_part_by_name(inner, outer) or is_within


def _scale(place: Key) -> str:
    if place in _PLACES:
        return _PLACES[place]["scale"]
    whole = tuple(word for word in place if word not in _COMPASS and word != "of")
    return "area" if whole in _PLACES or place[-1] in ("county", "region", "area", "coast", "valley") else "town"
