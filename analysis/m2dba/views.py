"""How the states lie relative to each other, and not only to the baseline."""

import numpy as np

from analysis.m2dba.health import M2dbaResult
from analysis.m2dba.kernels import centred, cosine, kernel_matrix, unit_weights
from analysis.m2dba.sizes import shares, spread
from analysis.progress import Progress, portion, silent
from analysis.recording import Floats

MAP_SEGMENTS = 180


def index_matrix(result: M2dbaResult, progress: Progress = silent) -> Floats:
    """(states, states): the health index between every two. Only support vectors take part."""
    count = len(result.states)
    bases, units = [], []
    for state in result.states:
        weights = result.spheres[state.name].weights
        bases.append(state.bases[weights > 0])
        units.append(unit_weights(weights, state.own)[weights > 0])
    matrix = np.eye(count)
    matrix[0] = list(result.health_index.values())
    for row in range(1, count - 1):
        part = portion(progress, (row - 1) / (count - 2), row / (count - 2))
        kernel = kernel_matrix(bases[row], np.concatenate(bases[row + 1 :]), result.kernel, part)
        for column, mutual in enumerate(_split(kernel.T, bases[row + 1 :]), row + 1):
            matrix[row, column] = cosine(units[column], mutual, units[row])
    return np.maximum(matrix, matrix.T)


def segment_map(result: M2dbaResult) -> dict[str, Floats]:
    """Each state's (segments, 2), on the first two principal axes of the kernel's space."""
    counts = shares([len(state.bases) for state in result.states], MAP_SEGMENTS)
    chosen = [s.bases[spread(n, len(s.bases))] for s, n in zip(result.states, counts, strict=True)]
    bases = np.concatenate(chosen)
    values, vectors = np.linalg.eigh(centred(kernel_matrix(bases, bases, result.kernel)))
    points = vectors[:, :-3:-1] * np.sqrt(np.maximum(0, values[:-3:-1]))
    # An axis has no sign of its own: put the baseline at the lower left.
    points *= np.where(points[: counts[0]].mean(axis=0) > 0, -1, 1)
    return dict(zip(result.health_index, _split(points, chosen), strict=True))


def _split(rows: Floats, like: list[Floats]) -> list[Floats]:
    return np.split(rows, np.cumsum([len(part) for part in like])[:-1])
