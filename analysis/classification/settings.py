"""The parameters of the Fisher and Bayes classifiers."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from pydantic import Field, PositiveFloat, field_validator

from analysis.errors import AnalysisError
from analysis.recording import Floats, Recording
from analysis.settings import AnalysisSettings

HIGHEST_ORDER = 64


class ClassifySettings(AnalysisSettings):
    features: Literal["automatic", "ar", "arx", "spectra"] = Field(
        "automatic",
        title="Features",
        description="AR models each response alone. ARX also uses the input channel. "
        "Spectra are for hammer taps. Automatic: spectra for taps, and otherwise AR.",
    )
    window: int | None = Field(
        None,
        ge=8,
        title="Window (samples)",
        description="Each window gives one set of coefficients. By default one second and at "
        "least 512 samples, or less where recordings are short. A tap is one window.",
    )
    response: str | None = Field(
        None, title="Response channel", description="Use this channel alone. By default, all."
    )
    order: int = Field(
        8, ge=1, le=HIGHEST_ORDER, title="AR order", description="Past responses in the AR model."
    )
    na: int = Field(
        4, ge=1, le=HIGHEST_ORDER, title="ARX na", description="Past responses in the ARX model."
    )
    nb: int = Field(
        3, ge=1, le=HIGHEST_ORDER, title="ARX nb", description="Input samples in the ARX model."
    )
    nk: int = Field(
        7, ge=0, le=HIGHEST_ORDER, title="ARX nk", description="The input's delay, in samples."
    )
    choose_orders: Literal["fixed", "aic", "bic"] = Field(
        "fixed",
        title="Choose orders by",
        description="Keep the orders above, or let AIC or BIC choose them from the training data.",
    )
    density: Literal["gaussian", "kernel"] = Field(
        "gaussian",
        title="Class densities",
        description="Gaussian, or kernel densities that follow each state's own distribution.",
    )
    shrinkage: float | None = Field(
        None,
        ge=0,
        le=1,
        title="Covariance shrinkage",
        description="From 0 (none) to 1. By default, as much as the number of windows calls for.",
    )
    priors: dict[str, PositiveFloat] = Field(
        {},
        title="Prior probabilities",
        description="How often each state is expected, as in BS=0.5; LS1=0.2. States that are "
        "not named share the rest equally.",
    )

    @field_validator("priors", mode="before")
    @classmethod
    def _priors_from_text(cls, priors: Any) -> Any:
        """`a=0.9; b=0.1`, or a list of such pairs."""
        if isinstance(priors, str):
            priors = [pair for pair in priors.split(";") if pair.strip()]
        if not isinstance(priors, list | tuple):
            return priors
        pairs = [str(pair).rpartition("=") for pair in priors]
        if not all(state.strip() for state, _, _ in pairs):
            raise ValueError("Give each prior as STATE=PROBABILITY, as in BS=0.5; LS1=0.2")
        return {state.strip(): value.strip() for state, _, value in pairs}

    def kind_of_features(self, recordings: Sequence[Recording]) -> str:
        if self.features != "automatic":
            return self.features
        return "spectra" if any(recording.taps for recording in recordings) else "ar"

    def prior_probabilities(self, states: Sequence[str]) -> Floats:
        """One for each state; they sum to 1."""
        known = [state.casefold() for state in states]
        priors = np.zeros(len(states))
        for state, prior in self.priors.items():
            if state.casefold() not in known:
                raise AnalysisError(
                    f"There is a prior for {state}, but the recorded states are "
                    f"{', '.join(states)}."
                )
            priors[known.index(state.casefold())] = prior
        if unnamed := np.count_nonzero(priors == 0):
            if priors.sum() >= 1:
                raise AnalysisError(
                    "The priors leave nothing for the other states. Keep their sum below 1, or "
                    "give one for every state."
                )
            priors[priors == 0] = (1 - priors.sum()) / unnamed
        return priors / priors.sum()
