"""One recording's modes, found unaided."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from analysis.errors import AnalysisError
from analysis.modal.bands import FEWEST_LINES, Band, zoomed_bands
from analysis.modal.deterministic import DeterministicSubspace
from analysis.modal.fitting import fit_poles
from analysis.modal.measurement import Curves, Measurement, given_responses, measure, summed_power
from analysis.modal.merging import merged
from analysis.modal.modes import Modes
from analysis.modal.settings import ModalSettings
from analysis.modal.stabilisation import StablePoles, is_peak, stable_poles
from analysis.modal.stochastic import StochasticSubspace
from analysis.progress import Progress, silent
from analysis.recording import Recording, Summary
from analysis.spectra import CrossSpectra

ORDERS_TRIED = 8
MARGIN = 2
"""An octave."""
FEWEST_SAMPLES = 1024
"""Fifteen windows that give `FEWEST_LINES`."""
EDGE_HALF_BANDWIDTHS = 1.5
"""A resonance is known by its two flanks, so both must lie inside the band."""
SURE_DAMPING, UNSURE_DAMPING = 0.14, 0.33
"""Errors, as parts of the damping. Poles that fit noise have more than the first, and tones more
than the second. Between them, a pole is a mode if the record's shortness explains its error."""
FITTED_DAMPING = 0.18
"""The same limit for a pole that is fitted to frequency responses or free decays."""
HEAVY_DAMPING = 0.3
"""A pole damped more makes no peak, and is not offered to the user."""
LEAST_SHARE, LEAST_SHARE_UNSHAPED = 0.02, 0.15
"""Of the response at its own frequency. A weaker pole only mends the fit of a strong one. One
sensor needs more, since there no shape sets a weak mode apart."""

Flags = NDArray[np.bool_]
Subspace = StochasticSubspace | DeterministicSubspace


@dataclass(frozen=True, eq=False)
class Candidates:
    """Every pole that holds over the model orders."""

    modes: Modes
    clear: Flags
    """Which of them count as modes unless the user says otherwise."""


def identify_modes(
    recording: Recording, settings: ModalSettings | None = None, progress: Progress = silent
) -> Modes:
    """The natural frequencies, damping and shapes in one recording, in order of frequency."""
    found = candidate_modes(recording, settings, progress)
    return found.modes[found.clear]


def modes_of_responses(
    hertz: ArrayLike, responses: ArrayLike, settings: ModalSettings | None = None
) -> Modes:
    """The same from complex frequency responses, (lines, channels), at evenly spaced `hertz`."""
    lines, values = np.asarray(hertz, float), np.asarray(responses)
    if lines.ndim != 1 or values.shape[:1] != lines.shape or not np.iscomplexobj(values):
        raise AnalysisError(
            "Give complex responses as (lines, channels), with one frequency a line."
        )
    steps = np.diff(lines)
    if len(lines) <= FEWEST_LINES or lines[0] < 0 or np.ptp(steps) >= 0.01 * steps.min():
        raise AnalysisError(f"Give more than {FEWEST_LINES} frequencies, rising in even steps.")
    if not np.isfinite(values).all():
        raise AnalysisError("The frequency responses have NaN or infinity.")
    found = _candidates(given_responses(lines, values), settings or ModalSettings(), silent)
    return found.modes[found.clear]


def candidate_modes(
    recording: Recording, settings: ModalSettings | None = None, progress: Progress = silent
) -> Candidates:
    chosen = settings or ModalSettings()

    def compute() -> Summary:
        found = _candidates(measure(recording, chosen, progress), chosen, progress)
        return found.modes.arrays() | {"clear": found.clear}

    arrays = dict(recording.summary(f"modes {summary_key(recording, chosen)}", compute))
    clear = arrays.pop("clear")
    return Candidates(Modes(**arrays), clear)


def summary_key(recording: Recording, settings: ModalSettings) -> str:
    return repr((recording.channels, recording.input_channel, [*recording.taps], settings))


def why_no_modes(recordings: Sequence[Recording]) -> str:
    longest = max(recordings, key=lambda recording: recording.length)
    if not longest.taps and longest.length < FEWEST_SAMPLES:
        return (
            f"There is too little data to find modes: {longest.name} has {longest.length} usable "
            f"samples, and at least {FEWEST_SAMPLES} are needed. Record for longer."
        )
    return (
        "No modes were found: no resonance stands clear of the noise. Check that the structure is "
        "excited at its natural frequencies, within any band that you set, or record for longer."
    )


