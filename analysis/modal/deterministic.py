"""Frequency-domain subspace identification of one band of frequency responses or free decays."""

import numpy as np

from analysis.modal.measurement import Curves
from analysis.modal.stabilisation import Poles
from analysis.modal.stochastic import block_matrix, principal_mixes

HANKEL_ROWS = 80
MOST_CHANNELS = 3
PULSE_STEPS = 2
"""So many steps after the impact are left out: the hammer may still be in contact."""
ABOVE_NOISE = 4.0


class DeterministicSubspace:
    """The band's models of every order, by McKelvey's method. Two orders describe one mode.

    The band's lines go once round the unit circle, at z. Once the input's part is projected out
    of the responses times 1, z, z², …, what is left spans the modes' observability matrix.
    """

    def __init__(self, curves: Curves, block_rows: int | None = None) -> None:
        from scipy.fft import ifft

        self.curves, hertz, weights = curves, curves.hertz, curves.weights
        count, repeats, channels = curves.values.shape
        flat = (curves.values * weights[:, None, None]).reshape(-1, channels)
        mixing = principal_mixes((flat.T @ flat.conj()).real / len(flat), MOST_CHANNELS)
        mixed = (flat @ mixing.T).reshape(count, repeats, -1)
        self._start, self._width = hertz[0], (hertz[1] - hertz[0]) * len(hertz)
        self._mixes = len(mixing)
        rows = max(2, min(block_rows or HANKEL_ROWS // self._mixes, len(hertz) // 4))

        block, steps = np.arange(rows), np.arange(-PULSE_STEPS, rows + PULSE_STEPS)
        own = ifft(mixed.mT @ mixed.conj(), axis=0)[block[:, None] - block]
        cross = ifft(mixed * weights[:, None, None], axis=0)[block[:, None] - steps]
        cross = cross.transpose(2, 0, 3, 1).reshape(repeats, rows * self._mixes, -1)
        inputs = ifft(weights**2)[steps[:, None] - steps]
        inputs += 1e-12 * inputs[0, 0] * np.eye(len(steps))
        explained = np.sum(cross @ np.linalg.solve(inputs, cross.conj().mT), axis=0)
        powers, vectors = np.linalg.eigh(block_matrix(own) - explained)
        self._observability = vectors[:, ::-1]
        noise = max(ABOVE_NOISE * np.quantile(powers, 0.3), 1e-10 * powers[-1])
        self.least_order = 2 * int(np.sum(powers > noise))
        self.most_order = 2 * (len(powers) - self._mixes)

    def poles(self, order: int) -> Poles:
        """Their shapes are over the mixes of channels, and serve only to tell poles apart."""
        basis = self._observability[:, : order // 2]
        upper, lower = basis[: -self._mixes], basis[self._mixes :]
        gram = upper.conj().T @ upper + 1e-12 * np.eye(basis.shape[1])
        values, vectors = np.linalg.eig(np.linalg.solve(gram, upper.conj().T @ lower))
        turns = np.log(np.abs(values).clip(1e-30)) + 1j * (np.angle(values) % (2 * np.pi))
        hertz = turns * self._width / (2 * np.pi) + 1j * self._start
        return Poles(order, hertz, (basis[: self._mixes] @ vectors).T)
