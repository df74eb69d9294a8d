import json
import signal
import sys
from functools import partial
from threading import Event

import numpy as np
import pytest

from acquisition.backends.simulator import SENSOR_FAULTS, Conditions, SimulatedDevice
from acquisition.errors import AcquisitionError
from shm_desktop.campaign import Campaign
from shm_desktop.campaign.editing import edit_recordings, set_details
from shm_desktop.errors import UserError
from shm_desktop.inspection import monitor as monitoring
from shm_desktop.inspection.history import read_history
from shm_desktop.inspection.reference import site_reference
from shm_desktop.recording.record import prepare_run


@pytest.fixture
def measured(demo, tmp_path):
    """Writes 10 s from another day to a file."""

    def write(name, **state):
        conditions = Conditions(**state).on_another_day(np.random.default_rng(len(name)), 6)
        blocks = []
        prepare_run(demo.manifest.rig, 10, conditions=conditions, fast=True, seed=99).execute(
            blocks.append
        )
        np.save(tmp_path / name, np.concatenate(blocks))
        return tmp_path / name

    return write


def assess(shm, *arguments):
    return shm.json("assess", *arguments)["assessments"]


def test_files_get_verdicts_in_order_and_are_kept(shm, demo, measured, tmp_path):
    (tmp_path / "garbled.csv").write_text("a,b\n1,2\n3,oops\n5,6\n")
    files = [
        measured("loose.npy", preload_lost=2500),
        measured("tight.npy"),
        tmp_path / "garbled.csv",
    ]
    loose, tight, garbled = assess(shm, demo.folder, *files, "--rate", 10240)
    assert [each["source"] for each in (loose, tight, garbled)] == list(map(str, files))
    assert [each["verdict"] for each in (loose, tight, garbled)] == [
        "changed",
        "healthy",
        "invalid",
    ]
    assert loose["severity"]["low"] < 2500 < loose["severity"]["high"]
    assert loose["health_index"] < tight["health_index"] <= 1
    assert sum(loose["probabilities"]["fisher"].values()) == pytest.approx(1)
    assert "line 3" in garbled["reasons"][0]
    assert (garbled["health_index"], garbled["severity"]) == (None, None)
    assert loose["simulated"]

    assert len(shm.json("list", demo.folder)["recordings"]) == 21
    assert len(shm.json("assessments", demo.folder)["assessments"]) == 3
    demo.reload()
    assert np.array_equal(
        demo.samples(demo.manifest.entry(loose["recording"]))[:], np.load(files[0])
    )
    shm.text("edit", demo.folder, tight["recording"], "--state", "BS")
    assert len(shm.json("list", demo.folder)["recordings"]) == 22


def test_a_missing_file_or_rate_is_an_error_and_a_wrong_one_is_invalid(
    shm, demo, measured, tmp_path
):
    path = measured("tight.npy")
    assert "--rate" in shm.fails("assess", demo.folder, path)
    assert "no file" in shm.fails("assess", demo.folder, path, "absent.npy", "--rate", 10240)
    assert not read_history(demo)
    np.save(tmp_path / "five.npy", np.load(path)[:, :5])
    samples = np.load(path)
    samples[500, 2] = np.nan
    np.save(tmp_path / "nan.npy", samples)
    (slow,) = assess(shm, demo.folder, path, "--rate", 5120)
    five, gap = assess(
        shm, demo.folder, tmp_path / "five.npy", tmp_path / "nan.npy", "--rate", 10240
    )
    assert [each["verdict"] for each in (slow, five, gap)] == ["invalid"] * 3
    assert "A3" in gap["reasons"][0]
    assert "5120 Hz" in shm.fails("edit", demo.folder, slow["recording"], "--state", "BS")


@pytest.mark.parametrize("fault", SENSOR_FAULTS)
def test_a_fresh_measurement_with_a_fault_is_invalid(shm, demo, fault):
    (assessment,) = assess(shm, demo.folder, "--fast", "--seed", 1, "--fault", fault)
    assert assessment["verdict"] == "invalid"


def test_a_clear_change_ends_the_measurement_early_also_when_cleansed(shm, demo):
    shm.text("cleanse", demo.folder, "--decimate", 2, "--omit-channel", "R2")
    (assessment,) = assess(shm, demo.folder, "--fast", "--seed", 1, "--loosen", 3000)
    assert (assessment["verdict"], assessment["nearest_state"]) == ("changed", "LS3")
    assert assessment["seconds"] < 7
    assert "R2" not in [sensor["channel"] for sensor in assessment["sensors"]]


def test_too_few_baselines_is_invalid_and_drives_nothing(shm, demo):
    edit_recordings(demo, ["r0001", "r0002", "r0003", "r0004"], excluded=True)
    (assessment,) = assess(shm, demo.folder)
    assert assessment["verdict"] == "invalid"
    assert "Record 1 more" in assessment["reasons"][0]
    assert len(Campaign.open(demo.folder).manifest.entries) == 21


