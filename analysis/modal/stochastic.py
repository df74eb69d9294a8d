"""Covariance-driven stochastic subspace identification of one band, with canonical weighting."""

import numpy as np

from analysis.modal.bands import Band
from analysis.modal.stabilisation import Poles
from analysis.recording import Floats
from analysis.spectra import CrossSpectra, Transforms

HANKEL_ROWS = 108
MOST_BLOCK_ROWS = 108
MOST_CHANNELS = 8
"""More are mixed down to so many, which leaves room for more lags."""
NOISE_FLOOR = 1e-6
"""Added to each channel's variance, so that noise-free or doubled channels can be weighted."""


class StochasticSubspace:
    """The band's state-space models of every order, from one decomposition.

    The band's lines are taken as a whole spectrum, from 0 to half a lower rate. Its inverse
    transform gives the lag covariances R[k] of a signal that has the band's modes and no others.
    """

    def __init__(self, spectra: CrossSpectra, band: Band, block_rows: int | None = None) -> None:
        from scipy.linalg import solve_triangular

        density = spectra.density[band.first : band.last + 1]
        lines, mixing = len(density) - 1, principal_mixes(density.real.mean(axis=0), MOST_CHANNELS)
        self._start = float(spectra.hertz[band.first])
        self._width = float(spectra.hertz[band.last]) - self._start
        self._band = spectra.hertz[band.first : band.last + 1], density
        self._samples = 2 * lines * spectra.averages
        rows = block_rows or min(MOST_BLOCK_ROWS, round(HANKEL_ROWS / len(mixing)))
        self._rows = rows = max(2, min(rows, lines // 4))

        with_every_channel = _first_lags(density, 2 * rows + 1) @ mixing.T
        covariances = mixing @ with_every_channel
        # Exact for the lags that the errors need, on a grid far coarser than the lines.
        self._density = np.fft.fft(np.concatenate([covariances, covariances[:0:-1].mT]), axis=0)
        block = np.arange(rows)
        both_ways = np.concatenate([covariances[:rows], covariances[rows - 1 : 0 : -1].mT])
        future = _factor(block_matrix(both_ways[block[:, None] - block]))
        past = _factor(block_matrix(both_ways[block - block[:, None]]))
        window = spectra.lag_window(np.arange(2 * rows + 1) / (2 * lines))[:, None, None]
        covariances, with_every_channel = covariances / window, with_every_channel / window
        hankel = block_matrix(covariances[block[:, None] + block + 1])
        shifted = block_matrix(covariances[block[:, None] + block + 2])

        weighted = solve_triangular(future, hankel, lower=True)
        weighted = solve_triangular(past, weighted.T, lower=True)
        squares, right = np.linalg.eigh(weighted @ weighted.T)
        correlations = np.sqrt(squares[::-1].clip(1e-14))
        right = right[:, ::-1] / np.sqrt(correlations)
        left = weighted.T @ right / correlations
        self._future = solve_triangular(future, left, lower=True, trans="T")
        self._past = solve_triangular(past, right, lower=True, trans="T")
        # The model of order n is the leading n × n block.
        self._state = self._future.T @ shifted @ self._past
        self._output = block_matrix(with_every_channel[None, 1 : rows + 1]) @ self._past
        self._solved: dict[int, tuple[Transforms, Transforms]] = {}
        self.most_order = len(hankel)
        self.least_order = int(np.sum(correlations > 2 * np.sqrt(len(hankel) / self._samples)))
        """So many canonical correlations exceed the largest that noise alone would give."""

    def poles(self, order: int) -> Poles:
        values, vectors = self._eigenvectors(order)
        ringing = values.imag > 0
        hertz = np.log(values[ringing].astype(complex)) * self._width / np.pi + 1j * self._start
        return Poles(order, hertz, (self._output[:, :order] @ vectors[:, ringing]).T + 0j)

    def standard_errors(self, order: int, poles: Transforms) -> tuple[Floats, Floats]:
        """Of those poles' real or imaginary parts in Hz, and of their shapes at length 1.

        To first order, a pole's error is the sample covariance of two filtered signals: the past's
        estimate of the mode's state, and what the future's estimate then departs from the pole by.
        Its variance is the sum, over the lags, of the product of their autocovariances.
        """
        values, right = self._eigenvectors(order)
        wanted = np.exp((poles - 1j * self._start) * np.pi / self._width)
        chosen = np.abs(wanted[:, None] - values).argmin(axis=1)
        shape = (len(poles), self._rows, -1)
        future = (np.linalg.inv(right)[chosen] @ self._future[:, :order].T).reshape(shape)
        past = (self._past[:, :order] @ right[:, chosen]).T.reshape(shape)
        departure = np.pad(future, [(0, 0), (1, 0), (0, 0)]) + 0j
        departure[:, :-1] -= wanted[:, None, None] * future
        ahead, behind = self._autocovariance(departure), self._autocovariance(past.conj(), -1)
        variance = np.abs(np.sum(ahead * behind.conj(), axis=0)) / self._samples
        shapes = (self._output[:, :order] @ right[:, chosen]).T
        spread = self._shape_variances(shapes, poles, behind[self._rows].real)
        return np.sqrt(variance / 2) / np.abs(wanted) * self._width / np.pi, np.sqrt(spread)

    def _eigenvectors(self, order: int) -> tuple[Transforms, Transforms]:
        if order not in self._solved:
            self._solved[order] = np.linalg.eig(self._state[:order, :order])
        return self._solved[order]

    def _shape_variances(self, shapes: Transforms, poles: Transforms, states: Floats) -> Floats:
        """Vibration near a pole correlates by chance with the mode's state, of variance `states`.

        Its part across the shape is the error. But a weak mode's shape may be mostly that error,
        so the part along it counts too, where it exceeds what the mode's own vibration gives.
        """
        hertz, density = self._band
        whole, along = np.zeros((2, len(poles)))
        sizes = np.sum(np.abs(shapes) ** 2, axis=1).clip(1e-150)
        for index, (shape, pole) in enumerate(zip(shapes, poles, strict=True)):
            start, stop = np.searchsorted(hertz, pole.imag + pole.real * np.array([1, -1]))
            near = density[max(0, start - 1) : stop + 1].mean(axis=0, dtype=complex)
            whole[index], along[index] = np.trace(near).real, (shape.conj() @ near @ shape).real
        own = np.minimum(along * states / sizes**2, 2 * self._width / (np.pi * -poles.real))
        return np.abs(whole * states / sizes - own) / self._samples

    def _autocovariance(self, filters: Transforms, direction: int = 1) -> Transforms:
        """(lags, filters), within ± the block rows, of (filters, lags, mixes) over the signal."""
        size = len(self._density)
        gains = np.fft.ifft(filters, size, axis=1, norm="forward").swapaxes(0, 1)
        gains = gains[direction * np.arange(size)]
        spectra = np.sum((gains @ self._density) * gains.conj(), axis=2)
        return np.fft.ifft(spectra, axis=0)[np.arange(-self._rows, self._rows + 1)]


def _first_lags(density: Transforms, lags: int) -> Floats:
    """Of the inverse real transform. So few are quicker summed than by an FFT of awkward length."""
    lines = len(density) - 1
    terms = np.vander(np.exp(1j * np.pi * np.arange(lines + 1) / lines), lags, increasing=True)
    terms[[0, -1]] /= 2
    sums = (terms.T @ density.reshape(lines + 1, -1)).real
    return sums.reshape(lags, *density.shape[1:]) / lines


def _factor(covariance: Floats) -> Floats:
    """Cholesky's. The floor is raised past any negative variance that rounding has left."""
    floor = NOISE_FLOOR - 2 * min(0, np.linalg.eigvalsh(covariance)[0])
    return np.linalg.cholesky(covariance + floor * np.eye(len(covariance)))


def principal_mixes(covariance: Floats, most: int) -> Floats:
    """(mixes, channels): the strongest principal components of the standardised channels."""
    scales = 1 / np.sqrt(np.diag(covariance).astype(float).clip(1e-300))
    return np.linalg.eigh(covariance * scales * scales[:, None])[1][:, -most:].T * scales


def block_matrix(blocks: Floats) -> Floats:
    """(rows, columns, m, n) → (rows·m, columns·n)."""
    return blocks.swapaxes(1, 2).reshape(blocks.shape[0] * blocks.shape[2], -1)
