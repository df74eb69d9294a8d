"""Files of format 1, as the first release wrote them. Never regenerate them; add a migration."""

import shutil
from datetime import date
from pathlib import Path

import numpy as np
import pytest

from shm_desktop.campaign import Campaign
from shm_desktop.campaign.layout import Layout
from shm_desktop.campaign.repair import check
from shm_desktop.inspection.assess import assess_files
from shm_desktop.inspection.field import open_for_assessment
from shm_desktop.inspection.history import read_history, with_details
from shm_desktop.inspection.views import assessment_document
from shm_desktop.recording.library import find_sensor, saved_rig
from shm_desktop.results.store import kept


@pytest.fixture
def frozen(tmp_path):
    return shutil.copytree(Path(__file__).parent / "frozen", tmp_path / "frozen")


def test_the_campaign_opens_whole(frozen):
    checked = check(frozen / "campaign")
    assert (checked.problems, checked.repairs) == ({}, [])
    campaign = checked.campaign
    manifest, first = campaign.manifest, campaign.manifest.entries[0]
    assert (manifest.specimen, manifest.baseline) == ("Prüf <b> & =1", "BS")
    assert manifest.verdict_settings == {"false_alarm_rate": 0.02}
    assert [entry.state for entry in manifest.recordings] == ["BS"] * 4 + ["LS2", "LS4", "LS4"]
    assert (manifest.entry("r0007").omit, manifest.entry("r0008").deleted) == (((0, 0.25),), True)
    assert [change.after for change in manifest.history if change.field == "notes"] == ["knocked"]
    assert (first.torque, first.drive.high_hz, first.channels[0].abort) == (12.5, 800, 40)
    samples = campaign.samples(first)[:]
    assert samples.shape == (4096, 3)
    assert samples[[0, -1], 1].tolist() == [-4.162867069244385, 1.150858759880066]


def test_its_results_and_verdicts_open(frozen):
    campaign = Campaign.open(frozen / "campaign")
    results = {result.kind: result for result in kept(campaign)}
    assert results.keys() == {"m2dba", "classify", "assessment"}
    assert results["m2dba"].data["states"][1]["health_index"] == pytest.approx(0.950893)
    (logged,) = read_history(campaign)
    assert (logged.severity.estimate, logged.specimen) == (2932, "Prüf <b> & =1")
    assert len(with_details(campaign, logged).details.spectra) == 3


def test_its_manifest_can_be_rebuilt(frozen):
    for path in (frozen / "campaign").glob("campaign.json*"):
        path.unlink()
    entries = check(frozen / "campaign").campaign.manifest.entries
    assert [entry.notes for entry in entries] == [*(f"run {n}" for n in range(1, 9)), ""]


def test_the_reference_gives_its_verdicts(frozen):
    campaign = Campaign.open(frozen / "campaign")
    paths = [frozen / "r0001.npy", frozen / "r0008.npy"]
    for path in paths:
        np.save(path, campaign.samples(campaign.manifest.entry(path.stem))[:])
    field = open_for_assessment(frozen / "site.shmref")
    tight, loose = map(assessment_document, assess_files(field, paths, layout=Layout(rate=2048)))
    assert (tight["verdict"], loose["verdict"]) == ("healthy", "changed")
    assert loose["severity"]["low"] < 3000 < loose["severity"]["high"]
    assert [tight["score"], loose["score"]] == pytest.approx([0.267, 1.021], rel=0.02)
    assert loose["health_index"] < tight["health_index"]
    assert tight["probabilities"]["bayes"]["BS"] > 0.9


def test_saved_rigs_and_sensors_open(frozen, monkeypatch):
    monkeypatch.setenv("SHM_DESKTOP_HOME", str(frozen))
    assert saved_rig("Bench") == Campaign.open(frozen / "campaign").manifest.rig
    assert find_sensor("4711").calibrated == date(2026, 3, 31)
