"""What lets a user judge one recording's modes: the stabilisation diagram, and the fit."""

from dataclasses import asdict, dataclass

import numpy as np

from analysis.modal.fitting import smooth_terms
from analysis.modal.identification import (
    HEAVY_DAMPING,
    Flags,
    band_subspace,
    model_orders,
    searched_bands,
    summary_key,
)
from analysis.modal.measurement import Measurement, measure, summed_power
from analysis.modal.modes import Modes
from analysis.modal.settings import ModalSettings
from analysis.modal.stabilisation import SAME_POLE, distances
from analysis.progress import Progress, silent
from analysis.recording import Floats, Recording, Summary

MOST_ORDERS_DRAWN = 30
MOST_LINES_DRAWN = 1500
BACKGROUND_TERMS = 6
"""Few, so that a mode which is missing shows as a peak that the fit does not follow."""


@dataclass(frozen=True, eq=False)
class StabilisationDiagram:
    """Every pole of every model order, and the spectrum to draw behind them."""

    frequency: Floats
    order: Floats
    stable: Flags
    """Whether the order before has the same pole, in frequency, damping and shape."""
    hertz: Floats
    power: Floats


@dataclass(frozen=True, eq=False)
class ModalFit:
    hertz: Floats
    measured: Floats
    """(lines, responses): a PSD, a squared frequency response, or a free decay's energy density."""
    fitted: Floats


def stabilisation_diagram(
    recording: Recording, settings: ModalSettings | None = None, progress: Progress = silent
) -> StabilisationDiagram:
    chosen = settings or ModalSettings()

    def compute() -> Summary:
        measurement = measure(recording, chosen, progress)
        hertz, rows = measurement.spectra.hertz, [np.zeros((0, 3))]
        for band in searched_bands(measurement, chosen):
            progress(1.0, "Stabilisation diagram")
            subspace = band_subspace(measurement, band, chosen)
            top = model_orders(subspace, chosen)[-1]
            before = subspace.poles(2)
            for order in range(top, 2, -2 * -(-top // (2 * MOST_ORDERS_DRAWN)))[::-1]:
                poles = subspace.poles(order)
                values, stable = poles.values, (distances(poles, before) < SAME_POLE).any(axis=1)
                own = (values.imag >= hertz[band.low]) & (values.imag < hertz[band.high])
                points = np.c_[np.abs(values), np.full(len(values), order), stable]
                rows.append(
                    points[own & (values.real < 0) & (-values.real < HEAVY_DAMPING * points[:, 0])]
                )
                before = poles
        frequency, orders, held = np.concatenate(rows).T
        lines = _searched_lines(measurement, chosen)
        curve = _thinned(hertz[lines], summed_power(measurement.spectra)[lines])
        return asdict(StabilisationDiagram(frequency, orders, held > 0, *curve))

    key = f"stabilisation {summary_key(recording, chosen)}"
    return StabilisationDiagram(**recording.summary(key, compute))


def modal_fit(
    recording: Recording,
    modes: Modes,
    settings: ModalSettings | None = None,
    progress: Progress = silent,
) -> ModalFit:
    """The measurement, and the nearest that these poles and a smooth background come to it."""
    chosen = settings or ModalSettings()

    def compute() -> Summary:
        measurement = measure(recording, chosen, progress)
        lines = _searched_lines(measurement, chosen)
        hertz = measurement.spectra.hertz[lines]
        if not len(hertz):
            return asdict(ModalFit(hertz, *np.zeros((2, 0, len(recording.responses)))))
        fit = _fit_power if measurement.curves is None else _fit_curves
        return asdict(ModalFit(*_thinned(hertz, *fit(measurement, lines, modes))))

    key = f"modal fit {summary_key(recording, chosen)} {modes.poles.tolist()}"
    return ModalFit(**recording.summary(key, compute))


def _fit_curves(measurement: Measurement, lines: slice, modes: Modes) -> tuple[Floats, Floats]:
    curves = measurement.curves
    assert curves is not None
    hertz, values, weights = curves.hertz[lines], curves.values[lines], curves.weights[lines, None]
    fractions = 1 / (1j * hertz[:, None] - modes.poles + curves.decay)
    basis = np.c_[fractions, smooth_terms(hertz)[:, :BACKGROUND_TERMS]]
    residues = np.linalg.lstsq(basis * weights, values.reshape(len(hertz), -1) * weights)[0]
    fitted = (basis @ residues).reshape(values.shape)
    return np.mean(np.abs(values) ** 2, axis=1), np.mean(np.abs(fitted) ** 2, axis=1)


def _fit_power(measurement: Measurement, lines: slice, modes: Modes) -> tuple[Floats, Floats]:
    """A PSD is the real part of a sum of partial fractions. Its noise is in proportion to it."""
    from scipy.ndimage import uniform_filter1d

    hertz, power = measurement.spectra.hertz[lines], measurement.spectra.power[lines].astype(float)
    fractions = 1 / (1j * hertz[:, None] - modes.poles)
    basis = np.c_[fractions.real, fractions.imag, smooth_terms(hertz)[:, :BACKGROUND_TERMS]]
    levels = uniform_filter1d(power, 9, axis=0).clip(1e-150)
    fitted = [
        basis
        @ np.linalg.lstsq(basis * (level.min() / level)[:, None], own * level.min() / level)[0]
        for own, level in zip(power.T, levels.T, strict=True)
    ]
    return power, np.transpose(fitted)


def _searched_lines(measurement: Measurement, settings: ModalSettings) -> slice:
    bands = searched_bands(measurement, settings)
    return slice(max(1, bands[-1].low), bands[0].high + 1) if bands else slice(0)


def _thinned(*curves: Floats) -> list[Floats]:
    """Means of neighbouring lines, over a width that grows with frequency as a peak's does."""
    count = len(curves[0])
    if count <= MOST_LINES_DRAWN:
        return list(curves)
    starts = np.unique(
        (np.linspace(0, 1, MOST_LINES_DRAWN, endpoint=False) ** 2 * count).astype(int)
    )
    widths = np.diff(starts, append=count)
    return [(np.add.reduceat(curve, starts).T / widths).T for curve in curves]
