"""Welch spectra: Hann windows, half overlapped, each with its mean removed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from analysis.errors import AnalysisError
from analysis.lengths import longest_span, of_usual_length
from analysis.progress import Progress, silent
from analysis.recording import BATCH_VALUES, Floats, Recording, Summary
from analysis.taps import tap_rows, tap_spectra

LINES_WANTED = 2048
WINDOW_LENGTHS_A_SEGMENT = 8
LONGEST_TAP = 1 << 14
CACHED_VALUES = 1 << 15
"""Lines are multiplied in runs that stay in the processor's cache."""

Transforms = NDArray[np.complexfloating[Any, Any]]


@dataclass(frozen=True)
class Spectra:
    hertz: Floats
    power: Floats
    """(channels, lines), one-sided, in unit²/Hz."""


@dataclass(frozen=True, eq=False)
class CrossSpectra:
    hertz: Floats
    density: Transforms
    """(lines, channels, channels): the mean of X·Xᴴ."""
    averages: float
    """How many independent values each line stands for."""

    @property
    def power(self) -> Floats:
        """(lines, channels)."""
        return np.einsum("lii->li", self.density).real

    def lag_window(self, lags: Floats) -> Floats:
        """What the sine window leaves of a covariance, at lags given as parts of its length."""
        return (1 - lags) * np.cos(np.pi * lags) + np.sin(np.pi * lags) / np.pi


def windowed_transforms(samples: Floats, window: int, rate: float) -> Transforms:
    """(..., samples, channels) → (..., channels, windows, lines), scaled so that |X|² is a PSD."""
    frames = sliding_window_view(np.swapaxes(samples, -1, -2), window, axis=-1)
    frames = frames[..., :: window // 2, :]
    hann = np.hanning(window + 1)[:-1]
    centred = np.subtract(frames, frames.mean(axis=-1, keepdims=True), order="C")
    centred *= (window * hann * np.sqrt(2 / (rate * np.sum(hann**2)))).astype(centred.dtype)
    # With the default norm, NumPy widens float32 to float64, and takes three times as long.
    return np.fft.rfft(centred, norm="forward")


def mean_power(transforms: Transforms) -> Floats:
    """The mean of |X|² over the windows."""
    parts = np.ascontiguousarray(transforms).view(transforms.real.dtype)
    squares = np.einsum("...wl,...wl->...l", parts, parts)
    return (squares[..., ::2] + squares[..., 1::2]) / transforms.shape[-2]


def frequency_response(transforms: Transforms, input_index: int) -> tuple[Transforms, Floats]:
    """H₁ and coherence of every channel against one, from (channels, windows, lines)."""
    power = mean_power(transforms) + np.finfo(np.float32).tiny
    cross = np.mean(transforms * transforms[input_index].conj(), axis=-2)
    response = cross / power[input_index]
    return response, np.abs(response) * np.abs(cross) / power


def default_window(samples: int) -> int:
    """A power of two that leaves about fifteen windows or more."""
    return int(min(2 * LINES_WANTED, 2 ** max(1, int(np.log2(max(1, samples) / 8)))))


def common_window(recordings: Sequence[Recording]) -> int:
    """One length for them all. A tap is taken whole, but for lines too many to draw."""
    if recordings[0].taps:
        shortest = min(stop - start for each in recordings for start, stop in tap_rows(each))
        return max(2, min(LONGEST_TAP, shortest) // 2 * 2)
    return default_window(min(map(longest_span, of_usual_length(recordings))))


def transform_batches(
    recording: Recording, window: int, channels: Sequence[str], progress: Progress = silent
) -> Iterator[Transforms]:
    """Of (segments, channels, windows, lines). Equal segments cover nearly all of the recording."""
    longest, done = longest_span(recording), 0
    segment = max(window, longest // max(1, longest // (window * WINDOW_LENGTHS_A_SEGMENT)))
    for batch in recording.segments(segment, channels, checked=False):
        progress(done / recording.length, "Spectra")
        yield windowed_transforms(batch, window, recording.rate)
        done += len(batch) * segment


def power_spectra(
    recording: Recording, window: int | None = None, progress: Progress = silent
) -> Spectra:
    """Of every channel, the input too. A dead channel gives zeros, so that it can be seen.

    Of a hammer test, only the accepted taps count, each as one unweighted window.
    """
    size = window or common_window([recording])

    def compute() -> Summary:
        if recording.taps:
            taps = tap_spectra(recording, size // 2 + 1, end_weight=1)
            return {"power": mean_power(taps.transforms) * recording.rate / size}
        batches = transform_batches(recording, size, recording.channels, progress)
        return {"power": np.concatenate([*map(mean_power, batches)]).mean(axis=0, dtype=np.float64)}

    power = recording.summary(f"power spectra {size}", compute)["power"]
    return Spectra(np.fft.rfftfreq(size, 1 / recording.rate), power)


@np.errstate(over="ignore", invalid="ignore")
def cross_spectra(recording: Recording, window: int, progress: Progress = silent) -> CrossSpectra:
    """Of every channel with every other, in one pass over the samples.

    Half-overlapped sine windows weigh every sample alike, so that none of the record is wasted.
    """
    from scipy.fft import rfft

    channels, hop = len(recording.channels), window // 2
    sine = np.sin(np.pi * (np.arange(window) + 0.5) / window).astype(np.float32)
    total = np.zeros((hop + 1, channels, channels), np.complex64)
    step, count = hop * max(16, 2 * BATCH_VALUES // (hop * channels)), 0
    run = max(1, CACHED_VALUES // (channels * step // hop))
    for start, stop in recording.spans:
        for first in range(start, stop - window + 1, step):
            progress(count * hop / recording.length, "Spectra")
            rows = recording.samples[first : min(stop, first + step + hop)].T
            rows = np.subtract(rows, rows[:, :window].mean(axis=1, keepdims=True), order="C")
            frames = sliding_window_view(rows.astype(np.float32, copy=False), window, axis=1)
            transforms = rfft(frames[:, ::hop] * sine).transpose(2, 0, 1)
            for line in range(0, hop + 1, run):
                lines = np.ascontiguousarray(transforms[line : line + run])
                total[line : line + run] += lines @ lines.conj().mT
            count += transforms.shape[2]
    if not np.isfinite(total).all():
        raise AnalysisError(
            f"{recording.name} has NaN, infinity or values beyond 10¹⁵. Leave them out."
        )
    total *= 2 / (recording.rate * hop * max(1, count))
    return CrossSpectra(np.fft.rfftfreq(window, 1 / recording.rate), total, (count + 1) / 2)
