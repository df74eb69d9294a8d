"""Verifying one sensor, with its cable and its input, against a hand-held calibrator."""

from collections import deque
from dataclasses import dataclass
from datetime import date
from statistics import fmean
from typing import Literal

import numpy as np
from pydantic import Field

from acquisition.backends.simulator.calibrator import OnCalibrator
from acquisition.device import Block
from acquisition.errors import AcquisitionError
from acquisition.limits import CLIPPING
from acquisition.opening import open_run
from acquisition.rig import Channel, Rig, Settings
from acquisition.run import Run
from acquisition.sensor import UNITS

LISTEN_SECONDS = 60.0
"""Time to mount the sensor and switch the calibrator on. The check ends once the tone is steady."""
STEADY_SECONDS, STEADY_SPREAD = 3, 0.01
RATE = 10240.0
BAND = 0.03
"""Of the stated frequency, each way: more than a calibrator drifts, and clear of 150 Hz hum."""
PURITY = 0.9
"""The tone's least share of the power. It counts from a quarter of its frequency, above tremor."""
FAINTEST = 0.05
"""Of the stated level. A sensor that only lies beside a running calibrator reads less."""
_ACCELERATIONS = UNITS["accelerometer"]


class Calibrator(Settings):
    level: float = Field(1.0, gt=0, le=200, title="Level", description="As its label states it.")
    unit: Literal["g rms", "g peak", "m/s² rms", "m/s² peak", "dB"] = Field(
        "g rms", title="Unit", description="Of the level. A sound calibrator's is dB, from 20 µPa."
    )
    frequency: float = Field(
        159.2, ge=10, le=2000, title="Frequency (Hz)", description="As its label states it."
    )
    tolerance: float = Field(
        5.0,
        gt=0,
        le=50,
        title="Tolerance (%)",
        description="How far the reading may be off. Leave room for the calibrator's own error.",
    )

    def rms(self, channel: Channel) -> float:
        """Its level, in the channel's unit."""
        if not can_verify(channel):
            raise AcquisitionError(
                f"{channel.name} measures in {channel.unit}. A hand-held calibrator checks only an "
                "accelerometer or a microphone."
            )
        if (self.unit == "dB") != (channel.unit == "Pa"):
            raise AcquisitionError(
                f"{channel.name} measures in {channel.unit}, so its calibrator's level cannot be "
                f"in {self.unit}."
            )
        if self.unit == "dB":
            return 20e-6 * 10 ** (self.level / 20)
        unit, measure = self.unit.split()
        rms = self.level / 2**0.5 if measure == "peak" else self.level
        return rms / _ACCELERATIONS[unit] * _ACCELERATIONS[channel.unit]


def can_verify(channel: Channel) -> bool:
    return channel.unit in (*_ACCELERATIONS, "Pa")


def usual_calibrator(channel: Channel) -> Calibrator:
    return Calibrator(level=94, unit="dB", frequency=1000) if channel.unit == "Pa" else Calibrator()


def instruction(channel: Channel) -> str:
    if channel.unit == "Pa":
        return f"Push {channel.label} fully into the calibrator, and switch the calibrator on."
    return (
        f"Take {channel.label} off the structure, and leave its cable plugged in. Fix it to the "
        "calibrator, and switch the calibrator on."
    )


@dataclass(frozen=True)
class Verification:
    channel: Channel
    """As it was measured: with what its TEDS says."""
    calibrator: Calibrator
    rms: float
    """Of the tone, in the channel's unit."""
    simulated: bool
    day: date

    @property
    def deviation(self) -> float:
        """In per cent."""
        return round(100 * (self.rms / self.calibrator.rms(self.channel) - 1), 1) + 0.0

    @property
    def outcome(self) -> Literal["passed", "failed"]:
        return "passed" if abs(self.deviation) <= self.calibrator.tolerance else "failed"

    @property
    def sensitivity(self) -> float | None:
        """The one with which it would have read the calibrator's level."""
        stated = self.channel.sensitivity
        return stated and stated * self.rms / self.calibrator.rms(self.channel)


class CalibratorCheck:
    """Opens the one input, and no output. Any thread may stop its `run`."""

    def __init__(
        self, rig: Rig, channel: Channel, calibrator: Calibrator, *, paced: bool = True
    ) -> None:
        self._calibrator, self._expected = calibrator, calibrator.rms(channel)
        unlimited = channel.changed(range=None, warning=None, abort=None)
        alone = Rig(device=rig.device, rate=RATE, channels=(unlimited,), output=None)
        if rig.simulated:
            device = OnCalibrator(alone, calibrator.frequency, self._expected, paced=paced)
            self.run = Run(device, alone, LISTEN_SECONDS)
        else:
            self.run = open_run(alone, LISTEN_SECONDS)
        self._pending = np.zeros(0)
        self._levels: deque[float] = deque(maxlen=STEADY_SECONDS)
        self._steady_rms = 0.0

    def listen(self) -> Verification:
        """Raises where no steady tone comes, since that says nothing sure of the sensor."""
        outcome, channel = self.run.execute(self._add), self.run.rig.channels[0]
        if outcome.ending != "finished":
            raise AcquisitionError(outcome.reason)
        if not self._steady_rms:
            raise AcquisitionError(
                f"{channel.name} felt no steady tone of {self._calibrator.frequency:g} Hz, so it "
                "was not checked. See that the calibrator is on and has that frequency, and that "
                f"the sensor on it is the one plugged into {channel.physical}."
                + "".join(f" {found.message}" for found in outcome.findings if found.failed)
            )
        simulated = self.run.device.simulated
        return Verification(channel, self._calibrator, self._steady_rms, simulated, date.today())

    def _add(self, block: Block) -> None:
        self._pending = np.concatenate([self._pending, block[:, 0]])
        second = round(self.run.device.input_rate)
        while len(self._pending) >= second and not self._steady_rms:
            samples, self._pending = np.split(self._pending, [second])
            self._levels.append(self._tone(samples))
            heard = len(self._levels) == STEADY_SECONDS and min(self._levels) > 0
            if heard and np.ptp(self._levels) <= STEADY_SPREAD * fmean(self._levels):
                self._steady_rms = fmean(self._levels)
                self.run.finish()

    def _tone(self, samples: np.ndarray) -> float:
        """Its rms; 0 where it is absent, faint, clipped or mixed with other vibration."""
        window, frequency = np.hanning(len(samples)), self._calibrator.frequency
        spectrum = np.fft.rfft(window * (samples - samples.mean()))
        power = 2 * np.abs(spectrum) ** 2 / (len(window) * (window @ window))
        hertz = np.fft.rfftfreq(len(samples), 1 / self.run.device.input_rate)
        # The window spreads a tone over two lines each way.
        tone = power[np.abs(hertz - frequency) <= BAND * frequency + 2 * hertz[1]].sum()
        pure = tone >= PURITY * power[hertz >= frequency / 4].sum()
        clipped = np.abs(samples).max() >= CLIPPING * self.run.device.ranges[0]
        rms = float(np.sqrt(tone))
        return rms if pure and not clipped and rms >= FAINTEST * self._expected else 0.0
