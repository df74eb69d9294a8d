"""One resonance that a fit has shared between two poles."""

from dataclasses import replace

import numpy as np

from analysis.modal.fitting import Fit, fit_poles
from analysis.modal.measurement import Curves
from analysis.modal.modes import mac

OVERLAP = 0.65
"""The correlation of two poles' curves from which they make one peak. Two that are a bandwidth
apart have 0.71."""
ONE_SHAPE = 0.9
NOT_LINEAR = 3.5
"""The misfit under a peak, over that around it. Two true modes left at most 2.2 in simulation."""
OUT_OF_PHASE = 0.5
"""The sine of 30°. Two true modes of one shape move nearly with or against each other."""
LEADING_SHARE = 0.3
MOST_ROUNDS = 4


def merged(curves: Curves, fit: Fit, most_error: float) -> Fit:
    """The fit again, until no peak is shared. `most_error` is a part of a half-bandwidth.

    A joint's stiffness changes with the amplitude, so a real peak is not quite one pole's. A second
    pole of the same shape then improves the fit, but not to the level of the noise, or only
    with an odd phase. And a needless
    pole on a mode leaves both of them unsure.
    """
    start = fit.poles
    for _ in range(MOST_ROUNDS):
        needless = _needless(curves, fit, most_error)
        if not needless:
            break
        fit, start = fit_poles(curves, np.delete(fit.poles, needless)), np.delete(start, needless)
    # Either fit could be the right one, so their difference adds to the error. It adds at most
    # half of what a mode may have, or the mode would be lost.
    most = 0.5 * most_error * np.abs(fit.poles.real + curves.decay)
    added = np.minimum(np.abs(fit.poles - start) / 2, most)
    return replace(fit, errors=np.hypot(fit.errors, added))


def _needless(curves: Curves, fit: Fit, most_error: float) -> list[int]:
    """For each pole that shares its peak, the weaker pole that is most like it."""
    half = -fit.poles.real
    overlaps = 2 * np.sqrt(np.outer(half, half)) / np.abs(fit.poles[:, None] + fit.poles.conj())
    alike = mac(fit.shapes, fit.shapes) > ONE_SHAPE
    products = fit.residues.conj() @ fit.residues.T
    out_of_phase = np.abs(products.imag) > OUT_OF_PHASE * np.abs(products)
    free, needless = np.ones(len(half), bool), []
    for pole in np.argsort(-fit.shares):
        if not free[pole] or fit.shares[pole] < LEADING_SHARE:
            continue
        free[pole] = False
        near = free & (overlaps[pole] > OVERLAP)
        if near.any() and fit.errors[pole] < most_error * (half[pole] - curves.decay):
            near &= alike[pole] & (out_of_phase[pole] | _is_misfitted(curves, fit, pole))
        if near.any():
            needless.append(int(np.argmax(overlaps[pole] * near)))
            free[near] = False
    return needless


def _is_misfitted(curves: Curves, fit: Fit, pole: int) -> bool:
    reach = max(-2 * fit.poles[pole].real, 4 * (curves.hertz[1] - curves.hertz[0]))
    distances = np.abs(curves.hertz - fit.poles[pole].imag) / reach
    under, around = fit.misfit[distances < 1], fit.misfit[distances < 20]
    return bool(len(under) and under.mean() > NOT_LINEAR * np.median(around))
