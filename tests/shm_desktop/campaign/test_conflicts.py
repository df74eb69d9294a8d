"""Two PCs record into one synced folder, and each makes an r0004."""

import shutil

import numpy as np
import pytest

from shm_desktop.campaign import Campaign, Entry
from shm_desktop.campaign.adding import add_whole
from shm_desktop.campaign.editing import edit_recordings
from shm_desktop.campaign.repair import check


@pytest.fixture
def other(campaign, samples, tmp_path):
    other = Campaign.open(shutil.copytree(campaign.folder, tmp_path / "other"))
    first = campaign.manifest.entries[0]
    for pc, state, data in ((campaign, "LS1", -samples[0]), (other, "LS2", -samples[1])):
        entry = Entry(state=state, source=state, rate=first.rate, channels=first.channels)
        add_whole(pc, lambda _, entry=entry, data=data: [(entry, [data])])
    return other


@pytest.mark.parametrize("name", ["r0004 (conflicted copy 2027-01-04)", "r0004-LAPTOP"])
@pytest.mark.parametrize("ours_keeps_its_name", [True, False])
def test_both_recordings_are_kept(campaign, other, samples, name, ours_keeps_its_name):
    ours, theirs = (pc.folder / "recordings" / "r0004.tdms" for pc in (campaign, other))
    if ours_keeps_its_name:
        shutil.copyfile(theirs, ours.with_stem(name))
    else:
        ours.rename(ours.with_stem(name))
        shutil.copyfile(theirs, ours)
    checked = check(campaign.folder)
    assert checked.problems == {}
    assert name in checked.repairs[0]
    entries = checked.campaign.manifest.recordings[3:]
    assert [(entry.id, entry.state) for entry in entries] == [("r0004", "LS1"), ("r0005", "LS2")]
    for entry, data in zip(entries, -samples, strict=False):
        assert np.array_equal(campaign.samples(entry)[:], data)
    assert check(campaign.folder).repairs == []


def test_a_mere_copy_is_not_entered_and_a_foreign_file_is_named(campaign):
    path = campaign.path(campaign.manifest.entries[0])
    shutil.copyfile(path, path.with_stem("r0001 - Copy"))
    path.with_stem("r0001 (1)").write_bytes(path.read_bytes()[:-3000])
    path.with_stem("notes").write_bytes(b"something else")
    checked = check(campaign.folder)
    assert (checked.repairs, list(checked.problems)) == ([], ["notes.tdms"])
    assert checked.campaign.manifest == campaign.manifest


def test_edits_that_only_a_conflicted_manifest_has_are_named(campaign, other):
    copy = campaign.folder / "campaign-LAPTOP.json"
    shutil.copyfile(other.folder / "campaign.json", copy)
    assert check(campaign.folder).problems == {}
    edit_recordings(other, ["r0002"], state="LS1")
    shutil.copyfile(other.folder / "campaign.json", copy)
    assert "r0002 state = LS1" in check(campaign.folder).problems[copy.name]
