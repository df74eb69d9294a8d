"""One simulated sensor on a hand-held calibrator."""

import numpy as np

from acquisition.backends.simulator.conditions import Conditions
from acquisition.backends.simulator.device import SimulatedDevice
from acquisition.device import Block, Volts
from acquisition.rig import Rig


class _Tone:
    def __init__(self, cycles_per_sample: float, rms: float) -> None:
        self._step, self._amplitude, self._done = 2 * np.pi * cycles_per_sample, 2**0.5 * rms, 0

    def set_conditions(self, conditions: Conditions) -> None:
        """A calibrator holds its level in any."""

    def respond(self, drive: Volts) -> Block:
        samples = self._done + np.arange(len(drive))
        self._done += len(drive)
        return (self._amplitude * np.sin(self._step * samples)).astype(np.float32)[:, None]


class OnCalibrator(SimulatedDevice):
    def __init__(self, rig: Rig, frequency: float, rms: float, *, paced: bool) -> None:
        """`rms` is in the unit of the rig's one channel."""
        super().__init__(rig, paced=paced)
        self._structure = _Tone(frequency / rig.rate, rms / rig.channels[0].unit_scale)
