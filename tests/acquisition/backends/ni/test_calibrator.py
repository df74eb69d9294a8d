"""A sensor on a hand-held calibrator, and its calibration's dates."""

from datetime import date, timedelta

import numpy as np
import pytest

from acquisition.calibrator import Calibrator, CalibratorCheck
from acquisition.errors import AcquisitionError
from acquisition.rig import Sensor
from acquisition.sensor import calibration_notices
from shm_desktop.campaign import Campaign
from shm_desktop.recording.record import campaign_rig


@pytest.fixture
def feel(bench, monkeypatch):
    """Puts the stand-in's sensor on whatever gives that acceleration, in g, at each time."""
    monkeypatch.setattr("acquisition.calibrator.LISTEN_SECONDS", 6)
    bench.settling_volts = 0

    def put_on(motion):
        class Held:
            def __init__(self, rate, *_, **__):
                self.rate, self.done = rate, 0

            def respond(self, drive):
                self.done += len(drive)
                return motion(np.arange(self.done - len(drive), self.done) / self.rate)[:, None]

        monkeypatch.setattr("tests.acquisition.standin.bench.ShakenStack", Held)

    return put_on


def tone(rms, hertz=159.2):
    return lambda seconds: rms * 2**0.5 * np.sin(2 * np.pi * hertz * seconds)


def notices(folder):
    return calibration_notices(campaign_rig(Campaign.open(folder).manifest).sensors, date.today())


@pytest.mark.parametrize(
    ("unit", "stated", "motion"),
    [
        ("g", {"level": 10, "unit": "m/s² rms"}, tone(10 / 9.80665, 161.5)),
        ("m/s²", {"unit": "g peak", "frequency": 61.4}, tone(0.5**0.5, 61.4)),
        # Switched on late, in a hand that shakes.
        ("g", {}, lambda t: tone(1)(t) * np.clip(t - 2.5, 0, 1) + tone(0.1, 8)(t)),
    ],
)
def test_the_deviation_is_the_sensors_own(bench, ni_rig, feel, unit, stated, motion):
    rig, bench.sensitivity = ni_rig(), 0.097
    feel(motion)
    channel = rig.channels[2].changed(unit=unit, sensitivity=100, abort=0.5)
    result = CalibratorCheck(rig, channel, Calibrator(**stated)).listen()
    assert (result.deviation, result.outcome) == (-3.0, "passed")
    assert result.sensitivity == pytest.approx(97, abs=0.1)
    assert not bench.sent.size


@pytest.mark.parametrize(
    "motion",
    [
        pytest.param(tone(0.02), id="beside the calibrator"),
        pytest.param(tone(1, 150), id="hum"),
        pytest.param(tone(40), id="clipped"),
        pytest.param(lambda t: tone(1)(t) * (1 + 0.1 * np.sin(2 * t)), id="loose"),
    ],
)
def test_no_steady_tone_is_neither_a_pass_nor_a_failure(ni_rig, feel, motion):
    rig = ni_rig()
    feel(motion)
    with pytest.raises(AcquisitionError, match="no steady tone"):
        CalibratorCheck(rig, rig.channels[0], Calibrator()).listen()


def test_a_sensor_that_failed_is_flagged_everywhere_until_it_passes(bench, shm_here, feel):
    shm_here("new other")
    for campaign in ("flange", "other"):
        shm_here(f"channel {campaign} A1 serial=LW7")
    feel(tone(1))
    bench.sensitivity = 0.08
    (result,) = shm_here("verify flange A1 --device cDAQ1")["verifications"]
    assert (result["outcome"], result["deviation"]) == ("failed", -20)
    failed = f"A1 (serial LW7): it failed its check against a calibrator on {date.today()}."
    assert notices("flange") == notices("other") == [failed]
    (simulated,) = shm_here("verify flange A1 --fast")["verifications"]
    assert (simulated["outcome"], notices("flange")) == ("passed", [failed])
    bench.sensitivity = 0.1
    shm_here("verify flange A1 --device cDAQ1")
    assert notices("flange") == notices("other") == []


def test_a_corrected_sensitivity_clears_only_the_channel_that_has_it(bench, shm_here, feel):
    shm_here("channel flange A1 serial=LW7")
    feel(tone(1))
    bench.sensitivity = 0.01
    shm_here("verify flange A1 --device cDAQ1")
    shm_here("channel flange A1 sensitivity=10")
    assert notices("flange")
    shm_here("verify flange A1 --device cDAQ1")
    assert not notices("flange")
    assert shm_here("sensors")["sensors"][0]["verification"] == "failed"


def test_a_microphone_is_checked_in_decibels_and_a_force_not_at_all(bench, shm_here, feel):
    shm_here("channel flange A1 kind=microphone sensitivity=100")
    shm_here("channel flange A2 kind=force")
    feel(tone(10.02, 1000))
    (result,) = shm_here("verify flange A1 --level 114 --device cDAQ1")["verifications"]
    assert (result["deviation"], result["unit"]) == (0, "Pa")
    assert "cannot be in dB" in shm_here("verify flange --unit dB", status=1)
    assert "A2 is no accelerometer" in shm_here("verify flange A2", status=1)
    feel(tone(0))
    assert "Not checked: A1" in shm_here("verify flange A1 --device cDAQ1", status=1)


def test_a_calibration_holds_through_its_due_date():
    sensor = Sensor(serial="7", calibrated=date(2024, 2, 29))
    assert calibration_notices([sensor], date(2025, 2, 28)) == []
    assert calibration_notices([sensor], date(2025, 3, 1)) == [
        "Sensor 7: its calibration expired on 2025-02-28."
    ]


def test_a_new_calibration_in_the_sensor_list_reaches_the_rig(shm_here):
    shm_here(f"sensors LW7 sensitivity=101 calibrated={date.today() - timedelta(400)}")
    shm_here("channel flange A1 serial=LW7")
    assert "expired" in notices("flange")[0]
    shm_here(f"sensors LW7 sensitivity=99 calibrated={date.today()}")
    assert notices("flange")
    shm_here("channel flange A1 sensitivity=99")
    assert not notices("flange")
