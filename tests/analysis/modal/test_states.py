"""One mode keeps its number, and a state's figures come from all of its recordings."""

from dataclasses import replace

import numpy as np
import pytest

from acquisition.backends.simulator import Conditions
from acquisition.backends.simulator.stack import natural_modes
from analysis import AnalysisError
from analysis.modal import (
    ModalSettings,
    ModeChoice,
    modal_fit,
    modes_by_state,
    modes_of_responses,
    stabilisation_diagram,
)
from tests.support.modal_systems import ModalSystem
from tests.support.simulated import simulated


def graded(systems, **options):
    return [
        system.tapped(seed=step, ring=0.5, state=f"S{step}", severity=step, **options)
        for step, system in enumerate(systems)
    ]


@pytest.mark.parametrize("channels", [6, 1])
def test_a_mode_keeps_its_number_where_two_cross(channels):
    tight = ModalSystem.drawn(0, modes=6, channels=channels, damping=0.008, pair=0.05)
    systems = [tight.softened(1 - 0.02 * step * (np.arange(6) == 3)) for step in range(6)]
    assert systems[-1].frequency[3] < systems[-1].frequency[2]
    for system, state in zip(systems, modes_by_state(graded(systems)).values(), strict=True):
        assert state.numbers == [1, 2, 3, 4, 5, 6]
        assert state.modes.frequency == pytest.approx(system.frequency, rel=0.001)


def test_gross_damage_is_followed_by_shape():
    tight = ModalSystem.drawn(1, modes=5)
    loose = tight.softened([0.75, 0.97, 0.72, 0.95, 0.9])
    state = modes_by_state(graded([tight, loose]))["S1"]
    assert state.modes.frequency == pytest.approx(loose.frequency, rel=0.001)


def test_a_mode_that_one_state_misses_comes_back_under_its_number():
    system = ModalSystem.drawn(2, modes=5)

    def without(mode):
        return replace(system, participation=system.participation * (np.arange(5) != mode)[:, None])

    states = modes_by_state(graded([without(0), without(2), system]))
    assert [state.numbers for state in states.values()] == [
        [1, 2, 3, 4],
        [1, 3, 4, 5],
        [1, 2, 3, 4, 5],
    ]
    assert states["S2"].modes.frequency == pytest.approx(np.roll(system.frequency, -1), rel=0.001)


def test_the_stack_keeps_ten_modes_though_one_is_barely_excited():
    losses = [0, 0, 2000, 2000, 4000, 4000]
    recordings = [simulated(Conditions(preload_lost=n), 20, seed) for seed, n in enumerate(losses)]
    for loss, state in zip(losses[::2], modes_by_state(recordings).values(), strict=True):
        true = natural_modes(Conditions(preload_lost=loss))
        assert state.numbers == [*range(1, 11)]
        assert state.modes.frequency == pytest.approx(true.frequencies, rel=0.005)


def test_a_state_is_no_surer_than_its_recordings_agree():
    system, factors = ModalSystem.drawn(3, modes=4), np.array([0.99, 0.995, 1.0, 1.005, 1.01])
    recordings = [system.softened(factor).tapped(ring=0.5, state="BS") for factor in factors]
    modes = modes_by_state(recordings)["BS"].modes
    assert modes.frequency == pytest.approx(system.frequency, rel=1e-4)
    expected = factors.std(ddof=1) / np.sqrt(5) * system.frequency
    assert modes.frequency_error == pytest.approx(expected, rel=0.3)


def test_choices_hold_in_every_state_and_renumber_nothing():
    system = ModalSystem.drawn(4, modes=4)
    system = replace(system, damping=np.array([0.01, 0.04, 0.01, 0.01]))
    recordings, settings = graded([system, system.softened(0.99)]), ModalSettings(most_damping=0.03)
    choices = [
        ModeChoice(recordings[0], system.frequency[1], accepted=True),
        ModeChoice(recordings[1], 0.99 * system.frequency[2], accepted=False),
    ]
    states = modes_by_state(recordings, settings, choices=choices)
    for state, factor in zip(states.values(), [1, 0.99], strict=True):
        assert state.numbers == [1, 3, 4]
        assert state.modes.frequency == pytest.approx(factor * system.frequency[[0, 3, 1]], 0.001)


@pytest.mark.parametrize("tapped", [False, True])
def test_the_diagram_and_the_fit_show_each_mode(tapped):
    system = ModalSystem.drawn(5, modes=4)
    recording = system.tapped() if tapped else system.shaken(60)
    diagram = stabilisation_diagram(recording)
    stable = diagram.frequency[diagram.stable]
    assert np.all(np.sum(np.abs(stable / system.frequency[:, None] - 1) < 0.005, axis=1) >= 5)

    modes = modes_by_state([recording])[""].modes
    whole, lacking = modal_fit(recording, modes), modal_fit(recording, modes[1:])
    peak = np.abs(whole.hertz / system.frequency[0] - 1) < system.damping[0]
    assert np.mean(whole.fitted[peak] / whole.measured[peak]) == pytest.approx(1, abs=0.2)
    assert np.mean(lacking.fitted[peak] / lacking.measured[peak]) < 0.5


def test_frequency_responses_as_plain_arrays():
    system, hertz = ModalSystem.drawn(6), np.arange(20.25, 1800, 0.5)
    noise = 0.02 * np.random.default_rng(0).standard_normal((len(hertz), 6))
    responses = system.response(hertz)[:, :, 0] + noise
    for given in (responses, responses[:, 0]):
        modes = modes_of_responses(hertz, given)
        assert modes.frequency == pytest.approx(system.frequency, rel=1e-4)
        assert modes.damping == pytest.approx(system.damping, rel=0.01)
    with pytest.raises(AnalysisError, match="complex"):
        modes_of_responses(hertz, np.abs(responses))
    with pytest.raises(AnalysisError, match="even steps"):
        modes_of_responses(hertz**2, responses)
