"""Trained classifiers: a few arrays, which need no recordings to name an unknown one's state."""

from dataclasses import dataclass

import numpy as np

from analysis.classification.discriminants import Densities, posterior
from analysis.classification.features import AnyFeatures
from analysis.errors import AnalysisError
from analysis.recording import Floats, Recording, mismatch

CLASSIFIERS = ("fisher", "bayes")


@dataclass(frozen=True)
class Classifiers:
    states: tuple[str, ...]
    """The baseline first."""
    rate: float
    features: AnyFeatures
    priors: Floats
    fisher: Densities
    bayes: Densities

    def probabilities(self, recording: Recording) -> dict[str, dict[str, float]]:
        """`{"fisher": {state: probability}, "bayes": {…}}`, given that it is one of the states."""
        if difference := mismatch(recording, self.rate, recording.responses):
            raise AnalysisError(f"{difference} as the classifiers were trained for.")
        scores = self.log_scores(self.features.of(recording))
        return {
            name: dict(zip(self.states, recording_probabilities(windows).tolist(), strict=True))
            for name, windows in scores.items()
        }

    def log_scores(self, windows: Floats) -> dict[str, Floats]:
        """Each classifier's ln f(x | state) + ln P(state), as (windows, states)."""
        return {
            name: getattr(self, name).log_likelihoods(windows) + np.log(self.priors)
            for name in CLASSIFIERS
        }


def recording_probabilities(log_scores: Floats) -> Floats:
    """From the geometric mean of the windows' likelihoods.

    A recording's windows share its mounting, drive and temperature. Multiplying their likelihoods
    would claim near certainty even between states that do not differ.
    """
    return posterior(log_scores.mean(axis=0))
