import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from acquisition.rig import Hammer
from acquisition.taps import TapFinder, find_taps
from tests.support.tap_sounds import add, design, handling, respond, room, syllable, tapped

RATE = 8000
TIMES = 0.4 + 0.7 * np.arange(7)


def taps_of(seed, *, damping=0.01, times=TIMES, **options):
    random = np.random.default_rng(seed)
    return tapped(design(random, RATE, damping=damping), random, RATE, times, **options)


def faults(taps):
    return {number: tap.rejected for number, tap in enumerate(taps) if tap.rejected}


def assert_one_for_each(taps, times=TIMES):
    """Each starts just before its blow."""
    starts = np.array([tap.start for tap in taps if not tap.rejected]) / RATE
    assert starts == pytest.approx(times - 0.005, abs=0.004)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("force", [True, False])
def test_good_taps_are_found_at_any_scale_offset_and_polarity(seed, force):
    samples = taps_of(seed, sensors=2, force=force)
    taps = find_taps(samples, RATE, 0 if force else None)
    assert_one_for_each(taps)
    assert_one_for_each(find_taps(3e-5 - 1e-6 * samples, RATE, 0 if force else None))


@pytest.mark.parametrize(
    ("force", "odd", "fault"),
    [
        (True, {"bounce": 0.03}, "double"),
        (False, {"bounce": 0.03}, "double"),
        (True, {"strength": 0.1}, "too weak"),
        (False, {"strength": 0.1}, "too weak"),
        (True, {"width": 4}, "too little bandwidth"),
        (True, {"place": 1.5}, "unlike the others"),
        (False, {"place": 1.5}, "unlike the others"),
    ],
)
@pytest.mark.parametrize("which", [0, 4])
def test_one_bad_tap_is_rejected_and_the_rest_are_kept(force, odd, fault, which):
    samples = taps_of(1, sensors=2, force=force, wander=0.02, odd={which: odd})
    assert faults(find_taps(samples, RATE, 0 if force else None)) == {which: fault}


def test_a_clipped_tap_is_overloaded_though_no_range_is_known():
    samples = taps_of(2, odd={3: {"strength": 6}})
    rail = 0.4 * np.abs(samples).max()
    assert faults(find_taps(samples.clip(-rail, rail), RATE)) == {3: "overloaded"}


def test_a_hammer_with_a_broken_cable_is_named():
    samples = taps_of(2, force=True)
    samples[:, 0] = 0.001 * np.random.default_rng(0).normal(size=len(samples))
    assert set(faults(find_taps(samples, RATE, 0)).values()) == {"no force"}


def test_a_bandwidth_that_is_asked_for_is_held():
    samples = taps_of(2, force=True, odd={tap: {"width": 4} for tap in range(7)})
    assert not faults(find_taps(samples, RATE, 0, Hammer(bandwidth_hz=500)))
    assert len(faults(find_taps(samples, RATE, 0, Hammer(bandwidth_hz=2000)))) == len(TIMES)


@pytest.mark.parametrize("seed", range(3))
def test_voices_echoes_and_handling_are_not_taps(seed):
    random = np.random.default_rng(seed)
    samples = taps_of(seed, echo=room(random, RATE))
    for time in TIMES[::2]:
        add(samples[:, 0], 0.2 * syllable(random, RATE), round((time + 0.35) * RATE))
    add(samples[:, 0], 0.5 * handling(random, RATE), 500)
    assert_one_for_each(find_taps(samples, RATE))


def test_a_faint_click_just_before_a_tap_does_not_make_it_a_double():
    samples = taps_of(3, noise=0.0003)
    for time in TIMES:
        add(samples[:, 0], 0.03 * np.array([1, -1, 1, -1]), round((time - 0.08) * RATE))
    assert_one_for_each(find_taps(samples, RATE))


def test_a_structure_that_still_rings_from_the_last_tap_does_not_make_the_next_too_weak():
    assert_one_for_each(find_taps(taps_of(4, damping=0.0003), RATE))


def test_steady_vibration_and_electrical_spikes_hold_no_tap():
    random = np.random.default_rng(0)
    shaken = respond(design(random, RATE), random.normal(size=6 * RATE), RATE)[RATE:, None]
    assert find_taps(shaken, RATE) == []
    spiked = random.normal(size=(3 * RATE, 2))
    spiked[RATE::RATE] += 500
    assert find_taps(spiked, RATE) == []


@given(st.integers(40, 5000))
def test_a_stream_gives_the_same_taps_in_blocks_of_any_size(block):
    samples = taps_of(5, times=TIMES[:3], force=True, odd={1: {"bounce": 0.02}})
    finder = TapFinder(RATE, 0, Hammer())
    for start in range(0, len(samples), block):
        finder.feed(samples[start : start + block])
    assert finder.taps == find_taps(samples, RATE, 0, Hammer())
    assert faults(finder.taps) == {1: "double"}
