"""A record of one impact that was not marked as a tap. Averaged windows would misjudge it."""

from dataclasses import replace

import numpy as np

from analysis.recording import Recording, Summary

BLOCKS = 32
MOST_ROWS_READ = 2048
"""Of each block."""
QUIET = 0.01
"""Of the loudest block's power."""


def with_its_impact(recording: Recording) -> Recording:
    """The same with one tap, if it is quiet, rings once and dies away. Else it is unchanged."""
    if recording.taps or len(recording.spans) != 1 or recording.length < 8 * BLOCKS:
        return recording
    ((start, stop),), size = recording.spans, recording.length // BLOCKS
    starts, columns = start + size * np.arange(BLOCKS), recording.columns(recording.responses)

    @np.errstate(all="ignore")
    def compute() -> Summary:
        blocks = (recording.samples[first : first + min(size, MOST_ROWS_READ)] for first in starts)
        power = np.array([block.var(axis=0, dtype=float)[columns] for block in blocks])
        return {"level": np.sum(power / power.mean(axis=0).clip(1e-150), axis=1)}

    level = recording.summary(f"envelope {columns}", compute)["level"]
    peak = int(level.argmax())
    before, after = level[: max(0, peak - 1)], level[peak:]
    if len(after) < BLOCKS // 2:
        return recording
    quiet, tail = QUIET * level[peak], np.median(after[len(after) // 2 :])
    once = np.all(before < quiet) and np.all(after < 4 * np.minimum.accumulate(after) + quiet)
    # A spike on steady vibration has no ring-down, and a drive that stops early stays level first.
    dies_away = tail < quiet and after[1] > 3 * tail and after[3] < after[0] / 2
    if not (once and dies_away):
        return recording
    first = starts[max(0, peak - 2)]
    return replace(recording, taps=[(first / recording.rate, stop / recording.rate)])
