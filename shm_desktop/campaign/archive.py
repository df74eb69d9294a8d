"""Older assessed measurements leave the manifest, which so stays quick to open and to save.

Only the entry moves, to a small file of its own. The samples stay where they are.
"""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from shm_desktop.campaign.files import replace_file, when_free
from shm_desktop.campaign.folder import Campaign
from shm_desktop.campaign.integrity import as_found
from shm_desktop.campaign.manifest import Entry, Manifest
from shm_desktop.errors import UserError

ARCHIVE = "archive"
AT_HAND = 100
"""So many stay in the manifest. It is cleared down to them when it holds twice as many."""


def archive_old(campaign: Campaign) -> None:
    """Where it cannot be done, as on a full disk, the entries stay as they are."""
    if len(_unclaimed(campaign.manifest)) <= 2 * AT_HAND:
        return
    with suppress(OSError, UserError), campaign.edit() as manifest:
        old = {entry.id: entry for entry in _unclaimed(manifest)[:-AT_HAND]}
        (campaign.folder / ARCHIVE).mkdir(exist_ok=True)
        for entry in old.values():
            # After a power cut, `check` enters it again from its recording's own file.
            content = entry.model_dump_json().encode()
            replace_file(archive_path(campaign, entry.id), content, durable=False)
        manifest.entries = [entry for entry in manifest.entries if entry.id not in old]


def archived_ids(campaign: Campaign) -> set[str]:
    return {path.stem for path in (campaign.folder / ARCHIVE).glob("r*.json")}


def find_entries(campaign: Campaign, recording_ids: Collection[str] | None = None) -> list[Entry]:
    """In the manifest or in the archive, oldest first; all by default. Unknown ids are skipped."""
    entries = {entry.id: entry for entry in campaign.manifest.entries}
    wanted = {*entries, *archived_ids(campaign)} if recording_ids is None else set(recording_ids)
    found = [entries[each] for each in wanted & entries.keys()]
    found += [as_found(e, campaign.path(e)) for e in _read(campaign, wanted - entries.keys())]
    return sorted(found, key=lambda entry: int(entry.id[1:]))


def recall(campaign: Campaign, manifest: Manifest, recording_ids: Collection[str]) -> None:
    """Put those that are archived back into a manifest that is being edited."""
    absent = {each.casefold() for each in recording_ids} - {e.id for e in manifest.entries}
    if absent and (recalled := _read(campaign, absent & archived_ids(campaign))):
        manifest.entries = sorted([*manifest.entries, *recalled], key=lambda e: int(e.id[1:]))


def archive_path(campaign: Campaign, recording_id: str) -> Path:
    return campaign.folder / ARCHIVE / f"{recording_id}.json"


def _read(campaign: Campaign, recording_ids: Collection[str]) -> list[Entry]:
    entries = []
    for recording_id in recording_ids:
        with suppress(FileNotFoundError, ValueError):
            content = when_free(archive_path(campaign, recording_id).read_bytes)
            entries.append(Entry.model_validate_json(content))
    return entries


def _unclaimed(manifest: Manifest) -> list[Entry]:
    """Ended, in no state, and never edited."""
    edited = {change.recording for change in manifest.history}
    return [e for e in manifest.entries if e.sha256 and not e.state and e.id not in edited]
