"""Recordings and tables as other programs' files. An export only ever adds files."""

import os
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from itertools import count, product
from os.path import lexists
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from analysis.progress import Progress, portion, silent
from shm_desktop import __version__
from shm_desktop.campaign import Campaign, Entry, Manifest
from shm_desktop.campaign.archive import find_entries
from shm_desktop.campaign.files import when_free
from shm_desktop.campaign.folder import RECORDINGS
from shm_desktop.campaign.summaries import SUMMARIES
from shm_desktop.campaign.taps import taps_text
from shm_desktop.errors import UserError
from shm_desktop.exchange.formats.outgoing import TAPS_LABEL, Outgoing, one_line
from shm_desktop.exchange.formats.tables import write_csv, write_workbook
from shm_desktop.results import Table

# Each module has `write(file, recording)`.
_WRITERS = {"tdms": "tdms", "csv": "text_writer", "mat": "matlab", "uff": "uff"}
RECORDING_FORMATS = tuple(_WRITERS)
TABLE_FORMATS = ("csv", "xlsx")

_LONGEST_NAME_BYTES = 100
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)


def export_recordings(
    campaign: Campaign,
    folder: Path | str,
    formats: Sequence[str] = ("tdms",),
    progress: Progress = silent,
    entries: Sequence[Entry] | None = None,
) -> list[Path]:
    """One file for each recording and format, with the samples as stored, before any cleansing.

    By default, every recording that is in a state. One that is lost or corrupt gets no file.
    """
    for name in formats:
        _require_format(name, RECORDING_FORMATS)
    entries = campaign.manifest.recordings if entries is None else entries
    campaign.verify(entries, portion(progress, 0, 0))
    manifest = campaign.manifest
    found = {entry.id: entry for entry in find_entries(campaign, [e.id for e in entries])}
    chosen = [found[entry.id] for entry in entries if found[entry.id].samples]
    jobs = list(product(chosen, dict.fromkeys(formats)))
    paths = []
    for done, (entry, name) in enumerate(jobs):
        share = portion(progress, done / len(jobs), (done + 1) / len(jobs))
        recording = Outgoing(entry, campaign.samples(entry), _labels(manifest, entry), share)
        stem = f"{entry.id}_{entry.state or 'assessed'}"
        write = import_module(f"shm_desktop.exchange.formats.{_WRITERS[name]}").write
        paths.append(write_new_file(folder, stem, name, partial(write, recording=recording)))
    return paths


def export_tables(
    tables: Sequence[Table], folder: Path | str, format: str = "csv", prefix: str = ""
) -> list[Path]:
    """As `csv`, a file for each table; as `xlsx`, one workbook with a sheet for each.

    The files' names start with `prefix`.
    """
    _require_format(format, TABLE_FORMATS)
    if format == "xlsx" and tables:
        workbook = partial(write_workbook, tables=tables)
        return [write_new_file(folder, prefix or "tables", format, workbook)]
    return [
        write_new_file(folder, f"{prefix}-{table.key}", format, partial(write_csv, table=table))
        for table in tables
    ]


def write_new_file(
    folder: Path | str, stem: str, suffix: str, write: Callable[[BinaryIO], object]
) -> Path:
    """A file that did not exist: `stem.suffix`, or else `stem (2).suffix`, and so on.

    `stem` may be any text. The file gets its name only once `write` has ended well, so that a cut
    or killed export is never taken for a whole one.
    """
    folder, stem = Path(folder), safe_name(stem)
    place = folder.resolve()
    if place.name.casefold() in (RECORDINGS, SUMMARIES) and Campaign.exists(place.parent):
        raise UserError(f"{folder} holds a campaign's own files. Export to another folder.")
    if folder.is_file():
        raise UserError(f"{folder} is a file. Export to a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    pending = folder / f"{stem}.{suffix}.{uuid4().hex[:8]}.part"
    try:
        with pending.open("xb") as file:
            write(file)
            file.flush()
            os.fsync(file.fileno())
        while True:
            with suppress(FileExistsError):  # Another export was quicker.
                path = unused_path(folder, stem, suffix)
                when_free(partial(_give_name, pending, path))
                return path
    except OSError as error:
        error.filename = str(folder / f"{stem}.{suffix}")  # The user knows no temporary file.
        raise
    finally:
        with suppress(OSError):
            when_free(pending.unlink)


def safe_name(text: str) -> str:
    """One file name, on any system."""
    name = re.sub(r'[<>:"/\\|?*]|\.{2,}', "_", one_line(text))
    name = name.encode()[:_LONGEST_NAME_BYTES].decode(errors="ignore").strip(" .-")
    return f"_{name}" if not name or _WINDOWS_DEVICE.match(name) else name


def unused_path(folder: Path, stem: str, suffix: str) -> Path:
    """`stem.suffix`, or else `stem (2).suffix`, and so on."""
    stems = (f"{stem} ({number})" if number > 1 else stem for number in count(1))
    return next(path for each in stems if not lexists(path := folder / f"{each}.{suffix}"))


def _give_name(pending: Path, path: Path) -> None:
    """Raises FileExistsError rather than replace a file, as only Windows' rename does by itself."""
    if sys.platform != "win32":
        with suppress(OSError):  # A memory stick may have no links.
            path.hardlink_to(pending)
            return
        if lexists(path):
            raise FileExistsError(path)
    pending.rename(path)


def _require_format(name: str, known: Sequence[str]) -> None:
    if name not in known:
        raise UserError(f"There is no format {name} here. Choose from {', '.join(known)}.")


def _labels(manifest: Manifest, entry: Entry) -> dict[str, str | float]:
    severity = manifest.state(entry.state).severity if entry.state else None
    labels = {
        "program": f"SHM Desktop {__version__}",
        "campaign": manifest.name,
        "specimen": entry.specimen or manifest.specimen,
        "recording": entry.id,
        "severity": severity,
        "severity_unit": None if severity is None else manifest.severity_unit,
        "started": entry.started.isoformat() if entry.start_known else None,
        "incomplete": None if entry.complete else entry.stop_reason or "yes",
        TAPS_LABEL: taps_text(entry) if entry.kind == "taps" else None,
        **entry.model_dump(include={"state", "repeat", "operator", "notes", "source"}),
        **entry.model_dump(include={"torque", "preload", "temperature", "mounting"}),
    }
    return {name: value for name, value in labels.items() if value is not None and value != ""}
