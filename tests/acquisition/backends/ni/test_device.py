from contextlib import closing

import numpy as np
import pytest
from nidaqmx import errors
from nidaqmx.constants import Coupling

from acquisition.backends.ni import driver
from acquisition.discovery import discover, rig_on_device
from acquisition.errors import AcquisitionError
from acquisition.rig import Channel
from shm_desktop.recording.preview import preview
from shm_desktop.recording.record import prepare_run


def measure(rig, seconds=0.5, **options):
    run, blocks = prepare_run(rig, seconds, armed=True, seed=1, **options), []
    outcome = run.execute(blocks.append)
    return run, outcome, np.concatenate(blocks) if blocks else None


def first_changed(rig, **changes):
    return rig.changed(channels=[rig.channels[0].changed(**changes), *rig.channels[1:]])


def test_discovery_lists_chassis_with_their_modules_terminals(bench):
    found = discover()
    assert (found.driver, found.problem) == ("26.8.0", "")
    chassis, module, usb = map(found.device, ["cdaq1", "cDAQ1Mod2", "Dev1"])
    assert chassis.inputs == tuple(f"cDAQ1Mod{m}/ai{n}" for m in (1, 2) for n in range(4))
    assert chassis.outputs[0] == "cDAQ1Mod3/ao0"
    assert (chassis.max_rate, chassis.input_volts, chassis.iepe_amperes) == (51200, (5,), (0.002,))
    assert (module.chassis, module.product, module.teds) == ("cDAQ1", "NI 9234", True)
    assert (usb.output_volts, usb.chassis) == ((3.5,), None)


def test_a_rig_moves_onto_a_device_only_if_it_fits(bench, rig):
    moved = rig_on_device(rig.changed(channels=rig.channels[:3]), "cDAQ1Mod2")
    assert (moved.channels[2].physical, moved.output) == ("cDAQ1Mod2/ai2", "cDAQ1Mod3/ao0")
    assert rig_on_device(moved, "cDAQ1").channels == moved.channels
    assert rig_on_device(moved, "cDAQ2").output == "cDAQ2Mod3/ao0"
    assert rig_on_device(rig_on_device(rig, "cDAQ1"), "simulator") == rig
    with pytest.raises(AcquisitionError, match="4 inputs, and the rig has 6"):
        rig_on_device(rig, "Dev1")
    with pytest.raises(AcquisitionError, match="no output"):
        rig_on_device(rig, "Dev2")


@pytest.mark.parametrize(
    ("device", "asked", "true_input", "true_output"),
    [
        ("cDAQ1", 8000, 51200 / 6, 51200 / 6),
        ("cDAQ2", 10240, 10240, 10240),
        ("Dev1", 10240, 12000.0003, 12000),
    ],
)
def test_the_true_rates_are_used_everywhere(bench, ni_rig, device, asked, true_input, true_output):
    rig = ni_rig(device)
    rig = rig.changed(rate=asked, drive=rig.drive.changed(waveform="sine", sine_hz=500))
    run, outcome, samples = measure(rig, 1)
    assert (outcome.ending, outcome.findings) == ("finished", ())
    assert (run.device.input_rate, run.device.output_rate) == (true_input, true_output)
    assert len(samples) == round(true_input)
    assert np.abs(np.fft.rfft(samples[:, 0])).argmax() == 500
    assert bench.held_volts == 0


def test_settling_is_waited_out_with_the_drive_off(bench, ni_rig):
    _, outcome, samples = measure(ni_rig())
    assert (outcome.ending, outcome.findings) == ("finished", ())
    assert np.concatenate(bench.input_samples)[0].min() > 50
    assert np.flatnonzero(bench.sent)[0] > 3 * bench.output_rate
    assert np.abs(samples.mean(axis=0)).max() < 0.02


@pytest.mark.parametrize("undershoot", [0.3, 0.8, 2.0])
def test_settling_is_not_taken_for_over_as_it_passes_through_zero(bench, ni_rig, undershoot):
    bench.undershoot_volts = undershoot
    rig = ni_rig()
    measure(rig.changed(channels=rig.channels[:1]))
    driven = np.flatnonzero(bench.sent)[0] / bench.output_rate
    assert undershoot * np.exp(-driven) < 0.005


def test_the_output_follows_its_own_inputs_clock_beside_another_task(bench, ni_rig):
    bench.foreign_tasks = 1
    run = prepare_run(ni_rig(), 0.3, armed=True)
    assert [t.clock for t in bench.tasks.values() if t.outputs] == ["/cDAQ1/te0/SampleClock"]
    assert run.execute(lambda block: None).ending == "finished"


