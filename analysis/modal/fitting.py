"""Poles refined on complex spectra, by weighted least squares with variable projection."""

from dataclasses import dataclass

import numpy as np

from analysis.modal.measurement import Curves
from analysis.recording import Floats
from analysis.spectra import Transforms

SMOOTH_TERMS = 12
"""Polynomials that stand for the modes outside the band, the pulse's shape and short delays."""
MOST_STEPS = 10
REWEIGHTED_STEPS = (0, 2)
SETTLED = 0.3
"""The fit ends when no pole moves by more than this part of its standard error."""
NOISE_STRETCHES = 16


@dataclass(frozen=True, eq=False)
class Fit:
    poles: Transforms
    shapes: Transforms
    errors: Floats
    """Of each pole's real or imaginary part, in Hz."""
    shape_errors: Floats
    """Of each shape at length 1."""
    shares: Floats
    """Each pole's part of the whole response at its own frequency."""
    residues: Transforms
    """(poles, repeats × responses), each column scaled by its noise."""
    misfit: Floats
    """(lines,): the power that is left over, weighted as the curves say."""


def fit_poles(curves: Curves, poles: Transforms) -> Fit:
    """Each curve ≈ Σ residue / (i·f − pole) + a polynomial, by Gauss–Newton over the poles.

    The weights are twice corrected from what is left over, so that a noisy channel, or a stretch
    that the model fits badly, counts for less.
    """
    from scipy.ndimage import uniform_filter1d

    hertz, weights = curves.hertz, curves.weights
    measured, smooth = curves.values.reshape(len(hertz), -1), smooth_terms(hertz)
    scales = 1 / np.linalg.norm(measured * weights[:, None], axis=0).clip(1e-150)
    for number in range(MOST_STEPS):
        step = _Step(hertz, measured * scales, weights, smooth, poles)
        # No move is over half the pole's distance from the axis, so that it stays stable.
        move = step.move * np.minimum(1, -0.5 * poles.real / np.abs(step.move).clip(1e-150))
        if number in REWEIGHTED_STEPS:
            power = np.abs(step.left_over) ** 2 + 1e-30
            columns, stretch = power.mean(axis=0), max(8, len(hertz) // NOISE_STRETCHES)
            weights = weights / np.sqrt(uniform_filter1d((power / columns).mean(axis=1), stretch))
            scales = scales / np.sqrt(columns)
        elif np.all(np.abs(move) < SETTLED * step.errors):
            break
        poles = poles + move
    residues = (step.residues / scales).reshape(len(poles), *curves.values.shape[1:])
    nearest = np.searchsorted(hertz, poles.imag).clip(0, len(hertz) - 1)
    whole = np.linalg.norm(measured[nearest] * scales, axis=1).clip(1e-150)
    return Fit(
        poles,
        np.linalg.svd(residues)[2][:, 0],
        _standard_errors(step, curves, weights[:, None] * scales, -poles.real),
        _shape_errors(step, scales, residues, curves, -poles.real),
        np.linalg.norm(step.residues, axis=1) / -poles.real / whole,
        step.residues,
        np.sum(np.abs(step.left_over) ** 2, axis=1) * (curves.weights / weights.clip(1e-150)) ** 2,
    )


def smooth_terms(hertz: Floats) -> Floats:
    """(lines, terms): Chebyshev polynomials in √f, which bend more at low frequencies."""
    root = np.sqrt(hertz)
    degree = min(SMOOTH_TERMS, len(hertz) // 8)
    return np.polynomial.chebyshev.chebvander(2 * (root - root[0]) / np.ptp(root) - 1, degree)


class _Step:
    """The best residues for these poles, and the move of the poles that would fit better."""

    def __init__(
        self, hertz: Floats, values: Transforms, weights: Floats, smooth: Floats, poles: Transforms
    ) -> None:
        fractions = 1 / (1j * hertz[:, None] - poles)
        basis = np.concatenate([fractions, smooth], axis=1) * weights[:, None]
        wanted = np.c_[fractions * basis[:, : len(poles)], values * weights[:, None]]
        adjoint = basis.conj().T
        self.gram = adjoint @ basis
        solution = _solve(self.gram, adjoint @ wanted)
        self.slopes, self.left_over = np.split(wanted - basis @ solution, [len(poles)], axis=1)
        self.residues = residues = solution[: len(poles), len(poles) :]

        overlap = self.slopes.conj().T @ self.slopes
        self.inverse = _solve(overlap * (residues.conj() @ residues.T), np.eye(len(poles)) + 0j)
        self.move = self.pulls(self.left_over[:, None])[:, 0]
        noise = self.left_over.T @ self.left_over.conj() / max(1, len(hertz) - basis.shape[1])
        spread = overlap * (residues.conj() @ noise @ residues.T)
        self.errors = np.sqrt(np.abs(np.diag(self.inverse @ spread @ self.inverse)) / 2)

    def pulls(self, changes: Transforms) -> Transforms:
        """(poles, changes): how far each of (lines, changes, columns) would move the poles."""
        seen = np.tensordot(self.slopes.conj(), changes, (0, 0))
        return self.inverse @ np.sum(seen * self.residues.conj()[:, None], axis=2)


def _standard_errors(step: _Step, curves: Curves, weights: Floats, half: Floats) -> Floats:
    """The largest of three: from even noise, from each line's own residual, and between taps."""
    by_line = (step.slopes.conj() * (step.left_over @ step.residues.conj().T)) @ step.inverse.T
    errors = np.maximum(step.errors, np.linalg.norm(by_line, axis=0) / np.sqrt(2))
    errors *= _window_factor(curves, half)
    repeats, channels = curves.values.shape[1:]
    if curves.deviations is not None:
        by_tap = step.pulls(curves.deviations * weights[:, None])
    else:
        seen = (step.slopes.conj().T @ step.left_over) * step.residues.conj()
        by_tap = step.inverse @ seen.reshape(-1, repeats, channels).sum(axis=2)
    if (count := by_tap.shape[1]) > 1:
        errors = np.maximum(errors, by_tap.std(axis=1, ddof=1) * np.sqrt(count / 2))
    return errors


def _shape_errors(
    step: _Step, scales: Floats, residues: Transforms, curves: Curves, half: Floats
) -> Floats:
    """The residues' error across their own direction, over their length."""
    count, repeats, channels = residues.shape
    noise = np.sum(np.mean(np.abs(step.left_over) ** 2, axis=0) / scales**2) / repeats
    gains = np.diag(_solve(step.gram, np.eye(len(step.gram)) + 0j)).real[:count]
    sizes = np.sum(np.abs(residues) ** 2, axis=(1, 2)).clip(1e-300)
    return np.sqrt(np.abs(gains * noise * (1 - 1 / channels) / sizes)) * _window_factor(
        curves, half
    )


def _window_factor(curves: Curves, half: Floats) -> Floats:
    """The exponential window leaves the noise at the start of the record, where the signal is."""
    lines = 4 * np.pi * curves.decay / (curves.hertz[1] - curves.hertz[0])
    return np.sqrt(np.maximum(1, lines * (half / (half + curves.decay)) ** 3))


def _solve(gram: Transforms, right: Transforms) -> Transforms:
    """Scaled, with a slight ridge: two poles, or a pole and the polynomial, may be near alike."""
    size = np.sqrt(np.diag(gram).real).clip(1e-150)[:, None]
    return np.linalg.solve(gram / size / size.T + 1e-11 * np.eye(len(gram)), right / size) / size
