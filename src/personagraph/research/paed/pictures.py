"""The paper's figures 2, 4 and 5."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from sklearn.decomposition import PCA

from personagraph.research.paed.probe import Reading


def draw_representations(readings: Sequence[Reading], file: Path) -> None:
    """Both panels have one projection and one scale, so that distances compare."""
    states = np.array([readings[0].groups, readings[-1].groups])
    points = PCA(2, random_state=0).fit_transform(states.reshape(-1, states.shape[-1])).reshape(*states.shape[:-1], 2)
    figure = Figure(figsize=(9, 4), layout="constrained")
    panels = figure.subplots(1, 2, sharex=True, sharey=True)
    for axes, title, groups in zip(panels, ("Before CSC", "After CSC"), points, strict=True):
        axes.set(title=title, xlabel="First component", ylabel="Second component")
        for number, group in enumerate(groups):
            axes.scatter(*group[0], color=f"C{number}", marker="*", s=160, label=f"Positive {number + 1}")
            axes.scatter(*group[1:].T, color=f"C{number}", marker="x", label="Its negatives")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right upper")
    figure.savefig(file)


def draw_divergences(by_sampler: Mapping[str, Sequence[Reading]], file: Path) -> None:
    lines = {name: {each.step: each.divergence for each in readings} for name, readings in by_sampler.items()}
    _draw_lines(lines, "Step of the second stage", "Divergence of positives from hard negatives", file)


def draw_sizes(accuracies: Mapping[int, float], file: Path) -> None:
    _draw_lines({"PAED": accuracies}, "Synthetic samples for each relation", "Accuracy (%)", file)


def _draw_lines(lines: Mapping[str, Mapping[int, float]], across: str, up: str, file: Path) -> None:
    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.add_subplot(xlabel=across, ylabel=up)
    for name, points in lines.items():
        axes.plot(*zip(*sorted(points.items()), strict=True), marker=".", label=name)
    axes.legend()
    figure.savefig(file)
