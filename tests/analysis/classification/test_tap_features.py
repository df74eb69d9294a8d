from dataclasses import replace

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from analysis import Recording
from analysis.classification import ClassifySettings, check_clusters, cross_validate, train
from analysis.classification.covariance import Moments
from analysis.classification.discriminants import fit_discriminants
from analysis.classification.tap_features import TapFeatures
from analysis.errors import AnalysisError
from tests.support.tap_sounds import design, tapped

RATE = 8000
TIMES = 0.1 + 0.4 * np.arange(4)


def recordings_of(bodies, random, repeats=4, **options):
    spans = [(time - 0.005, time + 0.3) for time in TIMES]
    force = "ch1" if options.get("force") else None
    return [
        Recording(
            tapped(body, random, RATE, TIMES, **options) * random.uniform(0.5, 2),
            RATE,
            state,
            input_channel=force,
            taps=spans,
        )
        for state, body in bodies.items()
        for _ in range(repeats)
    ]


@pytest.fixture(scope="module")
def flange():
    random = np.random.default_rng(7)
    body = design(random, RATE)
    bodies = {"tight": body, "half": body.loosened(0.4), "loose": body.loosened(1)}
    return recordings_of(bodies, random, force=True, sensors=2)


@pytest.mark.parametrize(
    "settings", [{}, {"density": "kernel"}, {"response": "ch3", "window": 512}]
)
def test_taps_are_classified_by_their_spectra(flange, settings):
    validation = cross_validate(flange, ClassifySettings(**settings))
    assert isinstance(validation.features, TapFeatures)
    assert validation.fisher.correct == validation.bayes.correct == 12
    assert validation.fisher.window_confusion.sum() == 12 * len(TIMES)


@pytest.mark.parametrize(
    "settings", [{"features": "ar", "choose_orders": "bic"}, {"features": "arx"}]
)
def test_ar_and_arx_take_each_tap_as_a_window(flange, settings):
    validation = cross_validate(flange, ClassifySettings(**settings))
    assert validation.fisher.window_confusion.sum() == 12 * len(TIMES)
    assert validation.fisher.correct >= 10


def test_damping_alone_is_told_apart():
    random = np.random.default_rng(1)
    body = design(random, RATE)
    bodies = {"tight": body, "loose": replace(body, damping=1.5 * body.damping)}
    assert cross_validate(recordings_of(bodies, random, wander=0.3)).fisher.correct == 8


def test_a_sensors_gain_changes_no_feature(flange):
    features = train(flange).features
    louder = replace(flange[0], samples=flange[0].samples * [1, 100, 0.01])
    assert features.of(louder) == pytest.approx(features.of(flange[0]), abs=1e-6)


def test_a_wrong_label_is_pointed_out(flange):
    wrong = [replace(flange[0], state="loose"), *flange[1:]]
    assert [(each.recording, each.resembles) for each in check_clusters(wrong).suspects] == [
        (0, "tight")
    ]


def test_fishers_directions_are_scikit_learns_with_the_same_shrinkage():
    random = np.random.default_rng(0)
    mixing = random.normal(size=(12, 12))
    groups = [random.normal(shift, size=(30, 12)) @ mixing for shift in (0, 0.5)]
    # At equal variances, shrinking towards the diagonal is shrinking towards I.
    spread = np.sqrt(np.mean([group.var(axis=0) for group in groups], axis=0))
    groups = [group / spread for group in groups]
    ours = fit_discriminants([Moments.of(group) for group in groups], None, 0.2)["fisher"]
    theirs = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.2)
    theirs.fit(np.concatenate(groups), np.repeat([0, 1], 30))
    assert np.corrcoef(ours.projection[:, 0], theirs.coef_[0])[0, 1] == pytest.approx(1)


def test_what_cannot_be_classified_is_refused_with_its_reason(flange):
    with pytest.raises(AnalysisError, match="3 good taps in each state, and loose has 2"):
        cross_validate([*flange[:4], replace(flange[-1], taps=flange[-1].taps[:2])])
    with pytest.raises(AnalysisError, match="holds continuous vibration"):
        train([replace(each, taps=()) for each in flange], ClassifySettings(features="spectra"))
    with pytest.raises(AnalysisError, match="constant in channel ch3"):
        train(flange).probabilities(replace(flange[0], samples=flange[0].samples * [1, 1, 0]))
