"""Columns of one length as one array of (samples, channels), with as little copying as may be."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from analysis.progress import Progress
from analysis.recording import BATCH_VALUES
from shm_desktop.exchange.formats.contents import Column, Contents, gap_error


def stack(
    columns: list[Column], contents: Contents, allow_gaps: bool, progress: Progress
) -> NDArray[Any]:
    samples = _in_place([column.values for column in columns])
    samples = _copied(columns, progress) if samples is None else samples
    if not allow_gaps and not all(np.isfinite(values).all() for values in samples.T):
        finite = np.isfinite(samples)
        row = int(finite.all(axis=1).argmin())
        raise gap_error(columns[finite[row].argmin()].name, contents.place(row))
    return samples


def _in_place(columns: list[NDArray[Any]]) -> NDArray[Any] | None:
    """The columns as one array, where they already lie side by side in one."""
    first, base = columns[0], columns[0].base
    spacings = set(np.diff([values.ctypes.data for values in columns]).tolist()) or {first.nbytes}
    alike = all(v.base is base and v.flags.contiguous and v.dtype == first.dtype for v in columns)
    if base is None or not alike or first.dtype not in (np.float32, np.float64):
        return None
    if len(spacings) > 1 or min(spacings) < first.nbytes:
        return None
    return as_strided(first, (len(first), len(columns)), (first.itemsize, min(spacings)))


def _copied(columns: list[Column], progress: Progress) -> NDArray[Any]:
    """Empties each column once it is copied, so that the samples are in memory only once."""
    exact = np.result_type(np.float32, *(column.values.dtype for column in columns))
    length = len(columns[0].values)
    samples = np.empty((length, len(columns)), "f4" if exact.itemsize == 4 else "f8", order="F")
    # Interleaved columns are quicker to copy together.
    width = 1 if columns[0].values.flags.contiguous else len(columns)
    step = BATCH_VALUES // 8 // width
    for first in range(0, len(columns), width):
        together = columns[first : first + width]
        for start in range(0, length, step):
            progress((first + width * start / length) / len(columns), "Checking")
            block = samples[start : start + step, first : first + width]
            for position, column in enumerate(together):
                block[:, position] = column.values[start : start + step]
        for column in together:
            column.values = np.empty(0)
    return samples
