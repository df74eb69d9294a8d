"""Where to look for modes: the excited band, and the narrower bands that resolve its low end."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from analysis.recording import Floats

FEWEST_LINES = 48
ZOOM = 4
"""Each band ends at this part of the one above. A model resolves poorly what lies far below."""
EDGE_STEP = 4.0
"""A fall in power by this factor, between two level stretches, is an edge of the drive."""
LOUD_SIDE, EDGE_GAP, QUIET_SIDE = 10, 2, 24
"""In bins: each level stretch, and the gap between them."""
OUTSIDE_POWER = 0.1
"""The most of the power that may lie beyond an edge."""
ABOVE_NOISE = 3.0


@dataclass(frozen=True)
class Band:
    """Lines `first` to `last` are modelled, and the modes from `low` up to `high` are kept."""

    first: int
    last: int
    low: int
    high: int


def excited_lines(power: Floats, *, to_noise: bool = True) -> tuple[int, int]:
    """The first and last line of the band that holds the vibration, from (lines,) of power.

    It stops short of a sharp edge of the drive, which a model would spend false modes on. A
    resonance is never taken for one: its flank is not level on both sides of any step.
    """
    edges, level = _binned(power)
    first, last = 0, len(power) - 1
    if len(level) < 4 * LOUD_SIDE:
        return first, last
    # The median, over five bins, keeps a tone outside the drive's band from counting.
    smooth = np.median(sliding_window_view(np.pad(level, 2, "edge"), 5), axis=1)
    loud_side = sliding_window_view(level, LOUD_SIDE).min(axis=1)
    quiet_side = sliding_window_view(np.pad(smooth, QUIET_SIDE + EDGE_GAP, "edge"), QUIET_SIDE).max(
        axis=1
    )
    starts = np.arange(EDGE_GAP + 1, len(loud_side) - EDGE_GAP - 1)
    rises = starts[loud_side[starts] > EDGE_STEP * quiet_side[starts]]
    beyond = starts + LOUD_SIDE + QUIET_SIDE + 2 * EDGE_GAP
    falls = starts[loud_side[starts] > EDGE_STEP * quiet_side[beyond]] + LOUD_SIDE
    bulk = np.cumsum(smooth * np.diff(edges))
    rises = rises[bulk[rises - EDGE_GAP - 1] < OUTSIDE_POWER * bulk[-1]]
    falls = falls[bulk[falls + EDGE_GAP] > (1 - OUTSIDE_POWER) * bulk[-1]]
    if len(rises):
        first = edges[rises.max()]
    if len(falls):
        return int(first), int(edges[falls.min()] - 1)
    floor = np.quantile(np.repeat(smooth, np.diff(edges)), 0.2)
    loud = np.flatnonzero(level > ABOVE_NOISE * floor)
    if to_noise and len(loud):
        last = min(last, max(first + 4 * FEWEST_LINES, int(1.25 * edges[loud[-1] + 1])))
    return int(first), int(last)


def zoomed_bands(power: Floats, first: int, last: int) -> list[Band]:
    """From the whole band down. Two bands meet in a valley, so that no mode is found twice."""
    edges, level = _binned(power)
    tops, meetings = [last], [last]
    while (top := tops[-1] // ZOOM) - first >= FEWEST_LINES:
        near = np.flatnonzero((edges[:-1] >= 0.4 * top) & (edges[:-1] <= 0.7 * top))
        valley = int(edges[near[level[near].argmin()]])
        if valley <= first or not _has_peak(level[(edges[:-1] > first) & (edges[:-1] <= valley)]):
            break
        tops.append(top)
        meetings.append(valley)
    owned = pairwise([*meetings, first])
    return [Band(first, top, low, high) for top, (high, low) in zip(tops, owned, strict=True)]


def _has_peak(level: Floats) -> bool:
    below, above = np.minimum.accumulate(level), np.minimum.accumulate(level[::-1])[::-1]
    return bool(np.any(level > ABOVE_NOISE * np.maximum(below, above)))


def _binned(power: Floats) -> tuple[NDArray[np.intp], Floats]:
    """Each bin's first line and mean power. A bin is 0.5 % wide, and at least two lines."""
    steps = np.geomspace(1, len(power) / 2, int(200 * np.log(len(power))))
    edges = np.unique(np.r_[0, 2 * steps[:-1].astype(np.intp), len(power)])
    return edges, np.add.reduceat(power, edges[:-1]) / np.diff(edges)
