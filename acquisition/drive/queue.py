"""The drive as it is queued: silent, ramped up, held under the voltage limit, and faded out."""

import math

import numpy as np

from acquisition.device import Volts
from acquisition.drive.waveforms import Source

LEAD_SECONDS = 0.45
"""The most that is queued. Samples cannot be taken back, so this delays every fade."""
CUT_SECONDS = 0.05
RAMP_SECONDS = 0.3
TAIL_SECONDS = 0.05
"""Zeros that flush the output's filter."""
NEAR_ZERO = 0.05
"""Of the drive's rms."""


class DriveQueue:
    """Positions count output samples from the start.

    Whatever is queued ends at a zero of the signal. An output holds its last sample when it runs
    dry, so a program that freezes leaves 0 V, not a steady voltage across the shaker's coil.
    """

    def __init__(self, source: Source, rate: float, limit: float) -> None:
        self._source, self._rate, self._limit = source, rate, limit
        self._ramp = round(RAMP_SECONDS * rate)
        self._ready: Volts = np.zeros(0)
        self._written = 0
        self._rise_at = self._fade_at = math.inf
        self._generated = 0
        self.volts_rms = 0.0

    @property
    def silent(self) -> bool:
        """The drive has not yet reached the output."""
        return self._generated <= self._rise_at

    @property
    def seconds_at_level(self) -> float:
        """Negative until the ramp is over."""
        return (self._generated - self._rise_at - self._ramp) / self._rate

    @property
    def faded(self) -> bool:
        end = self._fade_at + self._ramp + TAIL_SECONDS * self._rate
        return self._rise_at == math.inf or self._generated >= end

    def ramp_up(self) -> None:
        self._rise_at = min(self._rise_at, self._written)

    def fade_out(self, after_seconds: float = 0.0) -> None:
        """That long from now, or as soon after as the queue allows."""
        wanted = max(self._written, self._generated + after_seconds * self._rate)
        self._fade_at = min(self._fade_at, wanted)

    def top_up(self, generated: int) -> Volts:
        """The samples that refill the queue, now that `generated` have left it."""
        self._generated = generated
        most = generated + math.ceil(LEAD_SECONDS * self._rate) - self._written
        if most <= 0:
            return np.zeros(0)
        if self._rise_at == math.inf:
            self._written += most
            return np.zeros(most)
        if len(self._ready) < most:
            self.make_ahead(most)
        volts = self._ended_at_zero(self._under_envelope(self._ready[:most]))
        self._ready = self._ready[len(volts) :]
        self._written += len(volts)
        return volts

    def make_ahead(self, samples: int = 0) -> None:
        """Called just after a write, when there is most time to spare."""
        while len(self._ready) < max(samples, LEAD_SECONDS * self._rate):
            piece = self._source.piece().clip(-self._limit, self._limit)
            self._ready = np.concatenate([self._ready, piece])

    def _under_envelope(self, volts: Volts) -> Volts:
        first, end = self._written, self._written + len(volts)
        if first >= self._rise_at + self._ramp and end <= self._fade_at:
            return volts
        positions = np.arange(first, end)
        rising = np.clip((positions - self._rise_at) / self._ramp, 0, 1)
        return volts * rising * np.clip(1 - (positions - self._fade_at) / self._ramp, 0, 1)

    def _ended_at_zero(self, volts: Volts) -> Volts:
        self.volts_rms = math.sqrt(volts @ volts / len(volts))
        backwards = np.abs(volts[: -max(1, int(CUT_SECONDS * self._rate)) - 1 : -1])
        nearest = int(backwards.argmin())
        volts = volts[: len(volts) - nearest]
        # A very slow signal may have no zero within reach; a notch in it would be a shock.
        if backwards[nearest] <= NEAR_ZERO * self.volts_rms:
            volts[-1] = 0.0
        return volts
