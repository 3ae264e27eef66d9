"""Labelled dialogues in the format of corpus/LABELLING.md, under the built-in relations."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from personagraph import relations
from personagraph.corpus.labelled import Label
from personagraph.datasets.persona_chat import Dialogue
from personagraph.research.personaext.stemming import SPEAKER
from personagraph.tables import rows

_BUILT_IN = {"not_have": "have_no"} | {
    name: row["relation"] for row in rows(relations.__file__) for name in (row["relation"], *row["covers"].split())
}
_PAST = frozenset({"previous_profession", "pre_employed_by_company", "pre_employed_by_general", "used_to"})


def write_corpus(file: Path, dialogues: Iterable[Dialogue]) -> Counter[str]:
    """Gives the count of triplets left out, for each relation that no built-in one covers."""
    lines: list[str] = []
    left_out: Counter[str] = Counter()
    for dialogue in dialogues:
        for speaker, text, triplets in dialogue.utterances:
            labels = (
                Label(
                    speaker if who == SPEAKER else who, _BUILT_IN[name], value, "past" if name in _PAST else "present"
                )
                for who, name, value in triplets
                if name in _BUILT_IN
            )
            lines += [f"{speaker}: {text}", *(f"> {label}" for label in dict.fromkeys(labels))]
            left_out.update(triplet.relation for triplet in triplets if triplet.relation not in _BUILT_IN)
        lines.append("")
    file.write_text("\n".join(lines), "utf-8")
    return left_out
