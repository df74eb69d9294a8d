"""What imperfect sensors make of the true motion."""

from collections.abc import Sequence

import numpy as np

from acquisition.backends.simulator.conditions import Conditions
from acquisition.device import Block
from acquisition.rig import Channel

NOISE_RMS = 0.005
"""In the channel's unit: about 1 % of the default response."""
GAIN_ERROR = 0.02
DEFAULT_RANGE, DEFAULT_FORCE_RANGE = 50.0, 500.0
FALLEN_PICKUP = 0.003
"""The part of the motion that still reaches a fallen sensor, through its cable."""


def _range(channel: Channel) -> float:
    default = DEFAULT_FORCE_RANGE if channel.kind == "force" else DEFAULT_RANGE
    return channel.range or default * channel.unit_scale


class Sensors:
    def __init__(self, channels: Sequence[Channel], random: np.random.Generator) -> None:
        self._random = random
        self.ranges = np.array([_range(channel) for channel in channels], "f4")
        # A sensor's gain error is its own, the same in every recording.
        errors = np.random.default_rng(0).uniform(-GAIN_ERROR, GAIN_ERROR, len(channels))
        units = [channel.unit_scale for channel in channels]
        self._gains = ((1 + errors) * units).astype(np.float32)

    def measure(self, motion: Block, conditions: Conditions) -> Block:
        gains = self._gains.copy()
        day_gains = conditions.sensor_gains[: len(gains)]
        gains[: len(day_gains)] *= day_gains
        faulty = conditions.fault_channel % len(gains)
        if conditions.fault == "fallen off":
            gains[faulty] *= FALLEN_PICKUP
        noise = self._random.standard_normal(motion.shape, np.float32)
        # Channel by channel in memory, as hardware gives it and as meters and files want it.
        block: Block = np.multiply(motion, gains, order="F", dtype=np.float32)
        block += NOISE_RMS * noise
        match conditions.fault:
            case "flat":
                block[:, faulty] = 0
            case "tenfold gain":
                block[:, faulty] *= 10
            case "clipped":
                block[:, faulty] = block[:, faulty].clip(-0.3, 0.3)
            case "swapped":
                other = (faulty + 1) % len(gains)
                block[:, [faulty, other]] = block[:, [other, faulty]]
        return np.clip(block, -self.ranges, self.ranges, out=block)
