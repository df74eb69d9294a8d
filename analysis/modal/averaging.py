"""One state's modes, from those of its recordings."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from analysis.modal.matching import pair_modes
from analysis.modal.modes import Modes, mac, normalised
from analysis.recording import Floats
from analysis.spectra import Transforms

OUTLIER = 4.0
"""Standard deviations from the median, beyond which a value is left out of the mean."""
NORMAL_MAD = 0.6745


def group_repeats(repeats: Sequence[Modes]) -> NDArray[np.intp]:
    """(modes, recordings): where each distinct mode stands in each recording, or −1."""
    distinct = max(repeats, key=len)
    for modes in repeats:
        unmatched = np.setdiff1d(np.arange(len(modes)), pair_modes(modes, distinct))
        distinct = Modes.joined([distinct, modes[unmatched]])
    groups = np.column_stack([pair_modes(modes, distinct) for modes in repeats])
    return groups[(groups >= 0).any(axis=1)]


def averaged(repeats: Sequence[Modes], groups: NDArray[np.intp]) -> Modes:
    """Each group's mean. Its error is never less than the recordings' own scatter shows."""
    means = [repeats[0][:0]]
    for group in groups:
        members = Modes.joined([m[[n]] for m, n in zip(repeats, group, strict=True) if n >= 0])
        members = members[_usual(members.frequency, members.frequency_error)]
        frequency, frequency_error = _mean(members.frequency, members.frequency_error)
        damping, damping_error = _mean(members.damping, members.damping_error)
        shape, shape_error = _mean_shape(members)
        means.append(Modes(frequency, damping, shape, frequency_error, damping_error, shape_error))
    return Modes.joined(means)


def _usual(values: Floats, errors: Floats) -> NDArray[np.bool_]:
    """Fewer than five values cannot show which of them is out."""
    departures = np.abs(values - np.median(values))
    spread = np.hypot(np.median(departures) / NORMAL_MAD, errors)
    return (departures <= OUTLIER * spread) | (len(values) < 5)


def _mean_shape(members: Modes) -> tuple[Transforms, Floats]:
    """The shape with the largest sum of MACs with the members'."""
    shape = normalised(np.linalg.svd(members.shapes, full_matrices=False)[2][:1])
    scatter = np.sum(1 - mac(shape, members.shapes)) / max(1, len(members) - 1)
    return shape, np.sqrt([max(scatter, np.mean(members.shape_error**2)) / len(members)])


def _mean(values: Floats, errors: Floats) -> tuple[Floats, Floats]:
    """DerSimonian and Laird's: scatter that the errors do not explain is added to each of them."""
    weights = errors.clip(1e-9 * values.max()) ** -2
    if len(values) > 1:
        excess = weights @ (values - np.average(values, weights=weights)) ** 2 - (len(values) - 1)
        between = max(0, excess) / (weights @ (1 - weights / weights.sum()))
        weights = 1 / (1 / weights + between)
    return np.array([np.average(values, weights=weights)]), np.array([weights.sum() ** -0.5])
