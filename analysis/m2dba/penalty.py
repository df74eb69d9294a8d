"""The health index for each penalty C, and the C that gives the best monotonicity (eq. 23–25)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from analysis.m2dba.svdd import EQUAL_WEIGHTS, svdd_weights
from analysis.progress import Progress
from analysis.recording import Floats

PENALTIES = 2.0 ** np.arange(-15, 16)
FEWEST_SEVERITIES = 3


@dataclass(frozen=True, eq=False)
class PenaltySweep:
    penalties: Floats
    indices: Floats
    """(states, penalties)."""
    monotonicity: Floats | None
    """For each penalty; None unless severities put the states in order."""

    @classmethod
    def of(cls, indices: Floats, severities: Sequence[float | None]) -> Self:
        curves = by_severity(indices, severities)
        return cls(PENALTIES, indices, None if curves is None else monotonicity(curves))

    @property
    def best_penalty(self) -> float:
        """Of equally good values, the nearest to the paper's."""
        if self.monotonicity is None:
            return EQUAL_WEIGHTS
        best = self.penalties[self.monotonicity >= self.monotonicity.max() - 1e-9]
        return float(best[np.argmin(np.abs(best - EQUAL_WEIGHTS))])


def by_severity(values: Floats, severities: Sequence[float | None]) -> Floats | None:
    """The baseline's value, then the mean at each greater severity; None if there are too few."""
    levels = np.array(severities, float)
    worse = sorted(set(levels[levels > (severities[0] or 0)]))
    if 1 + len(worse) < FEWEST_SEVERITIES:
        return None
    return np.array([values[0], *(values[levels == level].mean(axis=0) for level in worse)])


def monotonicity(curve: Floats) -> Floats:
    """The mean step along the first axis; negative unless every step is a fall."""
    steps = np.diff(curve, axis=0)
    return np.where((steps < 0).all(axis=0), 1, -1) * np.abs(steps).mean(axis=0)


def weights_for_each_penalty(kernel: Floats, progress: Progress) -> Floats:
    """(penalties, segments). From the largest C down, α stands until C is below its largest."""
    found = [svdd_weights(kernel, PENALTIES[-1])]
    for penalty in PENALTIES[-2::-1]:
        progress(len(found) / len(PENALTIES), "Searching for C")
        stands = found[-1].max() <= max(penalty, 1 / len(kernel))
        found.append(found[-1] if stands else svdd_weights(kernel, penalty))
    return np.array(found[::-1])
