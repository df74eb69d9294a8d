"""LabVIEW measurement files: delimited text under a header of `key<separator>values` lines."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from pathlib import Path

from analysis.progress import Progress
from shm_desktop.campaign.layout import Layout
from shm_desktop.exchange.formats import text
from shm_desktop.exchange.formats.contents import Column, Contents, FormatError, spectrum_error
from shm_desktop.exchange.formats.text import opened
from shm_desktop.exchange.formats.text_blocks import Lines, decoded
from shm_desktop.exchange.formats.text_dialect import Dialect, clock_seconds
from shm_desktop.exchange.formats.text_header import require_rows
from shm_desktop.exchange.formats.timing import rate_from_step

__all__ = ["guess", "opened", "read"]

_TIME, _END = "X_Value", "***End_of_Header***"
Fields = dict[str, list[str]]
"""A header's lines by their keys. Each value stands at its column's position."""


def read(path: Path, layout: Layout, progress: Progress) -> Contents:
    with opened(path, layout, progress) as lines:
        if not (end := _header_lines(lines.head)):  # Saved with no headers.
            return text.read_table(lines)
        layout = guess(lines)
        dialect, first = Dialect.of(layout), layout.first_row or 1
        fields = {row[0]: row for row in map(dialect.cells, lines.head[:end]) if row}
        segments = _Segments(dialect, fields, first - 1)
        body = segments.without_headers(lines.blocks_from(first))
        contents = text.read_columns(lines, layout, body)
    rounded = {}
    for position, column in enumerate(contents.columns):
        step = _field(fields, "Delta_X", position).replace(",", ".")
        _describe(column, fields, position)
        if column.rate and abs(_number(step) * column.rate - 1) > 1e-5:
            rounded[f"Its time step, {step} s, is rounded; it is taken as {column.rate:g} Hz."] = 1
        # The times of several segments may each start again at zero.
        no_times = column.name == _TIME and (segments.count > 1 or not len(column.values))
        if no_times or column.name == "Comment":
            contents.columns[position] = Column("", column.values[:0])
    contents.notices += rounded
    return contents


def guess(lines: Lines) -> Layout:
    head, given = lines.head, lines.layout
    if not (end := _header_lines(head)):
        return text.guess(lines)
    require_rows(lines)
    keys = [re.split(r"[\t,;]", line)[0] for line in head]
    names = next((n for n in range(end, len(head)) if head[n].strip(" \t,;")), end)
    mark = next((found[1] for line in head if (found := re.match(r"\w+([\t,;])", line))), "\t")
    # Old versions do not state the decimal mark, and may use another in the header.
    first_rows = "".join(head[names + 1 : names + 20])
    commas = mark != "," and re.search(r"\d,\d", first_rows) and "." not in first_rows
    dialect = Dialect(mark, bool(commas))
    named = "t" in dialect.kinds("".join(head[names : names + 1]))
    units = 1 + keys.index("Y_Unit_Label") if "Y_Unit_Label" in keys[:end] else 0
    rows = {"header_row": (names + 1) * named, "units_row": units, "first_row": names + 1 + named}
    return given.over(Layout.model_validate(dialect.parts | rows | {"orientation": "columns"}))


def _header_lines(head: Sequence[str]) -> int:
    """The file's header and the first segment's. Later segments have their own."""
    ends = [number for number, line in enumerate(head, 1) if line.startswith(_END)]
    if len(ends) > 1 and not any(re.match(r"\W*\d", line) for line in head[ends[0] : ends[1]]):
        return ends[1]
    return ends[0] if ends else 0


def _describe(column: Column, fields: Fields, position: int) -> None:
    axis = _field(fields, "X_Dimension", position)
    if "freq" in axis.lower():
        column.fault = spectrum_error(f"the X_Dimension of {column.name} is {axis}")
    if position == 0 or column.name == _TIME:
        column.name, column.unit = _TIME, "s"
        return
    column.rate = _rate(_field(fields, "Delta_X", position))
    column.offset = _number(_field(fields, "X0", position))
    with suppress(ValueError, OSError, OverflowError):
        day, time = (_field(fields, key, position) for key in ("Date", "Time"))
        column.start = datetime.fromisoformat(f"{day.replace('/', '-')}T{time}").astimezone()


def _field(fields: Fields, key: str, position: int) -> str:
    return "".join(fields.get(key, [])[position:][:1]) if position else ""


def _rate(step: str) -> float | None:
    """None for LabVIEW's stand-in, a step of 1."""
    resolution = 10.0 ** int(Decimal(step.replace(",", ".") or 0).as_tuple().exponent)
    return rate_from_step(_number(step), resolution) if _number(step) != 1 else None


def _number(cell: str) -> float:
    return float(cell.replace(",", ".") or 0)


class _Segments:
    """A file may repeat its header for each write. The segments must follow on, with no pause."""

    def __init__(self, dialect: Dialect, fields: Fields, lines: int) -> None:
        self.count = 1
        self._dialect, self._fields, self._lines = dialect, fields, lines
        self._pending: Fields | None = None

    def without_headers(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        """Header lines are emptied, not removed, to keep the line numbers."""
        for block in blocks:
            if self._pending is None and b"Channels" not in block:
                self._lines += block.count(b"\n")
                yield block
            else:
                yield b"".join(self._data(line) + b"\n" for line in block.splitlines())

    def _data(self, line: bytes) -> bytes:
        self._lines += 1
        if self._pending is None and not line.startswith((b"Channels", b"Notes")):
            return line if line.strip(b"\t, ") else b""
        cells, pending = self._dialect.cells(decoded(line)), self._pending or {}
        if _END in pending:  # This is the row of names.
            self._require_continuous(pending)
            self._fields, self._pending = pending, None
            self.count += 1
        else:
            self._pending = pending | {cells[0]: cells}
        return b""

    def _require_continuous(self, after: Fields) -> None:
        before = self._fields
        step = 1 / (_rate(_field(before, "Delta_X", 1)) or 1)
        length = _number(_field(before, "Samples", 1)) * step
        starts = [clock_seconds(_field(each, "Time", 1) or "0:00:00") for each in (before, after)]
        by_clock = (starts[1] - starts[0]) % 86400
        by_offset = _number(_field(after, "X0", 1)) - _number(_field(before, "X0", 1))
        same = all(after.get(key) == before.get(key) for key in ("Delta_X", "Y_Unit_Label"))
        if not same or min(abs(by_clock - length), abs(by_offset - length)) > step / 2 + 2e-6:
            raise FormatError(
                f"the segment under line {self._lines} does not follow on from the one before, "
                "so there is a gap. Read the segments one by one (--last-row, --first-row)."
            )
