"""Healthy or changed, and by how much, on the simulated stack."""

from dataclasses import replace

import numpy as np
import pytest

from analysis.verdict import VerdictSettings, assess, build_reference


@pytest.mark.parametrize("sign", [-1, 1])
@pytest.mark.parametrize("seconds", [1, 10, 40])
def test_sound_at_the_corners_of_another_day(reference, on_site, sign, seconds):
    measured = on_site(
        seconds,
        drive_gain_db=3 * sign,
        drive_slope_db=1.3 * sign,
        stiffness_scale=1 - 0.005 * sign,
        sensor_gains=(0.99, 1.01) * 3,
    )
    found = assess(reference, measured)
    assert (found.verdict, found.nearest_state, found.bands) == ("healthy", "BS", ())
    assert 0.1 < found.score < 1
    assert found.severity.low == 0
    assert any("would show smaller changes" in r for r in found.reasons) == (seconds == 1)


def test_the_baseline_alone_catches_250_newtons(stack_recordings, on_site):
    reference = build_reference(stack_recordings[:3])
    for _ in range(4):
        found = assess(reference, on_site(preload_lost=250))
        assert (found.verdict, found.severity, found.nearest_state) == ("changed", None, None)


def test_the_estimate_and_score_follow_the_loss(reference, on_site):
    scores = []
    for loss, nearest in (300, "BS"), (1400, "LS1"), (2700, "LS3"), (5000, "LS5"):
        found = assess(reference, on_site(preload_lost=loss))
        size = found.severity
        assert (found.verdict, found.nearest_state) == ("changed", nearest)
        assert size.estimate == pytest.approx(loss, abs=40)
        assert size.low < loss < size.high < size.low + 300
        scores.append(found.score)
    assert scores == sorted(scores)


def test_states_recorded_on_other_days_calibrate_as_well(stack_recordings, on_site):
    states = [
        replace(on_site(preload_lost=loss), state=f"at {loss}", severity=loss)
        for loss in (1000, 2000, 3000)
    ]
    size = assess(
        build_reference(stack_recordings[:4] + states), on_site(preload_lost=1500)
    ).severity
    assert size.estimate == pytest.approx(1500, abs=60)
    assert size.low < 1500 < size.high < size.low + 500


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"preload_lost": 6000}, "beyond LS5"),
        ({"preload_lost": -700}, "stiffer than the baseline"),
        ({"preload_lost": 20_000}, "unlike every known state"),
        ({"temperature": 70}, "temperature does that too"),
        ({"stiffness_scale": 0.985}, "resonances have fallen together"),
    ],
)
def test_no_number_outside_what_was_calibrated(reference, on_site, changes, words):
    found = assess(reference, on_site(**changes))
    assert (found.verdict, found.severity) == ("changed", None)
    assert words in " ".join(found.reasons)


def test_states_without_severities_are_named_but_not_sized(stack_recordings, on_site):
    reference = build_reference([replace(r, severity=None) for r in stack_recordings])
    found = assess(reference, on_site(preload_lost=3000))
    assert (found.nearest_state, found.severity) == ("LS3", None)
    assert assess(reference, on_site(temperature=70)).nearest_state is None


def test_the_change_is_located(reference, on_site):
    measured = on_site()
    spectrum = np.fft.rfft(measured.samples, axis=0)
    spectrum[7000:8000, 4] *= 1.25  # 700 to 800 Hz
    found = assess(reference, replace(measured, samples=np.fft.irfft(spectrum, axis=0)))
    band = found.bands[0]
    assert found.verdict == "changed"
    assert found.sensors[0].channel == band.channel == "R2"
    assert sum(sensor.share for sensor in found.sensors) == pytest.approx(1)
    assert 670 < band.low_hz < band.high_hz < 830
    assert band.change_db == pytest.approx(20 * np.log10(1.25), abs=0.4)
    assert found.measured_spectra.power.shape == found.baseline_spectra.power.shape


def test_a_stated_tolerance_is_allowed_for(stack_recordings, reference, on_site):
    cold = on_site(stiffness_scale=1.03)
    lenient = build_reference(stack_recordings[:4], settings=VerdictSettings(stiffness_percent=3))
    assert [assess(each, cold).verdict for each in (reference, lenient)] == ["changed", "healthy"]
    assert assess(lenient, on_site(preload_lost=2000)).verdict == "changed"


def test_a_baseline_that_varies_with_no_label_says_what_it_would_miss(on_site):
    reference = build_reference([on_site(temperature=t) for t in (8, 14, 20, 26, 32)])
    found = assess(reference, on_site(temperature=29))
    assert found.verdict == "healthy"
    assert float(found.reasons[1].split("less than ")[1].split()[0]) > 3


def test_with_the_sensors_in_place_a_learnt_temperature_hides_nothing(on_site):
    def at(celsius, **changes):
        return replace(on_site(temperature=celsius, **changes), temperature=celsius)

    reference = build_reference([at(celsius) for celsius in (8, 14, 20, 26, 32)])
    assert assess(reference, at(29)).verdict == "healthy"
    assert assess(reference, at(29, preload_lost=1000)).verdict == "changed"


def test_a_known_state_that_would_not_show_is_named(stack_recordings, on_site):
    slight = replace(on_site(preload_lost=10), state="slight")
    reference = build_reference([*stack_recordings[:5], slight])
    assert "could not tell slight from" in " ".join(assess(reference, on_site()).reasons)


def test_units_offsets_and_the_order_of_channels_do_not_matter(stack_recordings, on_site):
    def converted(recording):
        samples = recording.samples.astype(float) * [1e-6, 9.81, 1, 1e4, 1, 1] + 9.81
        return replace(recording, samples=samples)

    measured = on_site(preload_lost=400)
    expected = assess(build_reference(stack_recordings[:3]), measured).score
    other = converted(measured)
    names = [name.lower() for name in reversed(other.channels)]
    other = replace(other, samples=other.samples[:, ::-1], channels=names)
    found = assess(build_reference([converted(r) for r in stack_recordings[:3]]), other)
    assert found.score == pytest.approx(expected, rel=1e-3)
