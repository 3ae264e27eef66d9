"""Facts that are made up, for what the model does not give or would take long to."""

import random
from datetime import UTC, datetime, timedelta

from personagraph import Conversation, Evidence, Fact, Facts, Turn

FIRST_NAMES = "Ana Tom Priya Mateo Sofia Kenji Amara Lars Noor Zoë".split()
LAST_NAMES = "Silva Okafor Lindqvist Chen Haddad".split()
VALUES = {
    "has_profession": "nurse chef pilot teacher",
    "live_in_citystatecountry": "Lisbon Oslo Lagos Kyoto",
    "has_hobby": "chess rowing pottery climbing",
    "like_food": "ramen figs tacos curry",
    "have_pet": "beagle cat parrot gecko",
}


def chat(*turns, id="chat"):
    return Conversation(id=id, turns=[Turn(speaker=speaker, text=text) for speaker, text in turns])


def quote(conversation, number, words=None):
    turn = conversation.turns[number]
    text = turn.text if words is None else words
    start = turn.text.index(text)
    place = {"conversation": conversation.id, "turn": number, "start": start, "end": start + len(text)}
    return Evidence(**place, speaker=turn.speaker, text=text, time=turn.time)


def fact(subject, relation, value, *evidence, **fields):
    defaults = {"id": "0", "past": False, "score": 0.9, "since": None, "until": None}
    return Fact(subject=subject, relation=relation, object=value, evidence=evidence, **defaults | fields)


def crowd(length=20_000):
    """50 people, with a fact in every twentieth turn."""
    rng = random.Random(0)
    names = [f"{first} {last}" for last in LAST_NAMES for first in FIRST_NAMES]
    turns, claims = [], []
    for number in range(length):
        speaker, text = names[number // 20 % 50], f"Small talk number {number}, about nothing in particular."
        if number % 20 == 10:
            if number < 1400:
                near = names[(names.index(speaker) + rng.choice((1, 2, 3, 7))) % 50]
                relation, value = rng.choice(("friend", "boss", "sibling", "colleague")), near
            else:
                relation = rng.choice(list(VALUES))
                value = rng.choice(VALUES[relation].split())
            claims.append((number, speaker, relation, value))
            text = f"Fact number {number} is {value}."
        time = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=number)
        turns.append(Turn(speaker=speaker, text=text, time=time))
    conversation = Conversation(id="crowd", turns=turns)
    facts = [
        fact(
            *claim,
            quote(conversation, number),
            score=rng.uniform(0.5, 1),
            past=rng.random() < 0.1,
            inferred=rng.random() < 0.1,
        )
        for number, *claim in claims
    ]
    return Facts(facts, conversation=conversation)
