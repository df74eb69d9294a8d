import numpy as np

from analysis.cleansing import Cleansing
from shm_desktop.campaign import summaries
from shm_desktop.campaign.editing import edit_recordings, set_details, set_state
from shm_desktop.campaign.repair import check
from shm_desktop.campaign.selection import analysis_input


def is_computed(campaign, key="mean"):
    calls = []
    recording = analysis_input(campaign, campaign.manifest.entries[0])
    recording.summary(key, lambda: calls.append(key) or {"value": np.zeros(1)})
    return bool(calls)


def test_no_label_makes_a_summary_stale(campaign):
    assert is_computed(campaign)
    edit_recordings(campaign, ["r0001"], state="LS1", temperature=31, notes="wet")
    set_state(campaign, "LS1", name="Loose", severity=1200)
    set_details(campaign, name="Another", verdict_settings={"false_alarm_rate": 0.02})
    assert not is_computed(campaign)


def test_all_that_a_summary_depends_on_makes_it_stale(campaign, monkeypatch, tmp_path):
    assert is_computed(campaign)
    assert is_computed(campaign, "other parameters")
    edit_recordings(campaign, ["r0001"], omit=((0, 1),))
    assert is_computed(campaign)
    set_details(campaign, cleansing=Cleansing(notch_hz=50))
    assert is_computed(campaign)

    code = tmp_path / "analysis" / "spectra.py"
    code.parent.mkdir()
    monkeypatch.setattr(summaries.analysis, "__file__", str(code))
    monkeypatch.setattr(summaries, "code_digest", summaries.code_digest.__wrapped__)
    for source, stale in ((b"A = 1\n", True), (b"A = 1\r\n", False), (b"A = 2\n", True)):
        code.write_bytes(source)
        assert is_computed(campaign) == stale
    check(campaign.folder)
    assert len(list((campaign.folder / "summaries").iterdir())) == 1


def test_a_damaged_summary_is_computed_again(campaign):
    assert is_computed(campaign)
    (path,) = (campaign.folder / "summaries").iterdir()
    whole = path.read_bytes()
    for damaged in (b"", whole[:-1], whole[:-1] + b"\x01", whole.replace(b"<f8", b"<f4")):
        path.write_bytes(damaged)
        assert is_computed(campaign)
        assert not is_computed(campaign)
