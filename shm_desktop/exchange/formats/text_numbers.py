"""The quick ways through a block of lines. Each raises ValueError unless all lines are alike."""

import re
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shm_desktop.exchange.formats.text_dialect import Dialect, clock_seconds

Table = NDArray[np.float64]
"""(lines, columns), with NaN for no number."""

_LINE_END = -9_876_543
_SWAP_MARKS = bytes.maketrans(b",.", b".,")
_ISO_CLOCK = re.compile(r"(\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(\.\d+)?")
_LONGEST_TEXT = 64


def parse_numbers(block: bytes, dialect: Dialect, kinds: str, parser: Any) -> Table:
    """For lines of numbers alone, as one JSON array: simdjson is exact, strict and the quickest.

    Each line's end becomes a number that marks it, and must fall in a column of its own.
    """
    count, first = len(kinds.strip()), len(kinds) - len(kinds.lstrip())
    if kinds.strip() != "n" * count or not (dialect.separator or " ").isascii():
        raise ValueError("not numbers alone")
    body, lines = _with_line_marks(_with_json_marks(block, dialect), dialect, first)
    try:
        array = parser.parse(b"".join([b"[", memoryview(body)[first:-1], b"]"]))
        values = np.frombuffer(array.as_buffer(of_type="d"))
    except (TypeError, RuntimeError) as error:  # A text, or a whole number of over 64 bits.
        raise ValueError(error) from None
    table = values.reshape(lines, count + 1)
    if (table[:, -1] != _LINE_END).any():
        raise ValueError("a line has another number of values")
    if count == len(kinds):
        return table[:, :-1]
    padded = np.full((len(table), len(kinds)), np.nan)
    padded[:, first : first + count] = table[:, :-1]
    return padded


def _with_json_marks(block: bytes, dialect: Dialect) -> bytes:
    """Commas between cells and points within them. A mark that has no place becomes `!`."""
    changes = {",": ".", ".": "!"} if dialect.decimal_comma else {",": "!"}
    changes[dialect.separator or " "] = "," if dialect.separator else " "
    changes = {old: new for old, new in changes.items() if old != new and old.encode() in block}
    if not changes:
        return block
    codes = np.frombuffer(block, np.uint8)
    changed = codes.copy()  # Several times as quick as `translate`.
    for old, new in changes.items():
        changed += (codes == ord(old)).view(np.uint8) * np.uint8((ord(new) - ord(old)) % 256)
    return changed.tobytes()


def _with_line_marks(block: bytes, dialect: Dialect, empty_columns: int) -> tuple[bytes, int]:
    """With a comma after each number, and how many lines there were."""
    line = block[: block.index(b"\n") + 1]
    opening, ending = b"," * empty_columns, line[len(line.rstrip(b",\r\n")) :]
    if not (block.startswith(opening) and block.endswith(ending)) or b"\r\r" in ending:
        raise ValueError("the lines differ")
    # To JSON a CR is a space, and a single byte is much the quicker to replace.
    between = ending + opening if b"," in ending + opening else b"\n"
    mark = (b",%d," if dialect.separator else b" %d ") % _LINE_END
    body = (block + opening).replace(between, mark)
    if b"\n" in body or len(between) >= len(mark):
        raise ValueError("the lines differ")
    lines = (len(body) - len(block) - len(opening)) // (len(mark) - len(between))
    if dialect.separator:
        return body, lines
    codes = np.frombuffer(body, np.uint8).copy()
    blank = (codes == ord(" ")) | (codes == ord("\t")) | (codes == ord("\r"))
    codes[1:] += (blank[1:] > blank[:-1]).view(np.uint8) * (ord(",") - codes[1:])
    return codes.tobytes(), lines


def parse_mixed(
    block: bytes, dialect: Dialect, kinds: str, code: Callable[[int, str], float]
) -> Table:
    """For aligned columns, quotes, clock times and text. `code` gives a column's text a number."""
    swap = str.maketrans(",.", ".,") if dialect.decimal_comma else {}
    lines = (block.translate(_SWAP_MARKS) if swap else block).splitlines()
    width = len(dialect.cells(lines[0].decode().translate(swap)))
    if "n" in kinds[width:] or "c" in kinds[width:]:
        raise ValueError("a line is short")
    types = {"n": "f8", " ": "U1"}
    fields = [("", types.get(kind, f"U{_LONGEST_TEXT}")) for kind in kinds.ljust(width)[:width]]
    if not lines[0].strip():
        raise ValueError("a line is empty")
    delimiter = dialect.separator and dialect.separator.translate(swap)
    rows = np.loadtxt(lines, fields, None, delimiter, ndmin=1, encoding="utf-8", quotechar='"')
    if len(rows) != len(lines):
        raise ValueError("a line is empty, or an open quote has swallowed some")
    table = np.full((len(rows), len(kinds)), np.nan, order="F")
    for position, kind in enumerate(kinds.ljust(width)[:width]):
        cells = rows[f"f{position}"]
        if kind == "n":
            table[:, position] = cells
        elif kind == "c":
            table[:, position] = _clock(
                [c.translate(swap) for c in cells] if swap else cells.tolist()
            )
        elif kind == "t":
            starts = np.flatnonzero(np.r_[True, cells[1:] != cells[:-1]])
            codes = [code(position, text.strip().translate(swap)) for text in cells[starts]]
            table[:, position] = np.repeat(codes, np.diff(starts, append=len(cells)))
        elif (cells != "").any():
            raise ValueError("a note stands beside the table")
    return table


def _clock(cells: list[str]) -> NDArray[np.float64]:
    if not (found := _ISO_CLOCK.fullmatch(cells[0])):
        return np.array([clock_seconds(cell.strip()) for cell in cells])
    texts = cells if found[1] else [f"1970-01-01T{cell}" for cell in cells]
    with warnings.catch_warnings(action="ignore"):  # Of a time zone, which is allowed for.
        moments = np.array(texts, "datetime64[us]")
    return np.where(np.isnat(moments), np.nan, moments.astype(np.int64) / 1e6)