def searched_bands(measurement: Measurement, settings: ModalSettings) -> list[Band]:
    """A band that the user sets is modelled with a margin, since its neighbours reach into it."""
    hertz, low, high = measurement.spectra.hertz, measurement.first, measurement.last
    if settings.low_hz is not None:
        low = int(np.searchsorted(hertz, settings.low_hz))
    if settings.high_hz is not None:
        high = int(np.searchsorted(hertz, settings.high_hz, "right")) - 1
    first = min(low, max(measurement.first, low // MARGIN))
    last = max(high, min(measurement.last, high * MARGIN))
    if low >= high or last - first < FEWEST_LINES or not measurement.spectra.power[low:high].any():
        return []
    bands = zoomed_bands(summed_power(measurement.spectra), first, last)
    bands = [replace(band, low=max(band.low, low), high=min(band.high, high)) for band in bands]
    return [band for band in bands if band.low < band.high]


def band_subspace(measurement: Measurement, band: Band, settings: ModalSettings) -> Subspace:
    if measurement.curves is None:
        return StochasticSubspace(measurement.spectra, band, settings.block_rows)
    return DeterministicSubspace(measurement.curves.within(band), settings.block_rows)


def model_orders(subspace: Subspace, settings: ModalSettings) -> list[int]:
    """Those that a pole must hold over: from the least that describes the data, upwards."""
    span = 2 * (ORDERS_TRIED - 1)
    top = min(settings.max_order or subspace.least_order + 2 + span, subspace.most_order)
    orders = np.linspace(min(subspace.least_order + 2, top - span), top, ORDERS_TRIED)
    return sorted({max(2, int(order) // 2 * 2) for order in orders})


def _candidates(
    measurement: Measurement, settings: ModalSettings, progress: Progress
) -> Candidates:
    parts = [Candidates(Modes.none(measurement.spectra.density.shape[1]), np.zeros(0, bool))]
    for band in searched_bands(measurement, settings):
        progress(1.0, "Modes")
        parts.append(_band_candidates(measurement, band, settings))
    modes = Modes.joined([part.modes for part in parts])
    order = np.argsort(modes.frequency)
    return Candidates(modes[order], np.concatenate([part.clear for part in parts])[order])


def _band_candidates(measurement: Measurement, band: Band, settings: ModalSettings) -> Candidates:
    subspace = band_subspace(measurement, band, settings)
    stable = stable_poles([subspace.poles(order) for order in model_orders(subspace, settings)])
    if isinstance(subspace, StochasticSubspace):
        found = _from_responses(stable, subspace, measurement.spectra, band)
    else:
        found = _from_curves(stable, subspace.curves)
    modes = found.modes
    centre, half = modes.poles.imag, -modes.poles.real
    first, low, high, last = measurement.spectra.hertz[[band.first, band.low, band.high, band.last]]
    inside = np.minimum(centre - first, last - centre) > EDGE_HALF_BANDWIDTHS * half
    clear = found.clear & inside & (modes.damping <= settings.most_damping)
    ringing = (half > 0) & (modes.damping <= max(HEAVY_DAMPING, settings.most_damping))
    owned = (centre >= low) & (centre < high) & ringing
    return Candidates(modes[owned], clear[owned])


def _from_responses(
    stable: StablePoles, subspace: StochasticSubspace, spectra: CrossSpectra, band: Band
) -> Candidates:
    errors = np.zeros((2, len(stable.values)))
    for order in set(stable.orders):
        own = stable.orders == order
        errors[:, own] = subspace.standard_errors(order, stable.typical[own])
    modes = Modes.from_poles(stable.values, stable.shapes, *errors)
    # The Cramér–Rao bound of a lone mode's damping: 1 / √(decay rate × seconds).
    bound = 1 / np.sqrt(-2 * np.pi * stable.values.real * spectra.averages / spectra.hertz[1])
    clear = modes.damping_error < np.clip(4 * bound, SURE_DAMPING, UNSURE_DAMPING) * modes.damping
    clear[clear] = [is_peak(pole, spectra, band) for pole in stable.values[clear]]
    return Candidates(modes, clear)


def _from_curves(stable: StablePoles, curves: Curves) -> Candidates:
    # The fit's polynomial stands in for the poles that are too damped to make a peak.
    poles = stable.values[-stable.values.real < HEAVY_DAMPING * np.abs(stable.values)]
    if not len(poles):
        return Candidates(Modes.none(curves.values.shape[2]), np.zeros(0, bool))
    fit = merged(curves, fit_poles(curves, poles), FITTED_DAMPING)
    modes = Modes.from_poles(fit.poles + curves.decay, fit.shapes, fit.errors, fit.shape_errors)
    least = LEAST_SHARE if curves.values.shape[2] > 1 else LEAST_SHARE_UNSHAPED
    clear = (modes.damping_error < FITTED_DAMPING * modes.damping) & (fit.shares > least)
    return Candidates(modes, clear)
