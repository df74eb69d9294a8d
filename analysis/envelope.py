"""A long trace in few points, with no peak lost."""

import numpy as np

from analysis.recording import BATCH_VALUES, Floats, Recording, Summary

OVERVIEW_BIN = 256
"""Samples behind each pair of points in a recording's cached overview."""


def extremes(samples: Floats, size: int) -> Floats:
    """(samples, channels) → (2 · bins, channels): the minimum and maximum of each bin in turn."""
    starts = np.arange(0, len(samples), size)
    columns = samples.T
    pairs = [bound.reduceat(columns, starts, axis=1) for bound in (np.minimum, np.maximum)]
    return np.stack(pairs, axis=-1).reshape(len(columns), -1).T


def envelope(samples: Floats, rate: float, bins: int) -> tuple[Floats, Floats]:
    """Seconds and (points, channels): the samples themselves where they are few."""
    if len(samples) <= 2 * bins:
        return np.arange(len(samples)) / rate, samples
    size = -(-len(samples) // bins)
    values = extremes(samples, size)
    return (np.arange(len(values)) // 2 + 0.5) * size / rate, values


def trace(recording: Recording, start: float, stop: float, bins: int) -> tuple[Floats, Floats]:
    """The envelope of the seconds from `start` to `stop`, at a cost that stays the same."""
    rate, length = recording.rate, recording.samples.shape[0]
    first, last = np.clip([np.floor(start * rate), np.ceil(stop * rate) + 1], 0, length).astype(int)
    if last - first < OVERVIEW_BIN * bins:
        seconds, values = envelope(recording.samples[first:last], rate, bins)
        return seconds + first / rate, values

    def overview() -> Summary:
        step = OVERVIEW_BIN * max(1, BATCH_VALUES // OVERVIEW_BIN // len(recording.channels))
        batches = (recording.samples[row : row + step] for row in range(0, length, step))
        return {"extremes": np.concatenate([extremes(batch, OVERVIEW_BIN) for batch in batches])}

    first, last = first // OVERVIEW_BIN, -(-last // OVERVIEW_BIN)
    points = recording.summary(f"overview {OVERVIEW_BIN}", overview)["extremes"][
        2 * first : 2 * last
    ]
    seconds, values = envelope(points, 2 * rate / OVERVIEW_BIN, bins)
    return seconds + first * OVERVIEW_BIN / rate, values
