"""Which facts bear on a query: by the words that they share with it, and by the topics in topics.tsv."""

from collections import Counter
from functools import lru_cache

from personagraph.facts import Fact
from personagraph.kinship import PLURALS, SINGULARS
from personagraph.memory.naming import USER
from personagraph.profile import people_in
from personagraph.relations import RELATIONS, Relation, RelationTable
from personagraph.settling.values import value_key
from personagraph.tables import rows
from personagraph.words import plain_words

_COMMON_WORDS = frozenset(
    """a about all am an and any are as at be been but by can could did do does else for from get give had has have he
    her him his how i if in is it its know m me my need no not now of on one or our please s she should so some
    something t tell that the their them they this to us user was we what when where which who why will with would you
    your""".split()
)
# What an assistant should know whatever is asked, from the most to the least.
_ESSENTIALS = ("name allergy_to diet", "health live_in_citystatecountry has_profession has_age", "people family work")
_NAMED, _CRUCIAL, _RELEVANT, _DESCRIBED = 4, 3, 1, 1


@lru_cache(maxsize=4096)
def _stem(word: str) -> str:
    return value_key(RELATIONS["like_general"], word)[0]


def _stems(text: str) -> set[str]:
    return {_stem(word) for word in plain_words(text.replace("-", " ")) if word not in _COMMON_WORDS}


_TOPICS = [(_stems(row["words"]), row["crucial"].split(), row["relevant"].split()) for row in rows(__file__)]


class Topics:
    """The topics in terms of one table, in which the user's own relations have joined some groups."""

    def __init__(self, relations: RelationTable) -> None:
        self._relations = relations
        self._essentials = [relations.named(names.split()) for names in _ESSENTIALS]
        self._topics = [
            (words, relations.named(crucial), relations.named(relevant)) for words, crucial, relevant in _TOPICS
        ]

    def ranked(self, facts: list[Fact], query: str) -> list[Fact]:
        """Most relevant first. Among equals: the user before others, essentials before the rest, recent before old."""
        asked = _stems(query)
        weights = self._weights({fact.relation for fact in facts}, asked)
        meant = self._people_meant(facts, query)

        def rank(fact: Fact) -> tuple[int, bool, list[bool], float]:
            relevance = weights[fact.relation]
            if asked:
                relevance += _NAMED * (fact.subject in meant or not asked.isdisjoint(_stems(fact.subject)))
                relevance += _NAMED * (fact.object in meant or not asked.isdisjoint(_stems(fact.object)))
            last_said = fact.evidence[-1].time
            essential = [fact.relation in relations for relations in self._essentials]
            is_users = USER in people_in(fact, self._relations)
            return relevance, is_users, essential, last_said.timestamp() if last_said else 0

        return sorted(facts, key=rank, reverse=True)

    def _weights(self, names: set[str], asked: set[str]) -> Counter[str]:
        weights: Counter[str] = Counter()
        for relation in (self._relations[name] for name in names):
            if asked & _describing(relation):
                # No topic lists the user's own relations, so their own words have to do a topic's work.
                weights[relation.name] = _CRUCIAL + _DESCRIBED if relation.is_own else _DESCRIBED
        for words, crucial, relevant in self._topics:
            if asked & words:
                weights.update(dict.fromkeys(relevant, _RELEVANT) | dict.fromkeys(crucial, _CRUCIAL))
        return weights

    def _people_meant(self, facts: list[Fact], query: str) -> set[str]:
        """The named people whom "my sister" or "the kids" may mean."""
        nouns = SINGULARS | PLURALS
        names = {nouns[word].relation for word in plain_words(query) if word in nouns}
        theirs = {fact.object for fact in facts if fact.subject == USER and fact.relation in names}
        return theirs | {
            fact.subject for fact in facts if fact.object == USER and self._relations[fact.relation].inverse in names
        }


@lru_cache(maxsize=4096)
def _describing(relation: Relation) -> set[str]:
    return _stems(f"{relation.name if relation.is_own else ''} {relation.phrase} {relation.description}")
