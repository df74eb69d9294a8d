"""Support vector data description: the least hypersphere round a state's subspaces (eq. 15)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.errors import AnalysisError
from analysis.m2dba.kernels import centred
from analysis.recording import Floats

EQUAL_WEIGHTS = 2.0**-14
"""The paper's C. It is below 1/m for any number of segments m that is used."""
AT_BOUND = 1e-8
JOINT_WEIGHTS = 100
IDENTICAL = 1e-10
RIDGE = 1e-9
"""Keeps the problem strictly convex where segments repeat exactly."""


@dataclass(frozen=True, eq=False)
class Hypersphere:
    weights: Floats
    """α, one for each segment; those above zero are the support vectors."""
    radius: float

    @property
    def support_vectors(self) -> int:
        return int(np.count_nonzero(self.weights))


def svdd_weights(kernel: Floats, penalty: float) -> Floats:
    """α that maximises Σ αᵢKᵢᵢ − αᵀKα, with Σα = 1 and 0 ≤ α ≤ C; equal where C ≤ 1/m."""
    return each_svdd_weights([kernel], penalty)[0]


def each_svdd_weights(kernels: Sequence[Floats], penalty: float) -> list[Floats]:
    """Small problems are solved together, as the solver's overhead is nearly all of their cost."""
    found = [np.full(len(kernel), 1 / len(kernel)) for kernel in kernels]
    problems = {}
    for index, kernel in enumerate(kernels):
        if penalty > 1 / len(kernel) + AT_BOUND:
            # Neither a shift nor a scale moves the optimum, and kernel values crowd close to 1.
            shifted = centred(kernel)
            if (scatter := np.trace(shifted) / len(kernel)) >= IDENTICAL:
                problems[index] = shifted / scatter
    step = max(1, JOINT_WEIGHTS // max(map(len, kernels)))
    for first in range(0, len(problems), step):
        indices = [*problems][first : first + step]
        solved = _solve([problems[index] for index in indices], min(penalty, 1.0))
        for index, weights in zip(indices, solved, strict=True):
            weights[weights < AT_BOUND] = 0
            found[index] = weights / weights.sum()
    return found


def hypersphere(kernel: Floats, weights: Floats, penalty: float) -> Hypersphere:
    """Eq. 18. Where C ≤ 1/m no segment marks the sphere, and the radius is the rms distance."""
    pull = kernel @ weights
    squares = np.maximum(0, np.diagonal(kernel) - 2 * pull + weights @ pull)
    on_or_outside = squares[weights > 100 * AT_BOUND]
    square = squares.mean() if penalty <= 1 / len(weights) + AT_BOUND else on_or_outside.min()
    return Hypersphere(weights, float(np.sqrt(square)))


def _solve(kernels: Sequence[Floats], penalty: float) -> list[Floats]:
    from cvxopt import matrix, solvers, spmatrix

    members = np.repeat(np.eye(len(kernels)), [len(each) for each in kernels], axis=1)
    count = members.shape[1]
    kernel = np.zeros((count, count))
    kernel[members.T @ members > 0] = np.concatenate([each.ravel() for each in kernels])
    solution = solvers.qp(
        matrix(2 * (kernel + RIDGE * np.eye(count))),
        matrix(-np.diagonal(kernel)),
        spmatrix([-1.0] * count + [1.0] * count, range(2 * count), [*range(count)] * 2),
        matrix([0.0] * count + [penalty] * count),
        matrix(members),
        matrix(1.0, (len(kernels), 1)),
        options={"show_progress": False, "abstol": 1e-12, "reltol": 1e-12},
    )
    if not solution["gap"] < 1e-7:
        raise AnalysisError(
            f"The hypersphere for C = {penalty:g} was not found. Try another rank or penalty."
        )
    return [np.array(solution["x"])[own > 0, 0] for own in members]
