"""A verdict that firms up while the shaker runs."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from acquisition.device import Block
from acquisition.run import Run
from analysis.errors import AnalysisError
from analysis.recording import Recording
from analysis.verdict import Assessment, LiveAssessment
from shm_desktop.campaign import Entry
from shm_desktop.exchange.conforming import Conformed, conform
from shm_desktop.exchange.formats import TimeRecord
from shm_desktop.inspection.judging import Judge
from shm_desktop.inspection.record import MEASUREMENT, AssessmentRecord

LOOK_SECONDS = 0.25

Look = Callable[[AssessmentRecord, bool], None]
"""Gets the result so far, and whether it is settled."""


def conformed(
    judge: Judge, run: Run, samples: NDArray[Any], stored: Entry | None = None
) -> Conformed:
    """The rig's samples as the reference's channels, with the technician's labels."""
    channels = run.rig.channels
    measured = TimeRecord(
        samples,
        run.device.input_rate,
        tuple(channel.name for channel in channels),
        tuple(channel.unit for channel in channels),
        simulated=run.device.simulated,
    )
    result = conform(measured, "The rig", judge.channels)
    entry, sensors = result.entry, {channel.name.casefold(): channel for channel in channels}
    # A certificate names the sensors that measured, with their serial numbers.
    entry.channels = tuple(
        sensors.get(c.name.casefold(), c).model_copy(
            update=c.model_dump(include={"name", "unit", "role"})
        )
        for c in entry.channels
    )
    entry.source, entry.temperature = "", run.readings.temperature
    if stored:
        entry.kind, entry.taps = stored.kind, stored.taps
    for field, value in judge.labels.items():
        setattr(entry, field, value)
    return result


class Watcher:
    """Follows a run's blocks with provisional verdicts, and ends the run when one is settled."""

    def __init__(self, judge: Judge, run: Run, on_look: Look) -> None:
        assert run.seconds
        self._judge, self._run, self._on_look = judge, run, on_look
        self._live = LiveAssessment(
            judge.verdict,
            run.seconds,
            remounted=judge.remounted,
            temperature=judge.labels.get("temperature", run.readings.temperature),
            mounting=judge.given.mounting,
            specimen=judge.specimen,
            cycle_seconds=run.rig.cycle_seconds,
        )
        self._rate = run.device.input_rate
        wanted = round(run.seconds * self._rate)
        self._samples = np.empty((wanted, len(run.rig.channels)), np.float32)
        self._count = self._looked_at = self._fed = 0
        self._may_end_early = True
        self.result: AssessmentRecord | None = None

    def add(self, block: Block) -> None:
        if self.result:
            return
        block = block[: len(self._samples) - self._count]
        self._samples[self._count : self._count + len(block)] = block
        self._count += len(block)
        if self._count == len(self._samples):
            self._run.finish()
            self._settle(self._judged(self._count))
        elif self._count - self._looked_at >= LOOK_SECONDS * self._rate:
            self._looked_at = self._count
            self._look()
            if self._live.settled and self._may_end_early:
                self._end_early()

    def _end_early(self) -> None:
        """Only on a fault, or a sure failure whose size the rest would hardly sharpen."""
        self._may_end_early = False
        cycle = self._run.rig.cycle_seconds * self._rate or 1
        result = self._judged(round((self._count + 0.5) // cycle * cycle))
        sized = result.severity or result.at_least is not None or result.detectable is None
        faulty = result.details and result.details.faulty_channels
        if faulty or (result.is_loose and sized and not result.remounted):
            self._run.finish()
            self._settle(result)

    def _settle(self, result: AssessmentRecord) -> None:
        self.result = result
        self._on_look(result, True)

    def _look(self) -> None:
        measured = conformed(self._judge, self._run, self._samples[: self._count])
        with suppress(AnalysisError):  # The final verdict says what is wrong.
            recording = self._judge.recording(measured.entry, measured.samples)
            if look := self._feed(recording):
                self._on_look(self._judge.record(MEASUREMENT, look, measured.entry), False)

    def _feed(self, recording: Recording) -> Assessment | None:
        columns = recording.columns(self._judge.verdict.channels)
        # Filters ring at the end of what has arrived so far.
        filtered = self._judge.reference.campaign.cleansing.model_dump(exclude_defaults=True)
        end = recording.samples.shape[0] - round(LOOK_SECONDS * recording.rate) * bool(filtered)
        start, self._fed = self._fed, max(self._fed, end)
        return self._live.add(recording.samples[start : self._fed][:, columns])

    def _judged(self, count: int) -> AssessmentRecord:
        measured = conformed(self._judge, self._run, self._samples[:count])
        return self._judge.judge(MEASUREMENT, measured.entry, measured.samples)
