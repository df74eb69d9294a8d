from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter

from analysis import AnalysisError, CancelledError, Recording
from analysis.classification import (
    ClassifySettings,
    check_clusters,
    cross_validate,
    train,
)
from analysis.classification.training import TrainingSet
from tests.support.chain_trials import both_features, chain_trials


def resonators(tunings=(0.6, 0.8), *, repeats=4, samples=4096, channels=2, rate=512, seed=0):
    """One state for each tuning, in radians a sample."""
    random = np.random.default_rng(seed)
    return [
        Recording(
            lfilter(
                [1], [1, -1.8 * np.cos(tuning), 0.81], random.normal(size=(channels, samples))
            ).T,
            rate,
            state=f"s{state}",
            name=f"s{state}-{repeat}",
        )
        for state, tuning in enumerate(tunings)
        for repeat in range(repeats)
    ]


@pytest.mark.parametrize(("seed", "varied"), [(1, False), (2, False), (3, True)])
def test_all_forty_trials_of_the_papers_experiment_are_right(seed, varied):
    runs = both_features(chain_trials(seed, varied=varied))
    assert [str(run.features.orders) for run in runs] == ["AR(8)", "ARX(4, 3, 7)"]
    assert [scores.correct for run in runs for scores in run.scores.values()] == [10] * 4


@pytest.mark.parametrize(
    "shape",
    [
        {"channels": 1, "rate": 50, "samples": 1000},
        {"channels": 32, "rate": 51200, "samples": 2560, "repeats": 2},
        {"repeats": 1},
        {"samples": 200},
        {"tunings": (0.5, 0.7, 0.9, 1.1, 1.3), "channels": 3},
    ],
)
@pytest.mark.parametrize("density", ["gaussian", "kernel"])
def test_defaults_suit_other_shapes_of_data(shape, density):
    recordings = resonators(**{"tunings": (0.6, 1.0)} | shape)
    validation = cross_validate(recordings, ClassifySettings(density=density))
    assert validation.fisher.correct == validation.bayes.correct == len(recordings)
    assert bool(validation.split_states) == (shape.get("repeats") == 1)


@pytest.mark.parametrize("settings", [{}, {"density": "kernel"}, {"choose_orders": "aic"}])
def test_states_that_do_not_differ_score_about_chance(settings):
    runs = [
        cross_validate(resonators((0.6, 0.6), channels=3, seed=seed), ClassifySettings(**settings))
        for seed in range(20)
    ]
    for name in ("fisher", "bayes"):
        assert 0.35 < np.mean([run.scores[name].correct / 8 for run in runs]) < 0.65
        assert np.median([run.scores[name].probabilities.max(axis=1) for run in runs]) < 0.8


@pytest.mark.parametrize("settings", [{}, {"density": "kernel"}, {"choose_orders": "aic"}])
def test_a_fold_is_scored_as_if_its_recordings_were_unknown(settings):
    recordings = resonators((0.6, 0.62), repeats=3)
    echo = lfilter([1], [1, *[0] * 14, 0.9], recordings[0].samples, axis=0)  # Wants AR(17).
    recordings[0] = replace(recordings[0], samples=echo)
    settings = ClassifySettings(**settings)
    validation = cross_validate(recordings, settings)
    model = train([recordings[place] for place in (1, 2, 4, 5)], settings)
    assert validation.fold_orders[0] == model.features.orders
    if settings.choose_orders == "aic":
        assert validation.fold_orders[0] != validation.fold_orders[1]
    for name, found in model.probabilities(recordings[3]).items():
        assert validation.scores[name].probabilities[3] == pytest.approx(list(found.values()))


def test_a_single_recording_is_held_out_in_contiguous_blocks():
    trials = TrainingSet(resonators(repeats=1, samples=5120), ClassifySettings()).by_state[0]
    assert [(trial.start, trial.stop) for trial in trials] == [(n, n + 2) for n in range(0, 10, 2)]


