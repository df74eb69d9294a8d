"""Drive signals in volts, made piece by piece with no seams."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from acquisition.device import Volts
from acquisition.drive.settings import Drive
from acquisition.errors import AcquisitionError

FRAME_SECONDS = 0.5
FEWEST_LINES = 8
LONGEST_FRAME_SECONDS = 16.0
PIECE_SECONDS = 0.25
BURST_EDGE_SECONDS = 0.01

Floats = NDArray[np.float64]


class Source(Protocol):
    def piece(self) -> Volts:
        """The next samples."""


def spectral_shape(drive: Drive, hertz: Floats) -> Floats:
    """The PSD as typed (1 where it is flat), and 0 outside the band."""
    low, high = drive.band
    inside = (hertz > 0) & (hertz >= low) & (hertz <= high)
    shape = inside.astype(np.float64)
    if drive.breakpoints:
        shape[inside] = np.exp(np.interp(np.log(hertz[inside]), *np.log(drive.breakpoints).T))
    return shape


class RandomSource:
    """Gaussian noise of a given PSD: half-overlapped frames under a sine window keep their power.

    With `steady`, each line has a fixed size, and its phase turns a quarter either way at random
    from frame to frame. Its size then holds through the overlap, so narrow bands scatter less.
    """

    def __init__(
        self,
        drive: Drive,
        rate: float,
        random: np.random.Generator,
        frame_seconds: float = FRAME_SECONDS,
        *,
        steady: bool = False,
    ) -> None:
        low, high = drive.band
        if (high - low) * LONGEST_FRAME_SECONDS < FEWEST_LINES:
            raise AcquisitionError("The drive's band is narrower than 0.5 Hz. Use a sine.")
        self._rate, self._random = rate, random
        self._hop = round(max(frame_seconds, FEWEST_LINES / (high - low)) * rate / 2)
        self._window = np.sin(np.pi * (np.arange(2 * self._hop) + 0.5) / (2 * self._hop))
        self._tail = np.zeros(self._hop)
        self._phasors = np.exp(2j * np.pi * random.random(self._hop + 1)) if steady else None
        self.hertz: Floats = np.arange(self._hop + 1) * rate / (2 * self._hop)
        shape = spectral_shape(drive, self.hertz)
        self.density: Floats = shape * drive.level**2 / (shape.sum() * self.hertz[1])
        """V²/Hz at `hertz`. A closed loop replaces it."""

    def piece(self) -> Volts:
        if self._phasors is None:
            noise = np.fft.rfft(self._random.standard_normal(2 * self._hop))
        else:
            self._phasors *= self._random.choice([1j, -1j], len(self._phasors))
            noise = self._phasors * np.sqrt(2 * self._hop)
        frame = np.fft.irfft(noise * np.sqrt(self.density * self._rate / 2)) * self._window
        piece, self._tail = self._tail + frame[: self._hop], frame[self._hop :]
        return piece


class BurstSource:
    """Random at its full level for a part of each period, and silent for the rest."""

    def __init__(self, drive: Drive, rate: float, random: np.random.Generator) -> None:
        self._drive, self._rate, self._made = drive, rate, 0
        self._noise = RandomSource(drive, rate, random)

    def piece(self) -> Volts:
        noise, drive = self._noise.piece(), self._drive
        seconds = (self._made + np.arange(len(noise))) / self._rate % drive.burst_seconds
        self._made += len(noise)
        to_edge = np.minimum(seconds, drive.burst_fraction * drive.burst_seconds - seconds)
        return noise * np.sin(np.pi / 2 * np.clip(to_edge / BURST_EDGE_SECONDS, 0, 1)) ** 2


class SineSource:
    """f = low · (high / low)^x, where x goes from 0 to 1 and back; for a sine, low = high."""

    def __init__(self, drive: Drive, rate: float) -> None:
        self._drive, self._rate, self._made, self._cycles = drive, rate, 0, 0.0

    def piece(self) -> Volts:
        count, (low, high) = round(PIECE_SECONDS * self._rate), self._drive.band
        sweeps = (self._made + np.arange(count)) / self._rate / self._drive.sweep_seconds
        hertz = low * (high / low) ** (1 - np.abs(sweeps % 2 - 1))
        cycles = self._cycles + np.cumsum(hertz) / self._rate
        self._made, self._cycles = self._made + count, cycles[-1] % 1
        return np.sqrt(2) * self._drive.level * np.sin(2 * np.pi * cycles)


def open_loop_source(drive: Drive, rate: float, random: np.random.Generator) -> Source:
    if drive.waveform == "random":
        return RandomSource(drive, rate, random)
    if drive.waveform == "burst":
        return BurstSource(drive, rate, random)
    return SineSource(drive, rate)
