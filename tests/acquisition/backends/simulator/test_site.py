"""Each effect of a site has the size that the simulator's page states."""

import numpy as np
import pytest

from acquisition.backends.simulator import Conditions
from acquisition.backends.simulator.hammer import PEAK_NEWTONS, HandHammer
from acquisition.backends.simulator.mounting import Mounting
from acquisition.backends.simulator.stack import Stack, natural_modes
from acquisition.backends.simulator.structure import frequency_response


def shifts(**conditions):
    return np.log(
        natural_modes(Conditions(**conditions)).frequencies
        / natural_modes(Conditions()).frequencies
    )


def stiffness(**conditions):
    """Of each interface against the nominal one's, the metal one first."""
    return Stack.under(Conditions(**conditions)).axial / Stack.design(0).axial


def test_warmth_drive_and_preload_soften_by_their_own_laws():
    assert stiffness(temperature=21) == pytest.approx([0.9997, *[0.996] * 4], abs=1e-5)
    assert stiffness(drive_gain_db=2) == pytest.approx([1, *[0.999] * 4], abs=1e-5)
    assert stiffness(preload_lost=5000, joint=2) == pytest.approx([1, 1, 0.5**0.4, 1, 1])
    losses = Stack.under(Conditions(temperature=21)).loss_factors / Stack.design(0).loss_factors
    assert losses[1:] == pytest.approx(0.992, abs=1e-4)


def test_with_a_through_bolt_ten_kelvin_look_like_1000_newtons():
    warm = shifts(temperature=30)
    assert shifts(preload_lost=1000, through_bolt=True) == pytest.approx(warm, rel=0.35)
    assert shifts(preload_lost=1000, joint=4) != pytest.approx(warm, rel=0.5)


def test_each_joint_has_its_own_pattern_of_shifts():
    patterns = [shifts(preload_lost=2000, joint=joint) for joint in (1, 2, 3, 4)]
    assert np.corrcoef(patterns)[np.triu_indices(4, 1)].max() < 0.8


def test_specimens_and_tightenings_scatter():
    specimens = [stiffness(specimen=number) for number in range(1, 200)]
    tightenings = [stiffness(tightening=number)[1:] for number in range(1, 200)]
    assert np.std(specimens) == pytest.approx(0.03, rel=0.1)
    assert np.std(tightenings) == pytest.approx(0.01, rel=0.1)


def test_a_mounting_changes_what_is_felt_and_not_the_structure():
    seats = [Mounting.of(number, 0) for number in range(1, 300)]
    assert np.ptp([seat.gain for seat in seats]) == pytest.approx(0.06, rel=0.05)
    assert np.degrees(np.ptp([seat.tilt for seat in seats])) == pytest.approx(6, rel=0.05)
    assert np.ptp([seat.rocking for seat in seats]) == pytest.approx(0.08, rel=0.05)
    hertz = np.arange(50.0, 2000)
    first, again = (frequency_response(hertz, Conditions(mounting=n), [0, 3]) for n in (1, 2))
    decibels = 20 * np.abs(np.log10(np.abs(again / first)))
    assert np.median(decibels) < 1 < 3 < decibels.max()
    assert not shifts(mounting=1).any()


def test_a_hand_never_taps_twice_alike():
    hammer = HandHammer(10240, 0.05, 0.00035, np.random.default_rng(0))
    hammer.forces(150 * 10240, double_hits=0.1)
    strengths = np.array([tap.newtons for tap in hammer.taps]) / PEAK_NEWTONS
    assert 0.5 <= strengths.min() < 0.55 < 1.8 < strengths.max() <= 2
    assert np.mean([tap.double for tap in hammer.taps]) == pytest.approx(0.1, abs=0.05)
