"""What the device's thread does: settle, ramp up, equalise, check, measure, fade out."""

import math
from collections.abc import Callable
from typing import Literal

import numpy as np

from acquisition.checks import SignalCheck
from acquisition.device import Block, Device
from acquisition.drive.control import EQUALISE_SECONDS, Controller
from acquisition.drive.queue import CUT_SECONDS, LEAD_SECONDS, DriveQueue
from acquisition.drive.waveforms import open_loop_source
from acquisition.errors import AbortError
from acquisition.findings import Finding
from acquisition.limits import Limits
from acquisition.live import LiveBuffer
from acquisition.rig import Rig
from acquisition.settling import Settling

BLOCK_SECONDS = 0.05
TAP_BLOCK_SECONDS = 0.02
"""Two blocks pass between the end of the last tap and the end of the run."""
LONGEST_BLOCK_SECONDS = LEAD_SECONDS - CUT_SECONDS
RING_UP_SECONDS = 0.4
"""At full level before the measurement; also the length of the check before it."""
OVERRUN_SECONDS = 0.05
"""The drive outlasts the measurement by this, to cover the converters' delays."""
SETTLING_TIMEOUT_SECONDS = 30.0
FAULT_POLL_SECONDS = 1.0
LIVE_SECONDS = 4.0

Phase = Literal["waiting", "settling", "ramping", "equalising", "measuring", "fading", "ended"]


