"""Tables of results as CSV and Excel. Text stays text: no cell can become a formula."""

import csv
import io
import re
from collections.abc import Sequence
from contextlib import suppress
from math import isfinite
from typing import Any, BinaryIO, Protocol
from zipfile import ZIP_DEFLATED, ZipFile

Cell = str | int | float | None
_LONGEST_SHEET_NAME = 31


class Tabular(Protocol):
    @property
    def title(self) -> str: ...

    @property
    def columns(self) -> Sequence[str]: ...

    @property
    def rows(self) -> Sequence[Sequence[Cell]]: ...


def inert(cell: Cell) -> Cell:
    """CSV cannot mark text, so an apostrophe leads any that a spreadsheet would calculate."""
    if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{cell}"
    return cell


def write_csv(file: BinaryIO, table: Tabular) -> None:
    text = io.StringIO()
    # Quoted, since where the list separator is a semicolon, that too would start a cell.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(map(inert, row) for row in (table.columns, *table.rows))
    file.write(text.getvalue().encode("utf-8-sig"))  # Excel needs the mark to read UTF-8.


def write_workbook(file: BinaryIO, tables: Sequence[Tabular]) -> None:
    """One sheet for each table."""
    from openpyxl import Workbook
    from openpyxl.writer.excel import ExcelWriter

    workbook, content = Workbook(write_only=True), io.BytesIO()
    try:
        for table in tables:
            _fill(workbook.create_sheet(_sheet_name(table.title, workbook.sheetnames)), table)
        with ZipFile(content, "w", ZIP_DEFLATED) as archive:
            ExcelWriter(workbook, archive).write_data()
    except BaseException:
        # Each sheet streams to a temporary file. Left open on a full disk, it prints a traceback.
        for sheet in workbook.worksheets:
            for stream in filter(None, (sheet._rows, sheet._writer)):
                with suppress(Exception):
                    stream.close()
        raise
    file.write(content.getbuffer())


def _fill(sheet: Any, table: Tabular) -> None:
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    def typed(value: Cell, font: object = None) -> object:
        if value is None or (not isinstance(value, str) and isfinite(value)):
            return value
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", str(value)))
        cell.data_type = "s"
        if font:
            cell.font = font
        return cell

    sheet.freeze_panes = "A2"
    for number, cells in enumerate(zip(table.columns, *table.rows[:100], strict=False), 1):
        widest = max(len(cell) if isinstance(cell, str) else 10 for cell in cells)
        sheet.column_dimensions[get_column_letter(number)].width = min(60, widest + 2)
    sheet.append([typed(name, Font(bold=True)) for name in table.columns])
    for row in table.rows:
        sheet.append([typed(cell) for cell in row])


def _sheet_name(title: str, taken: Sequence[str]) -> str:
    stem = " ".join(re.sub(r"[\\/?*:\[\]'\x00-\x1f]", " ", title).split()) or "Table"
    name, repeat = stem[:_LONGEST_SHEET_NAME].strip(), 1
    while name.casefold() in ("history", *map(str.casefold, taken)):  # Excel reserves History.
        repeat += 1
        name = f"{stem[: _LONGEST_SHEET_NAME - 5]} {repeat}"
    return name
