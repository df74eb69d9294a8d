"""What a thermometer and a load washer make of the simulated conditions."""

import numpy as np

from acquisition.backends.simulator.conditions import Conditions
from acquisition.slow import SlowChannel

THERMOMETER_KELVIN = 0.5
"""The most that a reading is off."""
LOAD_WASHER_ERROR = 0.005
"""Of the reading, at most."""


def read(channel: SlowChannel, conditions: Conditions, random: np.random.Generator) -> float:
    error = random.uniform(-1, 1)
    if channel.is_thermometer:
        return conditions.temperature + (conditions.thermometer_error or THERMOMETER_KELVIN * error)
    return max(0.0, conditions.preload) * (1 + LOAD_WASHER_ERROR * error)
