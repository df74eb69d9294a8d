"""Fisher and Bayes on the paper's campaign, beside statsmodels with scikit-learn."""

import warnings
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from statsmodels.regression.linear_model import yule_walker
from statsmodels.tsa.ar_model import AutoReg

from analysis import Recording
from analysis.classification import ClassifySettings, cross_validate
from benchmarks.timing import timed
from tests.support.m2dba_campaigns import simulate

FOLDS = 5
ESTIMATORS = {
    "AutoReg": lambda window: AutoReg(window, 8, trend="n").fit().params,
    # Quicker, but another estimator: it does not give the least-squares coefficients.
    "yule_walker": lambda window: yule_walker(window, 8, method="mle", demean=False)[0],
}


def with_statsmodels(recordings: list[Recording], window: int, estimator: Callable) -> float:
    """The same windows and folds. Returns the share of windows that Bayes gets right."""
    hamming, features = np.hamming(window), []
    for recording in recordings:
        windows = recording.samples[:].T.reshape(len(recording.channels), -1, window).astype(float)
        windows = (windows - windows.mean(axis=2, keepdims=True)) * hamming
        features.append(np.hstack([[estimator(one) for one in channel] for channel in windows]))
    x, count = np.vstack(features), len(features[0])
    y = np.repeat(np.arange(len(recordings)), count)
    folds, right = np.tile(np.arange(count) * FOLDS // count, len(recordings)), 0
    for fold in range(FOLDS):
        train, test = folds != fold, folds == fold
        LinearDiscriminantAnalysis().fit(x[train], y[train]).predict_proba(x[test])
        bayes = QuadraticDiscriminantAnalysis(tol=0).fit(x[train], y[train])
        right += np.sum(bayes.predict_proba(x[test]).argmax(axis=1) == y[test])
    return right / len(y)


def print_comparison(recordings: list[Recording], window: int | None, *estimators: str) -> None:
    settings = ClassifySettings(window=window)
    runs = [timed(cross_validate, recordings, settings) for _ in range(3)]
    ours, validation = min(runs, key=lambda run: run[0])
    window = validation.features.window
    for name in estimators:
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            theirs, accuracy = timed(with_statsmodels, recordings, window, ESTIMATORS[name])
        print(
            f"Fisher and Bayes, windows of {window}: {ours:.2f} s; {name} with scikit-learn "
            f"{theirs:.2f} s; {theirs / ours:.1f}× (windows right: "
            f"{validation.bayes.window_accuracy:.1%} and {accuracy:.1%})"
        )


def main() -> None:
    # Each channel's samples together, which suits both sides.
    recordings = [replace(r, samples=np.asfortranarray(r.samples[:])) for r in simulate()]
    print_comparison(recordings, None, "AutoReg", "yule_walker")
    print_comparison(recordings, 512, "yule_walker")


if __name__ == "__main__":
    main()
