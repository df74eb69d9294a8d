"""Sensors put on again, weather, a hammer, other joints and other specimens."""

from dataclasses import replace

import numpy as np
import pytest

from acquisition.backends.simulator import Conditions
from analysis import AnalysisError
from analysis.verdict import assess, build_reference, capability, enrol
from tests.support import verdict_trials as trials
from tests.support.simulated import HAMMER_RIG
from tests.support.verdict_trials import in_place, on_site, recorded, remounted

STACK = Conditions(design=32, through_bolt=True, mounting=7)
"""Warmth softens the same layers as looseness, so 10 K look like 1000 N."""


@pytest.fixture(scope="module")
def bench():
    return trials.back_to_back(STACK, np.random.default_rng(1), seconds=10)


@pytest.fixture(scope="module")
def site():
    return trials.twelve_mountings(STACK, np.random.default_rng(2), seconds=10)


@pytest.fixture(scope="module")
def from_bench(bench):
    return build_reference(bench)


@pytest.fixture(scope="module")
def from_site(site):
    return build_reference(site)


def covers(assessment, loss):
    return assessment.severity.low <= loss <= assessment.severity.high


@pytest.mark.parametrize(
    ("told", "labels"), [(None, {}), (True, {"mounting": ""}), (None, {"mounting": ""})]
)
def test_remounting_is_not_damage_and_hides_none(from_bench, random, told, labels):
    for loss, verdict in (0, "healthy"), (0, "healthy"), (600, "changed"):
        now = remounted(STACK, random).changed(preload_lost=loss)
        found = assess(from_bench, recorded(now, random, **labels), told)
        assert (found.verdict, found.remounted, covers(found, loss)) == (verdict, True, True)
        unasked = bool(labels) and told is None and not loss
        assert any("seem to have been put on again" in r for r in found.reasons) == unasked


def test_with_the_sensors_said_to_be_untouched_any_change_counts(from_bench, random):
    moved = recorded(remounted(STACK, random), random, mounting="")
    assert assess(from_bench, moved, remounted=False).verdict == "changed"


def test_healthy_states_a_larger_size_once_the_sensors_were_moved(from_bench, random):
    left, moved = (
        assess(from_bench, recorded(v(STACK, random), random)) for v in (in_place, remounted)
    )
    assert (left.verdict, moved.verdict) == ("healthy", "healthy")
    assert 20 < left.detectable < 150 < moved.detectable < 600


@pytest.mark.parametrize("celsius", [5, 20, 35])
def test_temperature_is_taken_out_and_not_forgiven(from_site, random, celsius):
    for loss, verdict in (0, "healthy"), (500, "changed"), (3300, "changed"):
        now = STACK.on_site(random, (celsius, celsius)).changed(preload_lost=loss)
        found = assess(from_site, recorded(now, random))
        assert (found.verdict, covers(found, loss)) == (verdict, True)
        assert found.severity.estimate == pytest.approx(loss, abs=250)


def test_an_unknown_temperature_widens_the_claim(from_site, random):
    measured = recorded(STACK.on_site(random, (14, 14)), random)
    known, unknown = (assess(from_site, r) for r in (measured, replace(measured, temperature=None)))
    assert (known.verdict, unknown.verdict) == ("healthy", "healthy")
    assert unknown.detectable > 1.5 * known.detectable
    assert unknown.severity.high > known.severity.high


@pytest.mark.parametrize(("celsius", "loss"), [(10, 1000), (30, 0)])
def test_far_from_the_baselines_temperature_there_is_no_verdict(from_bench, random, celsius, loss):
    now = STACK.on_site(random, (celsius, celsius)).changed(preload_lost=loss)
    found = assess(from_bench, recorded(now, random, temperature=celsius))
    assert found.verdict == "invalid"
    assert f"Record the baseline at about {celsius} °C" in found.reasons[0]


def test_the_words_never_contradict_the_interval(from_site, random):
    for loss in random.uniform(0, 450, 12):
        found = assess(
            from_site, recorded(on_site(STACK, random).changed(preload_lost=loss), random)
        )
        if found.severity:
            assert (found.severity.low > 0) == (found.verdict == "changed")
        assert found.severity or found.verdict != "healthy"


def test_each_recordings_measured_loss_sets_the_scale(bench, random):
    """The plan says a tenth less than was really lost."""
    planned = [replace(r, severity=0.9 * r.severity) for r in bench]
    measured = [replace(r, measured_severity=r.severity / 0.9) for r in planned]
    unknown = recorded(in_place(STACK, random).changed(preload_lost=2500), random)
    sizes = [
        assess(build_reference(each), unknown).severity.estimate for each in (planned, measured)
    ]
    assert sizes == pytest.approx([2250, 2500], abs=60)


