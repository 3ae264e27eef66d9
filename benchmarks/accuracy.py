"""Score the whole product, from text to settled facts, on a file of cases.

    python benchmarks/accuracy.py benchmarks/cases/dev.jsonl [--errors]

A case has turns and three lists: facts to `expect`, further ones to `allow`, and harmful ones to `forbid`. Each item
gives a subject, the relations that would do ("past:" marks a past fact, "*" is any) and key words for the object.
Only the built-in relations are scored, so --relations and a taught --model show what those lose to the user's own.
"""

import json
from collections import defaultdict
from pathlib import Path

import typer
from figures import save

from personagraph import Extractor, Fact
from personagraph.cli.options import MinScoreOption, ModelOption, RelationOption, RelationsOption, definitions
from personagraph.relations import RELATIONS


def fits(fact: Fact, item: dict) -> bool:
    tense = "past:" * fact.past

    def reads_as(subject: str, relation: str | None, value: str) -> bool:
        wanted = item["subject"].casefold().split()
        return (
            relation is not None
            and subject.casefold().split()[-len(wanted) :] == wanted
            and any(f"{tense}{name}" in item["relations"] for name in (relation, "*"))
            and any(word.casefold() in f"* {value.casefold()}" for word in item["object"])
        )

    inverse = RELATIONS[fact.relation].inverse
    return reads_as(fact.subject, fact.relation, fact.object) or reads_as(fact.object, inverse, fact.subject)


def outcome(case: dict, facts: list[Fact], show_errors: bool) -> dict[str, int]:
    true = case["expect"] + case.get("allow", [])
    wrong = [fact for fact in facts if not any(fits(fact, item) for item in true)]
    unmet = [item for item in true if not any(fits(fact, item) for fact in facts)]
    missed = [item for item in unmet if item in case["expect"]]
    if show_errors and (wrong or missed):
        print(case["id"], *(f"  {turn['speaker']}: {turn['text']}" for turn in case["turns"]), sep="\n")
        for fact in wrong:
            print(f"  wrong: {fact.subject} | {'past:' * fact.past}{fact.relation} | {fact.object} ({fact.score})")
        for item in missed:
            print(f"  missed: {item['subject']} | {' '.join(item['relations'])} | {', '.join(item['object'])}")
    return {
        "right": min(len(facts) - len(wrong), len(true) - len(unmet)),  # saying one thing twice earns nothing
        "wrong": len(wrong),
        "expected": len(case["expect"]),
        "missed": len(missed),
        "harmful": any(fits(fact, item) for fact in wrong for item in case.get("forbid", [])),
    }


def summary(outcomes: list[dict[str, int]]) -> dict[str, float | None]:
    total = {name: sum(each[name] for each in outcomes) for name in outcomes[0]}

    def percent(part: int, whole: int) -> float | None:
        return round(100 * part / whole, 1) if whole else None

    return {
        "cases": len(outcomes),
        "precision": percent(total["right"], total["right"] + total["wrong"]),
        "recall": percent(total["expected"] - total["missed"], total["expected"]),
        "harmful_percent": percent(total["harmful"], len(outcomes)),
    }


def main(
    file: Path,
    model: ModelOption = None,
    min_score: MinScoreOption = None,
    relation: RelationOption = None,
    relations: RelationsOption = None,
    errors: bool = False,
) -> None:
    cases = [json.loads(line) for line in file.read_text("utf-8").splitlines()]
    own = definitions(relation, relations)
    extractor = Extractor(relations=own, only=RELATIONS, model=model, min_score=min_score)
    kinds = defaultdict(list)
    for case, (_, facts) in zip(cases, extractor.extract_many(cases), strict=True):
        kinds[case["kind"]].append(outcome(case, facts, errors))
    figures = summary([each for outcomes in kinds.values() for each in outcomes])
    if model or own or min_score is not None:
        print(figures)
    else:
        save(f"accuracy-{file.stem}", figures | {"by_kind": {kind: summary(each) for kind, each in kinds.items()}})


if __name__ == "__main__":
    typer.run(main)
