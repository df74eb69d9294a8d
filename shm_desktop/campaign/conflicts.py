"""The conflicted copies that a sync program makes when two PCs write a file of one name.

Each program names them in its own way and language, so they are known by their content.
"""

from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path

from shm_desktop.campaign.adopting import describe
from shm_desktop.campaign.archive import find_entries
from shm_desktop.campaign.files import when_free
from shm_desktop.campaign.folder import MANIFEST, RECORDINGS, Campaign, parse_manifest
from shm_desktop.campaign.integrity import UNREADABLE, checksum
from shm_desktop.campaign.manifest import Entry
from shm_desktop.campaign.recovery import numbered_files, numbered_path
from shm_desktop.errors import UserError


def copied_recordings(folder: Path) -> list[Path]:
    return sorted(set((folder / RECORDINGS).glob("*.tdms")) - set(numbered_files(folder)))


def sort_out_copies(campaign: Campaign, repairs: list[str], problems: dict[str, str]) -> None:
    """Give each recording its own name, or a new number. The caller holds `writing()`."""
    waiting = copied_recordings(campaign.folder)
    if not waiting:
        return
    entries = find_entries(campaign)
    numbered = numbered_files(campaign.folder)
    last = max([campaign.manifest.last_number, *(int(path.stem[1:]) for path in numbered)])
    known = {_identity(entry): entry for entry in entries}
    entered = {entry.id for entry in entries}
    unentered = (describe(path) for path in numbered if path.stem not in entered)
    placed = {_identity(described.entries[0]) for described in unentered if described}
    for path in waiting:
        try:
            if (described := describe(path)) is None:
                problems[path.name] = "It is damaged, or is not a campaign's recording."
                continue
            (copied,) = described.entries
            if entry := known.get(_identity(copied)):
                if _is_the_better(path, copied, entry, own := campaign.path(entry)):
                    if own.exists():
                        waiting.append(_set_aside(own))  # It may be the other PC's recording.
                    when_free(partial(path.rename, own))
                    repairs.append(f"{path.name} is the file of {entry.label}, and has its name.")
            elif _identity(copied) not in placed:
                placed.add(_identity(copied))
                new = numbered_path(campaign.folder, last := last + 1)
                when_free(partial(path.rename, new))
                repairs.append(f"{path.name} is a recording of its own, and is now {new.stem}.")
        except OSError:
            problems[path.name] = UNREADABLE


def lost_edits(campaign: Campaign) -> dict[str, str]:
    """For each conflicted copy of the manifest, the edits that only it has."""
    made = {(change.time, change.field) for change in campaign.manifest.history}
    problems = {}
    for path in sorted(set(campaign.folder.glob("campaign*.json")) - {campaign.folder / MANIFEST}):
        with suppress(OSError, ValueError, UserError):
            history = parse_manifest(path.read_bytes()).history
            lost = [change for change in history if (change.time, change.field) not in made]
            if edits := ", ".join(f"{c.recording} {c.field} = {c.after}" for c in lost):
                problems[path.name] = (
                    f"This copy of the manifest has edits that the campaign lacks: {edits}. "
                    "Repeat those that you want, then remove the copy."
                )
    return problems


def _identity(entry: Entry) -> tuple[object, ...]:
    """What no edit changes. The files of one import may share a tick of the clock."""
    return entry.started, entry.source


def _is_the_better(path: Path, copied: Entry, entry: Entry, own: Path) -> bool:
    """Whether a copy holds the entry's recording whole, and its own file does not."""
    if entry.sha256 and not entry.killed:
        whole = checksum(path) == entry.sha256
        return whole and not (own.exists() and checksum(own) == entry.sha256)
    return bool(copied.sha256)  # The other PC had seen only its beginning.


def _set_aside(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem} (set aside {number})") for number in count(1))
    return when_free(partial(path.rename, next(name for name in names if not name.exists())))
