"""Time stamps that wrap round, jitter or come in bursts: whether any sample was lost."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Times = NDArray[np.float64]

_WINDOW_ROWS = 32
_BURSTS_IN_A_WINDOW = 4
_FEWEST_WINDOWS = 8
_CLOCK_WANDER = 2e-4
"""How far a computer's clock and a logger's drift apart, other than steadily."""
_LOOSEST_LOOP = 5e-3
"""How far a loop's mean rate may lie from the usual rate that it is taken to aim at."""
_PERIODS = np.array(
    [60.0, 3600.0, 86400.0] + [2.0**bits / scale for bits in (16, 24, 32) for scale in (1e3, 1e6)]
)
_COUNTER_PERIODS = np.concatenate([2.0 ** np.arange(2, 64), 10.0 ** np.arange(1, 19), [60e3]])


class Line(NamedTuple):
    """The even times that uneven stamps follow."""

    step: float
    uncertainty: float
    """Of the step, as a share of it."""
    hidden: int
    """A loss of up to this many samples would not show."""


class LostError(Exception):
    def __init__(self, row: int) -> None:
        self.row = row


def unwrapped(times: Times, may_restart: bool) -> tuple[Times, int]:
    """With how often the times start again at a point where no clock or counter wraps.

    There, only a user who gives the rate can vouch that the samples follow on.
    """
    steps = np.diff(times)
    wraps = np.flatnonzero(steps < -np.ptp(times) / 2)
    if not len(wraps) or not (steps > 0).any():
        return times, 0
    usual = float(np.median(steps[steps > 0]))
    period = float(np.median(usual - steps[wraps]))
    whole = not (times[:1000] % 1).any()
    known = np.concatenate([_PERIODS, _COUNTER_PERIODS]) if whole else _PERIODS
    nearest = float(known[np.abs(known - period).argmin()])
    natural = abs(nearest - period) <= min(0.01 * period, 4 * usual)
    if not (natural or whole or may_restart):
        return times, 0
    added = np.zeros(len(times))
    added[wraps + 1] = nearest if natural else period if whole else usual - steps[wraps]
    return times + np.cumsum(added), 0 if natural or whole else len(wraps)


def line_through(times: Times) -> Line | None:
    """None where there are too few bursts to tell. Raises `LostError` at the row after a loss.

    A late stamp is made up for by the next ones, but after a loss every stamp lies a step higher.
    So both the earliest and the middle stamp of a window jump, against those two windows before.
    """
    times, steps = times - times[0], np.diff(times)
    if steps.min() < 0 or not steps.any() or len(times) < _WINDOW_ROWS:
        raise LostError(1 + int(np.abs(steps - np.median(steps)).argmax()))
    if line := _loop_line(times, steps):
        return line
    opens_burst = steps > _mean_step(times, len(times) // _FEWEST_WINDOWS) / 2
    burst = len(steps) / max(1, int(opens_burst.sum()))
    if burst < 1.5:
        _require_made_up(times, steps)
    window = int(min(max(_WINDOW_ROWS, _BURSTS_IN_A_WINDOW * burst), len(times) / _FEWEST_WINDOWS))
    if window < 2 * burst:
        if steps.max() > 1.5 * np.median(steps[steps > 0]):
            raise LostError(1 + int(steps.argmax()))
        return None
    step = _mean_step(times, window)
    lateness = times / step - np.arange(len(times))
    windows = lateness[: len(times) // window * window].reshape(-1, window)
    middle = np.median(windows, axis=1)
    (early_jumps, early_noise), (jumps, noise) = _jumps(windows.min(axis=1)), _jumps(middle)
    lost = np.flatnonzero((early_jumps > early_noise) & (jumps > noise))
    if len(lost):
        raise LostError(_oddest_row(lateness, lost[0] * window, (lost[0] + 3) * window))
    scatter = windows - middle[:, None]
    _require_whole_ends(lateness, window, max(4, int(2 * burst)), early_noise)
    rows = windows.argmin(axis=1) + window * np.arange(len(windows))
    slope, intercept = np.polyfit(rows, lateness[rows], 1)
    off = lateness[rows] - slope * rows - intercept
    hidden = int(max(early_noise, noise) + 0.1)
    if np.abs(off).max() > 1 + np.ptp(scatter) + _CLOCK_WANDER * len(times):
        bend = off - np.interp(rows, rows[[0, -1]], off[[0, -1]])
        raise LostError(int(rows[np.abs(bend).argmax()]))
    return Line(step * (1 + slope), 4 * off.std() / rows.std() / np.sqrt(len(rows)), hidden)


def _mean_step(times: Times, lag: int) -> float:
    """Over stretches of `lag` rows, without those that hold a long gap."""
    spans = times[lag:] - times[:-lag]
    usual = np.quantile(spans, 0.5, method="higher") or spans.max()
    return float(spans[np.abs(spans - usual) <= 0.35 * usual].mean()) / lag


def _require_made_up(times: Times, steps: Times) -> None:
    """Many single losses look like a slower rate, but nothing makes up for their long steps."""
    usual = float(np.median(steps))
    rows = np.flatnonzero(steps > 1.5 * usual)
    excess = steps[rows] / usual - 1
    reach = 3 + 2 * np.minimum(excess, len(times)).astype(int)
    before, after = np.maximum(rows - 3, 0), np.minimum(rows + 1 + reach, len(steps))
    remains = (times[after] - times[before]) / usual - (after - before) > 0.75 * excess
    if 2 * remains.sum() > len(rows):
        raise LostError(1 + int(rows[remains.argmax()]))


def _jumps(levels: Times) -> tuple[Times, float]:
    """In steps, with the size that chance explains: five standard deviations, or half a step."""
    jumps = levels[2:] - levels[:-2]
    sizes = np.abs(jumps - np.median(jumps))
    return sizes, max(0.5, 5 * 1.4826 * float(np.median(sizes)))


def _require_whole_ends(lateness: Times, window: int, few: int, noise: float) -> None:
    """A loss near an end shifts too few stamps to move a window, so `few` are looked at."""
    earliest = lateness[len(lateness) % few :].reshape(-1, few).min(axis=1)
    reach = -(-3 * window // few)
    inner = earliest[1:-1]
    if lateness[:window].min() < lateness[2 * window : 4 * window].min() - noise:
        raise LostError(_oddest_row(lateness, 0, 2 * window))
    usual = np.quantile(np.abs(np.diff(inner)), 0.9)
    latest = lateness[-3 * window :].max() - lateness[-6 * window : -3 * window].max()
    if earliest[-1] - earliest[-reach:].min() > noise + usual or latest > 2 * few:
        raise LostError(_oddest_row(lateness, len(lateness) - 3 * window, len(lateness)))


def _loop_line(times: Times, steps: Times) -> Line | None:
    """A program that samples in a loop makes no step twice as long, but never makes up for one."""
    step = float(steps.mean())
    scatter = float(np.diff(steps).std()) / np.sqrt(2) / step
    errors = steps - step
    if np.abs(errors).max() > step / 2 or errors[1:] @ errors[:-1] < -errors @ errors / 4:
        return None
    bend = np.abs(times / step - np.arange(len(times)))
    if bend.max() > 1 + 2.5 * scatter * np.sqrt(len(times)) + _CLOCK_WANDER * len(times):
        raise LostError(int(bend.argmax()))
    return Line(step, min(3 * scatter / np.sqrt(len(times)), _LOOSEST_LOOP), 0)


def _oddest_row(lateness: Times, first: int, last: int) -> int:
    return int(first + 1 + np.abs(np.diff(lateness[first:last])).argmax())
