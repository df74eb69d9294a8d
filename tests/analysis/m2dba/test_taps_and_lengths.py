"""Hammer taps as segments, and a recording that is shorter than the rest."""

from dataclasses import replace

import numpy as np
import pytest

from acquisition.backends.simulator import Conditions
from analysis import AnalysisError, Recording
from analysis.m2dba import M2dbaSettings, analyse, compare_indices, fit_baseline
from analysis.taps import tap_samples
from tests.support import m2dba_plain
from tests.support.simulated import HAMMER_RIG, TAP_SOUND_RIG, simulated


def tapped(rig, losses=(0, 2000, 4000)):
    return [
        simulated(Conditions(design=43, preload_lost=loss), seed=loss + repeat, rig=rig)
        for loss in losses
        for repeat in range(2)
    ]


@pytest.mark.parametrize("rig", [HAMMER_RIG, TAP_SOUND_RIG])
def test_each_accepted_tap_is_one_segment(rig):
    recordings = tapped(rig)
    found = analyse(recordings, M2dbaSettings(penalty=1e-4))
    assert [state.counts for state in found.states] == [[5, 5]] * 3
    indices = list(found.health_index.values())
    assert np.all(np.diff(indices) < 0)

    def plain(pair):
        taps = np.concatenate([tap_samples(each)[:, : found.segment] for each in pair])
        responses = taps[..., pair[0].columns(pair[0].responses)]
        joined = np.concatenate(responses)
        return m2dba_plain.subspaces(joined, found.segment, found.blocks, found.rank)

    manifolds = [plain(recordings[first : first + 2]) for first in (0, 2, 4)]
    assert indices == pytest.approx(m2dba_plain.health_indices(manifolds, [1e-4])[0], abs=1e-6)
    compared = {index.name: index.values for index in compare_indices(found)}
    assert np.isfinite(list(compared.values())).all()
    assert fit_baseline(recordings[:2]).health_index(recordings[4]) == pytest.approx(
        indices[2], abs=0.05
    )


def test_taps_that_cannot_be_used_are_refused_by_name():
    tight, again = tapped(HAMMER_RIG, [0])
    with pytest.raises(AnalysisError, match="BS has too few taps"):
        analyse([replace(tight, taps=tight.taps[:1])])
    with pytest.raises(AnalysisError, match="continuous vibration"):
        analyse([tight, replace(again, taps=())])


@pytest.mark.parametrize("state", ["S0", "S2", "new"])
@pytest.mark.parametrize("repeats", [1, 3])
def test_one_short_recording_changes_nothing_for_the_others(ringing, state, repeats):
    usual = [ringing(s, samples=20_000, seed=n) for s in range(3) for n in range(repeats)]
    severity = {"S0": 0, "S2": 2}.get(state, 9)
    short = ringing(severity, samples=900, seed=9, state=state)
    before, after = analyse(usual), analyse([short, *usual])
    assert after.too_short == [short]
    assert after.health_index == before.health_index
    for old, new in zip(compare_indices(before), compare_indices(after), strict=True):
        assert new.values == pytest.approx(old.values)


def test_a_short_baseline_is_not_left_out(ringing):
    found = analyse([ringing(samples=3000), *(ringing(s, samples=30_000) for s in (1, 2, 3))])
    assert (found.segment, found.too_short) == (600, [])


def test_an_input_named_in_another_letter_case_is_no_response(ringing):
    samples, names = ringing().samples, ["force", "a", "b"]
    recording = Recording(samples, 1000, channels=names, input_channel="Force")
    assert recording.responses == ("a", "b")
    assert fit_baseline([recording]).channels == ("a", "b")
