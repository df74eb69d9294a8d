"""A device whose sensors and shaker are attached to a simulated structure."""

import re
import time

import numpy as np

from acquisition.backends.simulator.chain import NEWTONS_PER_VOLT, ShakenChain
from acquisition.backends.simulator.conditions import Conditions
from acquisition.backends.simulator.hammer import HandHammer, Tap
from acquisition.backends.simulator.mounting import HAMMER_POINT, MICROPHONE_POINT, POINTS
from acquisition.backends.simulator.sensors import Sensors
from acquisition.backends.simulator.structure import ShakenStack, Structure
from acquisition.device import Block, Volts
from acquisition.errors import AcquisitionError
from acquisition.findings import Finding
from acquisition.rig import CHAIN_SIMULATOR, Rig

OUTSIDE_DRIVE_VOLTS_RMS = 0.2
STACK_PULSE_SECONDS, CHAIN_PULSE_SECONDS = 0.00035, 0.004
"""A hard tip and a soft one, each of which reaches its structure's highest mode."""


class SimulatedDevice:
    """A rig with a hammer is tapped, with a pause after each ring-down. One with neither a hammer
    nor an output is shaken with white noise by an outside controller."""

    def __init__(
        self,
        rig: Rig,
        conditions: Conditions | None = None,
        *,
        seed: int | np.random.SeedSequence | None = None,
        paced: bool = True,
    ) -> None:
        self.input_rate = rig.rate
        self.output_rate = rig.rate if rig.output else None
        self.simulated, self.paced = True, paced
        self._conditions = conditions or Conditions()
        floor, noise, self._outside = np.random.default_rng(seed).spawn(3)
        self._is_chain = rig.device == CHAIN_SIMULATOR
        points = [_point(rig, index) for index in range(len(rig.channels))]
        self._hammer = None
        if rig.hammer:
            pulse = CHAIN_PULSE_SECONDS if self._is_chain else STACK_PULSE_SECONDS
            self._hammer = HandHammer(rig.rate, rig.hammer.ring_seconds, pulse, self._outside)
        self._structure: Structure = (
            ShakenChain(rig.rate, points, self._conditions)
            if self._is_chain
            else ShakenStack(rig.rate, points, self._conditions, floor, tapped=bool(rig.hammer))
        )
        self._sensors = Sensors(rig.channels, noise)
        self.ranges = tuple(self._sensors.ranges.tolist())
        self._queued: Volts = np.zeros(0)
        self._generated = 0
        self._due = 0.0

    @property
    def taps(self) -> list[Tap]:
        """The hammer's so far, as they truly were."""
        return self._hammer.taps if self._hammer else []

    def set_conditions(self, conditions: Conditions) -> None:
        """Loosen, warm or break something. Any thread may call this during a run."""
        self._structure.set_conditions(conditions)
        self._conditions = conditions

    def start(self, prefill: Volts) -> None:
        self._queued = prefill
        self._due = time.perf_counter()

    def waiting(self) -> int:
        return max(0, int((time.perf_counter() - self._due) * self.input_rate)) if self.paced else 0

    def read(self, samples: int) -> Block:
        drive = self._next_drive(samples)
        if self._conditions.fault == "shaker off" and not self._hammer:
            drive = np.zeros(samples)
        block = self._sensors.measure(self._structure.respond(drive), self._conditions)
        if self.paced:
            self._due += samples / self.input_rate
            time.sleep(max(0.0, self._due - time.perf_counter()))
        return block

    def generated(self) -> int:
        return self._generated

    def write(self, drive: Volts) -> None:
        self._queued = np.concatenate([self._queued, drive])

    def sensor_faults(self) -> list[Finding]:
        return []

    def stop(self) -> None:
        self._queued = np.zeros(0)

    def _next_drive(self, samples: int) -> Volts:
        if self._hammer:
            forces = self._hammer.forces(samples, self._conditions.double_hits)
            return forces[0] / NEWTONS_PER_VOLT if self._is_chain else forces
        if self.output_rate is None:
            return OUTSIDE_DRIVE_VOLTS_RMS * self._outside.standard_normal(samples)
        if len(self._queued) < samples:
            raise AcquisitionError("The drive ran out of samples. Repeat the recording.")
        drive, self._queued = self._queued[:samples], self._queued[samples:]
        self._generated += samples
        return drive


def _point(rig: Rig, position: int) -> int:
    """`ai3` is point 3 of the structure; any other terminal is taken by its position."""
    channel, is_chain = rig.channels[position], rig.device == CHAIN_SIMULATOR
    numbered = re.fullmatch(r"ai(\d+)", channel.physical)
    point = int(numbered[1]) if numbered else position
    if rig.hammer and channel.role == "input":
        return 0 if is_chain else HAMMER_POINT
    if is_chain:
        return point
    if point >= POINTS:
        raise AcquisitionError(f"The simulated stack has inputs ai0 to ai{POINTS - 1}.")
    return MICROPHONE_POINT + point if channel.kind == "microphone" else point
