"""M²DBA's equations written plainly: the tests' oracle, and the speed benchmark's alternative.

As a script: python m2dba_plain.py RANK STATE.npy..., the baseline first.
"""

import sys

import numpy as np
from cvxopt import matrix, solvers


def subspaces(samples, segment, blocks, rank):
    """Eq. 3–6: (segments, blocks × channels, rank)."""
    found = []
    for start in range(0, len(samples) - segment + 1, segment):
        z = samples[start : start + segment].astype(float)
        z -= z.mean(axis=0)
        lagged = [z[: segment - k].T @ z[k:] / (segment - k) for k in range(2 * blocks - 1)]
        hankel = np.block([[lagged[i + j] for j in range(blocks)] for i in range(blocks)])
        found.append(np.linalg.svd(hankel)[0][:, :rank])
    return np.array(found)


def binet_cauchy(first, second):
    """Eq. 17."""
    return np.array([np.linalg.det(basis.T @ second) ** 2 for basis in first])


def projection(first, second):
    return np.array([((basis.T @ second) ** 2).sum(axis=(1, 2)) for basis in first])


def svdd(kernel, penalty, tolerance):
    """Eq. 15."""
    count = len(kernel)
    if penalty <= 1 / count:
        return np.full(count, 1 / count)
    solution = solvers.qp(
        matrix(2 * kernel),
        matrix(-np.diag(kernel)),
        matrix(np.vstack([-np.eye(count), np.eye(count)])),
        matrix(np.repeat([0.0, penalty], count)),
        matrix(np.ones((1, count))),
        matrix(1.0),
        options={"show_progress": False, "abstol": tolerance, "reltol": tolerance},
    )
    return np.array(solution["x"]).ravel()


def health_indices(manifolds, penalties, kernel=binet_cauchy, tolerance=1e-13):
    """Eq. 19: (penalties, states), from each state's subspaces."""
    own = [kernel(state, state) for state in manifolds]
    mutual = [own[0], *(kernel(manifolds[0], state) for state in manifolds[1:])]
    table = []
    for penalty in penalties:
        alphas = [svdd(k, penalty, tolerance) for k in own]
        norms = [np.sqrt(a @ k @ a) for a, k in zip(alphas, own, strict=True)]
        products = [alphas[0] @ k @ a for a, k in zip(alphas, mutual, strict=True)]
        table.append(np.array(products) / norms / norms[0])
    return np.array(table)


def monotonicity(indices):
    """Eq. 23–24."""
    steps = np.diff(indices)
    return (1 if all(steps < 0) else -1) * np.abs(steps).mean()


def searched(states, rank, segment=20480, blocks=10):
    """Eq. 25: the indices at the best C, from each state's samples, at cvxopt's usual tolerance."""
    manifolds = [subspaces(samples, segment, blocks, rank) for samples in states]
    return max(
        health_indices(manifolds, 2.0 ** np.arange(-15, 16), tolerance=1e-7), key=monotonicity
    )


if __name__ == "__main__":
    print(searched(map(np.load, sys.argv[2:]), int(sys.argv[1])).tolist())
