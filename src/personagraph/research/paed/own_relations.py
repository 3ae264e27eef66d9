"""The paper's route for users' relations that have no examples: a generator writes some, a sampler adds negatives."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from personagraph.corpus.files import read_corpus
from personagraph.corpus.labelled import LabelledConversation
from personagraph.errors import InputError, OptionError
from personagraph.relations import Relation, words_of
from personagraph.research.fine_tuning import train
from personagraph.research.paed.generator import Generator
from personagraph.research.paed.samplers import SAMPLERS, trained_pool
from personagraph.research.paed.samples import Sample, by_relation
from personagraph.research.paed.settings import Plan, Pretrained, Sampler
from personagraph.research.paed.synthesis import synthesize
from personagraph.research.stages import stage_file
from personagraph.training.loop import OnStep

_SAMPLES = 8  # for each relation
_SAMPLER = Sampler.META_VAE
_FIRST_PERSON = re.compile(r"(?<!\S)(?:i|my|we|our|me)(?:'\w+)?(?!\S)", re.IGNORECASE)
_MOST_CHARS = 160


def train_generator(corpus: Sequence[Path], plan: Plan, output: Path, stages: Path, on_step: OnStep) -> None:
    """Write to `output` a generator that has learned from the corpus's described relations."""
    samples = [sample for each in read_corpus(corpus) if not each.is_dev for sample in _opening_samples(each)]
    if not samples:
        raise InputError("no conversation opens with a fact of a described relation, as those in corpus/own do")
    generator = Generator(plan.generator)
    scripts, file = list(map(generator.script, samples)), stage_file(stages, "generator.pt", samples, plan)
    train(generator, lambda _: scripts, plan.generator_schedule, plan.seed, file, on_step)
    generator.save(output)


def completed(relations: Sequence[Relation], generator: Path, report: Callable[[str], None]) -> tuple[Relation, ...]:
    """`relations`, with written examples for those that have none."""
    bare = [each for each in relations if not each.examples]
    written = dict(zip(bare, with_examples(bare, written_samples(bare, generator, report), _SAMPLER), strict=True))
    return tuple(written.get(each, each) for each in relations)


def written_samples(relations: Sequence[Relation], generator: Path, report: Callable[[str], None]) -> list[Sample]:
    if not generator.is_dir():  # or it would be looked up on the Hub
        raise OptionError(f"{generator} is not a folder. `personagraph reproduce generator` makes one.")
    prompts, pretrained = list(map(_prompt, relations)), Pretrained(str(generator))
    with TemporaryDirectory() as rounds:
        samples = synthesize(lambda: Generator(pretrained), prompts, _SAMPLES, Plan.seed, Path(rounds), report)
    return [each for each in samples if any(map(str.isalnum, each.tail)) and not {"[", "]"} & set(each.text)]


def with_examples(relations: Sequence[Relation], samples: Sequence[Sample], sampler: Sampler) -> list[Relation]:
    """Each relation with its samples as examples, and the utterances of `sampler`'s negatives as counter-examples."""
    grouped = by_relation(samples)
    examples = {prompt: list(map(_marked, own)) for prompt, own in grouped.items()}
    if sampler is not Sampler.NONE and len(grouped) > 1:
        with TemporaryDirectory() as stages:
            pool = trained_pool(samples, Plan(), Path(stages), lambda *_: None)
        negatives = SAMPLERS[sampler](pool, Plan.negatives, Random(Plan.seed))
        for sample in samples:
            examples[sample.relation] += [each.text for each in negatives(sample)]
    return [replace(each, examples=tuple(dict.fromkeys(examples.get(_prompt(each), ())))) for each in relations]


def _opening_samples(conversation: LabelledConversation) -> Iterator[Sample]:
    """Later turns may lean on earlier ones, and an example stands alone."""
    turn, own = conversation.turns[0], {relation.name: relation for relation in conversation.own}
    for subject, relation, value, status in conversation.labels[0]:
        text = " ".join(turn.text.replace(value, f" {value} ", 1).split())
        head = found[0] if subject == turn.speaker and (found := _FIRST_PERSON.search(text)) else subject
        is_whole = all(f" {entity} " in f" {text} " for entity in (head, value))
        if relation in own and status == "present" and is_whole and len(text) <= _MOST_CHARS:
            yield Sample(text, head, value, _prompt(own[relation]))


def _prompt(relation: Relation) -> str:
    return f"{' '.join(words_of(relation.name))} ( {relation.description} )"


def _marked(sample: Sample) -> str:
    return f" {sample.text} ".replace(f" {sample.tail} ", f" [{sample.tail}] ", 1).strip()
