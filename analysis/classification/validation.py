"""Cross-validation by whole trials: no classifier has seen the trial that it scores."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from time import monotonic

import numpy as np

from analysis.classification.autoregression import Integers, Orders
from analysis.classification.classifiers import CLASSIFIERS
from analysis.classification.discriminants import Densities
from analysis.classification.features import AnyFeatures
from analysis.classification.scores import Scores
from analysis.classification.settings import ClassifySettings
from analysis.classification.training import TrainingSet, folds_of
from analysis.progress import Progress, portion, silent
from analysis.recording import Floats, Recording

PARTIAL_SECONDS = 0.5
FITTING_SHARE = 0.8


@dataclass(frozen=True)
class Validation:
    states: tuple[str, ...]
    """The baseline first. All else names a state by its place here."""
    priors: Floats
    features: AnyFeatures
    """With the orders that all the recordings together choose; see `fold_orders`."""
    fold_orders: tuple[Orders, ...]
    """Empty for tap spectra."""
    recordings: tuple[int, ...]
    """The places of the recordings scored, in the order given: in the end, all."""
    truth: Integers
    """Each of those recordings' state."""
    fisher: Scores
    bayes: Scores
    projections: tuple[Floats, ...]
    """Each recording's (windows, states − 1) on Fisher's directions, while it was left out."""
    split_states: tuple[str, ...]
    """Those with one recording, of which blocks were left out: their figures are optimistic."""

    @property
    def scores(self) -> dict[str, Scores]:
        return {"fisher": self.fisher, "bayes": self.bayes}


def cross_validate(
    recordings: Sequence[Recording],
    settings: ClassifySettings | None = None,
    *,
    baseline: str | None = None,
    progress: Progress = silent,
    on_partial: Callable[[Validation], None] | None = None,
) -> Validation:
    """`on_partial` gets the folds done so far: after the first, then about twice a second."""
    settings = settings or ClassifySettings()
    training = TrainingSet(recordings, settings, baseline, portion(progress, 0, FITTING_SHARE))
    folds = folds_of(training.by_state)
    held_out: dict[int, dict[str, list[Floats]]] = defaultdict(lambda: defaultdict(list))
    fold_orders: list[Orders] = []
    reference, due = None, 0.0
    for number, fold in enumerate(folds):
        done = FITTING_SHARE + (1 - FITTING_SHARE) * number / len(folds)
        progress(done, f"Leaving out trial {number + 1} of {len(folds)}")
        model = training.train(fold, portion(progress, done, done))
        fold_orders += [model.features.orders] if model.features.orders else []
        reference = reference or model.fisher
        for trial in fold:
            windows = training.windows(trial, model.features)
            for name, scores in model.log_scores(windows).items():
                held_out[trial.recording][name].append(scores)
            projected = _on_shared_axes(windows, model.fisher, reference)
            held_out[trial.recording]["projection"].append(projected)
        if on_partial and monotonic() >= due and number + 1 < len(folds):
            on_partial(_gathered(training, fold_orders, held_out))
            due = monotonic() + PARTIAL_SECONDS
    return _gathered(training, fold_orders, held_out)


def _on_shared_axes(windows: Floats, fisher: Densities, reference: Densities) -> Floats:
    """Each fold has its own axes: turn them so that the states' means lie as in the reference."""
    centre = fisher.means.mean(axis=0)
    left, _, right = np.linalg.svd((fisher.means - centre).T @ reference.means)
    return (windows @ fisher.projection - centre) @ left @ right


def _gathered(
    training: TrainingSet, fold_orders: list[Orders], held_out: dict[int, dict[str, list[Floats]]]
) -> Validation:
    places, states = sorted(held_out), training.states
    truth = np.array([states.index(training.recordings[place].state) for place in places])

    def joined(name: str) -> list[Floats]:
        return [np.concatenate(held_out[place][name]) for place in places]

    return Validation(
        states=states,
        priors=training.priors,
        features=training.features,
        fold_orders=tuple(fold_orders),
        recordings=tuple(places),
        truth=truth,
        projections=tuple(joined("projection")),
        split_states=tuple(
            state
            for state, trials in zip(states, training.by_state, strict=True)
            if trials[0].recording == trials[-1].recording
        ),
        **{name: Scores.of(joined(name), truth) for name in CLASSIFIERS},
    )
