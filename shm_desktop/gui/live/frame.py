"""One look at the ring buffer, shared by the views that are in sight."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from acquisition.device import Block
from acquisition.rig import Rig
from acquisition.run import Run
from analysis.recording import Floats
from analysis.spectra import Transforms, mean_power, windowed_transforms

TRACE_SECONDS = 1.0
MOST_WINDOWS = 20


def window_length(rate: float) -> int:
    return int(np.clip(2 ** np.round(np.log2(rate / 10)), 128, 2048))


def top_hertz(rig: Rig) -> float:
    """The driven band and a little more."""
    return min(rig.rate / 2, 1.25 * rig.drive.band[1]) if rig.output else rig.rate / 2


@dataclass(frozen=True)
class Frame:
    run: Run

    @property
    def rate(self) -> float:
        return self.run.device.input_rate

    @cached_property
    def samples(self) -> Block:
        """Enough for the traces and for the spectra."""
        wanted = max(round(TRACE_SECONDS * self.rate), self._spectrum_samples)
        return self.run.live.latest(wanted)

    @cached_property
    def transforms(self) -> Transforms:
        """(channels, windows, lines), from the first line above 0 Hz to `top_hertz`."""
        window = self._window
        transforms = windowed_transforms(self.samples[-self._spectrum_samples :], window, self.rate)
        return transforms[..., 1 : 2 + int(top_hertz(self.run.rig) / self.rate * window)]

    @cached_property
    def hertz(self) -> Floats:
        return np.arange(1, 1 + self.transforms.shape[-1]) * self.rate / self._window

    @cached_property
    def power(self) -> Floats:
        return mean_power(self.transforms)

    @property
    def _window(self) -> int:
        return min(window_length(self.rate), len(self.samples) // 2 * 2)

    @property
    def _spectrum_samples(self) -> int:
        return window_length(self.rate) * MOST_WINDOWS // 2