def test_other_modules_in_the_chassis_are_passed_over(bench, ni_rig):
    rig, chassis = ni_rig("cDAQ3"), discover().device("cDAQ3")
    assert (rig.channels[0].physical, rig.output) == ("cDAQ3Mod5/ai0", "cDAQ3Mod7/ao0")
    assert (chassis.max_rate, chassis.iepe_amperes, len(chassis.inputs)) == (51200, (0.002,), 8)
    firsts = {kind: terminals[0] for kind, terminals in chassis.slow_inputs.items()}
    assert firsts == {
        "load washer": "cDAQ3Mod1/ai0",
        "rtd": "cDAQ3Mod2/ai0",
        "thermocouple": "cDAQ3Mod4/ai0",
    }
    assert measure(rig)[1].findings == ()
    with pytest.raises(AcquisitionError, match=r"NI 9217\) has no input cDAQ3Mod2/ai0 for vibr"):
        measure(first_changed(rig, physical="cDAQ3Mod2/ai0"))
    with pytest.raises(AcquisitionError, match="cDAQ3Mod3 has no output"):
        measure(rig.changed(output="cDAQ3Mod3/ao0"))


def test_a_preview_says_that_a_device_of_ni_max_gives_a_test_signal(bench, ni_rig):
    bench.simulated = {"cDAQ1"}
    seen = preview(prepare_run(ni_rig(), 0.5, armed=True))
    assert (seen.outcome.ending, seen.passed) == ("finished", False)
    headline, said = seen.sentences()
    assert "SIMULATED" in headline
    assert said.startswith("cDAQ1 is simulated in NI MAX")


def test_an_x_series_is_wired_as_stated_and_no_pin_is_used_twice(bench, rig):
    def wirings(*terminals, wiring="automatic"):
        channels = [
            Channel(name=t, physical=f"Dev2/{t}", kind="voltage", unit="V", wiring=wiring)
            for t in terminals
        ]
        with closing(prepare_run(rig.changed(device="Dev2", channels=channels, output=None), 1)):
            (task,) = bench.tasks.values()
            return [terminal.properties["wiring"].name for terminal in task.inputs]

    assert wirings("ai0", "ai9") == ["DIFF", "RSE"]
    assert wirings("ai0", "ai8", wiring="NRSE") == ["NRSE", "NRSE"]
    with pytest.raises(AcquisitionError, match="ai0 is differential, so Dev2/ai8 is its minus pin"):
        wirings("ai0", "ai8")


@pytest.mark.parametrize("teds", [False, True])
def test_a_microphone_is_read_in_pascals_over_its_whole_range(bench, ni_rig, teds):
    bench.teds["cDAQ1Mod1/ai0"] = 9, 50.0
    microphone = {"kind": "microphone", "unit": "Pa", "range": None, "teds": teds}
    rig = first_changed(ni_rig(), sensitivity=None if teds else 50, **microphone)
    run, _, samples = measure(rig)
    assert run.device.ranges[0] == pytest.approx(100)
    assert samples[:, 0].std() == pytest.approx(2 * measure(ni_rig())[2][:, 0].std(), rel=0.1)


def test_an_input_that_stays_at_its_rail_is_never_driven(bench, ni_rig, monkeypatch):
    monkeypatch.setattr("acquisition.loop.SETTLING_TIMEOUT_SECONDS", 4)
    bench.steady_volts["cDAQ1Mod2/ai0"] = 9.0
    _, outcome, samples = measure(ni_rig(), stop_if_unfit=True)
    assert [(found.kind, found.channel) for found in outcome.findings] == [("open", "R2")]
    assert "R2" in outcome.reason
    assert samples is None
    assert not bench.sent.any()


def test_each_kind_of_sensor_is_scaled_to_its_unit(bench, ni_rig):
    rig = ni_rig()
    sensors = [
        {"unit": "m/s²", "range": None},
        {"kind": "force", "unit": "lbf", "sensitivity": 22.5, "range": None, "role": "input"},
        {"kind": "voltage", "unit": "mm", "sensitivity": 200, "range": None},
        {"sensitivity": 102.4},
    ]
    channels = [c.changed(**sensor) for c, sensor in zip(rig.channels, sensors, strict=False)]
    run = prepare_run(rig.changed(channels=channels), 0.3, armed=True)
    inputs = next(task.inputs for task in bench.tasks.values() if task.inputs)
    assert [terminal.iepe for terminal in inputs] == [0.002, 0.002, 0, 0.002]
    couplings = [Coupling(terminal.properties["AI_COUPLING"]).name for terminal in inputs]
    assert couplings == ["AC", "AC", "DC", "AC"]
    ranges = [50 * 9.80665, 5000 / 22.5 / 4.4482216, 25, 5000 / 102.4]
    assert [channel.range for channel in run.rig.channels] == pytest.approx(ranges)
    blocks = []
    run.execute(blocks.append)
    at_driver = np.concatenate(bench.input_samples)
    start = np.abs(at_driver[:, 3] - blocks[0][0, 3]).argmin()
    expected = at_driver[start : start + 100] * [9.80665, 1 / 4.4482216, 5, 1]
    np.testing.assert_allclose(blocks[0][:100], expected, rtol=1e-5)


