"""Verdicts on fresh measurements, one at a time and in monitoring."""

import signal
import sys
import time
from contextlib import ExitStack
from datetime import date
from threading import Event

import numpy as np
import pytest

from acquisition.backends.simulator import Conditions
from acquisition.slow import SlowChannel
from shm_desktop.campaign import Campaign
from shm_desktop.campaign.editing import edit_recordings, set_details
from shm_desktop.campaign.layout import Layout
from shm_desktop.campaign.presets import preset_manifest
from shm_desktop.errors import UserError
from shm_desktop.inspection.assess import assess_files
from shm_desktop.inspection.enrolling import enrol_run
from shm_desktop.inspection.field import open_for_assessment
from shm_desktop.inspection.history import read_history
from shm_desktop.inspection.measure import assess_run
from shm_desktop.inspection.monitor import Schedule, monitor
from shm_desktop.inspection.record import Circumstances
from shm_desktop.inspection.reference import export_reference, site_reference
from shm_desktop.inspection.rounds import find_round, start_round, work_list
from shm_desktop.recording.record import prepare_run, record


def run_of(campaign, seconds, seed=900, **conditions):
    rig = campaign.manifest.rig
    return prepare_run(rig, seconds, conditions=Conditions(**conditions), fast=True, seed=seed)


def measure(campaign, looks=None, said=None, **conditions):
    reference, looks = site_reference(campaign), [] if looks is None else looks
    run = run_of(campaign, reference.verdict.recommended_seconds, **conditions)
    return assess_run(campaign, reference, run, lambda r, _: looks.append(r), circumstances=said)[0]


def watch(campaign, on_notice, count, **conditions):
    return monitor(
        campaign,
        site_reference(campaign),
        Schedule(every=0, count=count),
        lambda seconds: run_of(campaign, seconds, **conditions),
        Event(),
        on_notice=on_notice,
    )


def wait_for(process, path):
    while not path.exists():
        assert process.poll() is None
        time.sleep(0.05)


def change_rig(campaign, **changes):
    set_details(campaign, rig=campaign.manifest.rig.changed(**changes))


def test_a_sweep_is_measured_and_looked_at_in_whole_cycles(tmp_path):
    campaign = Campaign.create(tmp_path / "swept", preset_manifest("looseness", "swept"))
    drive = campaign.manifest.rig.drive.changed(waveform="sweep", low_hz=20, sweep_seconds=2)
    change_rig(campaign, drive=drive)
    for seed in range(4):
        record(campaign, run_of(campaign, 12, seed), "BS")
    result = measure(campaign, looks := [])
    assert (result.verdict, result.seconds) == ("healthy", 12)
    assert {(look.seconds, look.verdict) for look in looks} == {(n, "healthy") for n in (4, 8, 12)}

    change_rig(campaign, drive=drive.changed(sweep_seconds=3))
    with pytest.raises(UserError, match="2 s each way"):
        measure(campaign)
    assert len(campaign.manifest.entries) == 5


def test_a_lost_sensor_leaves_a_verdict_from_the_rest(lab):
    (dead,) = measure(lab, fault="flat").details.faulty_channels
    said = Circumstances(without=(dead.lower(),))
    result = measure(lab, said=said, fault="flat", preload_lost=3000)
    assert (result.decision, result.left_out) == ("fail", (dead,))

    change_rig(lab, channels=[c for c in lab.manifest.rig.channels if c.name != dead])
    recorded = len(lab.manifest.entries)
    with pytest.raises(UserError, match="leave out a sensor that is lost"):
        measure(lab)
    assert len(lab.manifest.entries) == recorded
    set_details(lab, cleansing=lab.manifest.cleansing.model_copy(update={"omit_channels": (dead,)}))
    assert measure(lab).decision == "pass"


def test_an_expired_calibration_is_said_before_measuring_and_kept(shm, lab):
    first, *others = lab.manifest.rig.channels
    change_rig(lab, channels=[first.changed(calibration_due=date(2020, 1, 31)), *others])
    with shm.start("assess", lab.folder, "--fast", "--seconds", 2) as process:
        output, before = process.communicate()
    (expired,) = read_history(lab)[0].calibration
    assert "2020-01-31" in expired
    assert expired in before
    assert expired in output


