import shutil
from pathlib import Path

import numpy as np
import pytest

from shm_desktop.campaign import Campaign, Entry
from shm_desktop.campaign.adding import add_whole, streaming
from shm_desktop.campaign.recovery import store_endings
from shm_desktop.campaign.repair import check


@pytest.fixture(autouse=True)
def _no_wait_for_the_lock(monkeypatch):
    monkeypatch.setattr("shm_desktop.campaign.folder.WRITE_WAIT_SECONDS", 0)


def entry_like(campaign, **fields):
    first = campaign.manifest.entries[0]
    return Entry(rate=first.rate, channels=first.channels, **fields)


def killed_while_recording(campaign, samples, state):
    """A copy of the folder as a kill would leave it. The original goes on to its end."""
    copy = campaign.folder.with_name("killed")
    entry = entry_like(campaign, state=state)
    with campaign.writing(), streaming(campaign, entry) as writer:
        writer.append(samples)
        shutil.copytree(campaign.folder, copy, ignore=shutil.ignore_patterns("*.lock"))
        assert store_endings(Campaign.open(campaign.folder)) == []  # It is still running.
        writer.append(samples)
        entry.complete, entry.stop_reason = True, ""
    return Campaign.open(copy)


def test_check_ends_a_killed_measurement_and_keeps_its_samples(campaign, samples):
    killed = killed_while_recording(campaign, samples[0], None)
    path = killed.path(killed.manifest.entry("r0004"))
    path.write_bytes(content := path.read_bytes() + b"TDSm half a segment")
    checked = check(killed.folder)
    assert checked.problems == {}
    assert "r0004 (assessed) was cut off" in checked.repairs[0]
    entry = checked.campaign.manifest.entry("r0004")
    assert (entry.complete, entry.killed, entry.seconds) == (False, True, 12)
    assert np.array_equal(killed.samples(entry)[:], samples[0])
    assert path.read_bytes() == content
    assert check(killed.folder).lines() == ["4 of 4 recordings are sound."]

    path.write_bytes(content[:5000] + bytes([content[5000] ^ 1]) + content[5001:])
    assert "differs" in check(killed.folder).problems["r0004"]
    shutil.copyfile(campaign.path(entry), path)  # It was only on its way from another PC.
    assert Campaign.open(killed.folder).manifest == campaign.manifest


@pytest.mark.parametrize("left", ["no file", "an empty file"])
def test_a_kill_before_the_first_byte_leaves_no_problem(campaign, samples, left):
    killed = killed_while_recording(campaign, samples[0], "BS")
    path = killed.path(killed.manifest.entry("r0004"))
    path.unlink() if left == "no file" else path.write_bytes(b"")
    assert [entry.deleted for entry in store_endings(killed)] == [True]
    assert check(killed.folder).problems == {}


class Killed(BaseException):
    pass


@pytest.mark.parametrize("renamed", range(3))
@pytest.mark.parametrize("next_act", ["check", "record", "import"])
def test_a_killed_import_is_entered_whole_or_not_at_all(
    campaign, samples, monkeypatch, renamed, next_act
):
    copy, rename = campaign.folder.with_name("killed"), Path.rename

    def rename_or_die(path, target):
        if path.stem == f"r{4 + renamed:04d}":
            shutil.copytree(campaign.folder, copy, ignore=shutil.ignore_patterns("*.lock"))
            raise Killed
        return rename(path, target)

    files = [(entry_like(campaign, state="LS2", source="a", complete=True), [-s]) for s in samples]
    with monkeypatch.context() as patch:
        patch.setattr(Path, "rename", rename_or_die)
        with pytest.raises(Killed):
            add_whole(campaign, lambda _: files)
    killed, later = Campaign.open(copy), entry_like(campaign, state="LS3", complete=True)
    if next_act == "import":
        add_whole(killed, lambda _: [(later, [2 * samples[0]])])
    elif next_act == "record":
        with killed.writing(), streaming(killed, later) as writer:
            writer.append(2 * samples[0])
    checked = check(copy)
    imported = [e for e in checked.campaign.manifest.recordings if e.state == "LS2"]
    assert (len(imported), checked.problems) == (3 if renamed else 0, {})
    assert not list(copy.rglob("*.part"))
