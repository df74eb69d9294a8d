"""Which of one measurement's modes is which of a reference's."""

import numpy as np
from numpy.typing import NDArray

from analysis.modal.modes import Modes, mac
from analysis.recording import Floats

OWN_SHIFT = 0.03
"""How far one mode typically moves apart from the others, as a part of its frequency."""
SHAPE_CHANGE = 0.05
"""The typical 1 − MAC of one mode in two states or mountings."""
UNMATCHED_COST = 3.5
"""Reached by a mode with its own shape that moved 17 % alone, or in place with a MAC near 0.4."""
MOST_SHIFT = 0.15
SURE_SHAPE = 0.05
"""A shape's error below this says nothing more of how well its mode is excited."""
IN_PLACE = 0.02
SAME_SHAPE = 0.8
"""A MAC from which two shapes over `FEWEST_SENSORS` are hardly alike by chance."""
FEWEST_SENSORS = 4
FARTHEST_SHIFT = 0.4


def match_modes(modes: Modes, reference: Modes, most_shift: float = MOST_SHIFT) -> NDArray[np.intp]:
    """For each reference mode, the index of the same mode in `modes`, or −1 if it is not there.

    Each common shift of all frequencies, up to `most_shift`, has its best one-to-one assignment.
    The cheapest is kept. A pair's cost grows with the shift that is left and with 1 − MAC, and
    has heavy tails in both, since damage moves a few modes far more than the rest.
    """
    return _assigned(modes, reference, _shape_cost(modes, reference, SHAPE_CHANGE), most_shift)


def _assigned(
    modes: Modes, reference: Modes, unlike: Floats, most_shift: float
) -> NDArray[np.intp]:
    from scipy.optimize import linear_sum_assignment

    matched = np.full(len(reference), -1, np.intp)
    if not len(modes) or not len(reference):
        return matched
    shifts = np.log(modes.frequency / reference.frequency[:, None])
    least = 0.0
    for common in [0.0, *shifts[(np.abs(shifts) < most_shift) & (unlike < UNMATCHED_COST / 2)]]:
        cost = np.log1p(((shifts - common) / OWN_SHIFT) ** 2) + unlike
        gain = np.minimum(cost - UNMATCHED_COST, 0)
        rows, columns = linear_sum_assignment(gain)
        total = gain[rows, columns].sum() + (common / most_shift) ** 2
        if total < least:
            least, matched[:] = total, -1
            matched[rows] = np.where(gain[rows, columns] < 0, columns, -1)
    return matched


def pair_modes(modes: Modes, reference: Modes) -> NDArray[np.intp]:
    """As `match_modes`, and those that it leaves over are paired by place alone or shape alone.

    A barely excited mode has a sure frequency but a poor shape. Under gross damage it is the shape
    that holds.
    """
    from scipy.optimize import linear_sum_assignment

    ours, theirs = (np.fmax(each.shape_error, SURE_SHAPE) for each in (reference, modes))
    # A strong mode stays strong, so it is not taken for a faint neighbour that looks like it.
    unlike = np.log1p(np.log(theirs / ours[:, None]) ** 2)
    unlike += _shape_cost(modes, reference, SHAPE_CHANGE + ours[:, None] ** 2 + theirs**2)
    matched = _assigned(modes, reference, unlike, MOST_SHIFT)
    shifts = np.log(modes.frequency / reference.frequency[:, None])
    common = np.median(
        shifts[matched >= 0, matched[matched >= 0]] if matched.max(initial=-1) >= 0 else 0
    )
    if modes.shapes.shape[1] == 1 and len(modes):
        # With no shape to vouch for it, a match must stay nearer to its mode than any other is.
        apart = np.abs(np.log(reference.frequency / reference.frequency[:, None]))
        np.fill_diagonal(apart, np.inf)
        reach = np.maximum(IN_PLACE, apart.min(axis=1, initial=np.inf) / 2)
        matched[np.abs(shifts[np.arange(len(reference)), matched] - common) > reach] = -1
    lost, new = np.flatnonzero(matched < 0), np.setdiff1d(np.arange(len(modes)), matched)
    own = np.abs(shifts[np.ix_(lost, new)] - common)
    distances = own / IN_PLACE
    if modes.shapes.shape[1] >= FEWEST_SENSORS:
        unlike = (1 - mac(reference.shapes[lost], modes.shapes[new])) / (1 - SAME_SHAPE)
        distances = np.minimum(distances, np.maximum(unlike, own / FARTHEST_SHIFT))
    rows, columns = linear_sum_assignment(np.minimum(distances, 1))
    same = distances[rows, columns] < 1
    matched[lost[rows[same]]] = new[columns[same]]
    return matched


def _shape_cost(modes: Modes, reference: Modes, usual: Floats | float) -> Floats:
    likeness = mac(reference.shapes, modes.shapes).clip(1e-6, 1)
    return np.log1p((1 / likeness - 1) / usual)
