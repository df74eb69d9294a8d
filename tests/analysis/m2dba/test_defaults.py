"""What happens with nothing set: on other structures, other shapes of data, and bad data."""

import threading
from dataclasses import replace

import numpy as np
import pytest

from acquisition.backends.simulator import Conditions
from analysis import AnalysisError, CancelledError
from analysis.m2dba import M2dbaSettings, analyse, fit_baseline, repeats, sizes
from tests.support.m2dba_campaigns import simulate
from tests.support.simulated import simulated


@pytest.mark.parametrize("specimen", [0, 41, 42, 43])
def test_the_index_falls_at_every_step(specimen):
    indices = list(analyse(simulate(20, specimen=specimen, seed=7)).health_index.values())
    assert indices[0] == 1
    assert np.all(np.diff(indices) < 0)


@pytest.mark.parametrize(
    ("channels", "samples", "rate", "count"),
    [(1, 20000, 50, 1), (1, 1024, 1024, 8), (2, 4000, 512, 2), (32, 3000, 51200, 1)],
)
def test_defaults_tell_a_change_from_none(ringing, channels, samples, rate, count):
    shape = {"channels": channels, "samples": samples, "rate": rate}
    recordings = [
        ringing(severity, seed=10 * place + n, state=state, **shape)
        for place, (state, severity) in enumerate([("BS", 0), ("again", 0), ("loose", 6)])
        for n in range(count)
    ]
    index = analyse(recordings).health_index
    assert index["again"] > 0.95
    assert index["loose"] < 0.7


def test_the_rank_is_twice_the_modes_and_comes_from_the_baseline_alone(ringing):
    baseline = ringing(samples=100_000)
    other = replace(ringing(5), samples=np.random.default_rng(0).normal(size=(100_000, 3)))
    assert analyse([baseline]).rank == analyse([baseline, other]).rank == 6


def test_c_is_not_searched_for_without_severities(ringing):
    result = analyse([replace(ringing(severity), severity=None) for severity in range(3)])
    assert result.sweep.monotonicity is None
    assert all(np.ptp(sphere.weights) == 0 for sphere in result.spheres.values())


def test_the_intervals_cover_the_long_run_index(ringing):
    settings = M2dbaSettings(segment=4000, rank=6)
    truth = analyse([ringing(s, samples=800_000) for s in (0, 1)], settings).health_index["S1"]
    covered, widths = 0, []
    for trial in range(1, 41):
        recordings = [
            ringing(s, samples=12_000, seed=3 * trial + n) for s in (0, 1) for n in range(3)
        ]
        found = repeats(analyse(recordings, settings))["S1"]
        widths.append(found.high - found.low)
        covered += found.low <= truth <= found.high
    assert covered >= 36
    assert np.median(widths) < 0.15


def test_an_odd_baseline_recording_scores_low_against_the_others(ringing):
    recordings = [ringing(seed=n) for n in range(4)] + [replace(ringing(8), state="S0")]
    *usual, odd = repeats(analyse(recordings, M2dbaSettings(rank=6)))["S0"].indices
    assert odd < 0.1
    assert min(usual) > 0.9


def test_segments_past_the_limit_are_thinned_evenly_but_still_checked(ringing):
    recordings = [ringing(samples=40_000, seed=n) for n in range(2)] + [ringing(3)]
    settings = M2dbaSettings(segment=100)
    states = analyse(recordings, settings).states
    assert [state.counts for state in states] == [[180, 180], [60]]
    recordings[0].samples[0, 1] = np.nan
    with pytest.raises(AnalysisError, match="NaN"):
        analyse(recordings, settings)
    assert sizes.shares([360, 360, 5, 360], 605) == [200, 200, 5, 200]


def spoilt(recording, value, rows):
    recording.samples[rows, 1] = value
    return recording


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (lambda make: make(samples=250), "too short"),
        (lambda make: make(samples=12), "too short"),
        (lambda make: make(omit=[(0, 99)]), "too short"),
        (lambda make: make(rate=500), "500 Hz"),
        (lambda make: make(channels=2), "channels"),
        (lambda make: spoilt(make(), np.nan, 77), "NaN.*ch2"),
        (lambda make: spoilt(make(), 2.0, slice(None)), "constant.*ch2"),
    ],
)
def test_bad_data_is_refused_by_name(ringing, bad, cause):
    recording = bad(lambda **shape: ringing(1, name="run 7", **shape))
    with pytest.raises(AnalysisError, match=f"run 7.*{cause}"):
        analyse([ringing(), recording])


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"rank": 30}, "whole space"),
        ({"rank": 65, "blocks": 30}, "limit is 64"),
        ({"blocks": 300}, "limit is 640"),
        ({"segment": 19}, "too short for 10 blocks"),
        ({"segment": 5000}, "S0 is too short"),
    ],
)
def test_settings_that_cannot_work_are_refused(ringing, settings, cause):
    with pytest.raises(AnalysisError, match=cause):
        analyse([ringing()], M2dbaSettings(**settings))


def test_progress_rises_on_the_callers_thread_and_a_cancel_ends_the_workers(ringing):
    recordings, seen = [ringing(severity) for severity in range(4)], []
    analyse(
        recordings, progress=lambda done, _: seen.append((round(done, 9), threading.get_ident()))
    )
    assert seen == sorted(seen)
    assert {thread for _, thread in seen} == {threading.get_ident()}
    for moment in (0, 0.2, 0.45, 0.9):

        def cancel(done, step, moment=moment):
            if done >= moment:
                raise CancelledError

        with pytest.raises(CancelledError):
            analyse(recordings, progress=cancel)
        assert not [thread for thread in threading.enumerate() if "shm-analysis" in thread.name]


@pytest.mark.parametrize("penalty", [None, 0.4])
def test_the_baseline_model_gives_the_index_of_a_full_analysis(ringing, penalty):
    baseline, unknown = [ringing(seed=n) for n in range(3)], ringing(2)
    settings = M2dbaSettings(segment=1000, penalty=penalty)
    expected = analyse([*baseline, unknown], settings).health_index["S2"]
    assert fit_baseline(baseline, settings).health_index(unknown) == pytest.approx(expected)


def test_the_baseline_model_takes_a_recording_shorter_than_its_segment(ringing):
    model = fit_baseline([ringing(samples=50_000)])
    assert model.segment == 10_000
    assert model.health_index(ringing(samples=3000, seed=1)) > 0.95
    assert model.health_index(ringing(6, samples=3000)) < 0.5
    with pytest.raises(AnalysisError, match="too short"):
        model.health_index(ringing(samples=50))
    with pytest.raises(AnalysisError, match="500 Hz"):
        model.health_index(ringing(rate=500))


def test_sensors_put_on_again_do_not_lower_the_rank():
    def recorded(mounting, loss=0):
        conditions = Conditions(mounting=mounting, temperature=10 * mounting, preload_lost=loss)
        return simulated(conditions, 6, mounting + loss)

    result = analyse([*map(recorded, (1, 2, 3)), *(recorded(n, 5000) for n in (1, 2, 3))])
    assert result.rank > 10
    assert result.health_index["LS5"] < 0.8
