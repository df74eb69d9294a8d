"""Reads any rows of a campaign's own TDMS file, up to the last whole segment.

npTDMS fails on a zeroed tail, and parses every segment's metadata before giving one sample. The
files written here have a known layout, so their lead-ins are enough.
"""

import hashlib
import io
import struct
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from shm_desktop.campaign.files import when_free
from shm_desktop.errors import UserError

OPENING_PROPERTY = "shm_desktop_manifest"
CLOSING_PROPERTY = "shm_desktop_ending"
CHECKSUM_PROPERTY = "shm_desktop_sha256"
"""In the closing segment: the SHA-256 of all the bytes before that segment."""

MOST_VALUES_HELD = 1 << 23
"""A longer recording is read again by each that wants it, so that memory stays flat."""

_LEAD_IN = struct.Struct("<4sIIQQ")
_SAMPLE_TYPES: dict[int, np.dtype[Any]] = {9: np.dtype("<f4"), 10: np.dtype("<f8")}


@dataclass(frozen=True, slots=True)
class _Segment:
    start: int
    data: int
    end: int


def is_sealed(path: Path, file_bytes: int) -> bool:
    """A quick test that the file has its recorded size, and ends in the closing JSON."""
    with path.open("rb") as file:
        if file.seek(0, io.SEEK_END) != file_bytes or not file_bytes:
            return False
        file.seek(-1, io.SEEK_END)
        return file.read(1) == b"}"


def opening(path: Path) -> bytes:
    """The first segment, which describes the recording; empty where that is not whole."""
    with path.open("rb") as file:
        segments = _whole_segments(file)
        file.seek(0)
        return file.read(segments[0].end) if segments else b""


def checksum_before_closing(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        segments = _whole_segments(file)
        file.seek(0)
        for segment in segments[:-1]:
            digest.update(file.read(segment.end - segment.start))
    return digest.hexdigest()


def read_properties(path: Path) -> dict[str, Any]:
    """The root properties, from the first segment and, if it is there, the closing one."""
    from nptdms import TdmsFile

    with path.open("rb") as file:
        content = b""
        for segment in _whole_segments(file):
            if segment.data == segment.end:
                file.seek(segment.start)
                content += file.read(segment.end - segment.start)
    try:
        return dict(TdmsFile.read(io.BytesIO(content)).properties) if content else {}
    except Exception as error:  # npTDMS raises many kinds on a damaged file.
        raise ValueError(f"{path.name} is damaged") from error


class StoredSamples:
    """(samples, channels), read on demand: `samples[start:stop]` is an array."""

    def __init__(self, path: Path, channels: int, rows: int | None = None) -> None:
        """Where the `rows` are known, the file is not touched until some are wanted."""
        self._path, self._channels = path, channels
        self._holding = False
        self._held: NDArray[Any] | None = None
        self.shape = (self._first_rows[-1] if rows is None else rows, channels)

    @cached_property
    def _segments(self) -> list[_Segment]:
        with self._open() as file:
            return [segment for segment in _whole_segments(file) if segment.end > segment.data]

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        with self._open() as file:
            return _sample_type(file, self._segments[0]) if self._segments else np.dtype("f4")

    @cached_property
    def _first_rows(self) -> list[int]:
        row_bytes = self._channels * self.dtype.itemsize
        return [*accumulate(((s.end - s.data) // row_bytes for s in self._segments), initial=0)]

    @contextmanager
    def held(self) -> Iterator[None]:
        """Within this, the file is read at most once, and slices are read-only."""
        self._holding = self.shape[0] * self.shape[1] <= MOST_VALUES_HELD
        try:
            yield
        finally:
            self._holding, self._held = False, None

    def __getitem__(self, rows: slice, /) -> NDArray[Any]:
        if self._holding and self._held is None:
            self._held = self._read(slice(None))
            self._held.flags.writeable = False
        return self._read(rows) if self._held is None else self._held[rows]

    def _read(self, rows: slice) -> NDArray[Any]:
        start, stop, step = rows.indices(self.shape[0])
        if stop > self._first_rows[-1]:
            raise UserError(f"{self._path.name} was cut short while it was being read.")
        columns = np.empty((self.shape[1], max(0, stop - start)), self.dtype)
        with self._open() as file:
            index, row = bisect_right(self._first_rows, start) - 1, start
            while row < stop:
                first, end = self._first_rows[index : index + 2]
                stored = np.empty((self.shape[1], end - first), self.dtype)
                file.seek(self._segments[index].data)
                if file.readinto(stored.data) != stored.nbytes:
                    raise UserError(f"{self._path.name} was cut short while it was being read.")
                part = stored[:, row - first : stop - first]
                columns[:, row - start : row - start + part.shape[1]] = part
                index, row = index + 1, end
        return columns.T[::step]

    def _open(self) -> io.FileIO:
        return when_free(lambda: self._path.open("rb", buffering=0))


def _whole_segments(file: BinaryIO) -> list[_Segment]:
    size = file.seek(0, io.SEEK_END)
    segments: list[_Segment] = []
    start = 0
    while start + _LEAD_IN.size <= size:
        file.seek(start)
        tag, _, _, length, metadata = _LEAD_IN.unpack(file.read(_LEAD_IN.size))
        body = start + _LEAD_IN.size
        if tag != b"TDSm" or not 0 < metadata <= length <= size - body:
            break
        segments.append(_Segment(start, body + metadata, body + length))
        start = body + length
    if segments:
        # After a power loss the zeros can begin inside the last segment. Anything that is not a
        # zero, at its end or after it, shows that they did not.
        file.seek(segments[-1].end - 1)
        if not any(file.read(2)):
            segments.pop()
    return segments


def _sample_type(file: BinaryIO, segment: _Segment) -> np.dtype[Any]:
    """From the first channel's raw data index, which follows the object count and its path."""
    file.seek(segment.start + _LEAD_IN.size + 4)
    path_bytes = int.from_bytes(file.read(4), "little")
    file.seek(path_bytes + 4, io.SEEK_CUR)
    code = int.from_bytes(file.read(4), "little")
    if code not in _SAMPLE_TYPES:
        raise UserError(f"{Path(file.name).name} is damaged, or is not a campaign's recording.")
    return _SAMPLE_TYPES[code]
