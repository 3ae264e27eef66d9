"""What the page's script is given. Whatever is here can be read by anyone who has the file."""

from collections import Counter
from typing import Any

from pydantic_core import to_jsonable_python

from personagraph.facts import Evidence, Fact
from personagraph.mentions import owner_and_role
from personagraph.outputs.report.excerpts import excerpts
from personagraph.outputs.report.redaction import Redaction
from personagraph.relations import CUSTOM, Relation
from personagraph.results import Facts

Json = dict[str, Any]

# In the order of a card. A group of the user's own follows these, under its name.
_HEADINGS = {
    "identity": "About",
    "home": "Home",
    "work": "Work",
    "education": "Education",
    "people": "Relations",
    "family": "Family",
    "health": "Health",
    "diet": "Diet",
    "habits": "Hobbies and habits",
    "likes": "Likes",
    "dislikes": "Dislikes",
    "possessions": "Pets and belongings",
    "goals": "Goals",
}
_OTHER = "Other"


def content_of(sections: list[tuple[str, Facts]], context: int | None) -> Json:
    # One for the whole page: the channels of one export share their people.
    redaction = Redaction([facts for _, facts in sections])
    used = {_heading(facts.relations[fact.relation]) for _, facts in sections for fact in facts}
    headings = list(dict.fromkeys([*_HEADINGS.values(), *sorted(used - {_OTHER}), _OTHER]))
    content, titles = [], Counter[str]()
    for title, facts in sections:
        titles[title] += 1
        if facts:
            numbered = title if titles[title] == 1 else f"{title} ({titles[title]})"
            content.append({"title": redaction.masked(numbered), **_section(facts, context, redaction, headings)})
    return {"groups": headings, "sections": to_jsonable_python(content)}


def holdings_of(content: Json, sections: list[Facts]) -> str:
    held = sum(len(section["messages"]) for section in content["sections"])
    if all(facts.conversation for facts in sections):
        total = sum(len(facts.conversation.turns) for facts in sections if facts.conversation)
        return f"words from {held:,} of {total:,} message{'s' * (total != 1)}"
    return f"words from {held:,} message{'s' * (held != 1)}"


def _section(facts: Facts, context: int | None, redaction: Redaction, headings: list[str]) -> Json:
    held = excerpts(facts, context, redaction)
    messages = {place: number for number, place in enumerate(held)}
    chats = {name: number for number, name in enumerate(dict.fromkeys(name for name, _ in held))}
    people = _people(facts)

    def quoted(quote: Evidence) -> Json:
        place = quote.conversation, quote.turn
        start = held[place].offset(quote)
        return {"message": messages[place], "start": start, "end": start + len(quote.text)}

    def value_of(fact: Fact) -> str:
        """As its quote shows it, since a credential is known by the words around it."""
        for quote in fact.evidence:
            if (at := quote.text.find(fact.object)) >= 0:
                excerpt = held[quote.conversation, quote.turn]
                return excerpt.text[excerpt.offset(quote) + at :][: len(fact.object)]
        return fact.object

    def worded(fact: Fact) -> Json:
        relation = facts.relations[fact.relation]
        links_people = relation.object_kind == "person"
        return {
            "subject": people[fact.subject],
            "target": people[fact.object] if links_people else None,
            "phrase": relation.phrase,
            "inverse": relation.inverse and facts.relations[relation.inverse].phrase,
            "value": fact.object if links_people else redaction.masked(relation.shown(value_of(fact))),
            "group": headings.index(_heading(relation)),
            "quotes": list(map(quoted, fact.evidence)),
            **fact.model_dump(include={"past", "inferred", "score", "since", "until"}),
        }

    return {
        "people": [_person(name, people) for name in people],
        "facts": list(map(worded, facts)),
        "chats": list(map(redaction.masked, chats)),
        "messages": [
            {"chat": chats[name], "turn": turn, "speaker": excerpt.speaker, "time": excerpt.time, "text": excerpt.text}
            for (name, turn), excerpt in held.items()
        ],
    }


def _people(facts: Facts) -> dict[str, int]:
    """Numbered from the one of whom most is known. The Ana of "Ana's sister" is among them."""
    mentions = Counter(fact.subject for fact in facts)
    mentions.update(fact.object for fact in facts if facts.relations[fact.relation].object_kind == "person")
    names = [name for name, _ in mentions.most_common()]
    owners = [owner for owner, _ in filter(None, map(owner_and_role, names))]
    return {name: number for number, name in enumerate(dict.fromkeys(names + owners))}


def _person(name: str, people: dict[str, int]) -> Json:
    owner, role = owner_and_role(name) or ("", "")
    return {"name": name, "owner": people[owner], "role": role} if owner and owner in people else {"name": name}


def _heading(relation: Relation) -> str:
    group = next((group for group in relation.groups if group not in (CUSTOM, "sensitive")), _OTHER)
    return _HEADINGS.get(group) or group.replace("_", " ").capitalize()
