"""A campaign remembers how the user laid out a file, and reads the rest of its series alike."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from analysis.progress import Progress
from shm_desktop.campaign.layout import Layout
from shm_desktop.exchange.formats import FormatError, TimeRecord, peek, read_records
from shm_desktop.exchange.formats.reading import format_name

REMEMBERED = "It is read as the campaign remembers for such files"
_OF_ONE_FILE = {"rate": None, "last_row": None, "forget_layout": False}
"""Taken over by the next file, a rate or a length would be wrong with no sign of it."""


def read_in_series(
    paths: Sequence[Path],
    given: Layout,
    remembered: Mapping[str, Layout],
    wanted: Collection[str],
    allow_gaps: bool,
    progress: Progress,
) -> list[TimeRecord]:
    """`read_records`, with the parts that the campaign remembers where none are `given`."""
    read = partial(read_records, paths, wanted=wanted, allow_gaps=allow_gaps, progress=progress)
    earlier = None if given.forget_layout else recall(remembered, paths[0])
    if earlier is None or given.over(earlier) == given:
        return read(given)
    try:
        return _read_as_earlier(read, given, earlier)
    except FormatError as error:
        with suppress(FormatError):  # A binary file shows only now that it is of another series.
            return read(given)
        error.args = (f"{error} {_reminder(given, earlier)}",)
        raise


def recall(remembered: Mapping[str, Layout], path: Path) -> Layout | None:
    alike = any(kind.startswith(format_name(path)) for kind in remembered)
    return remembered.get(kind_of(path)) if alike else None


def remember(remembered: dict[str, Layout], path: Path, given: Layout) -> None:
    lasting = given.changed(**_OF_ONE_FILE)
    if lasting.given or given.forget_layout:
        kind = kind_of(path)
        earlier = remembered.pop(kind, Layout())
        if (layout := lasting if given.forget_layout else lasting.over(earlier)).given:
            remembered[kind] = layout


def kind_of(path: Path) -> str:
    """What the files of a series share: their format, and how their first rows look unaided."""
    try:
        found, rows = peek(path, Layout())
    except FormatError:
        return format_name(path)
    if not found.first_row:
        return format_name(path)
    labels = [cell for row in (found.header_row, found.units_row) if row for cell in rows[row - 1]]
    names = re.sub(r"\d+", "#", " ".join(labels))[:200]  # They may hold the run's number.
    table = f"{len(rows[found.first_row - 1])} columns from row {found.first_row}"
    return f"{format_name(path)}, {found.separator}, {table}: {names}"


def _read_as_earlier(
    read: Callable[[Layout], list[TimeRecord]], given: Layout, earlier: Layout
) -> list[TimeRecord]:
    records = read(given.over(earlier))
    all_picked = len(records[0].offered) == len(earlier.channels or ())
    if all_picked and not given.channels:  # Another order was that one file's own.
        earlier = earlier.changed(channels=None)
        records = read(given.over(earlier))
    if given.over(earlier) == given:
        return records
    return [replace(r, notices=(*r.notices, _reminder(given, earlier))) for r in records]


def _reminder(given: Layout, earlier: Layout) -> str:
    options = (
        f"--{part.replace('_', '-')}"
        + ("" if value is True else f" {','.join(value) if part == 'channels' else value}")
        for part, value in earlier.given.items()
        if part not in given.given
    )
    return f"{REMEMBERED}: {' '.join(options)}. To guess again, use --forget-layout."
