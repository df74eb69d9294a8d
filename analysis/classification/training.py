"""Labelled recordings cut into trials, and classifiers trained on all of those but a few."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise, zip_longest
from operator import add

import numpy as np

from analysis.classification.classifiers import Classifiers
from analysis.classification.covariance import Moments
from analysis.classification.discriminants import MOST_KERNELS, fit_discriminants
from analysis.classification.features import AnyFeatures, Features, plan_features, window_count
from analysis.classification.orders import OrderSearch
from analysis.classification.settings import ClassifySettings
from analysis.errors import AnalysisError
from analysis.lengths import too_short
from analysis.progress import Progress, portion, silent
from analysis.recording import Floats, Recording
from analysis.states import group_by_state

BLOCKS = 5
FEWEST_WINDOWS, FEWEST_TAPS = 4, 3
"""In a state."""


@dataclass(frozen=True)
class Trial:
    """What is left out as one: a recording, or a block of a state's only recording."""

    recording: int
    state: int
    start: int
    """In windows; likewise `stop`."""
    stop: int


def folds_of(by_state: list[list[Trial]]) -> list[list[Trial]]:
    """As in the paper, fold n holds the nth trial of every state."""
    return [[trial for trial in fold if trial] for fold in zip_longest(*by_state)]


class TrainingSet:
    def __init__(
        self,
        recordings: Sequence[Recording],
        settings: ClassifySettings,
        baseline: str | None = None,
        progress: Progress = silent,
    ) -> None:
        self.recordings, self.settings = list(recordings), settings
        self._planned = plan_features(recordings, settings)
        self.states = tuple(group_by_state(recordings, baseline))
        if len(self.states) < 2:
            raise AnalysisError(
                f"Classification needs recordings of two states, and there is only "
                f"{self.states[0] or 'one'}. Record or import another state."
            )
        self.priors = settings.prior_probabilities(self.states)
        self.by_state = [self._trials_of(state) for state in range(len(self.states))]
        self.trials = [trial for trials in self.by_state for trial in trials]
        self._extracted: dict[AnyFeatures, tuple[list[Floats], list[Moments]]] = {}
        self._search = None
        if settings.choose_orders != "fixed" and isinstance(self._planned, Features):
            self._search = OrderSearch(self._planned, settings.choose_orders)
            self._criteria = self._trial_criteria(self._search, portion(progress, 0, 0.5))
            self._all_criteria = np.sum(list(self._criteria.values()), axis=0)
            progress = portion(progress, 0.5, 1)
        self.features = self._choose_features(())
        """As chosen from every trial."""
        self._extract(self.features, progress)

    def windows(self, trial: Trial, features: AnyFeatures) -> Floats:
        return self._extract(features)[0][trial.recording][trial.start : trial.stop]

    def train(self, without: Sequence[Trial] = (), progress: Progress = silent) -> Classifiers:
        """Nothing in the result depends on the samples of the trials left out."""
        features = self._choose_features(without)
        moments = list(self._extract(features, progress)[1])
        for trial in without:
            moments[trial.state] -= Moments.of(self.windows(trial, features))
        examples = None
        if self.settings.density == "kernel":
            examples = [self._examples(trials, without, features) for trials in self.by_state]
        channels, shrinkage = features.channel_blocks, self.settings.shrinkage
        if shrinkage == 0 and min(state.count for state in moments) <= len(moments[0].mean):
            raise AnalysisError(
                f"With no shrinkage, each state needs more windows than the {len(moments[0].mean)} "
                "features. Leave the shrinkage at its default, or use a shorter window."
            )
        densities = fit_discriminants(moments, channels, shrinkage, examples)
        return Classifiers(self.states, self.recordings[0].rate, features, self.priors, **densities)

    def _trials_of(self, state: int) -> list[Trial]:
        name, window = self.states[state], self._planned.window
        counts = {
            index: window_count(recording, window)
            for index, recording in enumerate(self.recordings)
            if recording.state == name
        }
        for index, count in counts.items():
            if not count:
                next(self.recordings[index].segments(window))  # Raises, with the reason.
        total, tapped = sum(counts.values()), bool(self.recordings[0].taps)
        if tapped and total < FEWEST_TAPS:
            raise AnalysisError(
                f"Classification needs {FEWEST_TAPS} good taps in each state, and {name} has "
                f"{total}. Record or import more."
            )
        if not tapped and total < FEWEST_WINDOWS:
            raise AnalysisError(
                f"{self.recordings[min(counts)].name} is too short: its state has {total} windows "
                f"of {window} samples, and needs {FEWEST_WINDOWS}. Record for longer, or use a "
                "shorter window."
            )
        if len(counts) > 1:
            return [Trial(index, state, 0, count) for index, count in counts.items()]
        edges = np.linspace(0, total, min(BLOCKS, total) + 1).astype(int).tolist()
        return [Trial(min(counts), state, start, stop) for start, stop in pairwise(edges)]

    def _each_recording(self, progress: Progress) -> list[tuple[Recording, Progress]]:
        share = 1 / len(self.recordings)
        return [
            (recording, portion(progress, index * share, (index + 1) * share))
            for index, recording in enumerate(self.recordings)
        ]

    def _trial_criteria(self, search: OrderSearch, progress: Progress) -> dict[Trial, Floats]:
        sampled = [search.criteria(*each) for each in self._each_recording(progress)]
        criteria = {}
        for trial in self.trials:
            numbers, values = sampled[trial.recording]
            criteria[trial] = values[(numbers >= trial.start) & (numbers < trial.stop)].sum(axis=0)
        return criteria

    def _choose_features(self, without: Sequence[Trial]) -> AnyFeatures:
        if self._search is None:
            return self._planned
        return self._search.best(self._all_criteria - sum(self._criteria[t] for t in without))

    def _extract(
        self, features: AnyFeatures, progress: Progress = silent
    ) -> tuple[list[Floats], list[Moments]]:
        """Each recording's features, and each state's moments."""
        if features not in self._extracted:
            values = [features.of(*each) for each in self._each_recording(progress)]
            moments = [
                reduce(add, (Moments.of(values[t.recording][t.start : t.stop]) for t in trials))
                for trials in self.by_state
            ]
            self._extracted[features] = values, moments
        return self._extracted[features]

    def _examples(
        self, trials: list[Trial], without: Sequence[Trial], features: AnyFeatures
    ) -> Floats:
        """A state's training windows, thinned evenly where there are many."""
        kept = [trial for trial in trials if trial not in without]
        kept = kept[:: -(-len(kept) // MOST_KERNELS)]
        step = -(-sum(trial.stop - trial.start for trial in kept) // MOST_KERNELS)
        return np.concatenate([self.windows(trial, features)[::step] for trial in kept])


def too_short_to_classify(
    recordings: Sequence[Recording], settings: ClassifySettings
) -> list[Recording]:
    """The few that are far shorter than the rest, and cannot give the rest's window."""
    return too_short(recordings, plan_features(recordings, settings).window, FEWEST_WINDOWS)


def train(
    recordings: Sequence[Recording],
    settings: ClassifySettings | None = None,
    *,
    baseline: str | None = None,
    progress: Progress = silent,
) -> Classifiers:
    """Both classifiers, from all the recordings that are long enough."""
    settings = settings or ClassifySettings()
    short = too_short_to_classify(recordings, settings)
    used = [recording for recording in recordings if recording not in short]
    return TrainingSet(used, settings, baseline, progress).train()
