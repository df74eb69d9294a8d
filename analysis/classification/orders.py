"""Model orders chosen by an information criterion.

For a window that gives n equations and leaves the residual sum of squares S with k coefficients,
AIC = n·ln(S/n) + 2k and BIC = n·ln(S/n) + k·ln n. Every candidate is fitted to the same equations.
"""

from dataclasses import replace
from typing import Literal

import numpy as np

from analysis.classification.autoregression import Orders, lagged_products
from analysis.classification.features import MOST_FEATURES, Features, window_count
from analysis.progress import Progress, silent
from analysis.recording import Floats, Recording, Summary

HIGHEST_NA = 20
HIGHEST_NB = 8
LONGEST_NK = 8
WINDOWS_SAMPLED = 8


class OrderSearch:
    def __init__(self, features: Features, criterion: Literal["aic", "bic"]) -> None:
        most = min(features.window // 8, MOST_FEATURES // len(features.responses) // 2)
        na, nb, nk = (max(1, min(most, top)) for top in (HIGHEST_NA, HIGHEST_NB, LONGEST_NK))
        self._inputs = [(0, 0)]
        widest = Orders(na)
        if features.orders.nb:
            self._inputs = [(b, k) for b in range(1, nb + 1) for k in range(nk + 1)]
            widest = Orders(na, nb + nk, 0)
        self.candidates = [Orders(a, b, k) for b, k in self._inputs for a in range(1, na + 1)]
        self._features, self._widest = features, widest
        self._equations = features.window - widest.longest_lag
        cost = 2 if criterion == "aic" else np.log(self._equations)
        self._penalties = cost * np.array([orders.coefficients for orders in self.candidates])

    def criteria(self, recording: Recording, progress: Progress = silent) -> tuple[Floats, Floats]:
        """The numbers of a few windows spread over the recording, and their (windows, candidates).

        Each value is the mean over the responses.
        """
        total = window_count(recording, self._features.window)
        numbers = np.linspace(0, total - 1, min(total, WINDOWS_SAMPLED)).astype(int)

        def compute() -> Summary:
            residuals, done = [], 0
            for outputs, inputs in self._features.windows(recording, progress):
                rows = numbers[(numbers >= done) & (numbers < done + len(outputs))] - done
                done += len(outputs)
                if len(rows):
                    residuals.append(
                        self._log_residuals(outputs[rows], None if inputs is None else inputs[rows])
                    )
            return {"residuals": np.concatenate(residuals)}

        key = f"log residuals {self._features!r} up to {self._widest!r}"
        residuals = recording.summary(key, compute)["residuals"]
        return numbers, self._equations * residuals + self._penalties

    def best(self, summed_criteria: Floats) -> Features:
        return replace(self._features, orders=self.candidates[int(summed_criteria.argmin())])

    def _log_residuals(self, outputs: Floats, inputs: Floats | None) -> Floats:
        """With y(t) last, the last row of a Cholesky factor holds what each regressor explains."""
        products, na = lagged_products(outputs, inputs, self._widest), self._widest.na
        logs = []
        for nb, nk in self._inputs:
            kept = np.r_[na + 1 + nk + np.arange(nb), 1 : na + 1, 0]
            last_row = np.linalg.cholesky(products[..., kept[:, None], kept])[..., -1, :]
            unexplained = np.cumsum(last_row[..., ::-1] ** 2, axis=-1)[..., ::-1]
            logs.append(np.log(unexplained[..., nb + 1 :] / self._equations).mean(axis=1))
        return np.concatenate(logs, axis=-1)
