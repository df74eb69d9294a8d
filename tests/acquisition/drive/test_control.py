import numpy as np
import pytest
from scipy import signal

from acquisition.backends.simulator import Conditions, SimulatedDevice
from acquisition.rig import Channel
from acquisition.run import Run


class Watched(SimulatedDevice):
    """Keeps the drive that it is sent, and changes its conditions at a given time."""

    def __init__(self, rig, conditions=None, change_at=np.inf, change_to=None):
        super().__init__(rig, conditions, seed=0, paced=False)
        self.sent, self._change = [], (change_at, change_to)

    def start(self, prefill):
        self.sent.append(prefill)
        super().start(prefill)

    def write(self, drive):
        self.sent.append(drive)
        super().write(drive)

    def read(self, samples):
        if self.generated() >= self._change[0] * self.input_rate:
            self.set_conditions(self._change[1])
            self._change = np.inf, None
        return super().read(samples)

    def rms_by_second(self):
        volts, second = np.concatenate(self.sent), round(self.input_rate)
        return volts[: len(volts) // second * second].reshape(-1, second).std(axis=1)


def closed_loop(rig, **drive):
    channels = [Channel(name="Table", physical="ai6", role="input"), rig.channels[0]]
    return rig.changed(channels=channels, drive={"control_channel": "table", **drive})


def execute(device, rig, seconds):
    run, blocks = Run(device, rig, seconds, seed=0), []
    return run, run.execute(blocks.append), blocks


@pytest.mark.parametrize(
    ("drive", "target", "day"),
    [
        ({"target_rms": 0.2}, lambda f: 0 * f + 0.04 / 1980, {"drive_gain_db": -3}),
        ({"target_rms": 0.2}, lambda f: 0 * f + 0.04 / 1980, {"drive_slope_db": 6}),
        ({"breakpoints": "20:1e-6 200:1e-5 2000:1e-5"}, lambda f: np.minimum(f, 200) * 5e-8, {}),
    ],
)
def test_every_third_octave_is_on_target_within_ten_seconds(rig, drive, target, day):
    rig = closed_loop(rig, **drive)
    device = Watched(rig, Conditions(**day))
    run, outcome, blocks = execute(device, rig, 20)
    assert (outcome.ending, outcome.findings) == ("finished", ())
    assert device.generated() / rig.rate - 20 < 10.5  # With the quiet before, and the fade.
    hertz, density = signal.welch(np.concatenate(blocks)[:, 0], rig.rate, nperseg=10240)
    for centre in 10 ** (np.arange(13, 34) / 10):
        band = (hertz >= max(20, centre / 1.122)) & (hertz <= min(2000, centre * 1.122))
        assert abs(10 * np.log10(density[band].sum() / target(hertz[band]).sum())) < 1.5
    shown = run.control
    np.testing.assert_allclose(shown.target, target(shown.hertz), rtol=0.001)
    np.testing.assert_allclose(shown.upper / shown.target, 10**0.15)
    assert np.abs(shown.band_error_db).max() < 1.5


def test_the_drive_is_held_while_measuring(rig):
    rig = closed_loop(rig, target_rms=0.2)
    device = Watched(rig, change_at=11, change_to=Conditions(drive_gain_db=-5))
    outcome = execute(device, rig, 10)[1]
    np.testing.assert_allclose(device.rms_by_second()[10:19], device.rms_by_second()[9], rtol=0.02)
    assert [found.kind for found in outcome.findings] == ["off target"]


@pytest.mark.parametrize("moment", [5.0, 5.2, 5.4, 11])
def test_a_control_signal_replaced_by_hum_aborts_before_the_drive_rises(rig, moment):
    rig = closed_loop(rig, target_rms=0.2)
    device = Watched(rig, change_at=moment, change_to=Conditions(fault="flat"))
    read = device.read

    def humming(samples):
        block = read(samples)
        if not block[:, 0].any():
            block[:, 0] = 0.3 * np.sin(2 * np.pi * 50 * np.arange(samples) / rig.rate)
        return block

    device.read = humming
    assert execute(device, rig, 5)[1].ending == "aborted"
    assert device.generated() / rig.rate < moment + 1.7
    reached = np.concatenate(device.sent)[: device.generated()]
    assert reached[-4000:].std() < 1.04 * reached[4 * 10240 : 5 * 10240].std()


def test_an_unreachable_target_stays_under_the_limit(rig):
    rig = closed_loop(rig, target_rms=10)
    device = Watched(rig)
    outcome = execute(device, rig, 2)[1]
    assert np.abs(np.concatenate(device.sent)).max() <= 1
    assert device.rms_by_second().max() == pytest.approx(1 / 3, rel=0.03)
    assert [found.kind for found in outcome.findings] == ["off target"]


@pytest.mark.parametrize("fault", ["flat", "fallen off", "shaker off"])
@pytest.mark.parametrize("moment", [0, 1.9, 2.6, 11])
def test_losing_the_control_signal_aborts_and_never_raises_the_drive(rig, fault, moment):
    rig = closed_loop(rig, target_rms=0.3)
    sound, broken = Watched(rig), Watched(rig, change_at=moment, change_to=Conditions(fault=fault))
    execute(sound, rig, 3)
    outcome = execute(broken, rig, 3)[1]
    assert outcome.ending == "aborted"
    assert "Table" in outcome.reason
    # An unpaced run reads up to 0.4 s at a time; the drive is first judged 1.2 s after the start.
    assert broken.generated() / rig.rate < max(moment, 0.8) + 0.85
    sent = np.concatenate(broken.sent)
    np.testing.assert_array_equal(sent, np.concatenate(sound.sent)[: len(sent)])
