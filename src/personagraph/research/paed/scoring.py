"""Candidates to the paper's figures, in percent."""

from collections.abc import Sequence

from personagraph.research.paed.decoding import SEARCH_THRESHOLD, Candidate
from personagraph.research.zero_shot.triplets import Sentence, Triplet, single_accuracy, triplet_tally

Answers = Sequence[tuple[Sentence, list[Candidate]]]


def accuracy(answers: Answers) -> float:
    return round(100 * single_accuracy((sentence, _placed(found[0], sentence)) for sentence, found in answers), 2)


def multi_triplet_scores(answers: Answers) -> dict[str, float]:
    tally = triplet_tally(
        (sentence, [_placed(each, sentence) for each in found if each.score > SEARCH_THRESHOLD])
        for sentence, found in answers
    )
    return {f"multi_{name}": share for name, share in tally.percentages().items()}


def _placed(candidate: Candidate, sentence: Sentence) -> Triplet:
    return Triplet(sentence.positions(candidate.head), sentence.positions(candidate.tail), candidate.relation)
