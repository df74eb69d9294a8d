"""What each format's reader gives: columns as found, before any is taken for time or a channel."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from numpy.typing import NDArray

from shm_desktop.campaign.layout import Layout
from shm_desktop.errors import UserError

MAX_CHANNELS = 512
MAX_VALUES = 1_000_000_000
MAX_FILE_BYTES = 8 << 30


class FormatError(UserError):
    """A file that cannot be read as a time record. `read_file` puts the file's name in front."""

    channels: tuple[str, ...] = ()
    """The file's, where others of them might be read."""


class AmbiguousError(FormatError):
    """The file can be read in several ways. Read it again with that `part` of the layout given."""

    def __init__(self, question: str, part: str, choices: Sequence[str] = ()) -> None:
        super().__init__(question)
        self.part, self.choices = part, tuple(choices)


@dataclass(eq=False)
class Column:
    name: str
    """Empty where the file gives none; likewise `unit`."""
    values: NDArray[Any]
    unit: str = ""
    rate: float | None = None
    """In Hz, where the format has a field for it."""
    is_input: bool = False
    start: datetime | None = None
    offset: float | None = None
    """Of the first sample, in seconds after `start`, or else after the file's zero of time."""
    texts: Sequence[str] | None = None
    """For a column of text, whose `values` are positions in this."""
    other_unit: str = ""
    """Where the file also states a unit that contradicts `unit`."""
    fault: FormatError | None = None
    """Raised only if the column is chosen."""


@dataclass
class Contents:
    columns: list[Column]
    layout: Layout
    """As it was given, with the parts that the reader has found."""
    notices: list[str] = field(default_factory=list)
    facts: list[tuple[str, str]] = field(default_factory=list)
    """Names and values from titles, properties and small variables, such as ("fs", "1024")."""
    simulated: bool = False
    recordings: int = 1
    """How many of one length follow each other in the columns."""
    place: Callable[[int], str] = lambda row: f"sample {row + 1}"
    """Where the user finds that row in the file."""


def find_name(name: str, names: Sequence[str]) -> int | None:
    """The exact name first; then in any letter case, and with spaces for underscores."""
    for spell in (str, str.casefold, lambda text: re.sub(r"[\s_]", "", text).casefold()):
        spelled = [spell(known) for known in names]
        if spelled.count(spell(name.strip())) == 1:
            return spelled.index(spell(name.strip()))
    return None


def find_column(wanted: str, columns: Sequence[Column]) -> Column:
    """By name, or by number from 1."""
    names = [column.name for column in columns]
    position = names.index(wanted) if wanted in names else find_name(wanted, names)
    if position is None and wanted.isdecimal() and 0 < int(wanted) <= len(columns):
        position = int(wanted) - 1
    if position is None:
        listed = ", ".join(column_name(column, columns) for column in columns)
        raise FormatError(f"it has no column {wanted}; it has {listed}.")
    return columns[position]


def column_name(column: Column, columns: Sequence[Column]) -> str:
    """That by which `find_column` finds it."""
    return column.name or str(columns.index(column) + 1)


def choose_group(names: Sequence[str], group: str | None) -> int:
    if not names:
        raise FormatError("it holds no samples.")
    if group is None:
        if len(names) > 1:
            raise group_question("it holds several groups of channels.", names)
        return 0
    numbers = [str(number + 1) for number in range(len(names))]
    for choices in (list(names), [name.casefold() for name in names], numbers):
        for wanted in (group, group.strip().casefold()):
            if wanted in choices:
                return choices.index(wanted)
    raise group_question(f"it has no group {group}.", names)


def group_question(problem: str, names: Sequence[str]) -> AmbiguousError:
    listed = "".join(f"\n  {number}: {name}" for number, name in enumerate(names, 1))
    joining = ", or read them all as one recording (--join)" * (len(names) > 1)
    return AmbiguousError(
        f"{problem} Choose one, by name or number (--group){joining}:{listed}", "group", names
    )


def orientation_question(rows: int, columns: int) -> AmbiguousError:
    return AmbiguousError(
        f"it has {columns} columns and only {rows} rows, so it may be transposed. Say whether "
        "the channels are rows or columns (--orientation).",
        "orientation",
        ("rows", "columns"),
    )


def require_within_limits(samples: int, channels: int) -> None:
    if channels > MAX_CHANNELS:
        raise FormatError(
            f"it has {channels} channels of {samples} samples, and the limit is {MAX_CHANNELS} "
            "channels. If they are the wrong way round, say so (--orientation)."
        )
    require_few_values(samples * channels)


def require_few_values(values: int) -> None:
    if values > MAX_VALUES:
        raise FormatError(f"it has more than the limit of {MAX_VALUES:,} values. Split it.")


def spectrum_error(evidence: str) -> FormatError:
    return FormatError(
        f"{evidence}, so it is a spectrum or frequency response, not a time record. Export the "
        "time signals instead, or choose only those (--channels)."
    )


def gap_error(name: str, place: str) -> FormatError:
    return FormatError(
        f"{name} has a gap (no value, NaN or infinity) at {place}. Skipping it would shift time: "
        "mend the file, or keep only the part before or after (--last-row, --first-row)."
    )
