import json
import os
import signal
import sys

import pytest

from acquisition.backends.simulator import Conditions
from shm_desktop.campaign import Campaign
from shm_desktop.campaign.presets import new_campaign
from shm_desktop.campaign.taps import accepted_taps
from shm_desktop.recording.record import prepare_run, record


def read_until(process, words):
    for line in process.stderr:
        if words in line:
            return
    pytest.fail(f"The command never said {words!r}.")


def test_the_preset_is_recorded_by_its_plan_with_a_line_for_each_tap(shm, tmp_path):
    shm.text("new", tmp_path, "--preset", "hammer")
    with shm.start("record", tmp_path, "--next", "--fast", "--seed", 1) as process:
        output, lines = process.communicate()
    assert process.returncode == 0
    assert lines.count("5 of 5  Accepted. The set is complete.") == 2
    assert "Taps used" in output
    entries = Campaign.open(tmp_path).manifest.recordings
    assert [(e.kind, e.is_sound, len(accepted_taps(e))) for e in entries] == [("taps", True, 5)] * 2
    assert lines.count("Rejected") == sum(len(entry.taps) - 5 for entry in entries)


def test_a_rig_goes_from_shaker_to_hammer_and_back(shm, tmp_path):
    shaken = new_campaign(tmp_path).manifest.rig
    assert "--instrumented or --plain" in shm.fails("hammer", tmp_path, "taps=3")
    found = shm.json("hammer", tmp_path, "--instrumented", "taps=2")
    assert (found["excitation"], found["hammer"]["taps"]) == ("instrumented hammer", 2)
    assert "Go back to the shaker" in shm.fails("rig", tmp_path, "output=ao0")
    seen = shm.json("preview", tmp_path, "--fast")
    assert seen["passed"]
    assert (seen["channels"][-1]["name"], seen["channels"][-1]["unit"]) == ("Force", "N")
    assert seen["channels"][-1]["peak"] > 20
    assert shm.json("hammer", tmp_path, "--plain")["hammer"]["taps"] == 2
    shm.text("hammer", tmp_path, "--off")
    assert Campaign.open(tmp_path).manifest.rig == shaken


def test_taps_are_refused_beside_shaken_recordings(shm, demo):
    shm.text("hammer", demo.folder, "--plain")
    assert "hold continuous vibration" in shm.fails(
        "record", demo.folder, "--state", "BS", "--fast"
    )


@pytest.mark.skipif(sys.platform == "win32", reason="Wine has no pseudo-terminal to read keys from")
def test_enter_takes_a_tap_back_and_ctrl_c_keeps_the_taps_so_far(shm, tmp_path):
    new_campaign(tmp_path, "hammer")
    keyboard, terminal = os.openpty()
    with shm.start("record", tmp_path, "--state", "BS", "--seed", 2, stdin=terminal) as process:
        read_until(process, "1 of 5")
        os.write(keyboard, b"\n")
        read_until(process, "0 of 5  Taken back")
        read_until(process, "1 of 5")
        process.send_signal(signal.SIGINT)
        process.communicate()
    os.close(keyboard)
    os.close(terminal)
    (entry,) = Campaign.open(tmp_path).manifest.recordings
    assert not entry.complete
    assert "taken back" in [tap.rejected for tap in entry.taps]
    assert accepted_taps(entry)


def test_a_specimen_is_enrolled_and_assessed_by_hammer_from_a_reference_file(shm, tmp_path):
    campaign = new_campaign(tmp_path / "lab", "hammer")
    for seed, loss in enumerate([0] * 6 + [2000, 4000] * 2):
        conditions = Conditions(preload_lost=loss, mounting=seed)
        run = prepare_run(campaign.manifest.rig, None, conditions=conditions, fast=True, seed=seed)
        record(campaign, run, f"LS{loss // 1000}" if loss else "BS", mounting=f"M{seed}")
    shm.text("reference", campaign.folder, reference := tmp_path / "flange.shmref")
    shm.text("enrol", reference, "--specimen", "F7", "--fast", "--seed", 20)
    options = ["--specimen", "F7", "--loosen", 4000, "--fast", "--seed", 21, "--json"]
    with shm.start("assess", reference, *options) as process:
        output, lines = process.communicate()
    assert "5 of 5  Accepted" in lines
    (found,) = json.loads(output)["assessments"]
    assert found["verdict"] == "changed"
    assert found["severity"]["estimate"] == pytest.approx(4000, abs=700)
