"""A list of specimens, from a spreadsheet or a CSV file."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from shm_desktop.campaign import Campaign
from shm_desktop.errors import UserError
from shm_desktop.exchange.formats import FormatError
from shm_desktop.exchange.formats.text_blocks import encoding_of
from shm_desktop.inspection.record import LONGEST_NAME, tidied
from shm_desktop.inspection.specimens import (
    SpecimenChange,
    change_specimens,
    serial_key,
    specimens_by_key,
)

SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
LARGEST_BYTES = 20_000_000
MOST_SPECIMENS = 100_000
HEADER_ROWS = 50
HEADINGS = {
    "serial": ("serialnumber", "serialno", "serialnr", "serial", "sn", "specimen", "tag", "id"),
    "place": ("place", "location", "position", "site"),
    "notes": ("notes", "note", "comments", "comment", "remarks", "remark", "description"),
}
"""In lower case, letters only. Where a list has two of them, the earlier one here is taken."""

Rows = list[list[str]]


@dataclass(frozen=True)
class Listed:
    serials: list[str]
    """In the file's order."""
    new: int
    changed: int
    notices: list[str]

    @property
    def sentence(self) -> str:
        return (
            f"Specimens in the list: {len(self.serials)}; {self.new} new, {self.changed} changed."
        )


def import_specimens(campaign: Campaign, path: Path | str) -> Listed:
    """All of them, or none. An empty cell leaves what is known of a specimen as it is."""
    changes, notices = _read(Path(path))
    known = specimens_by_key(campaign)
    new = sum(serial_key(change.serial) not in known for change in changes)
    changed = change_specimens(campaign, changes) - new
    return Listed([change.serial for change in changes], new, changed, notices)


def _read(path: Path) -> tuple[list[SpecimenChange], list[str]]:
    if path.stat().st_size > LARGEST_BYTES:
        raise UserError(f"{path.name} is too large for a list of specimens. Choose another file.")
    is_spreadsheet = path.suffix.lower() in SPREADSHEETS
    tables = list(_sheets(path) if is_spreadsheet else _ways_to_split(path))
    headed = [(rows, *header) for rows in tables if (header := _header(rows))]
    if not headed:
        raise UserError(
            f"{path.name} has no column of serial numbers. Head one with Serial; columns headed "
            "Place and Notes are read too."
        )
    if is_spreadsheet and len(headed) > 1:
        raise UserError(f"Several sheets of {path.name} have serial numbers. Save one on its own.")
    rows, header_row, columns = max(headed, key=lambda each: len(each[2]))
    if len(rows) > MOST_SPECIMENS:
        raise UserError(f"{path.name} has more than {MOST_SPECIMENS} rows. Divide the list.")
    return _specimens(path.name, rows, header_row, columns)


def _specimens(
    name: str, rows: Rows, header_row: int, columns: dict[str, int]
) -> tuple[list[SpecimenChange], list[str]]:
    changes: dict[str, SpecimenChange] = {}
    header, unnumbered = rows[header_row], []
    for number, row in enumerate(rows[header_row + 1 :], header_row + 2):
        if any(cell.strip() for cell in row[len(header) :]):
            raise UserError(
                f"Row {number} of {name} has more cells than its header. Put text that holds the "
                "separator in double quotes."
            )
        cells = {field: tidied("".join(row[n : n + 1])) or None for field, n in columns.items()}
        serial = cells["serial"] or ""
        if row == header or not any(map(str.isalnum, serial)):
            unnumbered += [number] if row != header and any(cells.values()) else []
            continue
        if re.fullmatch(r"\d[.,]\d+E\+\d+", serial):
            raise UserError(
                f"Row {number} of {name} has the serial number {serial}, which a spreadsheet has "
                "rounded. Format that column as text, and type it again."
            )
        if len(serial) > LONGEST_NAME:
            raise UserError(f"Row {number} of {name} has a serial number that is too long.")
        change = SpecimenChange.model_validate(cells)
        first = changes.setdefault(serial_key(serial), change)
        if (first.place, first.notes) != (change.place, change.notes):
            raise UserError(
                f"Row {number} of {name} lists {serial} again, with another place or note. Keep "
                "one of the two."
            )
    if not changes:
        raise UserError(f"{name} has a header, but no specimens under it.")
    skipped = ", ".join(map(str, unnumbered[:10])) + (", …" if len(unnumbered) > 10 else "")
    notices = [f"Rows with no serial number are left out: {skipped}."] if unnumbered else []
    return list(changes.values()), notices


def _header(rows: Rows) -> tuple[int, dict[str, int]] | None:
    """The row that names the most fields, and each field's column."""
    found = []
    for number, row in enumerate(rows[:HEADER_ROWS]):
        words = [re.sub(r"[\W_]", "", cell.casefold()) for cell in row]
        columns = {
            field: min((headings.index(w), n) for n, w in enumerate(words) if w in headings)[1]
            for field, headings in HEADINGS.items()
            if set(words) & set(headings)
        }
        if "serial" in columns:
            found.append((number, columns))
    return max(found, key=lambda each: len(each[1]), default=None)


def _ways_to_split(path: Path) -> Iterator[Rows]:
    content = path.read_bytes()
    try:
        text = content.decode(encoding_of(content), "replace")
    except FormatError:
        raise UserError(f"{path.name} is neither a spreadsheet nor a CSV file.") from None
    for separator in ",;\t|":
        lines = io.StringIO(text.lstrip("\ufeff"), newline="")
        try:
            yield list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
        except csv.Error:  # Not text, or a quote that never ends.
            continue


def _sheets(path: Path) -> Iterator[Rows]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            for name in workbook.sheet_names:
                sheet = workbook.get_sheet_by_name(name)
                if sheet.end and (sheet.end[0] + 1) * (sheet.end[1] + 1) > 50 * MOST_SPECIMENS:
                    raise UserError(f"The sheet {name} of {path.name} is too large for a list.")
                yield [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False)]
    except CalamineError:
        raise UserError(f"{path.name} is damaged, or is not a spreadsheet.") from None


def _text(cell: object) -> str:
    """A spreadsheet holds the serial number 1001 as 1001.0."""
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)