class Loop:
    """Each step returns early once `ending()` is true, and may raise `AcquisitionError`."""

    def __init__(
        self,
        device: Device,
        rig: Rig,
        random: np.random.Generator,
        ending: Callable[[], bool],
        settling: Settling | None = None,
    ) -> None:
        """`settling` has followed inputs that are already running."""
        self._device, self._ending, self._rate = device, ending, device.input_rate
        self.phase: Phase = "waiting"
        self.live = LiveBuffer(round(LIVE_SECONDS * self._rate), len(rig.channels))
        self.limits = Limits(rig.channels, device.ranges)
        self.check = SignalCheck(rig, device.ranges, self._rate)
        self.hardware_findings: tuple[Finding, ...] = ()
        self.worst_lag_seconds = 0.0
        self.quiet: Block | None = None
        """The last samples with the drive off."""
        self.test_signal = device.simulated and not rig.simulated
        """A device that its driver simulates gives a full-scale sine, whatever the drive does."""
        self._running = settling is not None
        self._settling = settling or Settling(rig, device.ranges, self._rate)
        self._span = round(RING_UP_SECONDS * self._rate)
        self._shaking, self._tapped = rig.needs_arming, rig.hammer is not None
        self._next_poll = 0.0
        self.drive_queue: DriveQueue | None = None
        self.controller: Controller | None = None
        if rate := device.output_rate:
            rig.require_band_within(min(rate, self._rate))
            if rig.control_index is not None:
                self.controller = Controller(rig, self._rate, rate, random)
            controller = self.controller
            source = controller.source if controller else open_loop_source(rig.drive, rate, random)
            self.drive_queue = DriveQueue(source, rate, rig.drive.limit)

    def settle(self) -> bool:
        """Start, with the drive at 0 V. False where an input never settled."""
        self.phase = "settling"
        settling, queue = self._settling, self.drive_queue
        if self._running:
            if waiting := self._device.waiting():
                settling.add(self._device.read(waiting))
            self._device.sensor_faults()  # Those of the time between the runs.
            # A closed loop measures its own noise floor first.
            if settling.is_over and not self.controller and not self._ending():
                self.quiet = settling.quietest(self._span)
                if queue:
                    queue.ramp_up()
        prefill = queue.top_up(0) if queue else np.zeros(0)
        if self.controller:
            self.controller.sent(prefill)
        self._device.start(prefill)
        if self.quiet is not None or self.test_signal:
            return True
        while not self._ending():
            settling.add(block := self._exchange())
            if settling.is_over or self.live.total >= SETTLING_TIMEOUT_SECONDS * self._rate:
                self.check.not_settled(block, settling.unsettled)
                break
        self._device.sensor_faults()  # Settling itself overloads an input.
        return not settling.unsettled

    def ramp_up(self) -> None:
        """Bring the drive to its level, and check the signals."""
        self.phase = "ramping"
        span, settled_at, queue = self._span, self.live.total, self.drive_queue
        if queue:
            queue.ramp_up()
        # The queue still holds zeros, which gives the quiet to compare with.
        if self.quiet is None:
            while self.live.total < settled_at + span and not self._ending():
                self._exchange(settled_at + span - self.live.total)
            self.quiet = self.live.latest(span)
        if queue and self.controller:
            self._drive_until(queue, RING_UP_SECONDS)
            self.phase = "equalising"
            self._drive_until(queue, EQUALISE_SECONDS)
            self.controller.freeze()
            self._drive_until(queue, EQUALISE_SECONDS + self.controller.delay_seconds)
            self.controller.hold()
        elif queue:
            self._drive_until(queue, RING_UP_SECONDS)
        if not self._ending():
            self.check.before(self.quiet, self.live.latest(span) if queue else self.quiet)
            self._poll_hardware()

    def measure(self, samples: int | None, deliver: Callable[[Block], None]) -> bool:
        """True when all the samples were delivered."""
        self.phase = "measuring"
        left = samples or math.inf
        if self.drive_queue:
            self.drive_queue.fade_out(left / self._rate * 1.001 + OVERRUN_SECONDS)
        while left and not self._ending():
            block = self._exchange(left, deliver)
            left -= len(block)
            if self.live.total >= self._next_poll or not left:
                self._poll_hardware()
        return not left

    def fade_out(self) -> None:
        self.phase = "fading"
        if self.drive_queue:
            self.drive_queue.fade_out()
            while not self.drive_queue.faded:
                self._exchange()

    def _drive_until(self, queue: DriveQueue, seconds: float) -> None:
        while queue.seconds_at_level < seconds and not self._ending():
            self._exchange()

    def _poll_hardware(self) -> None:
        self._next_poll = self.live.total + FAULT_POLL_SECONDS * self._rate
        faults = (*self.hardware_findings, *self._device.sensor_faults())
        self.hardware_findings = tuple(dict.fromkeys(faults))

    def _exchange(
        self, most: float = math.inf, deliver: Callable[[Block], None] | None = None
    ) -> Block:
        block = self._device.read(self._block_size(most))
        try:
            self._serve(block)
        finally:  # The block that caused an abort is the one that explains it.
            self.live.append(block)
            if deliver:
                deliver(block)
        return block

    def _block_size(self, most: float) -> int:
        """Larger when this thread has been kept waiting, so that it catches up."""
        longest = int(LONGEST_BLOCK_SECONDS * self._rate)
        if not self._device.paced and self.phase == "measuring":
            return int(min(most, longest))
        waiting = self._device.waiting()
        self.worst_lag_seconds = max(self.worst_lag_seconds, waiting / self._rate)
        usual = BLOCK_SECONDS if self._device.paced else 4 * BLOCK_SECONDS
        if self._tapped and self.phase == "measuring":
            usual = TAP_BLOCK_SECONDS
        return int(min(most, longest, max(waiting, math.ceil(usual * self._rate))))

    def _cut_if_clipped(self) -> None:
        """A sensor that clips below its range hides every peak from its abort level."""
        if self._shaking and self.phase != "fading":
            for found in (*self.hardware_findings, *self.check.findings):
                if found.kind == "clipped":
                    raise AbortError(f"Aborted: {found.message}")

    def _serve(self, block: Block) -> None:
        queue, controller = self.drive_queue, self.controller
        faded = self.phase == "fading" and queue and queue.faded
        # A hammer has no drive to cut, and its overload spoils only that tap.
        if self.phase == "settling" or faded or self.test_signal or self._tapped:
            self.limits.show(block)
        else:
            self.limits.enforce(block, shaking=self._shaking)
            self._cut_if_clipped()
        if not queue:
            return
        if self._ending():
            queue.fade_out()
        if len(volts := queue.top_up(self._device.generated())):
            self._device.write(volts)
        queue.make_ahead()
        if controller and not (self._ending() or self.phase == "fading" or self.test_signal):
            controller.sent(volts)
            controller.observe(block, silent=queue.silent, at_level=queue.seconds_at_level > 0.2)
