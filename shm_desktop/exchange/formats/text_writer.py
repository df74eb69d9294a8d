"""A recording as CSV: its labels as comments, then a time column and one column a channel."""

import csv
import io
from typing import Any, BinaryIO

import numpy as np
import orjson
from numpy.typing import NDArray

from shm_desktop.exchange.formats.outgoing import (
    INPUT_LABEL,
    SIMULATED_MARK,
    SINGLE_PRECISION,
    Outgoing,
    as_title,
    one_line,
)
from shm_desktop.exchange.formats.tables import inert

_VALUES_AT_ONCE = 1 << 15
"""Few, since the interpreter lock is held meanwhile."""


def write(file: BinaryIO, recording: Outgoing) -> None:
    file.write(_header(recording).encode())
    for start, block in recording.blocks():
        step = _VALUES_AT_ONCE // block.shape[1]
        for row in range(0, len(block), step):
            file.write(_rows(start + row, block[row : row + step], recording.entry.rate))


def _header(recording: Outgoing) -> str:
    entry = recording.entry
    comments = [SIMULATED_MARK] * entry.simulated + [f"Sample rate: {entry.rate!r} Hz"]
    comments += [SINGLE_PRECISION] * (recording.samples[:1].dtype == np.float32)
    comments += [f"{INPUT_LABEL} {entry.input_channel}"] * bool(entry.input_channel)
    comments += [f"{key}: {value}" for key, value in recording.labels.items()]
    text = io.StringIO()
    text.writelines(f"# {as_title(comment)}\n" for comment in comments)
    headings = [one_line(f"{c.name} [{c.unit}]".removesuffix(" []")) for c in entry.channels]
    csv.writer(text, lineterminator="\n").writerow(["time [s]", *map(inert, headings)])
    return text.getvalue()


def _rows(start: int, block: NDArray[Any], rate: float) -> bytes:
    """Each value with the fewest digits that give it back exactly, at its own precision."""
    times = np.round(np.arange(start, start + len(block)) / rate, 12)
    cells = [b"\n"] * (3 * len(block))
    cells[0::3] = _json(times)[1:-1].split(b",")
    cells[1::3] = (b"," + _json(block)[2:-2].replace(b"],[", b"],")).split(b"]")
    return b"".join(cells).replace(b"null", b"")


def _json(values: NDArray[Any]) -> bytes:
    return orjson.dumps(np.ascontiguousarray(values), option=orjson.OPT_SERIALIZE_NUMPY)
