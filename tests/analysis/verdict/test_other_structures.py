"""The defaults on structures that share nothing with the simulator."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.stats import binom

from acquisition.backends.simulator import Conditions
from analysis import Recording
from analysis.verdict import VerdictSettings, assess, build_reference
from tests.support.structures import Beam, Gearbox
from tests.support.verdict_trials import other_trials


@pytest.mark.parametrize(
    "case",
    [
        (Beam(damping=0.001, noise=1e-6), 3, 10, 10),
        (Beam(noise=1.5), 4, 20, 20),
        (Beam(sources=(1, 0.7, 0.7)), 3, 10, 20),
        (Beam(channels=1, damping=0.01), 30, 1, 2),
        (Beam(channels=32), 3, 2, 2),
        (Beam(rate=50, damping=0.02), 6, 120, 60),
        (Gearbox(), 8, 1, 1),
    ],
    ids=["light", "noisy", "sources", "one channel", "32 channels", "50 Hz", "gearbox"],
)
def test_sound_damaged_and_faulty(random, case):
    sound, _, gross, faulty = other_trials(*case, 2, random)
    for group, wanted in (sound, "healthy"), (gross, "changed"), (faulty, "invalid"):
        assert {assessment.verdict for assessment in group} == {wanted}


def test_the_false_alarm_rate_holds_by_chance_alone_and_is_a_setting(random):
    """With no tolerances, nothing but the statistics keeps the rate."""
    none = dict.fromkeys(VerdictSettings.model_fields, 0)
    beam, scores = Beam(channels=1, damping=0.02), {0.2: [], 0.01: []}
    for _ in range(12):
        baseline = [beam.record(4, random) for _ in range(4)]
        measured = [beam.record(4, random) for _ in range(15)]
        for rate, found in scores.items():
            settings = VerdictSettings(**none | {"false_alarm_rate": rate})
            reference = build_reference(baseline, settings=settings)
            found += [assess(reference, recording).score for recording in measured]
    for rate, found in scores.items():
        assert np.sum(np.array(found) > 1) <= binom.ppf(0.95, len(found), rate)
    assert np.median(scores[0.01]) * 1.05 < np.median(scores[0.2])
    assert np.median(scores[0.2]) > 0.6


def test_a_tilted_drive_is_no_alarm_in_a_long_measurement_of_one_channel(random):
    beam = Beam(channels=1, damping=0.02)
    reference = build_reference([beam.record(120, random) for _ in range(3)])
    for slope in -1.3, 1.3:
        measured = beam.record(120, random, Conditions(drive_slope_db=slope))
        assert assess(reference, measured, remounted=False).verdict == "healthy"


def test_a_stray_knock_is_no_alarm_and_hides_no_damage(random):
    class Knocked(Beam):
        def forces(self, count, random, day):
            forces = super().forces(count, random, day)
            forces[1, -5000] = 15
            return forces

    beam, knocked = Beam(sources=(1, 0.1)), Knocked(sources=(1, 0.1))
    reference = build_reference([beam.record(10, random) for _ in range(4)])
    day = Conditions().on_another_day(random, 4)
    assert assess(reference, knocked.record(10, random, day)).verdict == "healthy"
    assert assess(reference, knocked.record(10, random, day, joint=0.5)).verdict == "changed"


def test_a_baseline_that_repeats_badly_widens_the_limit(random):
    beam = Beam()

    def rebuilt():
        return replace(beam, joint=random.integers(32)).record(10, random, joint=0.8)

    reference = build_reference([rebuilt() for _ in range(10)])
    measured = [rebuilt() for _ in range(40)]

    def alarms(reference):
        return sum(assess(reference, r, False).verdict != "healthy" for r in measured)

    steady = build_reference([beam.record(10, random) for _ in range(10)])
    assert alarms(reference) <= 4 < 20 < alarms(steady)
    assert assess(reference, beam.record(10, random, mass=0.3)).verdict == "changed"


@pytest.mark.parametrize("resonance_hz", [197, 200])
def test_a_flat_input_is_not_taken_for_noise(random, resonance_hz):
    def shaken(hertz, level=1.0):
        force = level * random.standard_normal(10_240)
        response = lfilter([1], [1, -1.9 * np.cos(2 * np.pi * hertz / 1024), 0.9025], force)
        return Recording(random.normal(np.column_stack([force, response]), 0.01), 1024)

    reference = build_reference([shaken(200) for _ in range(3)])
    found = assess(reference, shaken(resonance_hz, level=0.71))
    assert found.verdict == ("healthy" if resonance_hz == 200 else "changed")
