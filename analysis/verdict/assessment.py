"""The answer for one measurement."""

from dataclasses import dataclass
from typing import Literal

from analysis.spectra import Spectra

Verdict = Literal["healthy", "changed", "invalid"]


@dataclass(frozen=True)
class Severity:
    """In the unit of the states' severities; `low` to `high` covers 95 % or more."""

    estimate: float
    low: float
    high: float


@dataclass(frozen=True)
class SensorShare:
    channel: str
    share: float
    """Its part in the difference from the baseline. The shares sum to 1."""


@dataclass(frozen=True)
class MovedBand:
    low_hz: float
    high_hz: float
    share: float
    """Its part in the difference from the baseline."""
    channel: str
    """The channel in which it moved most."""
    change_db: float
    """That channel's largest change there, with the day's effects taken out."""


@dataclass(frozen=True, eq=False)
class Assessment:
    verdict: Verdict
    reasons: tuple[str, ...]
    """Whole sentences, the main one first."""
    score: float | None = None
    """Above 1 is `changed`. None when `invalid`."""
    severity: Severity | None = None
    at_least: float | None = None
    """The largest calibrated severity, where the change lies beyond it and so has no size."""
    apparent: Severity | None = None
    """Its furthest place on a graded curve, even where the change is of another kind."""
    detectable: float | None = None
    """The smallest severity that this measurement would catch nine times in ten."""
    joint: str | None = None
    """The joint that has come loose, where the states name theirs."""
    remounted: bool = False
    """Whether it was judged with the sensors put on again."""
    nearest_state: str | None = None
    """None when `invalid`, or unlike every known state."""
    sensors: tuple[SensorShare, ...] = ()
    """Largest share first. Empty when `invalid`."""
    bands: tuple[MovedBand, ...] = ()
    """Largest share first. Empty unless `changed`."""
    faulty_channels: tuple[str, ...] = ()
    seconds: float = 0.0
    channels: tuple[str, ...] = ()
    """The rows of both spectra."""
    baseline_spectra: Spectra | None = None
    measured_spectra: Spectra | None = None
    """None where the measurement gives no spectrum to compare."""