def test_the_reference_file_gives_the_same_verdicts(shm, demo, measured, tmp_path):
    shm.text("tolerances", demo.folder, "--false-alarm-rate", 0.001)
    reference, path = tmp_path / "site.shmref", measured("x.npy", preload_lost=700)
    assert shm.json("reference", demo.folder, reference)["bytes"] < 5e6
    (in_lab,) = assess(shm, demo.folder, path, "--rate", 10240, "--remounted")
    demo.folder.rename(tmp_path / "gone")
    (on_site,) = assess(shm, reference, path, "--rate", 10240)
    for key in ("verdict", "reasons", "reference", "probabilities", "notices"):
        assert on_site[key] == in_lab[key]
    for key in ("score", "severity", "detectable", "health_index"):
        assert on_site[key] == pytest.approx(in_lab[key])
    assert on_site["parameters"]["false_alarm_rate"] == 0.001
    assert assess(shm, reference, "--fast", "--seed", 2)[0]["verdict"] == "healthy"
    reference.write_bytes(reference.read_bytes()[:5000])
    assert "damaged" in shm.fails("assess", reference, path)


def test_monitoring_keeps_the_latest_and_the_start_of_an_alarm(shm, demo):
    options = ("--fast", "--seed", 5, "--every", 0, "--keep", 2)
    assert "ALARM" not in shm.text("monitor", demo.folder, "--count", 2, *options)
    edit_recordings(demo, ["r0022"], notes="worth keeping")
    assert (
        shm.text("monitor", demo.folder, "--count", 5, "--loosen", 900, *options).count("ALARM")
        == 5
    )
    assert len(read_history(demo)) == 7
    kept = sorted(path.stem for path in (demo.folder / "recordings").iterdir())
    assert kept[21:] == ["r0022", "r0024", "r0027", "r0028"]
    assert len(list((demo.folder / "assessments").iterdir())) == 4


def test_the_history_of_monitoring_is_bounded(demo, monkeypatch):
    monkeypatch.setattr(monitoring, "HISTORY_LINES", 10)
    schedule = monitoring.Schedule(every=0, keep=1, count=13)
    runs = (prepare_run(demo.manifest.rig, 1, fast=True, seed=100 + n) for n in range(13))
    list(monitoring.monitor(demo, site_reference(demo), schedule, lambda _: next(runs), Event()))
    assert len(read_history(demo)) == 10


def test_monitoring_never_drives_again_after_an_abort(shm, demo):
    rig = demo.manifest.rig
    set_details(demo, rig=rig.changed(channels=[c.changed(abort=1) for c in rig.channels]))
    assert "abort level" in shm.fails("monitor", demo.folder, "--fast", "--every", 0, "--count", 3)
    assert [logged.verdict for logged in read_history(demo)] == ["invalid"]


@pytest.mark.skipif(sys.platform == "win32", reason="Wine has no console here to send Ctrl-C")
def test_ctrl_c_ends_the_wait_between_measurements(shm, demo):
    with shm.start("monitor", demo.folder, "--fast", "--json") as process:
        while "SIMULATED" not in process.stderr.readline():
            assert process.poll() is None
        process.send_signal(signal.SIGINT)
        output, _ = process.communicate(timeout=30)
    assert process.returncode == 0
    assert len(json.loads(output)["assessments"]) == 1


def test_another_drive_is_refused_since_it_would_look_like_damage(shm, demo):
    shm.text("drive", demo.folder, "high_hz=500")
    assert "0–2000 Hz" in shm.fails("assess", demo.folder, "--fast")
    assert "0–2000 Hz" in shm.fails("record", demo.folder, "--state", "BS", "--fast")
    shm.text("drive", demo.folder, "high_hz=2000", "level=0.18")
    assert assess(shm, demo.folder, "--fast", "--seed", 50)[0]["verdict"] == "healthy"


def test_an_exported_recording_cannot_come_back_by_way_of_an_assessment(shm, demo, tmp_path):
    np.save(tmp_path / "copy.npy", demo.samples(demo.manifest.entries[0])[:])
    (copy,) = assess(shm, demo.folder, tmp_path / "copy.npy", "--rate", 10240)
    assert "as r0001" in shm.fails("edit", demo.folder, copy["recording"], "--state", "BS")


def test_monitoring_ends_when_the_output_could_not_be_zeroed(demo, monkeypatch):
    def stuck(device):
        raise AcquisitionError("The output could not be set to 0 V.")

    monkeypatch.setattr(SimulatedDevice, "stop", stuck)
    next_run = partial(prepare_run, demo.manifest.rig, fast=True)
    schedule = monitoring.Schedule(every=0, count=3)
    with pytest.raises(UserError, match="could not be set to 0 V"):
        list(monitoring.monitor(demo, site_reference(demo), schedule, next_run, Event()))
    assert [entry.complete for entry in demo.manifest.entries[21:]] == [True]
