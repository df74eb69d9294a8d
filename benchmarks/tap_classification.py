"""Fisher and Bayes on simulated tap sounds, beside logistic regression on log spectra."""

import sys
from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from acquisition.taps import find_taps
from analysis import Recording
from analysis.classification import train
from analysis.taps import tap_spectra
from tests.support.tap_sounds import flange_sounds

SEEDS = range(101, 111)
"""The features were chosen on seeds 0 to 5."""
RATE = 16000
LINES, BANDS = 2049, 256


def recordings_of(seed):
    recordings = []
    for state, specimen, samples in flange_sounds(seed, RATE):
        found = [tap for tap in find_taps(samples, RATE) if not tap.rejected]
        taps = [(tap.start / RATE, tap.stop / RATE) for tap in found]
        recordings.append(Recording(samples, RATE, state, specimen=specimen, taps=taps))
    return [_cached(each) for each in recordings]


def _cached(recording):
    kept = {}

    def cache(key, compute):
        return kept[key] if key in kept else kept.setdefault(key, compute())

    return replace(recording, cache=cache)


def log_spectra(recording):
    def compute():
        power = np.abs(tap_spectra(recording, LINES).transforms[0, :, 1:]) ** 2
        levels = np.log(power.reshape(len(power), BANDS, -1).mean(axis=2))
        return {"levels": levels - levels.mean(axis=1, keepdims=True)}

    return recording.summary("log spectra", compute)["levels"]


def logistic(training, unseen):
    rows = [log_spectra(each) for each in training]
    labels = np.repeat([each.state for each in training], [len(each) for each in rows])
    model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    model.fit(np.concatenate(rows), labels)
    scores = [model.decision_function(log_spectra(each)).mean(axis=0) for each in unseen]
    return {"Logistic regression on log spectra": model.classes_[np.argmax(scores, axis=1)]}


def ours(training, unseen, features):
    model = train(training)
    answers = [model.probabilities(each) for each in unseen]
    return {
        f"{name.title()}, {features}": [max(each[name], key=each[name].get) for each in answers]
        for name in ("fisher", "bayes")
    }


def steady(recordings):
    return [replace(each, taps=()) for each in recordings]


def main(seeds=SEEDS):
    right, total = {}, 0
    for seed in seeds:
        recordings = recordings_of(seed)
        total += len(recordings)
        states = np.array([each.state for each in recordings])
        numbers = np.array([np.sum(states[:n] == state) for n, state in enumerate(states)])
        specimens = np.array([each.specimen for each in recordings])
        for column, folds in enumerate((numbers, specimens)):
            for fold in np.unique(folds):
                training, unseen = (
                    [recordings[n] for n in np.flatnonzero(chosen)]
                    for chosen in (folds != fold, folds == fold)
                )
                answers = ours(training, unseen, "tap spectra") | logistic(training, unseen)
                answers |= ours(steady(training), steady(unseen), "AR(8) with no regard to taps")
                for name, named in answers.items():
                    right.setdefault(name, [0, 0])[column] += np.sum(named == states[folds == fold])
    title = f"Right, of {total} SIMULATED recordings"
    print(f"{title:44}{'Recording unseen':>18}{'Flange unseen':>15}")
    for name, (by_recording, by_specimen) in right.items():
        print(f"{name:44}{by_recording:18}{by_specimen:15}")


if __name__ == "__main__":
    main(SEEDS[: int(sys.argv[1])] if sys.argv[1:] else SEEDS)
