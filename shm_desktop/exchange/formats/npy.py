"""NumPy: a `.npy` array of (samples, channels), or the named arrays of a `.npz`."""

from math import prod
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from analysis.progress import Progress
from shm_desktop.campaign.layout import Layout
from shm_desktop.exchange.formats.arrays import (
    NUMERIC,
    guess_orientation,
    oriented,
    read_interleaved,
)
from shm_desktop.exchange.formats.contents import (
    Column,
    Contents,
    FormatError,
    orientation_question,
    require_few_values,
)
from shm_desktop.exchange.formats.variables import from_variables


def read(path: Path, layout: Layout, progress: Progress) -> Contents:
    """Read and closed, not mapped: Windows locks a mapped file for as long as its array lives."""
    with path.open("rb") as file:
        if path.suffix.lower() == ".npz":
            with ZipFile(file) as archive:
                headers = [_header(archive.open(name)) for name in archive.namelist()]
            require_few_values(sum(_size(shape, dtype) for shape, _, dtype in headers))
            file.seek(0)
            return from_variables(dict(np.load(file, allow_pickle=False)), layout)
        shape, by_channel, dtype = _header(file)
        require_few_values(_size(shape, dtype))
        if len(shape) == 2 and not by_channel and dtype.kind in NUMERIC and shape[0] > shape[1] > 0:
            row = shape[1] * dtype.itemsize
            array = read_interleaved(lambda b: file.readinto(b.data) // row, shape, dtype, progress)
            return _from_array(array, layout)
        file.seek(0)
        return _from_array(npy.read_array(file, allow_pickle=False), layout)


def _header(file: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    """The shape, whether it is in Fortran's order, and the type."""
    old = npy.read_magic(file) == (1, 0)
    return (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(file)


def _size(shape: tuple[int, ...], dtype: np.dtype[Any]) -> int:
    return prod(shape) * max(1, dtype.itemsize // 8)


def _from_array(array: NDArray[Any], layout: Layout) -> Contents:
    if array.dtype.names and array.ndim == 1:
        fields = {name: array[name] for name in array.dtype.names}
        numeric = {n: v for n, v in fields.items() if v.dtype.kind in NUMERIC and v.ndim == 1}
        return Contents([Column(name, values) for name, values in numeric.items()], layout)
    if array.dtype.kind not in NUMERIC or array.ndim not in (1, 2, 3):
        raise FormatError(
            f"it holds {array.dtype} of shape {array.shape}; it must hold numbers, as (samples, "
            "channels)."
        )
    if not layout.orientation and array.ndim == 2 and array.shape[1] > len(array) > 0:
        raise orientation_question(*array.shape)
    guessed = layout.orientation or (array.ndim == 3 and guess_orientation(array.shape, (), 0))
    turned = oriented(array, guessed or "columns")
    columns = [Column("", turned[..., n].reshape(-1)) for n in range(turned.shape[2])]
    layout = layout.changed(orientation=guessed or "columns")
    return Contents(columns, layout, recordings=len(turned))
