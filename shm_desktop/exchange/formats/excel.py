"""Spreadsheets. A sheet is a group, and is read by the rules of delimited text."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime, time, timedelta
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple
from zipfile import ZipFile, is_zipfile

import orjson
from python_calamine import CalamineWorkbook

from analysis.progress import Progress
from shm_desktop.campaign.layout import Layout
from shm_desktop.exchange.formats.contents import Contents, choose_group
from shm_desktop.exchange.formats.text import guess, read_table
from shm_desktop.exchange.formats.text_blocks import HEAD_LINES, Lines
from shm_desktop.exchange.formats.text_dialect import Dialect

__all__ = ["guess", "opened", "read"]

_BLOCK_ROWS = 1024
_FEW_CELLS = 1_000_000
# A number that was pasted as text, with a decimal comma. `1,234` could be a thousand.
_PASTED_DECIMAL = re.compile(r"[-+]?(?![1-9]\d{0,2},\d{3}$)\d+,\d+([eE][-+]?\d+)?")


class _Sheet(NamedTuple):
    height: int
    rows: Callable[[], Iterator[Sequence[Any]]]


def read(path: Path, layout: Layout, progress: Progress) -> Contents:
    with opened(path, layout, progress) as lines:
        return read_table(lines)


@contextmanager
def opened(path: Path, layout: Layout, progress: Progress) -> Iterator[Lines]:
    with path.open("rb") as file, (_streamed if _is_sparse(file) else _loaded)(file) as sheets:
        progress(0, "Reading")
        counts = {name: _rows_with_numbers(sheet) for name, sheet in sheets.items()}
        # A sheet of settings is no rival to the record.
        fewest = 0 if layout.group else min(64, max(counts.values(), default=0) / 10)
        tables = [name for name, count in counts.items() if count > fewest]
        name = tables[choose_group(tables, layout.group)]
        layout = layout.changed(group=name, separator="tab", decimal=layout.decimal or ".")
        yield Lines.of(_blocks(sheets[name], progress), layout, "row")


def _is_sparse(file: BinaryIO) -> bool:
    """One far stray cell makes a sheet's range vast, and calamine would fill it all in."""
    if not is_zipfile(file):
        return False
    with ZipFile(file) as archive:
        for member in archive.infolist():
            with archive.open(member) as part:
                found = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096))
            width = sum((c - 64) * 26**n for n, c in enumerate(found[1][::-1])) if found else 0
            if found and width * int(found[2]) > max(_FEW_CELLS, member.file_size):
                return True
    return False


@contextmanager
def _loaded(file: BinaryIO) -> Iterator[dict[str, _Sheet]]:
    file.seek(0)
    with CalamineWorkbook.from_filelike(file) as book:
        sheets = [book.get_sheet_by_name(n, load_merged_cells=False) for n in book.sheet_names]
    yield {sheet.name: _Sheet(sheet.height, sheet.iter_rows) for sheet in sheets if sheet.height}


@contextmanager
def _streamed(file: BinaryIO) -> Iterator[dict[str, _Sheet]]:
    from openpyxl import load_workbook

    with closing(load_workbook(file, read_only=True, data_only=True)) as book:
        sheets = {}
        for sheet in book.worksheets:
            rows = partial(sheet.iter_rows, values_only=True)
            sheets[sheet.title] = _Sheet(sheet.max_row or 1, rows)
            sheet.reset_dimensions()
        yield sheets


def _rows_with_numbers(sheet: _Sheet) -> int:
    return sum("n" in Dialect("\t").kinds(_line(row)) for row in islice(sheet.rows(), HEAD_LINES))


def _blocks(sheet: _Sheet, progress: Progress) -> Iterator[bytes]:
    rows, done, before = sheet.rows(), 0, ""
    while batch := list(islice(rows, _BLOCK_ROWS)):
        progress(min(1, done / sheet.height), "Reading")
        done += len(batch)
        if numbers := _only_numbers(batch):
            before = "numbers"
            yield numbers
            continue
        lines = []
        for row in batch:
            line = _line(row) if row else ""
            # An empty row is a gap, which an empty line is not. One shows it.
            lines.append(line or "\t" * bool(before))
            before = line
        yield "\n".join([*lines, ""]).encode()


def _only_numbers(rows: list[Sequence[Any]]) -> bytes | None:
    """As lines, in one call, where every cell holds a number."""
    if not all(rows) or {type(cell) for row in rows for cell in row} != {float}:
        return None
    return orjson.dumps(rows)[2:-2].replace(b"],[", b"\n").replace(b",", b"\t") + b"\n"


def _line(row: Sequence[Any]) -> str:
    return "\t".join([repr(c) if type(c) is float else _text(c) for c in row]).rstrip("\t")


def _text(cell: Any) -> str:
    if cell is None or cell == "":
        return ""
    if isinstance(cell, datetime | time):
        return cell.isoformat()
    if isinstance(cell, timedelta):
        return repr(cell.total_seconds())
    text = " ".join(str(cell).replace('"', "″").split())
    return text.replace(",", ".") if _PASTED_DECIMAL.fullmatch(text) else text
