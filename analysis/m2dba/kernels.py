"""Grassmann kernels, and the cosine between two centres in their space (eq. 17, 19)."""

import numpy as np
from numpy.typing import NDArray

from analysis.m2dba.settings import Kernel
from analysis.progress import Progress, silent
from analysis.recording import Floats
from analysis.workers import workers

TILE_VECTORS = 450
"""Basis vectors a side, so that a tile's products stay in the processor's cache."""
FEW_PAIRS = 100
"""For so few, LAPACK on each pair is the quicker way."""
SMALLEST_PIVOT = 1e-4
"""Elimination loses as many digits as its smallest pivot has zeros."""


def kernel_matrix(
    first: Floats, second: Floats, kernel: Kernel, progress: Progress = silent
) -> Floats:
    """(m, r, n) and (k, r, n) bases → (m, k), in [0, 1]. A set against itself takes half the work.

    Binet–Cauchy is det(SᵢᵀSⱼ)², the product of the principal angles' cos². Projection is
    ‖SᵢᵀSⱼ‖² / r, their mean.
    """
    matrix, tile = np.empty((len(first), len(second))), max(1, TILE_VECTORS // first.shape[1])

    def fill_rows(start: int) -> None:
        rows = slice(start, start + tile)
        for other in range(start if second is first else 0, len(second), tile):
            columns = slice(other, other + tile)
            matrix[rows, columns] = _tile(first[rows], second[columns], kernel)
            if second is first and other != start:
                matrix[columns, rows] = matrix[rows, columns].T

    starts = range(0, len(first), tile)
    if matrix.size <= (2 * tile) ** 2:  # Starting threads would take longer.
        for start in starts:
            fill_rows(start)
        return matrix
    with workers() as pool:
        for start, _ in zip(starts, pool.map(fill_rows, starts), strict=True):
            progress(start / len(first), "Comparing subspaces")
    return matrix


def _tile(first: Floats, second: Floats, kernel: Kernel) -> Floats:
    rank = first.shape[1]
    if kernel != "projection" and len(first) * len(second) <= FEW_PAIRS:
        return np.linalg.det(first[:, None] @ second.mT) ** 2
    by_vector = np.ascontiguousarray(second.transpose(1, 2, 0))
    overlaps = (first.swapaxes(0, 1)[:, None] @ by_vector).reshape(rank, rank, -1)
    if kernel == "projection":
        values = np.einsum("rsp,rsp->p", overlaps, overlaps) / rank
    else:
        values, unsure = _squared_determinants(overlaps)
        rows, columns = np.divmod(np.flatnonzero(unsure), len(second))
        values[unsure] = np.linalg.det(first[rows] @ second[columns].mT) ** 2
    return values.reshape(len(first), len(second))


def _squared_determinants(matrices: Floats) -> tuple[Floats, NDArray[np.bool_]]:
    """Of (r, r, pairs), which it overwrites; and which of them met too small a pivot.

    Doolittle's LU on all pairs at once is twice as fast as LAPACK on each, but exchanges no rows.
    """
    lu = matrices
    with np.errstate(all="ignore"):
        for k in range(1, len(lu)):
            lu[k:, k - 1] /= lu[k - 1, k - 1]
            lu[k, k:] -= np.einsum("jp,jip->ip", lu[k, :k], lu[:k, k:])
            lu[k + 1 :, k] -= np.einsum("ijp,jp->ip", lu[k + 1 :, :k], lu[:k, k])
        pivots = np.einsum("kkp->kp", lu)
        return pivots.prod(axis=0) ** 2, ~(np.abs(pivots[:-1]) > SMALLEST_PIVOT).all(axis=0)


def centred(kernel: Floats) -> Floats:
    """The kernel matrix of the same points, with their mean at the origin."""
    return kernel - kernel.mean(axis=0) - kernel.mean(axis=1)[:, None] + kernel.mean()


def unit_weights(weights: Floats, own: Floats) -> Floats:
    """α / √(αᵀKα), for each α along the last axis: the direction of its centre."""
    return weights / np.sqrt(np.sum(weights @ own * weights, axis=-1, keepdims=True))


def cosine(first: Floats, mutual: Floats, second: Floats) -> Floats:
    """The health index, from `unit_weights` and the mutual kernel matrix."""
    return np.clip(np.sum(first @ mutual * second, axis=-1), 0, 1)
