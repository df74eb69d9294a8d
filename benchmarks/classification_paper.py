"""The Fisher and Bayes paper's experiment on the simulated chain, and measured data if given."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from analysis import Recording
from analysis.classification import check_clusters, cross_validate
from tests.support.chain_trials import TRIALS, across_fishers_direction, both_features, chain_trials


def measured(folder: Path) -> Iterator[tuple[str, list[Recording]]]:
    """Each set has a folder for each state, except the shocks: the first five, then the last."""
    for name, rate, header in (("frame", 50, 2), ("grandstand", 1024, 0)):
        if paths := sorted(folder.glob(f"{name}/*/*.csv")):
            samples = {path: np.loadtxt(path, delimiter=",", skiprows=header) for path in paths}
            yield name, [Recording(x, rate, state=path.parent.name) for path, x in samples.items()]
    if paths := sorted(folder.glob("shock/*.lvm")):
        responses = [np.loadtxt(path, usecols=2) for path in paths]
        states = ["first"] * 5 + ["last"] * 5
        yield "shock", [Recording(x, 2e5, state=s) for x, s in zip(responses, states, strict=True)]


def print_papers_table(trials: list[Recording]) -> None:
    runs = [scores for run in both_features(trials) for scores in run.scores.values()]
    print("P(labelled state)   AR Fisher  AR Bayes  ARX Fisher  ARX Bayes")
    for row, trial in enumerate(trials):
        cells = (f"{scores.probabilities[row, row // TRIALS]:11.4f}" for scores in runs)
        print(f"{trial.state:>10} {row % TRIALS + 1}     {''.join(cells)}")


def print_experiments(title: str, experiments: list[list[Recording]], **settings: object) -> None:
    runs = [
        [scores for run in both_features(trials, **settings) for scores in run.scores.values()]
        for trials in experiments
    ]
    right = np.array([sum(scores.correct for scores in run) for run in runs])
    windows = np.mean([scores.window_accuracy for run in runs for scores in run])
    print(
        f"{title:<36} {right.sum()} of {40 * len(runs)} trials; 40 of 40 in "
        f"{np.sum(right == 40)} of {len(runs)} experiments; {windows:.1%} of windows"
    )


def print_recordings(title: str, recordings: list[Recording]) -> None:
    validation, check = cross_validate(recordings), check_clusters(recordings)
    fisher, bayes = validation.fisher, validation.bayes
    caught = 0
    for place, recording in enumerate(recordings):
        other = next(state for state in validation.states if state != recording.state)
        mislabelled = [
            *recordings[:place],
            replace(recording, state=other),
            *recordings[place + 1 :],
        ]
        caught += [suspect.recording for suspect in check_clusters(mislabelled).suspects] == [place]
    print(
        f"{title:<11} Fisher {fisher.correct} and Bayes {bayes.correct} of {len(recordings)} "
        f"({fisher.window_accuracy:.1%} and {bayes.window_accuracy:.1%} of windows of "
        f"{validation.features.window}); separation {check.separation[0, 1]:.1f}, agreement "
        f"{check.agreement:.2f}, {len(check.suspects)} suspects; each label changed in turn: "
        f"{caught} pointed out"
    )


def main(data: Path | None = None, seeds: int = 20) -> None:
    numbers = range(101, 101 + seeds)
    nominal = [chain_trials(seed) for seed in numbers]
    for name, probabilities in across_fishers_direction().items():
        print(f"P(B) across Fisher's direction, by {name.title()}: {probabilities.round(4)}")
    print("Fisher and Bayes on the simulated eight-mass chain")
    print_papers_table(nominal[0])
    print_experiments("The paper's settings", nominal)
    print_experiments("Mass 1 alone", nominal, response="Mass 1")
    print_experiments(
        "Mass 1 alone, orders by BIC", nominal, response="Mass 1", choose_orders="bic"
    )
    print_experiments("Mass 6 alone", nominal, response="Mass 6")
    print_experiments("Kernel densities", nominal, density="kernel")
    print_experiments("Orders chosen by BIC", nominal, choose_orders="bic")
    print_experiments(
        "Other specimens, other days", [chain_trials(n, varied=True) for n in numbers]
    )
    print_experiments("No bumper in either state", [chain_trials(n, bumper=False) for n in numbers])
    print_recordings("chain", nominal[0])
    for name, recordings in measured(data) if data else ():
        print_recordings(name, recordings)
