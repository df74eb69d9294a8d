"""Running the rig to check its signals, with nothing kept."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np

from acquisition.device import Block
from acquisition.run import Outcome, Run
from acquisition.sensor import calibration_notices
from shm_desktop.results import Table


@dataclass(frozen=True)
class Preview:
    run: Run
    outcome: Outcome
    rms: list[float]
    """Of each channel, in its unit; likewise `peaks`."""
    peaks: list[float]

    @property
    def passed(self) -> bool:
        failed = any(finding.failed for finding in self.outcome.findings)
        return self.outcome.ending == "finished" and not (failed or self.outcome.faults_at_end)

    def sentences(self) -> list[str]:
        device = self.run.device
        origin = "SIMULATED" if device.simulated else self.run.rig.device
        verdict = "The signals are fit to record." if self.passed else "The check failed."
        findings = [finding.message for finding in self.outcome.findings]
        notices = calibration_notices(self.run.rig.sensors, date.today())
        headline = f"{verdict} ({origin}, {device.input_rate:g} Hz)"
        return [headline, *self.run.readings.sentences(), *findings, *notices]

    def tables(self) -> list[Table]:
        columns = ["Channel", "Unit", "Rms", "Peak", "Range"]
        rows = [list(channel.values()) for channel in self._channels()]
        tables = [Table(key="levels", title="Levels", columns=columns, rows=rows)]
        if bands := self._bands():
            columns = ["Third-octave band (Hz)", "From the target (dB)"]
            rows = [list(band.values()) for band in bands]
            tables.append(Table(key="control", title="Closed loop", columns=columns, rows=rows))
        return tables

    def document(self) -> dict[str, Any]:
        return {
            "passed": self.passed,
            "ending": self.outcome.ending,
            "reason": self.outcome.reason,
            "simulated": self.run.device.simulated,
            "rate": self.run.device.input_rate,
            "temperature": self.run.readings.temperature,
            "preload": self.run.readings.preload,
            "channels": self._channels(),
            "control": self._bands(),
            "findings": [finding.model_dump() for finding in self.outcome.findings],
        }

    def _channels(self) -> list[dict[str, Any]]:
        columns = self.run.rig.channels, self.rms, self.peaks, self.run.device.ranges
        return [
            {"name": channel.name, "unit": channel.unit, "rms": rms, "peak": peak, "range": reach}
            for channel, rms, peak, reach in zip(*columns, strict=True)
        ]

    def _bands(self) -> list[dict[str, Any]]:
        control = self.run.control
        if control is None:
            return []
        pairs = zip(control.band_hertz.tolist(), control.band_error_db.tolist(), strict=True)
        return [{"hertz": round(hertz, 1), "error_db": round(error, 2)} for hertz, error in pairs]


def preview(run: Run) -> Preview:
    squares, peaks = np.zeros((2, len(run.rig.channels)))

    def consume(block: Block) -> None:
        squares[:] += np.square(block).sum(axis=0)
        np.maximum(peaks, np.abs(block).max(axis=0), out=peaks)

    outcome = run.execute(consume)
    samples = max(1.0, run.measured_seconds * run.device.input_rate)
    return Preview(run, outcome, np.sqrt(squares / samples).tolist(), peaks.tolist())