def test_the_joint_is_named(random):
    stack = Conditions(design=33, mounting=7)
    reference = build_reference(trials.four_joints(stack, random, seconds=5))
    for joint in 1, 2, 3, 4:
        now = remounted(stack, random).changed(joint=joint, preload_lost=3000)
        found = assess(reference, recorded(now, random))
        assert (found.verdict, found.joint) == ("changed", f"J{joint}")


def test_five_taps(random):
    reference = build_reference(trials.twelve_mountings(STACK, random, HAMMER_RIG))
    for loss, verdict in (0, "healthy"), (300, "changed"), (1500, "changed"):
        now = on_site(STACK, random).changed(preload_lost=loss)
        found = assess(reference, recorded(now, random, HAMMER_RIG))
        assert (found.verdict, covers(found, loss)) == (verdict, True)
    assert found.bands[0].high_hz > 100


def test_another_specimen_needs_its_own_zero(from_site, random):
    other = STACK.changed(specimen=5)
    tight, loose = (
        recorded(on_site(other, random).changed(preload_lost=n), random) for n in (0, 2000)
    )
    assert "S5 is not enrolled" in assess(from_site, tight).reasons[0]
    enrolled = enrol(from_site, [recorded(on_site(other, random), random)])
    assert assess(enrolled, tight).verdict == "healthy"
    assert assess(enrolled, loose).severity.estimate == pytest.approx(2000, abs=350)
    with pytest.raises(AnalysisError, match=r"cannot be enrolled.*flat"):
        enrol(from_site, [recorded(other.changed(fault="flat"), random)])


def test_one_never_enrolled_is_judged_by_the_scatter_of_others(from_site, random):
    others = [recorded(on_site(STACK.changed(specimen=n), random), random) for n in range(1, 7)]
    reference, new = enrol(from_site, others), STACK.changed(specimen=50)
    tight, loose = (
        assess(reference, recorded(on_site(new, random).changed(preload_lost=n), random))
        for n in (0, 4000)
    )
    assert (tight.verdict, loose.verdict) == ("healthy", "changed")
    assert tight.detectable > 1.5 * capability(from_site).detectable
    assert "not enrolled" in " ".join(tight.reasons)


def test_a_few_varied_baselines_give_a_wider_limit(site, from_site, random):
    ordered = sorted(site[:12], key=lambda each: each.temperature)
    few = build_reference([*ordered[::5], *site[12:]])
    measured = recorded(STACK.on_site(random, (20, 20)), random)
    assert assess(few, measured).detectable > assess(from_site, measured).detectable
    assert capability(few).detection.a90_95 > 1.2 * capability(from_site).detection.a90_95


def test_capability_agrees_with_what_measurements_state(from_site, from_bench, random):
    found = capability(from_site)
    stated = [
        assess(from_site, recorded(on_site(STACK, random), random)).detectable for _ in range(3)
    ]
    assert found.detectable == pytest.approx(np.median(stated), rel=0.25)
    curve = found.detection
    assert np.interp(curve.a90, curve.severities, curve.probabilities) == pytest.approx(
        0.9, abs=0.01
    )
    assert curve.a90 < curve.a90_95 < 2 * curve.a90
    assert (found.false_alarms, found.tight, found.mountings) == (0, 12, 12)
    assert found.served == pytest.approx((0, 40), abs=1.5)
    assert "colder or warmer than 20 °C" in capability(from_bench).next_recording


def test_a_state_that_could_not_show_forbids_healthy(bench, random):
    """The only "damage" that was calibrated is no change at all."""
    same = [replace(r, state="loose", severity=100) for r in bench[4:6]]
    found = assess(build_reference([*bench[:4], *same]), recorded(remounted(STACK, random), random))
    assert found.verdict == "invalid"


def test_a_lost_sensor_leaves_a_verdict_from_the_rest(from_site, random):
    now = on_site(STACK, random).changed(preload_lost=1500)
    whole = recorded(now, random)
    rest = replace(whole, samples=whole.samples[:, 1:], channels=whole.channels[1:])
    assert covers(assess(from_site.without(["a1"]), rest), 1500)


@pytest.mark.parametrize("wrong", [[-1], [-2, -1], [6]])
def test_a_loose_recording_labelled_tight_is_named_and_widens_nothing(bench, random, wrong):
    named = [replace(each, name=f"r{n}") for n, each in enumerate(bench)]
    for index in wrong:
        named[index] = replace(named[index], state="BS", severity=0)
    reference = build_reference(named)
    assert [notice.split()[0] for notice in reference.notices] == [named[n].name for n in wrong]
    for loss in 250, 5000:
        now = in_place(STACK, random).changed(preload_lost=loss)
        assert assess(reference, recorded(now, random)).verdict == "changed"
