"""What each kind of recording gives to identify modes from."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from analysis.lengths import longest_span
from analysis.modal.bands import Band, excited_lines
from analysis.modal.ring_down import with_its_impact
from analysis.modal.settings import ModalSettings
from analysis.progress import Progress, silent
from analysis.recording import Floats, Recording
from analysis.spectra import CrossSpectra, Transforms, cross_spectra
from analysis.taps import tap_samples, tap_spectra

Route = Literal["responses alone", "frequency responses", "taps with force", "free decays"]

MOST_VALUES = 1 << 20
"""In the matrix of cross spectra."""
FEWEST_LENGTHS = 3
"""Of the window, in a recording with a measured input: five half-overlapped windows."""
RINGING = 0.003
"""Of the first eighth's energy. A lone mode leaves that where its peak is seven lines wide."""
FORCE_NOISE = 6.0
"""Times the median magnitude of the force: four standard deviations of its noise."""
WEAK_INPUT = 1e-3
"""Where the input's power is below this part of its usual level, the responses say little."""


@dataclass(frozen=True, eq=False)
class Curves:
    """Frequency responses, or each free decay's spectrum."""

    hertz: Floats
    values: Transforms
    """(lines, repeats, responses)."""
    weights: Floats
    """(lines,): the inverse of the noise, but for a factor."""
    decay: float = 0.0
    """What the exponential window added to every half-bandwidth, in Hz."""
    deviations: Transforms | None = None
    """(lines, taps, responses): what each tap adds to the error of one averaged curve."""

    def within(self, band: Band) -> Self:
        """From an octave below the band's own modes. What lies lower is smooth by then."""
        lines = slice(max(1, band.first, band.low // 2), band.last + 1)
        return replace(
            self,
            hertz=self.hertz[lines],
            values=self.values[lines],
            weights=self.weights[lines],
            deviations=None if self.deviations is None else self.deviations[lines],
        )


@dataclass(frozen=True, eq=False)
class Measurement:
    spectra: CrossSpectra
    """Of the responses; where the input is known, as a white input would have made them."""
    first: int
    last: int
    """The excited band's lines."""
    curves: Curves | None = None


def route_of(recording: Recording, settings: ModalSettings) -> Route:
    return _route(with_its_impact(recording), settings)


def _route(recording: Recording, settings: ModalSettings) -> Route:
    with_input = recording.input_channel and settings.input_channel == "use"
    if recording.taps:
        return "taps with force" if with_input else "free decays"
    return "frequency responses" if with_input else "responses alone"


def measure(
    recording: Recording, settings: ModalSettings, progress: Progress = silent
) -> Measurement:
    recording = with_its_impact(recording)
    route = _route(recording, settings)
    if recording.taps:
        return _tapped(recording, route)
    spectra = cross_spectra(recording, window_length(recording), progress)
    if route == "frequency responses":
        longest = window_length(recording, FEWEST_LENGTHS)
        while (window := 2 * (len(spectra.hertz) - 1)) < longest and _outlasts(spectra, recording):
            spectra = cross_spectra(recording, min(4 * window, longest), progress)
        return _driven(spectra, recording)
    if recording.input_channel:
        responses = recording.columns(recording.responses)
        spectra = replace(spectra, density=spectra.density[:, responses][:, :, responses])
    return Measurement(spectra, *excited_lines(summed_power(spectra)))


def given_responses(hertz: Floats, values: Transforms) -> Measurement:
    """Lines are counted from 0 Hz, so those below the first are filled in, and never searched."""
    step = (hertz[-1] - hertz[0]) / (len(hertz) - 1)
    first = int(hertz[0] / step)
    hertz = hertz[0] + step * np.arange(-first, len(hertz))
    values = np.pad(values.reshape(len(values), 1, -1), [(first, 0), (0, 0), (0, 0)], "edge")
    curves = Curves(hertz, values.astype(complex), np.ones(len(hertz)))
    return Measurement(_spectra_of(hertz, curves.values), first, len(hertz) - 1, curves)


def window_length(recording: Recording, lengths: float = 8) -> int:
    """A power of two that fits so many times into the recording, and bounds the memory."""
    most = min(
        longest_span(recording) / lengths, 2 * MOST_VALUES / len(recording.channels) ** 2, 1 << 16
    )
    return 1 << int(np.log2(max(2, most)))


def summed_power(spectra: CrossSpectra) -> Floats:
    """Each channel counts alike, whatever its unit."""
    power = spectra.power.astype(float)
    return power @ (1 / power.mean(axis=0).clip(1e-150)) + 1e-150


def _outlasts(spectra: CrossSpectra, recording: Recording) -> bool:
    """Whether an impulse response rings on for an eighth of the window, which makes it leak."""
    *responses, index = recording.columns([*recording.responses, str(recording.input_channel)])
    drive = spectra.power[:, index, None].astype(float)
    response = spectra.density[:, responses, index] / (drive + 0.1 * drive.mean() + 1e-150)
    energy = np.fft.irfft(response, axis=0) ** 2
    # Only noise comes before the impulse, at the same distance from it.
    eighths = np.array([part.sum(axis=0) for part in np.array_split(energy, 8)])
    return bool(np.any(eighths[1] > 2 * eighths[-2] + RINGING * eighths[0]))


def _driven(spectra: CrossSpectra, recording: Recording) -> Measurement:
    *responses, index = recording.columns([*recording.responses, str(recording.input_channel)])
    power = spectra.power.astype(float) + 1e-150
    drive, outputs = power[:, index], power[:, responses]
    response = spectra.density[:, responses, index] / drive[:, None]
    noise = (outputs - np.abs(response) ** 2 * drive[:, None]).clip(1e-6 * outputs)
    weights = np.sqrt(drive / drive.max() / np.mean(noise / outputs.mean(axis=0), axis=1))
    first, last, fading = _input_band(drive)
    # Windows shorten the impulse response by their own overlap, which would add damping.
    impulse = np.fft.irfft(response * fading, axis=0)
    overlap = spectra.lag_window(np.abs(np.fft.fftfreq(len(impulse))))
    response = response + np.fft.rfft(impulse * (1 / overlap - 1)[:, None], axis=0)
    curves = Curves(spectra.hertz, response[:, None], weights)
    return Measurement(
        _spectra_of(spectra.hertz, (response * fading)[:, None]), first, last, curves
    )


def _tapped(recording: Recording, route: Route) -> Measurement:
    taps, samples = tap_spectra(recording), tap_samples(recording)
    responses = recording.columns(recording.responses)
    hertz, outputs, decay = taps.hertz, taps.transforms[responses].T, taps.decay / (2 * np.pi)
    if route == "free decays":
        spectra = _spectra_of(hertz, outputs)
        advance = np.exp(
            2j * np.pi * hertz[:, None] * _impacts(samples[..., responses]) / recording.rate
        )
        curves = Curves(hertz, outputs * advance[:, :, None], np.ones(len(hertz)), decay)
        return Measurement(spectra, 0, excited_lines(summed_power(spectra))[1], curves)

    # Noise beside the pulse would blur the start of the ring-down, which says the most.
    pulses = samples[:, :, recording.columns([str(recording.input_channel)])[0]]
    pulses = pulses - np.median(pulses, axis=1, keepdims=True)
    pulses *= np.abs(pulses) > FORCE_NOISE * np.median(np.abs(pulses), axis=1, keepdims=True)
    window = np.exp(-taps.decay * np.arange(pulses.shape[1]) / recording.rate)
    force = np.fft.rfft(pulses * window).T[:, :, None] * np.sqrt(2) / recording.rate
    energy = np.sum(np.abs(force) ** 2, axis=1, keepdims=True) + 1e-150
    response = np.sum(outputs * force.conj(), axis=1, keepdims=True) / energy
    deviations = (outputs - response * force) * force.conj() / energy
    curves = Curves(hertz, response, np.sqrt(energy / energy.max()).ravel(), decay, deviations)
    _, last, fading = _input_band(energy.ravel())
    return Measurement(_spectra_of(hertz, response * fading[:, None]), 0, last, curves)


def _input_band(power: Floats) -> tuple[int, int, Floats]:
    """Its first and last line, and (lines, 1) of gains that fall from 1 where it is weak."""
    first, last = excited_lines(power, to_noise=False)
    weak = WEAK_INPUT * np.quantile(power[first : last + 1], 0.9)
    last = min(last, int(np.flatnonzero(power >= weak)[-1]))
    return first, last, np.sqrt(power / (power + weak))[:, None]


def _spectra_of(hertz: Floats, values: Transforms) -> CrossSpectra:
    repeats = values.shape[1]
    return CrossSpectra(hertz, values.mT @ values.conj() / repeats, repeats)


def _impacts(taps: Floats) -> Floats:
    """The sample of each of (taps, samples, channels) that first has a third of its peak."""
    taps = taps - taps.mean(axis=1, keepdims=True)
    power = taps**2 @ (1 / np.mean(taps**2, axis=(0, 1)).clip(1e-150))
    return np.argmax(power >= power.max(axis=1, keepdims=True) / 9, axis=1)
