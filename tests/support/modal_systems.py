"""Structures given by their modes, so that the right answer is known. No simulator code is used."""

from dataclasses import dataclass, replace

import numpy as np

from analysis import Recording


@dataclass(frozen=True, eq=False)
class ModalSystem:
    frequency: np.ndarray
    damping: np.ndarray
    shapes: np.ndarray
    """(modes, channels)."""
    participation: np.ndarray
    """(modes, sources). Source 0 is the shaker or the hammer."""
    rate: float = 4096.0

    @classmethod
    def drawn(cls, seed, modes=8, channels=6, damping=0.02, band=(80, 1400), sources=1, pair=None):
        """With `pair`, the middle two modes are that part of their frequency apart."""
        random = np.random.default_rng(seed)
        places = (np.arange(modes) + random.uniform(0.2, 0.8, modes)) / modes
        frequency = (band[0] ** 0.5 + places * (band[1] ** 0.5 - band[0] ** 0.5)) ** 2
        if pair:
            frequency[modes // 2] = frequency[modes // 2 - 1] * (1 + pair)

        def entries(columns):
            size = (modes, columns)
            return random.choice([-1, 1], size) * random.uniform(0.3, 1, size)

        ratios = damping * random.uniform(0.6, 1.4, modes)
        return cls(frequency, ratios, entries(channels), entries(sources))

    def softened(self, factors):
        return replace(self, frequency=self.frequency * factors)

    def response(self, hertz):
        """(lines, channels, sources): accelerance."""
        ratio = hertz[:, None] / self.frequency
        modal = -(ratio**2) / (1 - ratio**2 + 2j * self.damping * ratio)
        return (modal[:, None] * self.shapes.T) @ self.participation

    def shaken(self, seconds, seed=0, *, drive=None, noise=0.02, hum=0.0, force=False, **labels):
        """`drive` gives the amplitude at each frequency. `noise` and `hum` are parts of the rms."""
        random, count = np.random.default_rng(seed), round(seconds * self.rate)
        # The record is cut from a longer period, so that its ends do not meet.
        period = count + 8192
        hertz = np.fft.rfftfreq(period, 1 / self.rate)
        forces = np.fft.rfft(random.standard_normal((self.participation.shape[1], period))).T
        forces *= drive(hertz)[:, None] if drive else 1
        lines = np.einsum("lcs,ls->lc", self.response(hertz), forces)
        samples = np.fft.irfft(np.c_[lines, forces[:, 0]], period, axis=0)[:count]
        size = samples.std(axis=0)
        samples += noise * size * random.standard_normal(samples.shape)
        for harmonic in (1, 2, 3, 5, 7) if hum else ():
            turns = 50.013 * harmonic * np.arange(count) / self.rate + random.uniform()
            pickup = size * random.uniform(0.3, 1, len(size)) / harmonic**0.5
            samples += hum * np.outer(np.sin(2 * np.pi * turns), pickup)
        return self._recording(samples, force, labels)

    def tapped(self, taps=5, seed=0, *, ring=1.0, noise=1e-3, force=True, delay=0.0, **labels):
        """`noise` is a part of the peak. `delay` is the sound's way to a microphone, in seconds."""
        random, span = np.random.default_rng(seed), round(ring * self.rate)
        count = (taps + 1) * 2 * span
        hertz = np.fft.rfftfreq(count, 1 / self.rate)
        starts = (2 * np.arange(taps) + random.uniform(0, 0.3, taps)) * ring
        widths = 0.85 / self.rate * random.uniform(0.85, 1.15, taps)
        pulses = np.exp(-2j * np.pi * np.outer(hertz, starts + 0.01))
        pulses *= np.exp(-2 * (np.pi * np.outer(hertz, widths)) ** 2)
        pulse = pulses @ random.uniform(1, 2, taps)
        heard = self.response(hertz)[:, :, 0] * np.exp(-2j * np.pi * hertz * delay)[:, None]
        samples = np.fft.irfft(np.c_[heard * pulse[:, None], pulse], count, axis=0)
        samples += noise * np.abs(samples).max(axis=0) * random.standard_normal(samples.shape)
        spans = tuple((start, start + ring) for start in starts)
        return self._recording(samples, force, {"taps": spans} | labels)

    def _recording(self, samples, force, labels):
        names = [f"A{n + 1}" for n in range(self.shapes.shape[1])]
        if force:
            labels = {"input_channel": "Force"} | labels
            return Recording(samples, self.rate, channels=[*names, "Force"], **labels)
        return Recording(samples[:, :-1], self.rate, channels=names, **labels)


def band_limited(low, high):
    return lambda hertz: 1.0 * ((hertz >= low) & (hertz <= high))


def butterworth(high, order=8):
    return lambda hertz: 1 / np.sqrt(1 + (hertz / high) ** (2 * order))


def pink(hertz):
    return 1 / np.sqrt(1 + hertz / 20)


def errors(modes, frequency, damping, within=0.02):
    """Each true mode's relative errors (NaN if missed), its index, and how many modes are false.

    Modes are paired by their poles alone, one to one.
    """
    from scipy.optimize import linear_sum_assignment

    shift = modes.frequency / frequency[:, None] - 1
    distance = np.hypot(shift, 0.5 * (modes.damping - damping[:, None]))
    rows, columns = linear_sum_assignment(np.minimum(distance, within))
    near = distance[rows, columns] < within
    rows, columns = rows[near], columns[near]
    found = np.full((2, len(frequency)), np.nan)
    found[:, rows] = shift[rows, columns], modes.damping[columns] / damping[rows] - 1
    index = np.full(len(frequency), -1)
    index[rows] = columns
    return found[0], found[1], index, len(modes) - len(rows)
