"""One feature vector for each tap: how loud it is, and how long it rings, band by band."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.errors import AnalysisError
from analysis.progress import Progress, silent
from analysis.recording import Floats, Recording, Summary
from analysis.taps import tap_rows, tap_spectra

LEVEL_BANDS, DECAY_BANDS = 160, 40
"""Some 4 % wide, so that a mode which moves by a few per cent changes bands; decay needs fewer."""
LOWEST_LINE, HIGHEST_SHARE = 4, 0.8
"""The first lines hold the offset's leakage; the last fifth is the anti-alias filter's."""
EARLY_DECAY = 35.0
"""In time constants over the window: the early spectrum is of about its first twentieth."""
SHORTEST_WINDOW = 32


@dataclass(frozen=True)
class TapFeatures:
    """The responses' spectra are summed, since a sum moves least when a sensor is put on again."""

    window: int
    responses: tuple[str, ...]
    orders = None
    channel_blocks = None

    def __post_init__(self) -> None:
        if self.window < SHORTEST_WINDOW:
            raise AnalysisError(
                f"A tap of {self.window} samples is too short for a spectrum, which needs "
                f"{SHORTEST_WINDOW}. Use a longer window, or follow the taps for longer."
            )

    @property
    def name(self) -> str:
        return "tap spectrum"

    def of(self, recording: Recording, progress: Progress = silent) -> Floats:
        """(taps, bands): log levels less their mean, then the log of whole over early energy."""

        def compute() -> Summary:
            progress(0, f"Taking the spectra of {recording.name}")
            columns = recording.columns(self.responses)
            whole = tap_spectra(recording, self.window // 2 + 1).transforms[columns]
            taps = np.fft.irfft(whole)
            early = np.fft.rfft(taps * np.exp(np.linspace(0, -EARLY_DECAY, taps.shape[-1])))
            energies = np.abs([whole, early]) ** 2
            totals = energies[0].sum(axis=(1, 2), keepdims=True)
            for name in np.array(self.responses)[totals.ravel() == 0]:
                raise AnalysisError(
                    f"{recording.name} is constant in channel {name}. Check that sensor, or leave "
                    "out the channel or the recording."
                )
            pooled = (energies / totals).sum(axis=1)
            levels = _log_bands(pooled[0], LEVEL_BANDS)
            whole_bands, early_bands = _log_bands(pooled, DECAY_BANDS)
            levels -= levels.mean(axis=1, keepdims=True)
            return {"features": np.hstack([levels, whole_bands - early_bands])}

        return recording.summary(f"log bands {self!r}", compute)["features"]


def tap_window(recordings: Sequence[Recording]) -> int:
    """A length that three recordings in four reach. Shorter taps are padded with zeros."""
    lengths = [np.median(np.diff(tap_rows(recording))) for recording in recordings]
    return int(np.quantile(lengths, 0.25, method="higher")) // 2 * 2


def _log_bands(energy: Floats, bands: int) -> Floats:
    """Of equal width on a logarithmic axis, but each at least one line wide."""
    top = HIGHEST_SHARE * energy.shape[-1]
    edges = np.unique(np.geomspace(LOWEST_LINE, top, bands + 1).round().astype(int))
    sums = np.add.reduceat(energy[..., : edges[-1]], edges[:-1], axis=-1)
    return np.log(sums + np.finfo(float).tiny)
