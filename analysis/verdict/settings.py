"""How often a sound structure may be called changed, and what another day may bring."""

import math

from pydantic import Field

from analysis.settings import AnalysisSettings

REMOUNT_GAIN = 0.03
"""How far a sensor's gain may move when it is put on again."""
REMOUNT_TILT = math.radians(3)
MOUNTING_HZ = (7000.0, 12000.0)
"""Where a sensor on wax or a magnet may resonate."""
THERMOMETER_KELVIN = 0.5
"""How far a thermometer may be out."""
SOFTENING_PER_KELVIN = 0.002
"""Of ln(frequency), until the baseline has shown the true figure. Damping layers, which lose 0.4 %
of their stiffness a kelvin, are ten times as sensitive as metal."""


def deviation(bound: float) -> float:
    """The standard deviation that stands for a bound of ± so much.

    The baseline's day may lie at one end, and the measurement's at the other. The limits, at about
    2.8 standard deviations, then just take in both.
    """
    return bound / math.sqrt(2)


class VerdictSettings(AnalysisSettings):
    false_alarm_rate: float = Field(
        0.01,
        ge=1e-6,
        le=0.2,
        title="False-alarm rate",
        description="At most this share of measurements of a sound structure is called changed.",
    )
    drive_level_db: float = Field(
        3.0,
        ge=0,
        le=12,
        title="Drive level tolerance (± dB)",
        description="How much harder or softer than for the baseline the structure may be shaken.",
    )
    drive_slope_db: float = Field(
        1.3,
        ge=0,
        le=12,
        title="Drive slope tolerance (± dB)",
        description="How far the drive's spectrum may tilt from one end of its band to the other.",
    )
    stiffness_percent: float = Field(
        0.5,
        ge=0,
        le=10,
        title="Stiffness tolerance (± %)",
        description="How far temperature may move all stiffnesses together.",
    )
    sensor_gain_percent: float = Field(
        1.0,
        ge=0,
        le=25,
        title="Sensor gain tolerance (± %)",
        description="How far each sensor's sensitivity may drift.",
    )
