import os
import shutil

import numpy as np
import pytest

from shm_desktop.campaign import Campaign, Entry, integrity
from shm_desktop.campaign.adding import add_whole, discard_unclaimed
from shm_desktop.campaign.editing import edit_recordings
from shm_desktop.campaign.files import changed_ns
from shm_desktop.campaign.repair import check
from shm_desktop.campaign.selection import select
from shm_desktop.report.export import export_campaign
from shm_desktop.results import Result
from shm_desktop.results.store import keep, kept


def flipped(content, position):
    return content[:position] + bytes([content[position] ^ 1]) + content[position + 1 :]


def used(folder):
    return [entry.id for entry in select(Campaign.open(folder)).entries]


def test_no_flipped_byte_reaches_an_analysis_or_an_export(campaign, tmp_path):
    folder = shutil.copytree(campaign.folder, tmp_path / "copy")
    path = folder / "recordings" / "r0002.tdms"
    content = path.read_bytes()
    for position in [1, 40, *np.random.default_rng(0).integers(0, len(content) - 1, 20)]:
        path.write_bytes(flipped(content, position))
        selection = select(Campaign.open(folder))
        assert [entry.id for entry in selection.entries] == ["r0001", "r0003"]
        assert "differs from what was recorded" in selection.notices[0]
        shutil.rmtree(folder / integrity.VERIFIED)
    exported = export_campaign(Campaign.open(folder), tmp_path / "out", ["tdms"])
    assert [file.name[:5] for file in exported.files] == ["r0001", "r0003"]
    assert "r0002" in exported.notices[0]
    path.write_bytes(content)
    assert used(folder) == ["r0001", "r0002", "r0003"]


@pytest.mark.parametrize("cut", [0, 100])
def test_another_recordings_file_is_not_taken_for_this_one(campaign, cut):
    first, _, loose = map(campaign.path, campaign.manifest.entries)
    first.write_bytes(loose.read_bytes()[: loose.stat().st_size - cut])
    assert used(campaign.folder) == ["r0002", "r0003"]


def test_only_check_reads_an_untouched_file_again(campaign, monkeypatch):
    monkeypatch.setattr(integrity, "checksum", lambda path: "f" * 64)  # As if the disk had rotted.
    assert len(used(campaign.folder)) == 3
    assert len(check(campaign.folder).problems) == 3
    assert used(campaign.folder) == []


def test_a_change_that_keeps_the_size_and_the_modification_time_is_found(campaign):
    path = campaign.path(campaign.manifest.entries[1])
    before, content, changed = path.stat(), path.read_bytes(), changed_ns(path)
    while changed_ns(path) == changed:  # Until the file system's clock has ticked.
        path.write_bytes(flipped(content, len(content) // 2))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert used(campaign.folder) == ["r0001", "r0003"]


def test_a_file_that_could_not_be_read_once_is_used_again(campaign, monkeypatch):
    def bad_read(path):
        raise OSError(5, "Input/output error")

    with monkeypatch.context() as patch:
        patch.setattr(integrity, "checksum", bad_read)
        checked = check(campaign.folder)
        assert "cannot be read at present" in checked.problems["r0002"]
        assert select(checked.campaign).entries == []
    assert len(select(checked.campaign).entries) == 3
    assert len(used(campaign.folder)) == 3


def test_the_first_releases_note_of_a_failed_read_is_not_believed(campaign):
    path = campaign.path(campaign.manifest.entries[0])
    status = path.stat()
    note = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {'0' * 64}"
    integrity.note_path(path).write_text(note)
    assert len(used(campaign.folder)) == 3


def test_a_cut_recording_is_not_used_silently(campaign):
    path = campaign.path(campaign.manifest.entries[0])
    path.write_bytes(path.read_bytes()[:-3000])
    selection = select(Campaign.open(campaign.folder))
    assert len(selection.entries) == 3
    assert "r0001 (BS) is incomplete" in selection.notices[0]


def test_a_rebuild_does_not_vouch_for_a_corrupt_file(campaign):
    path = campaign.path(campaign.manifest.entries[1])
    content = path.read_bytes()
    path.write_bytes(flipped(content, len(content) // 2))
    for manifest in campaign.folder.glob("campaign.json*"):
        manifest.unlink()
    assert list(check(campaign.folder).problems) == ["r0002"]
    assert used(campaign.folder) == ["r0001", "r0003"]
    path.write_bytes(content)
    assert not check(campaign.folder).problems
    assert used(campaign.folder) == ["r0001", "r0002", "r0003"]


def test_a_flipped_digit_in_the_manifest_is_found_but_line_ends_may_change(campaign, shm):
    path = campaign.folder / "campaign.json"
    content = path.read_bytes()
    path.write_bytes(content.replace(b"\n", b"\r\n"))
    assert Campaign.open(campaign.folder).manifest == campaign.manifest
    path.write_bytes(content.replace(b'"severity": 1000', b'"severity": 3000'))
    assert "shm check" in shm.fails("list", campaign.folder)
    assert check(campaign.folder).campaign.manifest.state("LS1").severity == 1000


def add(campaign, samples, **fields):
    first = campaign.manifest.entries[0]
    entry = Entry(rate=first.rate, channels=first.channels, complete=True, **fields)
    return add_whole(campaign, lambda _: [(entry, [samples])])[0]


def test_what_a_killed_import_left_neither_stays_nor_counts_twice(campaign, samples):
    before = campaign.manifest
    add(campaign, -samples[0], state="LS1", source="same.npy")
    campaign.save(before)
    (campaign.folder / "recordings" / "r0009.part").write_bytes(b"TDSm")
    add(campaign, -samples[0], state="LS1", source="same.npy")
    assert not list(campaign.folder.rglob("*.part"))
    assert "duplicate" in check(campaign.folder).repairs[0]
    assert used(campaign.folder) == ["r0001", "r0002", "r0003", "r0005"]


def test_a_measurement_that_another_program_has_just_edited_is_not_discarded(campaign, samples):
    ids = [add(campaign, each, state=None).id for each in samples]
    second = Campaign.open(campaign.folder)
    edit_recordings(second, ids[:1], state="LS1")
    edit_recordings(second, ids[1:2], torque=12)
    assert discard_unclaimed(campaign, ["r0001", *ids]) == {ids[2]}
    assert len(list((campaign.folder / "recordings").iterdir())) == 5


def test_results_of_one_clock_tick_are_both_kept(campaign):
    first = keep(campaign, Result(kind="assessment", title="", headline="one"))
    keep(campaign, first.model_copy(update={"headline": "two"}))
    assert [result.headline for result in kept(campaign)] == ["two", "one"]
