"""The poles that hold over many model orders, and which of those are resonances."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np
from numpy.typing import NDArray

from analysis.modal.bands import Band
from analysis.modal.modes import mac
from analysis.recording import Floats
from analysis.spectra import CrossSpectra, Transforms

SAME_POLE = 0.35
"""The most that one pole differs between orders: its move in half-bandwidths, plus 1 − MAC."""
LEAST_PROMINENCE = 2.5
"""A sharp edge gives 2: its top over the mean of its two sides."""


@dataclass(frozen=True, eq=False)
class Poles:
    """One model order's."""

    order: int
    values: Transforms
    """f·(−ζ + i√(1 − ζ²)), in Hz."""
    shapes: Transforms


@dataclass(frozen=True, eq=False)
class StablePoles:
    values: Transforms
    """The median over the orders."""
    shapes: Transforms
    orders: NDArray[np.intp]
    """The model whose pole is the most typical, which `shapes` and `typical` come from."""
    typical: Transforms


def distances(first: Poles, second: Poles) -> Floats:
    """Of each pole from each. Below `SAME_POLE`, two are one."""
    width = np.minimum(np.abs(first.values.real)[:, None], np.abs(second.values.real)) + 1e-12
    return (
        np.abs(first.values[:, None] - second.values) / width + 1 - mac(first.shapes, second.shapes)
    )


def stable_poles(models: Sequence[Poles]) -> StablePoles:
    """Each group of poles that is found in half of the models or more."""
    values = np.concatenate([model.values for model in models])
    shapes = np.concatenate([model.shapes for model in models])
    orders = np.concatenate([np.full(len(model.values), model.order) for model in models])
    if not len(values):
        return StablePoles(values, shapes, orders, values)
    every = Poles(0, values, shapes)
    distance = distances(every, every)
    closeness = np.where(distance < SAME_POLE, 2 - distance / SAME_POLE, 0) * (values.real < 0)
    support = np.maximum.reduceat(closeness, np.unique(orders, return_index=True)[1], axis=1)
    free, medians, centres = values.real < 0, [], []
    for centre in np.argsort(-support.sum(axis=1)):
        if not free[centre]:
            continue
        near = np.flatnonzero(closeness[centre] * free)
        if 2 * len(near) < len(models):
            continue
        near = near[np.argsort(-closeness[centre, near])]
        group = near[np.unique(orders[near], return_index=True)[1]]
        if 2 * len(group) >= len(models):
            free[group] = False
            parts = values[group].real.tolist(), values[group].imag.tolist()
            medians.append(complex(*map(median, parts)))
            centres.append(centre)
    return StablePoles(
        np.array(medians, complex), shapes[centres], orders[centres], values[centres]
    )


def is_peak(pole: complex, spectra: CrossSpectra, band: Band) -> bool:
    """Whether, in the best mix of the channels, the power at the pole stands above its flanks.

    A resonance stands about ten times higher, even where a stronger neighbour hides it in every
    channel. The poles that describe a drive's slope or edge do not stand out.
    """
    from scipy.linalg import eigh

    lines = slice(band.first, band.last + 1)
    hertz, density = spectra.hertz[lines], spectra.density[lines]
    half = max(-pole.real, spectra.hertz[1])

    def mean(*ranges: tuple[float, float]) -> Transforms:
        ends = np.searchsorted(hertz, pole.imag + half * np.array(ranges))
        sums = [density[start:stop].sum(axis=0, dtype=complex) for start, stop in ends]
        return np.sum(sums, axis=0) / max(1, np.sum(np.diff(ends)))

    peak, room = mean((-0.7, 0.7)), min(pole.imag - hertz[0], hertz[-1] - pole.imag) / half
    # The farther flanks see past a close neighbour.
    for near, far in [(2, 6), (6, 14)] if room > 10 else [(2, 6)]:
        flanks = mean((-far, -near), (near, far))
        floor = np.diag(1e-4 * np.diag(peak + flanks).real + 1e-150)
        if flanks.any() and eigh(peak, flanks + floor, eigvals_only=True)[-1] > LEAST_PROMINENCE:
            return True
    return False
