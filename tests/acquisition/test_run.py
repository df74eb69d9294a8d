import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from acquisition.backends.simulator import SimulatedDevice
from acquisition.errors import AcquisitionError
from acquisition.live import LiveBuffer
from acquisition.run import Outcome
from shm_desktop.recording.record import prepare_run


def samples_of(run):
    blocks = []
    assert run.execute(blocks.append) == Outcome("finished")
    return np.concatenate(blocks)


def test_ramps_stay_out_of_the_measurement(rig):
    sine = rig.changed(drive={"waveform": "sine", "sine_hz": 160})
    cycles = samples_of(prepare_run(sine, 2, fast=True))[:, 0].reshape(-1, 64)
    assert len(cycles) == 320
    np.testing.assert_allclose(cycles.std(axis=1), cycles.std(), rtol=0.01)


def test_a_paced_run_takes_real_time_and_catches_up_after_a_stall(rig):
    run, began = prepare_run(rig, 0.5, seed=1), time.monotonic()
    read, stalls, switch = run.device.read, [0.3], sys.getswitchinterval()

    def stalling(samples):
        block = read(samples)
        time.sleep(stalls.pop() if stalls and run.phase == "measuring" else 0)
        return block

    run.device.read = stalling
    assert samples_of(run).shape == (5120, 6)
    assert time.monotonic() - began >= run.live.total / rig.rate > 2
    assert run.worst_lag_seconds >= 0.29
    assert (run.phase, run.drive_volts) == ("ended", 0)
    assert sys.getswitchinterval() == pytest.approx(switch, abs=2e-6)


def test_finish_ends_an_endless_run_at_that_block(rig):
    run = prepare_run(rig, None, fast=True)
    assert run.execute(lambda block: run.measured_seconds > 1 and run.finish()).ending == "finished"
    assert run.measured_seconds == pytest.approx(1.2)


def test_a_run_stopped_before_it_starts_drives_nothing(rig):
    run = prepare_run(rig, 1)
    run.stop("No.")
    assert run.execute(pytest.fail) == Outcome("stopped", "No.")
    assert run.device.generated() == 0
    with pytest.raises(AcquisitionError, match="over"):
        run.execute(pytest.fail)


@pytest.mark.parametrize("phase", ["settling", "ramping"])
def test_stop_before_the_measurement_fades_out(rig, phase, monkeypatch):
    run, sent, write = prepare_run(rig, 10, fast=True), [], SimulatedDevice.write

    def stopping(device, drive):
        sent.append(drive)
        write(device, drive)
        if run.phase == phase:
            run.stop()

    monkeypatch.setattr(SimulatedDevice, "write", stopping)
    assert run.execute(pytest.fail).ending == "stopped"
    assert run.device.generated() < 1.5 * rig.rate
    assert np.concatenate(sent).any() == (phase == "ramping")
    assert not np.concatenate(sent)[-500:].any()


def test_ctrl_c_in_the_consumer_fades_out_before_it_is_raised(rig):
    run = prepare_run(rig, 10)

    def interrupt(block):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run.execute(interrupt)
    assert run.live.total > (1.3 + 0.7) * rig.rate
    assert np.abs(run.live.latest(100)).max() < 0.2
    assert "shm-reader" not in [thread.name for thread in threading.enumerate()]


EXITING = """
import atexit, threading, time
from shm_desktop.campaign.presets import preset_manifest
from shm_desktop.recording.record import prepare_run
run = prepare_run(preset_manifest("looseness", "").rig, None)
threading.Thread(target=run.execute, args=[len], daemon=True).start()
while not run.drive_volts:
    time.sleep(0.01)
atexit.register(lambda: print(run.phase))
"""


def test_the_interpreter_does_not_exit_on_a_running_drive():
    done = subprocess.run(
        [sys.executable, "-c", EXITING], capture_output=True, text=True, timeout=60
    )
    assert (done.stdout, done.stderr) == ("ended\n", "")


@given(st.lists(st.integers(1, 25), min_size=1, max_size=8), st.integers(1, 12))
def test_the_live_buffer_holds_the_latest_samples(sizes, wanted):
    samples = np.arange(1, 2 * sum(sizes) + 1, dtype="f4").reshape(-1, 2)
    live = LiveBuffer(10, 2)
    for block in np.split(samples, np.cumsum(sizes)[:-1]):
        live.append(block)
    expected = np.vstack([np.zeros((10, 2)), samples])[-min(wanted, 10) :]
    np.testing.assert_array_equal(live.latest(wanted), expected)
