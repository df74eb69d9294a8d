import pytest

from shm_desktop.campaign import Campaign, Entry, archive
from shm_desktop.campaign.adding import add_whole
from shm_desktop.campaign.editing import edit_recordings, set_details
from shm_desktop.campaign.repair import check
from shm_desktop.campaign.selection import select


def test_a_sound_campaign_is_only_read(campaign, shm):
    before = (campaign.folder / "campaign.json").stat().st_mtime_ns
    assert shm.json("check", campaign.folder) == {"sound": True, "repairs": [], "problems": []}
    assert (campaign.folder / "campaign.json").stat().st_mtime_ns == before


@pytest.mark.parametrize(
    "content", [None, b"", b'{"format": 1, "na', bytes(99), b"[]", b"\xff\xfe1"]
)
def test_a_lost_manifest_comes_back_with_later_edits(campaign, content):
    edit_recordings(campaign, ["r0002"], state="LS1")
    path = campaign.folder / "campaign.json"
    path.unlink() if content is None else path.write_bytes(content)
    assert check(campaign.folder).campaign.manifest == campaign.manifest


def test_the_manifest_is_rebuilt_from_the_recordings_alone(campaign, shm):
    for path in campaign.folder.glob("campaign.json*"):
        path.unlink()
    assert "shm check" in shm.fails("list", campaign.folder)
    assert "rebuilt" in shm.text("check", campaign.folder)
    assert Campaign.open(campaign.folder).manifest == campaign.manifest


def test_a_rebuild_says_what_the_settings_have_gone_back_to(campaign):
    set_details(campaign, verdict_settings={"false_alarm_rate": 0.001})
    for path in campaign.folder.glob("campaign.json*"):
        path.unlink()
    assert "false-alarm rate: 1 %" in check(campaign.folder).repairs[1]


def test_deleting_a_lost_recording_clears_its_problem(campaign):
    campaign.path(campaign.manifest.entries[0]).unlink()
    assert check(campaign.folder).problems == {"r0001": "Its file is missing."}
    edit_recordings(campaign, ["r0001"], deleted=True)
    assert check(campaign.folder).problems == {}


def test_one_unreadable_file_does_not_block_the_rebuild(campaign):
    for path in campaign.folder.glob("campaign.json*"):
        path.unlink()
    campaign.path(campaign.manifest.entries[2]).write_bytes(b"TDSm" + bytes(range(200)))
    checked = check(campaign.folder)
    assert [entry.id for entry in checked.campaign.manifest.entries] == ["r0001", "r0002"]
    assert list(checked.problems) == ["r0003"]


def test_a_changed_sample_is_found_and_excluded(campaign):
    path = campaign.path(campaign.manifest.entries[1])
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    checked = check(campaign.folder)
    assert list(checked.problems) == ["r0002"]
    assert [entry.id for entry in select(checked.campaign).entries] == ["r0001", "r0003"]
    assert path.read_bytes() == content


def test_a_recording_that_ended_just_before_a_kill_is_complete_again(campaign):
    with campaign.edit() as manifest:
        entry = manifest.entries[2]
        entry.complete, entry.sha256, entry.file_bytes, entry.samples = False, "", 0, 0
    assert Campaign.open(campaign.folder).manifest.entries[2].complete
    checked = check(campaign.folder)
    assert (checked.problems, checked.repairs) == (
        {},
        ["r0003 (LS1) got its ending from its file."],
    )
    assert checked.campaign.manifest.entries[2].complete
    assert check(campaign.folder).repairs == []


def test_archived_measurements_are_checked_and_stay_archived(campaign, samples, monkeypatch):
    monkeypatch.setattr(archive, "AT_HAND", 1)
    first = campaign.manifest.entries[0]
    fields = {"state": None, "rate": first.rate, "channels": first.channels, "complete": True}
    add_whole(campaign, lambda _: [(Entry(**fields), [-data]) for data in samples])
    archive.archive_old(campaign)
    assert check(campaign.folder).lines() == ["6 of 6 recordings are sound."]
    assert len(Campaign.open(campaign.folder).manifest.entries) == 4

    archive.archive_path(campaign, "r0005").write_bytes(b"")  # As after a power cut.
    path = campaign.folder / "recordings" / "r0004.tdms"
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    checked = check(campaign.folder)
    assert checked.repairs == ["r0005 (assessed) was entered from its file."]
    assert "differs" in checked.problems["r0004"]
