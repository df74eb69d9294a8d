"""The sampling rate, from a column of times or from a time step that was printed rounded."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from shm_desktop.exchange.formats.contents import FormatError
from shm_desktop.exchange.formats.stamps import LostError, line_through, unwrapped

STEP_TOLERANCE = 0.05
_BLOCK_ROWS = 1 << 16
_ROUNDED_STEPS = 8
_VAGUEST_RATE = 5e-3
_SIGMA_DELTA_RATE = 51200
"""NI's vibration modules run at this, divided by 1 to 31."""
_USUAL_RATES = np.array(
    [base * 2.0**twos * 10**tens for base in (1, 3) for twos in range(21) for tens in range(7)]
    + [11025.0 * 2**twos for twos in range(5)]
    + [25.0, 250.0, 2500.0, 25e3, 25e4, 5.0, 50.0, 500.0, 5e3, 5e4, 5e5, 5e6]
)


class Pace(NamedTuple):
    rate: float | None
    """In Hz; None where the times are too coarse to tell."""
    even: bool = True
    notices: tuple[str, ...] = ()


def rate_from_step(step: float, resolution: float | None = None) -> float | None:
    """1 / step, or the usual rate that prints as this step: 0.000977 s is 1024 Hz.

    `resolution` is that of the step's last printed digit, where its text is at hand.
    """
    if not 0 < step < np.inf:
        return None
    digits = Decimal(repr(float(step))).normalize().as_tuple()
    if resolution is None:
        resolution = 10.0 ** int(digits.exponent) if len(digits.digits) >= 3 else 0.0
    rate, rounding = 1 / step, min(0.505 * resolution / step, 0.02)
    if abs(round(rate) / rate - 1) < 1e-9:
        return float(round(rate))
    divided = _SIGMA_DELTA_RATE / max(1, round(_SIGMA_DELTA_RATE / rate))
    others = (float(f"{rate:.2g}"), divided if divided >= _SIGMA_DELTA_RATE / 31 else np.inf)
    return _tidy(rate, rounding, others)


def pace_of(
    times: NDArray[Any], seconds: float, place: Callable[[int], str], may_restart: bool = False
) -> Pace:
    """Refuses times that show a lost sample. With `may_restart`, they may start again.

    `seconds` is the size of their unit.
    """
    with suppress(LostError):
        return Pace(_even_rate(times, seconds))
    times, restarts = unwrapped(times.astype(np.float64), may_restart)
    notices = ("Its times start again; the samples are taken to follow on.",) * bool(restarts)
    with suppress(LostError):
        return Pace(_even_rate(times, seconds), not restarts, notices)
    try:
        line = line_through(times)
    except LostError as lost:
        raise _uneven_error(times, lost.row, place) from None
    if line and not line.hidden:
        verdict = "no sample is missing"
    else:
        verdict = f"a loss of up to {line.hidden if line else 'a few'} samples would not show"
    notices += (f"Its time stamps are uneven, and {verdict}. The samples are taken as even.",)
    if line is None or line.uncertainty > _VAGUEST_RATE:
        return Pace(None, False, notices)
    return Pace(_tidy(1 / line.step / seconds, line.uncertainty), False, notices)


def _even_rate(times: NDArray[Any], seconds: float) -> float | None:
    """Raises `LostError` at uneven steps, unless the rounding of the times explains them."""
    quantum, last = _quantum(times[-32:]), len(times) - 1
    step = (float(times[-1]) - float(times[0])) / last
    rows = np.arange(0, last, 1 + last // 10_000)
    usual = float(np.median(times[rows + 1].astype(np.float64) - times[rows]))
    allowed = max(STEP_TOLERANCE * usual, 1.01 * quantum if quantum < usual / 2.5 else 0)
    line = step * np.arange(min(last, _BLOCK_ROWS) + 1)
    uneven, drift, backward = 0, 0.0, False
    for start in range(0, last, _BLOCK_ROWS):
        block = np.subtract(times[start : start + _BLOCK_ROWS + 1], times[0], dtype=np.float64)
        steps = np.diff(block)
        if not usual - allowed <= steps.min() <= steps.max() <= usual + allowed:
            uneven += int((np.abs(steps - usual) > allowed).sum())
            backward |= steps.min() < 0
        block -= line[: len(block)]
        drift = max(drift, block.max() - step * start, step * start - block.min())
    # One lost row also stays within a quantum of the line; only rounding does so again and again.
    rounded = uneven >= _ROUNDED_STEPS and drift <= 1.01 * quantum and not backward
    if not (step > 0 and (rounded or (not uneven and drift <= step / 2))):
        raise LostError(0)
    rate, uncertainty = 1 / _mean_step(times) / seconds, 2 * drift / (step * last)
    return _tidy(rate, uncertainty) if uncertainty <= _VAGUEST_RATE else None


def _uneven_error(times: NDArray[Any], row: int, place: Callable[[int], str]) -> FormatError:
    steps, row = np.diff(times), max(1, row)
    step, usual = steps[row - 1], np.median(steps[steps > 0]) if (steps > 0).any() else 0
    remedy = "keep only an even stretch of it (--first-row, --last-row)"
    if not usual:
        found = f"the time does not advance at {place(1)}"
    elif step < -np.ptp(times) / 2:
        found = f"the time starts again at {place(row)}"
        remedy = "give the rate (--rate) if the samples follow on with no pause"
    elif abs(step / usual - 1) > STEP_TOLERANCE:
        found = f"the time steps by {step:.6g} at {place(row)}, not by {usual:.6g}"
    else:
        found = f"samples are lost, or the time step changes near {place(row)}"
    return FormatError(
        f"{found}. Samples must be evenly spaced, with no gap: export the file again, or {remedy}."
    )


def _mean_step(times: NDArray[Any]) -> float:
    """Between the two halves, over which rounding errors average out."""
    half = len(times) // 2
    spans = np.subtract(times[-half:], times[:half], dtype=np.float64)
    return float(spans.mean()) / (len(times) - half)


def _tidy(rate: float, uncertainty: float, others: Sequence[float] = ()) -> float:
    """A usual rate, or else a whole one, if it lies within the relative uncertainty."""
    whole = round(rate) if uncertainty * rate < 0.1 else rate  # Or any would fit by chance.
    for candidate in (_USUAL_RATES[np.abs(_USUAL_RATES - rate).argmin()], *others, whole):
        if abs(candidate / rate - 1) <= uncertainty + 1e-9:
            return float(candidate)
    return float(rate)


def _quantum(times: NDArray[Any]) -> float:
    """The resolution with which the times were stored or printed."""
    stored = float(np.spacing(np.abs(times).max()))
    for decimals in range(10):
        if 10.0**-decimals < 20 * stored:
            break
        if np.abs(np.round(times.astype(np.float64), decimals) - times).max() <= 2 * stored:
            return 10.0**-decimals
    return stored
