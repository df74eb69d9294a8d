"""The state of the simulated specimen, and of the day on which it is measured."""

from typing import Literal, Self, get_args

import numpy as np
from pydantic import Field, PositiveFloat

from acquisition.rig import Settings

SensorFault = Literal["flat", "fallen off", "clipped", "swapped", "tenfold gain", "shaker off"]
SENSOR_FAULTS: tuple[SensorFault, ...] = get_args(SensorFault)
ROOM_CELSIUS = 20.0
FULL_PRELOAD = 10_000.0
"""Newtons."""
JOINTS = 4
THERMOMETER_KELVIN = 0.5


class Conditions(Settings):
    """Of `design`, `specimen`, `tightening` and `mounting`, 0 is the nominal one, and any other
    number seeds another."""

    design: int = Field(0, ge=0)
    """Another structure of the family: every mass and spring differs by up to 25 %."""
    through_bolt: bool = False
    """One bolt clamps all of the stack's layers, so looseness softens what warmth softens."""
    specimen: int = Field(0, ge=0)
    """Another one built to the design."""
    tightening: int = Field(0, ge=0)
    """The joints have been undone and tightened again."""
    mounting: int = Field(0, ge=0)
    """The sensors have been taken off and put on again."""
    preload_lost: float = Field(0.0, ge=-5000, le=20000)
    """Newtons below the baseline's preload."""
    joint: int = Field(0, ge=0, le=JOINTS)
    """Which of the stack's four joints has lost it, from the bottom. 0 is the design's own bolt."""
    bumper: bool = False
    """The damage of the eight-mass chain."""
    temperature: float = Field(ROOM_CELSIUS, ge=-40, le=120)
    thermometer_error: float = Field(0.0, ge=-20, le=20)
    """Kelvin by which a thermometer reads too high."""
    stiffness_scale: PositiveFloat = 1.0
    drive_gain_db: float = 0.0
    drive_slope_db: float = 0.0
    """The shaker's gain at 2 kHz less its gain at 0 Hz."""
    double_hits: float = Field(0.1, ge=0, le=1)
    """The share of taps in which the hammer bounces."""
    sensor_gains: tuple[float, ...] = ()
    """One factor for each channel, on top of the sensors' own gain errors."""
    fault: SensorFault | None = None
    fault_channel: int = Field(0, ge=0)
    """`swapped` exchanges this channel with the next."""

    @property
    def preload(self) -> float:
        """Newtons left."""
        return max(0.0, FULL_PRELOAD - self.preload_lost)

    @property
    def measured_temperature(self) -> float:
        return self.temperature + self.thermometer_error

    def on_another_day(self, random: np.random.Generator, channels: int) -> Self:
        """Drive ±3 dB, slope ±1.3 dB, all stiffnesses ±0.5 % and each gain ±1 %, uniformly."""
        return self.changed(
            drive_gain_db=random.uniform(-3, 3),
            drive_slope_db=random.uniform(-1.3, 1.3),
            stiffness_scale=random.uniform(0.995, 1.005),
            sensor_gains=tuple(random.uniform(0.99, 1.01, channels)),
        )

    def on_site(
        self, random: np.random.Generator, celsius: tuple[float, float] = (5.0, 35.0)
    ) -> Self:
        """A visit: a new mounting, any temperature in the range, a thermometer, and a shaker."""
        return self.changed(
            mounting=int(random.integers(1, 1 << 31)),
            temperature=random.uniform(*celsius),
            thermometer_error=random.uniform(-THERMOMETER_KELVIN, THERMOMETER_KELVIN),
            drive_gain_db=random.uniform(-3, 3),
            drive_slope_db=random.uniform(-1.3, 1.3),
        )


def seeded(effect: str, *numbers: int) -> np.random.Generator:
    """The effect's name is part of the seed, so that specimen 3 and mounting 3 are unrelated."""
    return np.random.default_rng([*effect.encode(), *numbers])


def specimen_scatter(specimen: int, springs: int, masses: int) -> tuple[np.ndarray, np.ndarray]:
    """Factors with standard deviations of 3 % for each spring and 0.5 % for each mass."""
    normal = bool(specimen) * seeded("specimen", specimen).standard_normal(springs + masses)
    return 1 + 0.03 * normal[:springs], 1 + 0.005 * normal[springs:]
