"""Do the labels hold up? Each trial is placed on Fisher's directions, as learnt without it.

Plain distances between trials would not do: between real recordings they are mostly mounting and
temperature, which those directions discount.
"""

from collections.abc import Collection
from dataclasses import dataclass
from functools import reduce
from itertools import combinations
from operator import add

import numpy as np

from analysis.classification.covariance import Moments
from analysis.classification.discriminants import fit_discriminants
from analysis.classification.training import TrainingSet, Trial, folds_of
from analysis.progress import Progress
from analysis.recording import Floats

CONFIDENCE = 0.995
OUTLYING_DEVIATIONS = 4.0


@dataclass(frozen=True)
class Suspect:
    recording: int
    """Its place among the recordings given."""
    resembles: str
    deviations: float
    """How far it lies from its labelled state, in standard deviations between recordings."""


def check_labels(training: TrainingSet, progress: Progress) -> tuple[Floats, tuple[Suspect, ...]]:
    """The separation of each pair of states, and the recordings that look mislabelled.

    A wrong label also blurs the states, so doubtful recordings are judged by the others alone.
    """
    placed = everything = _Placement(training, (), progress)
    doubtful: list[Trial] = []
    for trials in training.by_state:
        if trials[0].recording != trials[-1].recording:
            astray = sorted(filter(placed.is_exception, trials), key=placed.astray, reverse=True)
            doubtful += astray[: (len(trials) - 1) // 2]
    suspects: dict[Trial, Suspect] = {}
    if doubtful:
        placed = _Placement(training, doubtful, progress)
        suspects = {trial: found for trial in doubtful if (found := placed.suspect(trial))}
        if len(suspects) < len(doubtful):
            placed = _Placement(training, suspects, progress) if suspects else everything
    separation = np.zeros((len(training.states),) * 2)
    for a, b in combinations(range(len(separation)), 2):
        separation[a, b] = separation[b, a] = placed.separation(a, b)
    return separation, tuple(suspects.values())


class _Placement:
    """Each trial's mean less each state's, in standard deviations of windows within a state."""

    def __init__(
        self, training: TrainingSet, distrusted: Collection[Trial], progress: Progress
    ) -> None:
        self._states, features = training.states, training.features
        self._trusted = [[t for t in state if t not in distrusted] for state in training.by_state]
        self._offsets: dict[Trial, Floats] = {}

        def moments(trial: Trial) -> Moments:
            return Moments.of(training.windows(trial, features))

        totals = [reduce(add, map(moments, trials)) for trials in self._trusted]
        folds = folds_of(self._trusted)
        for number, fold in enumerate([*folds, distrusted] if distrusted else folds):
            progress(number / len(folds), "Checking the labels")
            remaining = list(totals)
            for trial in fold if fold is not distrusted else ():
                remaining[trial.state] -= moments(trial)
            fisher = fit_discriminants(remaining, features.channel_blocks)["fisher"]
            for trial in fold:
                mean = training.windows(trial, features).mean(axis=0)
                self._offsets[trial] = mean @ fisher.projection - fisher.means
        self._nearest = {t: int(np.vecdot(d, d).argmin()) for t, d in self._offsets.items()}

    def astray(self, trial: Trial) -> float:
        """How much nearer it is to another state than to its own; 0 if it is not."""
        distances = np.linalg.norm(self._offsets[trial], axis=1)
        return float(distances[trial.state] - distances.min())

    def is_exception(self, trial: Trial) -> bool:
        """Astray, where most are not. Dropping half the trials would make any labels look right."""
        if (nearest := self._nearest[trial]) == trial.state:
            return False
        pair = {trial.state, nearest}
        mixed = [{t.state, self._nearest[t]} == pair for s in pair for t in self._trusted[s]]
        return 3 * sum(mixed) <= len(mixed)

    def suspect(self, trial: Trial) -> Suspect | None:
        own, other = trial.state, self._nearest[trial]
        if own == other or self.separation(own, other) <= 1:
            return None
        home, away, deviation = self._spread(own, other)
        place = self._along(trial, own, other)
        if place - home < max(OUTLYING_DEVIATIONS * deviation, 2 * (away - place)):
            return None
        return Suspect(trial.recording, self._states[other], (place - home) / deviation)

    def separation(self, a: int, b: int) -> float:
        """Student's t between the two states' trials, over its limit."""
        from scipy.special import stdtrit

        first, second, deviation = self._spread(a, b)
        counts = np.array([len(self._trusted[a]), len(self._trusted[b])])
        t = (second - first) / (deviation * np.sqrt(np.sum(1 / counts)))
        return max(0.0, float(t / stdtrit(counts.sum() - 2, CONFIDENCE)))

    def _along(self, trial: Trial, a: int, b: int) -> float:
        """Its place on the line from state a to state b, with 0 midway."""
        from_a, from_b = self._offsets[trial][[a, b]]
        line = from_a - from_b
        return float((from_a + from_b) @ line / (2 * np.linalg.norm(line) + 1e-300))

    def _spread(self, a: int, b: int) -> tuple[float, float, float]:
        """The two states' mean places on that line, and their trials' standard deviation."""
        first, second = (np.array([self._along(t, a, b) for t in self._trusted[s]]) for s in (a, b))
        squares = len(first) * first.var() + len(second) * second.var()
        # A few trials can agree by luck, but not more closely than their windows' scatter allows.
        least = np.mean([1 / (t.stop - t.start) for t in self._trusted[a] + self._trusted[b]])
        variance = max(squares / (len(first) + len(second) - 2), least)
        return float(first.mean()), float(second.mean()), float(np.sqrt(variance))
