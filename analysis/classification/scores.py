"""How well one classifier did on what it had not seen. State 0 is the baseline."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from analysis.classification.autoregression import Integers
from analysis.classification.classifiers import recording_probabilities
from analysis.classification.discriminants import log_sum
from analysis.recording import Floats


@dataclass(frozen=True)
class Roc:
    """Of single windows, for the baseline against all other states."""

    false_positive_rate: Floats
    true_positive_rate: Floats
    area: float

    @classmethod
    def of(cls, scores: Floats, positive: NDArray[np.bool_]) -> Self:
        order = np.argsort(-scores)
        last_of_ties = np.append(np.diff(scores[order]) != 0, True)
        false, true = (
            np.append(0, np.cumsum(wanted[order])[last_of_ties] / wanted.sum())
            for wanted in (~positive, positive)
        )
        return cls(false, true, float(np.trapezoid(true, false)))


@dataclass(frozen=True)
class Scores:
    probabilities: Floats
    """(recordings, states)."""
    predicted: Integers
    """Each recording's most probable state."""
    confusion: Integers
    """(true state, predicted state), in recordings; `window_confusion` counts windows."""
    window_confusion: Integers
    roc: Roc

    @classmethod
    def of(cls, log_scores: list[Floats], truth: Integers) -> Self:
        """From each recording's (windows, states), and its true state."""
        probabilities = np.array([recording_probabilities(scores) for scores in log_scores])
        predicted, states = probabilities.argmax(axis=1), probabilities.shape[1]
        windows = np.concatenate(log_scores)
        window_truth = truth.repeat([len(scores) for scores in log_scores])
        return cls(
            probabilities,
            predicted,
            _confusion(truth, predicted, states),
            _confusion(window_truth, windows.argmax(axis=1), states),
            Roc.of(log_sum(windows[:, 1:]) - windows[:, 0], window_truth > 0),
        )

    @property
    def correct(self) -> int:
        return int(np.trace(self.confusion))

    @property
    def false_positives(self) -> int:
        """Baseline recordings that were given another state."""
        return int(self.confusion[0, 1:].sum())

    @property
    def false_negatives(self) -> int:
        """Recordings of other states that were called the baseline."""
        return int(self.confusion[1:, 0].sum())

    @property
    def window_accuracy(self) -> float:
        return float(np.trace(self.window_confusion) / self.window_confusion.sum())


def _confusion(truth: Integers, predicted: Integers, states: int) -> Integers:
    return np.bincount(truth * states + predicted, minlength=states**2).reshape(states, states)