@given(st.floats(-6, 6), st.floats(-100, 100))
def test_gain_and_offset_change_nothing(exponent, offset):
    recordings = resonators((0.6, 0.61), repeats=2)
    moved = [replace(r, samples=(r.samples + offset) * 10**exponent) for r in recordings]
    expected = cross_validate(recordings).bayes.probabilities
    assert cross_validate(moved).bayes.probabilities == pytest.approx(expected, abs=1e-6)


def test_priors_multiply_the_odds_and_trade_the_two_errors():
    recordings = resonators((0.6, 0.6))
    even = cross_validate(recordings).fisher.probabilities
    wary = cross_validate(recordings, ClassifySettings(priors="S1 = 0.99")).fisher
    odds = wary.probabilities[:, 1] / wary.probabilities[:, 0]
    assert odds == pytest.approx(99 * even[:, 1] / even[:, 0])
    assert (wary.false_positives, wary.false_negatives) == (4, 0)
    assert wary.confusion.tolist() == [[0, 4], [0, 4]]


def test_trained_classifiers_name_an_unknown_recording():
    model = train(resonators(), ClassifySettings(density="kernel"))
    unknown = resonators(seed=9)[-1]
    found = model.probabilities(unknown)
    assert min(found["fisher"]["s1"], found["bayes"]["s1"]) > 0.99
    with pytest.raises(AnalysisError, match="1024 Hz, not 512 Hz"):
        model.probabilities(replace(unknown, rate=1024))


def test_partial_results_progress_and_cancelling():
    partials, fractions = [], []
    cross_validate(
        resonators(), progress=lambda done, _: fractions.append(done), on_partial=partials.append
    )
    assert partials[0].recordings == (0, 4)
    assert fractions == sorted(fractions)

    def cancel(done, step):
        raise CancelledError

    with pytest.raises(CancelledError):
        cross_validate(resonators(), progress=cancel)


def test_the_cluster_check_finds_states_that_are_one():
    check = check_clusters(resonators((0.6, 0.8, 0.8)))
    assert check.indistinct == [("s1", "s2")]
    assert check.suspects == ()
    assert check.agreement < 0.9


def test_the_cluster_check_points_out_two_swapped_labels():
    recordings = resonators(repeats=5)
    clean = check_clusters(recordings)
    assert (clean.agreement, clean.indistinct, clean.suspects) == (1, [], ())
    recordings[1], recordings[7] = (
        replace(recordings[1], state="s1"),
        replace(recordings[7], state="s0"),
    )
    check = check_clusters(recordings)
    assert {s.recording: s.resembles for s in check.suspects} == {1: "s0", 7: "s1"}
    assert check.indistinct == []


def spoilt(place, value):
    def spoil(recording):
        recording.samples[place] = value
        return recording

    return spoil


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        (spoilt(np.s_[700, 1], np.nan), {}, "s0-1 has NaN or infinity in channel ch2"),
        (spoilt(np.s_[:, 0], 1), {}, "s0-1 is constant in channel ch1"),
        (lambda r: replace(r, rate=500), {}, "s0-1 was sampled at 500 Hz"),
        (lambda r: replace(r, channels=["a", "b"]), {}, "s0-1 has the channels a, b"),
        (lambda r: replace(r, samples=r.samples[:20]), {}, "s0-1 is too short"),
        (lambda r: replace(r, state="x"), {"window": 2048}, "s0-1 is too short"),
        (replace, {"features": "arx"}, "s0-0 has no input channel"),
        (replace, {"response": "ch9"}, "no channel ch9"),
        (replace, {"window": 16}, "too short for AR"),
        (replace, {"shrinkage": 0, "order": 20}, "more windows than the 40 features"),
        (replace, {"priors": {"LS9": 0.5}}, "prior for LS9"),
        (replace, {"priors": {"s0": 1}}, "nothing for the other states"),
    ],
)
def test_bad_input_is_named(change, settings, message):
    recordings = resonators()
    recordings[1] = change(recordings[1])
    with pytest.raises(AnalysisError, match=message):
        cross_validate(recordings, ClassifySettings(**settings))


def test_one_state_is_refused():
    with pytest.raises(AnalysisError, match="two states"):
        cross_validate(resonators([0.6]))