def test_monitoring_takes_up_a_relabel_and_names_a_doubtful_label(lab, tmp_path):
    notices = []
    turns = watch(lab, notices.append, 2, preload_lost=5000)
    first = next(turns)
    edit_recordings(Campaign.open(lab.folder), ["r0019", "r0020"], state="BS")
    (second,) = turns
    assert (first.verdict, second.verdict, second.remounted) == ("changed", "changed", False)
    assert second.reference != first.reference
    saved = export_reference(lab, tmp_path / "site.shmref")
    for said in (notices, second.notices, saved.notices):
        assert "r0019 (BS) looks like LS5" in " ".join(said)


def test_a_recording_by_another_program_costs_monitoring_one_turn(lab, monkeypatch):
    monkeypatch.setattr("shm_desktop.campaign.folder.WRITE_WAIT_SECONDS", 0)
    other_program, notices = ExitStack(), []
    other_program.enter_context(Campaign.open(lab.folder).writing())

    def on_notice(notice):
        notices.append(notice)
        other_program.close()

    assert [each.verdict for each in watch(lab, on_notice, 1)] == ["healthy"]
    assert notices == ["One measurement was skipped, since another program is recording."]


def test_monitoring_from_a_reference_file_takes_the_sensors_to_be_in_place(shm, laptop):
    (turn,) = shm.json("monitor", laptop(), "--fast", "--count", 1, "--loosen", 250)["assessments"]
    assert (turn["verdict"], turn["remounted"], turn["decision"]) == ("changed", False, "pass")


@pytest.mark.skipif(sys.platform == "win32", reason="Wine has no console here to send Ctrl-C")
def test_ctrl_c_during_a_measurement_logs_no_alarm(shm, lab):
    with shm.start("monitor", lab.folder) as process:
        wait_for(process, lab.folder / "recordings" / "r0022.tdms")
        process.send_signal(signal.SIGINT)
        output, _ = process.communicate(timeout=30)
    assert (process.returncode, "ALARM" in output, read_history(lab)) == (0, False, [])


def test_a_thermocouple_gives_the_temperature_unless_one_is_typed(lab):
    change_rig(lab, slow_channels=[SlowChannel(name="T1", calibration_due=date(2020, 1, 31))])
    read = measure(lab, temperature=21.5)
    assert read.temperature == pytest.approx(21.5, abs=0.5)
    assert "T1" in read.calibration[0]
    assert measure(lab, said=Circumstances(temperature=20.25)).temperature == 20.25


@pytest.mark.parametrize("celsius", [5, 35])
def test_the_demo_knows_its_temperature_so_weather_is_not_called_a_change(lab, celsius):
    found = measure(lab, said=Circumstances(temperature=celsius), temperature=celsius)
    assert found.verdict == "invalid"
    assert "only at 20 °C" in found.reasons[0]


def test_taps_give_a_verdict_live_and_from_a_file(tmp_path):
    manifest = preset_manifest("hammer", "tapped").model_copy(update={"acceptance": 1000})
    campaign = Campaign.create(tmp_path / "tapped", manifest)
    for seed, (state, loss) in enumerate([("BS", 0)] * 4 + [("LS2", 2000), ("LS4", 4000)] * 2):
        record(campaign, run_of(campaign, 10, seed, preload_lost=loss), state)
    live = measure(campaign, preload_lost=3000)
    assert (live.decision, live.taps) == ("fail", 5)
    np.save(tmp_path / "taps.npy", campaign.samples(campaign.manifest.entry(live.recording))[:])
    (filed,) = assess_files(
        campaign, [tmp_path / "taps.npy"], layout=Layout(rate=manifest.rig.rate)
    )
    assert (filed.decision, filed.taps) == ("fail", 5)
    assert filed.severity.estimate == pytest.approx(live.severity.estimate, abs=100)


def test_a_round_goes_on_after_a_kill_in_mid_measurement(shm, laptop):
    field = open_for_assessment(site := laptop())
    start_round(field, serials=["F-1", "F-2"])
    for seed, serial in enumerate(["F-1", "F-2"]):
        enrol_run(
            field, site_reference(field), run_of(field, 10, seed), Circumstances(specimen=serial)
        )
    assert measure(field, said=Circumstances(specimen="F-1")).round
    with shm.start("assess", site, "--specimen", "F-2") as process:
        wait_for(process, field.folder / "recordings" / "r0004.tdms")
        process.kill()
    field = open_for_assessment(site)
    assert work_list(field, find_round(field)).next.serial == "F-2"
    measure(field, said=Circumstances(specimen="F-2"))
    assert work_list(field, find_round(field)).next is None
