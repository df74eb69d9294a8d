import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError
from scipy import signal, stats

from acquisition.drive.queue import LEAD_SECONDS, DriveQueue
from acquisition.drive.waveforms import RandomSource, open_loop_source
from acquisition.rig import Channel, Drive

RATE = 5120


def generate(source, seconds):
    pieces = []
    while sum(map(len, pieces)) < seconds * RATE:
        pieces.append(source.piece())
    return np.concatenate(pieces)[: seconds * RATE]


def volts_of(seconds, **settings):
    return generate(open_loop_source(Drive(**settings), RATE, np.random.default_rng(0)), seconds)


@pytest.mark.parametrize("steady", [False, True])
def test_random_is_gaussian_flat_and_band_limited(steady):
    drive = Drive(low_hz=100, high_hz=1100, level=0.1)
    volts = generate(RandomSource(drive, RATE, np.random.default_rng(0), steady=steady), 60)[RATE:]
    hertz, density = signal.welch(volts, RATE, nperseg=512)
    assert volts.std() == pytest.approx(0.1, rel=0.01)
    assert abs(stats.kurtosis(volts)) < 0.05
    np.testing.assert_allclose(density[(hertz > 120) & (hertz < 1080)], 0.1**2 / 1000, rtol=0.15)
    # A seam between frames would spread power across the whole spectrum.
    assert density[hertz > 1400].max() < 1e-12


def test_breakpoints_are_joined_on_log_axes():
    volts = volts_of(60, breakpoints="100:1 400:16, 1600 : 16")
    hertz, density = signal.welch(volts, RATE, nperseg=256)
    at = dict(zip(hertz, density, strict=True))
    assert [at[200] / at[1000], at[1400] / at[1000]] == pytest.approx([0.25, 1], rel=0.12)
    assert volts.std() == pytest.approx(0.2, rel=0.01)


def test_a_sine_is_exact_across_pieces():
    expected = 0.2 * np.sqrt(2) * np.sin(2 * np.pi * 123.4 * np.arange(1, 3 * RATE + 1) / RATE)
    np.testing.assert_allclose(volts_of(3, waveform="sine", sine_hz=123.4), expected, atol=1e-8)


def test_a_sweep_is_a_log_chirp_up_and_back():
    volts = volts_of(4, waveform="sweep", low_hz=50, high_hz=800, sweep_seconds=2)
    hertz = np.diff(np.unwrap(np.angle(signal.hilbert(volts)))) * RATE / (2 * np.pi)
    found = [hertz[int(t * RATE) - 50 : int(t * RATE) + 50].mean() for t in (0.5, 1, 1.5, 2.5, 3.5)]
    assert found == pytest.approx([100, 200, 400, 400, 100], rel=0.01)


def test_a_burst_is_silent_for_the_rest_of_its_period():
    periods = volts_of(10, waveform="burst", burst_seconds=1, burst_fraction=0.25).reshape(10, -1)
    assert not periods[:, RATE // 4 + 1 :].any()
    assert periods[1:, 60 : RATE // 4 - 60].std() == pytest.approx(0.2, rel=0.04)


@given(
    st.sampled_from(["random", "burst", "sine", "sweep"]),
    st.floats(20, 2000),
    st.lists(st.integers(1, 2000), min_size=30, max_size=30),
)
def test_the_queue_keeps_its_limit_and_length_and_ends_near_zero(waveform, hertz, steps):
    drive = Drive(waveform=waveform, sine_hz=hertz, level=0.3, limit=0.5)
    queue = DriveQueue(open_loop_source(drive, RATE, np.random.default_rng(0)), RATE, drive.limit)
    written = len(queue.top_up(0))
    queue.ramp_up()
    for generated in np.cumsum(steps):
        volts = queue.top_up(generated)
        written += len(volts)
        assert 0.4 * RATE <= written - generated <= LEAD_SECONDS * RATE
        assert np.abs(volts).max() <= 0.5
        if len(volts) >= 256:
            assert abs(volts[-1]) < 0.03


@pytest.mark.parametrize(
    ("model", "settings"),
    [
        (Channel, {"name": "A", "abort": "50 g"}),
        (Channel, {"name": "A", "abort": "nan"}),
        (Channel, {"name": "A", "abort": 0}),
        (Channel, {"name": "A", "abort_level": 5}),
        (Channel, {"name": "A", "abort": 60, "range": 50}),
        (Channel, {"name": "A", "abort": 5, "warning": 6}),
        (Drive, {"limit": "1,5"}),
        (Drive, {"limit": None}),
        (Drive, {"level": 0.9}),
        (Drive, {"breakpoints": "20 0.1"}),
        (Drive, {"breakpoints": "200:1 20:1"}),
        (Drive, {"control_channel": "A"}),
        (Drive, {"control_channel": "A", "target_rms": 1, "waveform": "sine"}),
    ],
)
def test_a_limit_or_drive_that_makes_no_sense_is_refused(model, settings):
    with pytest.raises(ValidationError):
        model(**settings)