def test_teds_gives_the_sensitivity_and_serial_number(bench, ni_rig):
    rig = first_changed(ni_rig(), teds=True, sensitivity=None, serial="1", calibrated="2026-01-01")
    with pytest.raises(AcquisitionError, match=r"A1: No TEDS.*enter its sensitivity"):
        measure(rig)
    bench.teds["cDAQ1Mod1/ai0"] = 48213, 98.7
    channel = measure(rig)[0].rig.channels[0]
    assert (channel.serial, channel.calibrated) == ("48213", None)
    assert channel.sensitivity == pytest.approx(98.7)


def test_faults_that_the_hardware_detects_are_findings(bench, ni_rig):
    bench.events = [(4.7, lambda: bench.open_circuits.add("cDAQ2Mod2/ai1"))]
    outcome = measure(ni_rig("cDAQ2"), 1)[1]
    assert [(found.kind, found.channel) for found in outcome.findings] == [("open", "R3")]


def test_an_output_on_its_own_clock_is_kept_fed(bench, ni_rig):
    bench.output_clock_error = 0.1  # Hours of real drift, in seconds.
    rig = ni_rig().changed(output="cDAQ2Mod3/ao0", rate=5120)
    assert measure(rig, 5)[1].reason == ""
    assert np.count_nonzero(bench.sent) > 1.1 * 5 * 5120


def test_a_plain_voltage_device_records_with_no_drive(bench, rig):
    channels = [Channel(name="V", kind="voltage", unit="V")]
    run, outcome, _ = measure(rig_on_device(rig.changed(channels=channels, output=None), "Dev2"))
    assert (outcome.ending, run.device.input_rate) == ("finished", 100e6 / 9765)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rig: rig.changed(rate=60000), "refuses a setting.*Maximum Value: 51200"),
        (lambda rig: rig.changed(output="cDAQ1Mod1/ao0"), "no output"),
        (lambda rig: rig.changed(output="Dev1/ao0", drive={"limit": 5}), "at most 3.5 V"),
        (lambda rig: first_changed(rig, physical="cDAQ9Mod1/ai0"), "A1: .*Reconnect"),
        (lambda rig: first_changed(rig, physical="cDAQ1Mod1/ai7"), "A1: .*no input"),
        (lambda rig: first_changed(rig, physical="ai0"), "not an NI terminal"),
        (lambda rig: first_changed(rig, physical="cDAQ2Mod1/ai0"), "one chassis"),
        (lambda rig: first_changed(rig, physical="Dev2/ai0"), "needs IEPE"),
        (lambda rig: first_changed(rig, sensitivity=None), "A1 has no sensitivity"),
        (lambda rig: first_changed(rig, unit="ft"), "cannot measure in 'ft'"),
    ],
)
def test_a_rig_that_cannot_work_is_refused_before_any_drive(bench, ni_rig, change, message):
    with pytest.raises(AcquisitionError, match=message):
        measure(change(ni_rig()))
    assert not bench.sent.size


@pytest.mark.parametrize(
    ("codes", "advice"),
    [
        ((-200220, -200170), "Reconnect"),
        ((-201003, -200045, -88705, -88708, -88709, -88710, -50405), "cable and power"),
        ((-50103, -200022), "Close NI MAX"),
        ((-200279, -200361), "Samples were lost"),
        ((-200290, -200621, -200018, -200016), "drive was interrupted"),
        ((-200284, -200292), "stalled"),
        ((-89120, -89125, -89136), "one chassis"),
        ((-200077, -209999), "The driver's own words"),
    ],
)
def test_driver_errors_become_advice_and_are_logged_whole(codes, advice, caplog):
    for code in codes:
        with pytest.raises(AcquisitionError, match=advice), driver.translated():
            raise errors.DaqError("The driver's own words.", code, task_name="mine")
        assert "Task Name: mine" in caplog.messages[-1]


@pytest.mark.parametrize(
    ("error", "advice"),
    [
        (errors.DaqNotFoundError, "NI-DAQmx is missing. Install"),
        (errors.DaqNotSupportedError, "Windows or Linux"),
        (errors.DaqFunctionNotSupportedError, "Update"),
        (OSError, "restart"),
    ],
)
def test_a_missing_or_old_driver_becomes_advice(error, advice):
    with pytest.raises(AcquisitionError, match=advice), driver.translated():
        raise error("")
