import numpy as np
import pytest
from scipy.signal import welch

from acquisition.rig import Drive
from shm_desktop.recording.record import prepare_run

SWEEP, BURST = Drive(waveform="sweep"), Drive(waveform="burst")
LOOP = Drive(control_channel="A1", target_rms=0.1)
SHAPED = Drive(breakpoints="20:1 200:4 2000:4")


@pytest.mark.parametrize(
    ("drive", "change"),
    [
        (SWEEP, {"sweep_seconds": 2}),
        (BURST, {"burst_seconds": 1}),
        (BURST, {"burst_fraction": 0.3}),
        (LOOP, {"control_channel": "A2"}),
        (LOOP, {"control_channel": None, "low_hz": 20}),
        (SHAPED, {"breakpoints": "20:1 200:8 2000:4"}),
        (Drive(), {"high_hz": 1000}),
        (Drive(waveform="sine"), {"sine_hz": 101}),
    ],
)
def test_drives_that_shake_differently_are_told_apart_and_read_differently(drive, change):
    other = drive.changed(**change)
    assert not drive.shakes_like(other)
    assert drive.summary != other.summary


@pytest.mark.parametrize(
    ("drive", "change"),
    [
        (SWEEP, {"level": 0.1, "burst_seconds": 1, "breakpoints": "20:1 200:4"}),
        (BURST, {"sweep_seconds": 1, "limit": 2}),
        (LOOP, {"control_channel": "a1", "target_rms": 0.2}),
        (SHAPED, {"breakpoints": "20:0.1 200:0.4 2000:0.4"}),
    ],
)
def test_the_level_and_unused_settings_make_no_difference(drive, change):
    assert drive.shakes_like(drive.changed(**change))


@pytest.mark.parametrize(
    ("drive", "asked", "lasts"),
    [
        (SWEEP, 10, 16),
        (SWEEP, 8, 8),
        (SWEEP, 0.1, 8),
        (BURST.changed(burst_seconds=0.3), 2.1, 2.1),
        (Drive(), 3.3, 3.3),
    ],
)
def test_a_run_lasts_whole_cycles(rig, drive, asked, lasts):
    assert prepare_run(rig.changed(drive=drive), asked).seconds == lasts
    assert prepare_run(rig.changed(drive=drive, output=None), asked).seconds == asked


def test_swept_runs_of_any_length_have_one_spectrum(rig):
    rig = rig.changed(drive=SWEEP.changed(sweep_seconds=1))

    def octave_powers(seconds):
        blocks = []
        prepare_run(rig, seconds, fast=True, seed=0).execute(blocks.append)
        _, power = welch(np.concatenate(blocks)[:, 0], nperseg=256, noverlap=224, detrend=False)
        return np.add.reduceat(power[:48], [0, 6, 12, 24])

    np.testing.assert_allclose(octave_powers(2.6), octave_powers(5.1), rtol=0.05)
