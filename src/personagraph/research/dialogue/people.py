"""The people model and its teacher, from training to a calibrated folder."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from shutil import copytree
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.linear_model import LogisticRegression

from personagraph.corpus.inferred import Sketch, read_sketches
from personagraph.corpus.inferred_evaluation import findings, tallies
from personagraph.extraction.parallel import usable_cores
from personagraph.extractor import Extractor
from personagraph.metrics import Tally
from personagraph.people.manifest import PeopleManifest
from personagraph.people.model import PeopleModel
from personagraph.research.dialogue.dialogre import Episode, read_dialogre
from personagraph.research.dialogue.distillation import taught
from personagraph.research.dialogue.evaluation import scorer_of, tuned_fallback
from personagraph.research.dialogue.mixture import Source, epochs, people_sources
from personagraph.training.loop import OnStep
from personagraph.training.people.export import export
from personagraph.training.people.network import PeopleNetwork
from personagraph.training.people.trainee import Trainee
from personagraph.training.settings import Settings

_THRESHOLDS = [percent / 100 for percent in range(50, 100, 5)]
_RECALL_WEIGHT = 0.33  # no one said it, so a wrong inferred fact is worse still than a wrong stated one
_LEAST_OF_EACH_OUTCOME = 10


def train_people(
    corpus: Path,
    data: Path | None,
    teacher: Path | None,
    output: Path,
    settings: Settings,
    checkpoint: Path,
    on_step: OnStep,
) -> PeopleManifest:
    dialogre, *others = people_sources(corpus, data, settings.seed)
    if teacher:
        dialogre = replace(
            dialogre, dialogues=taught(dialogre.dialogues, scorer_of(PeopleModel(teacher)), settings.seed)
        )
    dev = [each for each in read_sketches(corpus / "inferred") if each.is_dev]
    return _train([dialogre, *others], read_dialogre(data, "dev"), dev, output, settings, checkpoint, on_step)


def train_teacher(
    data: Path | None, output: Path, settings: Settings, checkpoint: Path, on_step: OnStep
) -> PeopleManifest:
    source = Source([each.dialogue for each in read_dialogre(data, "train")], has_cast=True)
    return _train([source], read_dialogre(data, "dev"), [], output, settings, checkpoint, on_step)


def _train(
    sources: Sequence[Source],
    dev: Sequence[Episode],
    everyday_dev: Sequence[Sketch],
    output: Path,
    settings: Settings,
    checkpoint: Path,
    on_step: OnStep,
) -> PeopleManifest:
    """Train, quantise, and choose the thresholds on dev data. `output` changes only once all that is done."""
    trainee = Trainee(PeopleNetwork, settings)
    trainee.fit(epochs(sources, settings.epochs, settings.seed), checkpoint, on_step)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        export(trainee, folder)
        fallback, f1 = tuned_fallback(scorer_of(PeopleModel(folder)), dev, usable_cores())
        record = asdict(settings) | {"start_from": "a checkpoint" if settings.start_from else "the encoder"}
        manifest = _calibrated(folder, everyday_dev) if everyday_dev else PeopleManifest()
        training = record | {"dev": {"dialogre_f1": f1, **manifest.training}}
        manifest = manifest.model_copy(update={"fallback": fallback, "training": training})
        manifest.save(folder)
        copytree(folder, output, dirs_exist_ok=True)
    return manifest


def _calibrated(folder: Path, dev: Sequence[Sketch]) -> PeopleManifest:
    """Fitted to the facts that users would get: from found names, and not ruled out by a stated fact."""
    manifest = PeopleManifest(min_score=0)
    manifest.save(folder)
    found = list(findings(Extractor(infer=True, people_model=folder), dev))
    inferred = [each for each in found if each.fact.inferred]
    scores, outcomes = np.array([each.fact.score for each in inferred]), [each.link is not None for each in inferred]
    logits = np.log(scores / (1 - scores))
    if min(outcomes.count(True), outcomes.count(False)) >= _LEAST_OF_EACH_OUTCOME:
        regression = LogisticRegression().fit(logits[:, None], outcomes)
        manifest = PeopleManifest(slope=regression.coef_[0, 0], bias=regression.intercept_[0])

    def above(threshold: float) -> Tally:
        kept = [each for each, logit in zip(inferred, logits, strict=True) if manifest.score(logit) >= threshold]
        return tallies(kept, dev)["inferred"]

    min_score = max(reversed(_THRESHOLDS), key=lambda threshold: above(threshold).f_score(_RECALL_WEIGHT))
    return manifest.model_copy(
        update={"min_score": min_score, "training": {"inferred": above(min_score).percentages()}}
    )
