"""Passing triplets on to the utterances that entail their sentences (section 3.1)."""

from collections.abc import Callable, Container, Iterable, Iterator

from personagraph.datasets.persona_chat import Dialogue, Line, plain
from personagraph.research.personaext.pairs import Pair

Strategy = Callable[[tuple[bool, bool]], bool]

# How the two classifiers' verdicts combine: as the paper has it, and as Wu et al. (2020) had it.
STRATEGIES: dict[str, Strategy] = {"intersection": all, "union": any}


def candidate_pairs(dialogues: Iterable[Dialogue]) -> list[Pair]:
    pairs = (pair for each in dialogues for utterance in each.utterances for pair, _ in _sources(utterance, each))
    return list(dict.fromkeys(pairs))


def assigned(dialogue: Dialogue, entailing: Container[Pair]) -> Dialogue:
    """An utterance keeps its own triplets. Those that it is given are not passed on again."""

    def labelled(utterance: Line) -> Line:
        passed = (each for pair, line in _sources(utterance, dialogue) if pair in entailing for each in line.triplets)
        return utterance._replace(triplets=tuple(dict.fromkeys((*utterance.triplets, *passed))))

    return dialogue.with_utterances(labelled)


def _sources(utterance: Line, dialogue: Dialogue) -> Iterator[tuple[Pair, Line]]:
    """The speaker's persona sentences, and their other utterances that have triplets."""
    for line in (*dialogue.personas, *(each for each in dialogue.utterances if each.triplets)):
        if line.speaker == utterance.speaker and line != utterance:
            yield Pair(plain(line.text), plain(utterance.text)), line
