"""The software trigger: a sudden rise in what the signal's own past cannot predict.

Hum, a fan, a voice and the last tap's ringing are all predictable, so a linear predictor takes
them out, and what remains of an impact stands clear at any scale. No level has to be set.
"""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]

ORDER = 16
"""Of the predictor: enough for the eight strongest tones."""
WHITENING_LIMIT = 1e-4
"""The predictor takes out no more than 40 dB, so that it does not amplify an empty band."""
CHUNK_FRAMES = 64
"""Each chunk is predicted by a filter fitted to the chunk before."""
PAST_FRAMES = 16
"""Longer than the time between a voice's pulses."""
ATTACK_FRAMES = 3
"""An impact may take this long to rise."""
RISE = 10.0
"""In energy, over the loudest frame of the past. Gaussian noise does not do that in a day."""
BATCH_VALUES = 1 << 18


def frame_length(rate: float) -> int:
    """A millisecond, which is the trigger's unit of time, but enough samples to have a level."""
    return max(4, round(rate / 1000))


def frame_energy(signals: Floats, frame: int) -> Floats:
    """(..., samples) → (..., frames), the mean square of each whole frame."""
    frames = signals[..., : signals.shape[-1] // frame * frame]
    frames = frames.reshape(*signals.shape[:-1], -1, frame)
    return np.vecdot(frames, frames) / frame


def prediction_filter(signals: Floats) -> Floats:
    """(..., samples) → (..., ORDER + 1): Yule–Walker's prediction-error filter, oldest first."""
    length = signals.shape[-1]
    padded = np.zeros((*signals.shape[:-1], length + ORDER))
    padded[..., :length] = signals * np.hanning(length)
    lags = np.vecdot(sliding_window_view(padded, length, axis=-1), padded[..., None, :length])
    lags /= lags[..., :1] + np.finfo(float).tiny
    lags[..., 0] = 1 + WHITENING_LIMIT
    steps = np.arange(ORDER)
    weights = np.linalg.solve(lags[..., abs(steps[:, None] - steps)], lags[..., :0:-1, None])
    return np.concatenate([-weights[..., 0], np.ones_like(lags[..., :1])], axis=-1)


def prediction_error(signals: Floats, filters: Floats) -> Floats:
    """Of every sample but the first `ORDER`."""
    return np.einsum("...sk,...k->...s", sliding_window_view(signals, ORDER + 1, axis=-1), filters)


def past_peak(energy: Floats, frames: int = PAST_FRAMES, gap: int = ATTACK_FRAMES) -> Floats:
    """For each frame, the largest of `frames` that end `gap` before it; the first stands in."""
    padded = np.concatenate([np.repeat(energy[..., :1], frames + gap - 1, -1), energy], axis=-1)
    return sliding_window_view(padded, frames, axis=-1)[..., : energy.shape[-1], :].max(axis=-1)


class Trigger:
    """Gives the same onsets however the signal is cut into blocks."""

    def __init__(self, rate: float) -> None:
        self._frame = frame_length(rate)
        self._chunk = CHUNK_FRAMES * self._frame
        self._kept: Floats | None = None
        """(channels, samples): the last whole chunk, and what there is of the next."""
        self._chunks_done = self._frames_done = 0
        self._last_rise = -PAST_FRAMES

    def feed(self, block: Floats) -> list[int]:
        """The rows, counted from the first block's first, at which any channel rose."""
        step = max(self._chunk, BATCH_VALUES // block.shape[1])
        return [row for i in range(0, len(block), step) for row in self._scan(block[i : i + step])]

    def _scan(self, block: Floats) -> list[int]:
        chunk, channels = self._chunk, block.shape[1]
        if self._kept is None:
            self._kept = np.repeat(block[:1].T.astype(float), chunk, axis=1)
        signals = np.concatenate([self._kept, block.T], axis=1)
        new = signals.shape[1] - chunk
        padded = np.concatenate([signals, np.zeros((channels, -new % chunk))], axis=1)
        pairs = sliding_window_view(padded, 2 * chunk, axis=1)[:, ::chunk]
        pairs = pairs - pairs[..., :chunk].mean(axis=-1, keepdims=True)
        past = PAST_FRAMES + ATTACK_FRAMES
        errors = prediction_error(
            pairs[..., chunk - past * self._frame - ORDER :], prediction_filter(pairs[..., :chunk])
        )
        energy = frame_energy(errors, self._frame)
        rising = (energy > RISE * past_peak(energy))[..., past:].any(axis=0).ravel()
        frames = np.flatnonzero(rising[: new // self._frame]) + self._chunks_done * CHUNK_FRAMES
        onsets = []
        # The first frames have too little past to rise above.
        for frame in frames[frames >= max(self._frames_done, 2 * ATTACK_FRAMES)].tolist():
            if frame - self._last_rise > ATTACK_FRAMES:
                onsets.append(frame * self._frame)
            self._last_rise = frame
        self._frames_done = self._chunks_done * CHUNK_FRAMES + new // self._frame
        self._chunks_done += new // chunk
        self._kept = signals[:, new // chunk * chunk :]
        return onsets
