"""Views of samples that are selected or filtered only as they are read."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis.recording import Floats, Samples

BLOCK_VALUES = 1 << 17
STUCK_ROWS = 64
"""A channel that holds one value for this many output rows is passed on as constant."""


class SelectedSamples:
    def __init__(self, samples: Samples, columns: list[int]) -> None:
        self._samples, self._columns = samples, columns
        self.shape = (samples.shape[0], len(columns))

    def __getitem__(self, rows: slice, /) -> NDArray[Any]:
        return self._samples[rows][:, self._columns]


class FilteredSamples:
    """A causal filter, then one row in `step`. Any slicing gives the same numbers.

    Only the filter's state at the start of each block is kept. It starts afresh at each row of
    `restarts`, so that a span left out does not ring into what follows. A filter would smear NaN
    and disguise a dead channel: both are put back where they were, for the analyses to report.
    """

    def __init__(
        self, samples: Samples, sections: Floats, step: int, restarts: Sequence[int]
    ) -> None:
        self._samples, self._sections, self._step = samples, sections, step
        rows, channels = samples.shape[0] // step, samples.shape[1]
        self.shape = (rows, channels)
        self._steady_gain = np.prod(sections[:, :3].sum(axis=1) / sections[:, 3:].sum(axis=1))
        block = STUCK_ROWS * max(1, BLOCK_VALUES // (STUCK_ROWS * step * channels))
        fresh = sorted({0, *(min(rows, -(-row // step)) for row in restarts)})
        stretches = zip(fresh, [*fresh[1:], rows], strict=True)
        self._edges = [row for start, end in stretches for row in range(start, end, block)] + [rows]
        # By a block's first row: the offset taken off the samples, and the filter's state.
        self._states: dict[int, tuple[Floats, Floats] | None] = dict.fromkeys(fresh)

    def __getitem__(self, rows: slice, /) -> NDArray[Any]:
        start, stop, stride = rows.indices(self.shape[0])
        if stop <= start:
            return np.zeros((0, self.shape[1]))
        first = known = bisect_right(self._edges, start) - 1
        while self._edges[known] not in self._states:
            known -= 1
        for block in range(known, first):
            self._filter(block)
        last = bisect_right(self._edges, stop - 1)
        filtered = np.concatenate([self._filter(block) for block in range(first, last)], axis=1)
        return filtered.T[start - self._edges[first] : stop - self._edges[first] : stride]

    def _filter(self, block: int) -> Floats:
        """(channels, rows)."""
        from scipy.signal import sosfilt

        start, end = self._edges[block : block + 2]
        raw = self._samples[start * self._step : end * self._step].T
        values, finite = np.array(raw, np.float64, order="C"), np.isfinite(raw)
        # Without its first value, an offset such as gravity sets off no transient.
        offset, state = self._states[start] or (
            np.where(finite[:, :1], values[:, :1], 0),
            np.zeros((len(self._sections), len(raw), 2)),
        )
        values -= offset
        values[~finite] = 0
        filtered, state = sosfilt(self._sections, values, zi=state)
        self._states.setdefault(end, (offset, state))
        kept = filtered[:, :: self._step]

        size = STUCK_ROWS * self._step
        tiles = values[:, : raw.shape[1] // size * size].reshape(len(raw), -1, size)
        for channel, tile in np.argwhere((tiles == tiles[..., :1]).all(axis=2)):
            level = self._steady_gain * tiles[channel, tile, 0]
            kept[channel, tile * STUCK_ROWS : (tile + 1) * STUCK_ROWS] = level
        if not finite.all():
            kept[~finite.reshape(len(raw), -1, self._step).all(axis=2)] = np.nan
        return (kept + self._steady_gain * offset).astype(np.result_type(raw, np.float32))
