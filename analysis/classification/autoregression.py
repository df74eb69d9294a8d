"""AR and ARX models, fitted by least squares to many windows at once.

    y(t) = a₁·y(t−1) + … + a_na·y(t−na) + b₁·u(t−nk) + … + b_nb·u(t−nk−nb+1) + e(t)

The orders are MATLAB's; the signs are those of the regression, so MATLAB's A holds −a.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.recording import Floats

Integers = NDArray[np.integer[Any]]

RIDGE = 1e-13
"""Relative. It lets a noiseless sine, which has no unique model, be solved."""


class Orders(NamedTuple):
    na: int
    nb: int = 0
    """0 for an AR model."""
    nk: int = 0

    @property
    def coefficients(self) -> int:
        return self.na + self.nb

    @property
    def longest_lag(self) -> int:
        return max(self.na, self.nk + self.nb - 1)

    @property
    def shortest_window(self) -> int:
        """Gives two equations for each coefficient."""
        return self.longest_lag + 2 * self.coefficients

    def __str__(self) -> str:
        return f"ARX({self.na}, {self.nb}, {self.nk})" if self.nb else f"AR({self.na})"


def fit_coefficients(outputs: Floats, inputs: Floats | None, orders: Orders) -> Floats:
    """(..., samples) → (..., na + nb): a₁ … a_na, b₁ … b_nb. `inputs` is broadcast."""
    products = lagged_products(outputs, inputs, orders)
    return np.linalg.solve(products[..., 1:, 1:], products[..., 1:, :1])[..., 0]


def lagged_products(outputs: Floats, inputs: Floats | None, orders: Orders) -> Floats:
    """ZᵀZ, where Z has a row y(t), …, y(t−na), u(t−nk), …, u(t−nk−nb+1) for each whole t.

    Z is never built. Were the signals padded with zeros, each product would depend only on the
    difference of its lags; so take those few sums, less the rows that reach into the padding.
    """
    output_lags = np.arange(orders.na + 1)
    products = _padded_products(outputs, output_lags, outputs, output_lags)
    edges = _edge_rows(outputs, output_lags, orders.longest_lag)
    if inputs is not None:
        input_lags = orders.nk + np.arange(orders.nb)
        cross = _padded_products(outputs, output_lags, inputs, input_lags)
        own = _padded_products(inputs, input_lags, inputs, input_lags)
        own = np.broadcast_to(own, (*cross.shape[:-2], orders.nb, orders.nb))
        products = np.block([[products, cross], [cross.mT, own]])
        input_edges = _edge_rows(inputs, input_lags, orders.longest_lag)
        input_edges = np.broadcast_to(input_edges, (*edges.shape[:-1], orders.nb))
        edges = np.concatenate([edges, input_edges], axis=-1)
    diagonal = np.arange(products.shape[-1])
    products[..., diagonal, diagonal] *= 1 + RIDGE
    return products - edges.mT @ edges


def _padded_products(x: Floats, x_lags: Integers, y: Floats, y_lags: Integers) -> Floats:
    """Σₜ x(t−i)·y(t−j) for each pair of lags."""
    shifts = y_lags - x_lags[:, None]
    if x is y:
        shifts = np.abs(shifts)
    length = x.shape[-1]
    sums = [
        np.vecdot(x[..., max(0, s) : length + min(0, s)], y[..., max(0, -s) : length - max(0, s)])
        for s in range(shifts.min(), shifts.max() + 1)
    ]
    return np.stack(sums, axis=-1).take(shifts - shifts.min(), axis=-1)


def _edge_rows(x: Floats, lags: Integers, longest: int) -> Floats:
    """The rows for t before `longest`, and after the last sample."""
    ends = np.concatenate(
        [x[..., -longest:], np.zeros((*x.shape[:-1], longest)), x[..., :longest]], -1
    )
    return ends.take(np.arange(longest, 3 * longest)[:, None] - lags, axis=-1)
