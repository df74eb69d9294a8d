"""From a segment's samples to the singular vectors of its Hankel matrix (eq. 3–6)."""

from functools import lru_cache
from math import ceil

import numpy as np

from analysis.recording import Floats

CACHED_VALUES = 300_000
"""Pieces are taken in runs whose spectra stay in the processor's cache."""
FEWEST_PIECES = 128


def lag_covariances(segments: Floats, lags: int) -> Floats:
    """(segments, N, d) → (segments, lags, d, d): R[k] = Σₜ zₜ zₜ₊ₖᵀ / (N − k), less the mean.

    These sums are most of the method's cost, so they are taken by overlap-save, which is exact
    and needs one product of channels for each sample, where the equation has one for each lag.
    Each piece of `lags` − 1 samples is correlated with itself and the next, line by line.
    """
    count, length, channels = segments.shape
    piece = lags - 1
    pieces = ceil(length / piece)
    runs = ceil(pieces / max(FEWEST_PIECES, CACHED_VALUES // (2 * lags * channels)))
    run = ceil(pieces / runs)
    padded = np.zeros((channels, runs * run + 1, piece))
    samples = padded.reshape(channels, -1)[:, :length]
    # For each line: the channels' real parts and then their imaginary parts, piece by piece.
    spectra, with_next = np.empty((2, lags, 2 * channels, run + 1))
    by_channel = spectra.reshape(2 * lags, channels, -1).swapaxes(0, 1)
    flat, flat_with_next = spectra.reshape(lags, -1), with_next.reshape(lags, -1)
    products = np.zeros((count, lags, 2 * channels, 2 * channels))
    averaging = np.full(length, 1 / length)
    for segment, product in zip(segments, products, strict=True):
        samples[:] = segment.T
        samples -= (samples @ averaging)[:, None]
        for first in range(0, runs * run, run):
            taken = padded[:, first : first + run + 1].swapaxes(1, 2)
            np.matmul(_short_transform(piece), taken, out=by_channel)
            # A delay of half the transform's length turns the sign of every odd line.
            np.add(flat[::2, :-1], flat[::2, 1:], out=flat_with_next[::2, :-1])
            np.subtract(flat[1::2, :-1], flat[1::2, 1:], out=flat_with_next[1::2, :-1])
            product += spectra[..., :-1] @ with_next[..., :-1].swapaxes(1, 2)
    real, imag = slice(channels), slice(channels, None)
    cross = products[..., real, real] + products[..., imag, imag]
    cross = cross + 1j * (products[..., real, imag] - products[..., imag, real])
    return np.fft.irfft(cross, axis=1)[:, :lags] / (length - np.arange(lags))[:, None, None]


@lru_cache(maxsize=4)
def _short_transform(piece: int) -> Floats:
    """The DFT of a piece padded to twice its length, as a matrix: faster than FFTs this short."""
    lines = np.fft.rfft(np.eye(piece), 2 * piece).T
    return np.stack([lines.real, lines.imag], axis=1).reshape(-1, piece)


def hankel_matrices(covariances: Floats) -> Floats:
    """(segments, 2p − 1, d, d) → (segments, p·d, p·d), whose block (i, j) is R[i + j]."""
    count, lags, channels, _ = covariances.shape
    block = np.arange((lags + 1) // 2)
    size = len(block) * channels
    return covariances[:, block[:, None] + block].swapaxes(2, 3).reshape(count, size, size)


def singular_vectors(hankel: Floats, kept: int) -> tuple[Floats, Floats]:
    """The leading left singular vectors as rows, (segments, kept, p·d), and all the values."""
    vectors, values, _ = np.linalg.svd(hankel)
    return np.ascontiguousarray(vectors[:, :, :kept].swapaxes(1, 2)), values
