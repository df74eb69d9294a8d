"""The rows of numbers in a text file, read a block of lines at a time.

Only a stretch that the quick parsers reject is gone through line by line, to take what is
harmless and to name the line that is not.
"""

from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import simdjson
from numpy.typing import NDArray

from shm_desktop.exchange.formats.contents import MAX_VALUES, FormatError, require_within_limits
from shm_desktop.exchange.formats.text_blocks import decoded
from shm_desktop.exchange.formats.text_dialect import Dialect, clock_seconds
from shm_desktop.exchange.formats.text_numbers import Table, parse_mixed, parse_numbers

_NO_VALUE = {"", "na", "n/a", "#n/a", "null", "none", "-"}
_STRETCH_LINES = 256
_FOOTER_LINES = 50
_FAR_LINES = 10
"""What stands this far below the table is no part of it."""
_MOST_TEXTS = 10_000


class Rows:
    """`kinds` has a letter of `Dialect.kind` for each column; `word` is what a line is called.

    Room is made for the rows `expected`, which saves copying them as they grow.
    """

    def __init__(self, dialect: Dialect, kinds: str, word: str, expected: int) -> None:
        self._dialect, self._kinds, self._word = dialect, kinds, word
        self._needed = [position for position, kind in enumerate(kinds) if kind in "nc"]
        self._parser = simdjson.Parser()
        self._columns = np.empty((len(kinds), min(expected, MAX_VALUES // len(kinds))))
        self._line_numbers: list[Sequence[int]] = []
        self._first_rows = [0]
        self._garbled: dict[int, str] = {}
        self.texts: list[dict[str, int]] = [{} for _ in kinds]
        """For each column, the numbers that stand for its texts."""
        self.notices: dict[str, None] = {}
        self.last_line = 0

    def read(self, blocks: Iterable[bytes], first: int, last: int | None) -> list[NDArray[Any]]:
        """Each column up to its last value, with NaN for a gap. The blocks start at `first`."""
        for block in filter(None, blocks):
            if last is not None and (first > last or not (block := _cut(block, last - first + 1))):
                break
            try:
                table = self._parse(block)
            except ValueError:
                lines = block.splitlines()
                for start in range(0, len(lines), _STRETCH_LINES):
                    self._read_stretch(lines[start : start + _STRETCH_LINES], first + start)
                first += len(lines)
            else:
                self._keep(table, range(first, first + len(table)))
                first += len(table)
        length = self._length_without_footer()
        if len(self._needed) == 1:
            self._refuse_blank_lines(length)
        return [_up_to_last_value(column[:length]) for column in self._columns]

    def place(self, row: int) -> str:
        return f"{self._word} {self._line(min(row, self._first_rows[-1] - 1))}"

    def _line(self, row: int) -> int:
        block = bisect_right(self._first_rows, row) - 1
        return self._line_numbers[block][row - self._first_rows[block]]

    def _parse(self, block: bytes) -> Table:
        with suppress(ValueError):
            return parse_numbers(block, self._dialect, self._kinds, self._parser)
        return parse_mixed(block, self._dialect, self._kinds, self._code)

    def _code(self, position: int, text: str) -> float:
        known = self.texts[position]
        if not text or (len(known) >= _MOST_TEXTS and text not in known):
            return np.nan
        return known.setdefault(text, len(known))

    def _keep(self, table: Table, line_numbers: Sequence[int]) -> None:
        start, stop = self._first_rows[-1], self._first_rows[-1] + len(table)
        require_within_limits(stop, self._kinds.count("n"))
        if stop > self._columns.shape[1]:
            filled, self._columns = self._columns[:, :start], np.empty((len(self._kinds), 2 * stop))
            self._columns[:, :start] = filled
        self._columns[:, start:stop] = table.T
        self._line_numbers.append(line_numbers)
        self._first_rows.append(stop)
        if self._garbled and isinstance(line_numbers, range):
            self._length_without_footer()  # Refuses it now, if the table goes on.
        if len(self._garbled) > _FOOTER_LINES:
            raise self._garbled_error()

    def _read_stretch(self, lines: list[bytes], first_line: int) -> None:
        filled = {
            number: line
            for number, line in enumerate(lines, first_line)
            if line.strip(b" \x1a\0") and not line.startswith((b"# ", b"% "))
            if line.strip() or self._dialect.separator == "\t"
        }
        if not filled:
            return
        try:
            table = self._parse(b"\n".join([*filled.values(), b""]))
        except ValueError:
            table = np.array([self._parse_line(decoded(line), n) for n, line in filled.items()])
        self._keep(table, array("q", filled))

    def _parse_line(self, line: str, number: int) -> list[float]:
        cells, width = self._dialect.cells(line), len(self._kinds)
        nothing, values = [np.nan] * width, [np.nan] * width
        if not any(map(str.isdigit, line)) and "inf" not in line.lower():
            return nothing  # Harmless below the table, and a gap within it.
        if len(cells) > width and any(cells[width:]):
            if set(self._dialect.kinds(line)[self._needed[-1] + 1 : width + 1]) == {"n"}:
                self._garbled[number] = f"it has {len(cells)} values, not {width}"
                return nothing
            self.notices["Notes beside the table are left out."] = None
        for position, (cell, kind) in enumerate(zip(cells, self._kinds, strict=False)):
            value = self._code(position, cell) if kind == "t" else self._dialect.number(cell)
            if kind == "c":
                with suppress(ValueError):
                    value = clock_seconds(cell)
            if value is not None:
                values[position] = value
            elif kind in "nc" and cell.lower() not in _NO_VALUE:
                self._garbled[number] = f"{cell[:30]!r} is not a number"
                return nothing
        return values

    def _length_without_footer(self) -> int:
        """Dropping the last lines shifts no time, so a footer or a cut row is no fault."""
        tail = list(self._last_filled_rows())[::-1]  # Row, line, and whether it is whole.
        if not tail:
            if self._garbled:
                raise self._garbled_error()
            return 0
        far = [n for n in range(1, len(tail)) if tail[n][1] - tail[n - 1][1] > _FAR_LINES]
        near = tail[: far[0]] if far else tail
        end = max((n for n, (_, _, whole) in enumerate(near) if whole), default=len(near) - 1)
        while end + 1 < len(near) and self._goes_on(near, end):
            end += 1
        self.last_line = near[end][1]
        if next(iter(self._garbled), np.inf) <= self.last_line:
            raise self._garbled_error()
        if footer := [line for _, line, _ in tail[end + 1 :]]:
            is_cut = footer == [self.last_line + 1] and footer[0] not in self._garbled
            self.notices[
                f"The last {self._word}, {footer[0]}, is cut short, and is left out."
                if is_cut
                else f"What follows the table is left out, from {self._word} {footer[0]} on."
            ] = None
        return near[end][0] + 1

    def _goes_on(self, tail: list[tuple[int, int, bool]], end: int) -> bool:
        """Several rows in which some columns go on are still the table."""
        pair = tail[end + 1 : end + 3] if tail[end][2] else tail[end : end + 2]
        adjacent = tail[end + 1][0] == tail[end][0] + 1
        return adjacent and len(pair) == 2 and not any(line in self._garbled for _, line, _ in pair)

    def _last_filled_rows(self) -> Iterator[tuple[int, int, bool]]:
        """From the last one upwards, as far as a footer may reach."""
        left = _FOOTER_LINES + 1
        for block in reversed(range(len(self._line_numbers))):
            present = ~np.isnan(
                self._columns[self._needed, slice(*self._first_rows[block : block + 2])]
            )
            numbers, counts = self._line_numbers[block], present.sum(axis=0)
            filled, whole = counts > 0, counts == len(self._needed)
            if self._garbled:
                filled |= np.isin(numbers, list(self._garbled))
            for row in np.flatnonzero(filled)[::-1][:left].tolist():
                left -= 1
                yield self._first_rows[block] + row, numbers[row], bool(whole[row])
            if not left:
                return

    def _garbled_error(self) -> FormatError:
        number, cause = next(iter(self._garbled.items()))
        return FormatError(
            f"{self._word} {number} is garbled: {cause}. Skipping it would shift time: mend it, "
            "or keep only the part before or after (--last-row, --first-row)."
        )

    def _refuse_blank_lines(self, length: int) -> None:
        """In a single column, an empty line is a missing value, unless each line has one."""
        alone = len(self._kinds) == 1
        if not alone or length < 3 or all(isinstance(n, range) for n in self._line_numbers):
            return
        numbers = np.concatenate([np.asarray(part, int) for part in self._line_numbers])[:length]
        steps = np.diff(numbers)
        if len(wider := np.flatnonzero(steps > steps.min())):
            raise FormatError(
                f"{self._word} {numbers[wider[0]] + 1} is empty, which in a single column is a "
                "gap. Delete it if no sample is missing there."
            )


def _cut(block: bytes, lines: int) -> bytes:
    return b"".join(block.splitlines(keepends=True)[:lines])


def _up_to_last_value(values: NDArray[Any]) -> NDArray[Any]:
    if not len(values) or not np.isnan(values[-1]):
        return values
    present = ~np.isnan(values)
    return values[: len(values) - present[::-1].argmax()] if present.any() else np.empty(0)
