"""The checks of a recording's signals, as far as they can be made with no rig and no quiet before.

A file cannot be recorded again, so each finding is a warning, and the user decides.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from acquisition.checks import (
    AMBIENT_FAINT_SHARE,
    MAINS_HARMONICS,
    MAINS_HZ,
    MAINS_SHARE,
    MAINS_WINDOWS,
    WINDOW_SECONDS,
    finding,
    plateaus,
)
from acquisition.findings import Finding
from acquisition.rig import Channel

_FEWEST_FLAT_SAMPLES = 256
"""A coarse logger at rest repeats one value for a while."""
_SAMPLES_FOR_POWER = 1 << 14


@np.errstate(over="ignore", invalid="ignore")  # A garbled exponent may be vast.
def check_signals(
    samples: NDArray[Any], channels: Sequence[Channel], rate: float, *, tapped: bool
) -> tuple[Finding, ...]:
    """`samples` is (samples, channels). Taps are judged one by one, and have silence between."""
    if tapped:
        return ()
    signals = samples.T
    window = min(len(samples), max(_FEWEST_FLAT_SAMPLES, round(WINDOW_SECONDS * rate)))
    starts = np.arange(0, len(samples) - window + 1, window)
    lowest, highest = (
        np.array([extreme.reduceat(signal, starts) for signal in signals])
        for extreme in (np.minimum, np.maximum)
    )
    flags = {
        "dead": (lowest == highest).any(axis=1) | _faint(signals, channels),
        "clipped": _clipped(signals, lowest, window) | _clipped(signals, -highest, window, -1),
        "mains hum": _humming(signals, rate),
    }
    kinds = (next((k for k in flags if flags[k][n]), None) for n in range(len(channels)))
    return tuple(
        finding(kind, channel.name, failed=False)
        for kind, channel in zip(kinds, channels, strict=True)
        if kind
    )


def _clipped(
    signals: NDArray[Any], lowest: NDArray[Any], window: int, sign: int = 1
) -> NDArray[np.bool_]:
    """Looks only at the windows that reach the extreme. `lowest` is that of `sign` × signals."""
    flagged = np.zeros(len(signals), bool)
    for index, (signal, least) in enumerate(zip(signals, lowest, strict=True)):
        starts = window * np.flatnonzero(least == least.min())
        reaching = np.concatenate([signal[start : start + 2 * window] for start in starts[::2]])
        flagged[index] = plateaus(reaching[None], sign * least.min(keepdims=True))[0]
    return flagged


def _faint(signals: NDArray[Any], channels: Sequence[Channel]) -> NDArray[np.bool_]:
    power = signals[:, :: 1 + signals.shape[1] // _SAMPLES_FOR_POWER].var(axis=1, dtype=float)
    units = np.array([channel.unit for channel in channels])
    others = [np.median(power[units == unit]) if unit else 0 for unit in units]
    return power < AMBIENT_FAINT_SHARE * np.array(others)


def _humming(signals: NDArray[Any], rate: float) -> NDArray[np.bool_]:
    """In each of the first few seconds, most of the power lies at the mains' harmonics."""
    window = round(WINDOW_SECONDS * rate)
    if rate <= 2 * max(MAINS_HZ) or signals.shape[1] < MAINS_WINDOWS * window:
        return np.zeros(len(signals), bool)
    windows = signals[:, : MAINS_WINDOWS * window].reshape(len(signals), MAINS_WINDOWS, window)
    power = np.abs(np.fft.rfft(windows.astype(float))) ** 2
    lines = np.rint(np.outer(MAINS_HZ, MAINS_HARMONICS) * window / rate).astype(int)
    hum = np.max([power[..., bins[bins < power.shape[2]]].sum(axis=2) for bins in lines], axis=0)
    return (hum > MAINS_SHARE * power[..., 1:].sum(axis=2)).all(axis=1)
