"""A technician who taps the structure again and again, never twice alike."""

from dataclasses import dataclass

import numpy as np

from acquisition.backends.simulator.stack import Array
from acquisition.backends.simulator.structure import FILTER_DELAY_SAMPLES, anti_alias

PEAK_NEWTONS = 80.0
"""A tap has from half to twice this."""
WIDTH_SCATTER = 0.15
AIM_DEGREES = 4.0
PAUSE_SECONDS = (0.5, 0.9)
"""Before the first tap, and after each ring-down."""
BOUNCE_WIDTHS = (30.0, 150.0)
"""How many pulse widths later a bouncing hammer hits again."""
BOUNCE_STRENGTH = (0.2, 0.7)


@dataclass(frozen=True)
class Tap:
    seconds: float
    """When the impact begins in the stack's samples."""
    newtons: float
    double: bool


class HandHammer:
    def __init__(
        self, rate: float, ring_seconds: float, pulse_seconds: float, random: np.random.Generator
    ) -> None:
        self._rate, self._ring, self._width = rate, ring_seconds, pulse_seconds
        self._random = random
        self.taps: list[Tap] = []
        """Those made so far."""
        self._position = 0
        self._next = self._pause()
        self._pending = np.zeros((2, 0))

    def forces(self, samples: int, double_hits: float) -> Array:
        """(2, samples): the next newtons, along the mark and across it."""
        self._reserve(samples)
        while self._next < self._position + samples:
            self._tap(double_hits)
            self._next += round(self._ring * self._rate) + self._pause()
        forces, self._pending = np.split(self._pending, [samples], axis=1)
        self._position += samples
        return forces

    def _pause(self) -> int:
        return 1 + round(self._random.uniform(*PAUSE_SECONDS) * self._rate)

    def _reserve(self, samples: int) -> None:
        if (missing := samples - self._pending.shape[1]) > 0:
            self._pending = np.hstack([self._pending, np.zeros((2, missing))])

    def _tap(self, double_hits: float) -> None:
        uniform = self._random.uniform
        peak = PEAK_NEWTONS * 2 ** uniform(-1, 1)
        width = self._width * self._rate * (1 + uniform(-WIDTH_SCATTER, WIDTH_SCATTER))
        aim, delay = np.radians(uniform(-AIM_DEGREES, AIM_DEGREES)), uniform()
        double = bool(uniform() < double_hits)
        bounce, gap = double * uniform(*BOUNCE_STRENGTH), width * uniform(*BOUNCE_WIDTHS)
        # A half sine lasts a few samples, so it is made from its spectrum, free of aliases.
        length = 2 * int(gap + width + 2 * FILTER_DELAY_SAMPLES)
        cycles = np.arange(length // 2 + 1, dtype=np.float64) / length
        pulse = width / 2 * (np.sinc(cycles * width - 0.5) + np.sinc(cycles * width + 0.5))
        turn = -2j * np.pi * cycles
        hits = np.exp(turn * (delay + width / 2)) * (1 + bounce * np.exp(turn * gap))
        force = peak * np.fft.irfft(pulse * hits * anti_alias(cycles))
        start = self._next - self._position
        self._reserve(start + length)
        self._pending[:, start : start + length] += np.outer([np.cos(aim), np.sin(aim)], force)
        # The pulse's own filter delays it, and so does the converter's.
        seconds = (self._next + 2 * FILTER_DELAY_SAMPLES + delay) / self._rate
        self.taps.append(Tap(seconds, peak, double))
