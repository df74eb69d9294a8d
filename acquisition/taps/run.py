"""A run of a hammer rig, which ends by itself when it has its taps."""

import queue
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from acquisition.device import Block, Device
from acquisition.findings import Finding
from acquisition.rig import Hammer, Rig
from acquisition.run import Outcome, Run
from acquisition.taps.finder import TapFinder
from acquisition.taps.judging import ADVICE, CLEARANCE, OVERLOADED, TAKEN_BACK, JudgedTap
from acquisition.taps.trigger import Floats

PATIENCE_SECONDS = 180.0
"""With no good tap for this long, nobody is there, and the disk must not fill."""
NOISE_CLEARANCE = 3.0
"""Noise alone is as loud as this, at its loudest moment."""


@dataclass(frozen=True, eq=False)
class TapProgress:
    """Replaced by a new one at each change, so any thread may keep and read it."""

    wanted: int
    taps: tuple[JudgedTap, ...] = ()
    last: JudgedTap | None = None
    """The tap that was struck, or taken back, most recently."""
    ring_downs: tuple[Floats, ...] = field(default=(), repr=False)
    """(samples, channels) of each accepted tap."""

    @property
    def accepted(self) -> int:
        return sum(not tap.rejected for tap in self.taps)

    @property
    def is_complete(self) -> bool:
        return self.accepted >= self.wanted

    @property
    def count(self) -> str:
        return f"{min(self.accepted, self.wanted)} of {self.wanted}"

    @property
    def sentence(self) -> str:
        """What became of the last tap, and what to do."""
        if self.last is None:
            return "Tap the structure now."
        if fault := self.last.rejected:
            outcome = "Taken back" if fault == TAKEN_BACK else f"Rejected: {fault}"
            return f"{outcome}. {ADVICE[fault]}"
        return "Accepted. The set is complete." if self.is_complete else "Accepted. Tap again."


class TapRun(Run):
    """Any thread may read `progress`, and call `take_back`."""

    def __init__(self, device: Device, rig: Rig, *arguments: Any, **options: Any) -> None:
        super().__init__(device, rig, *arguments, **options)
        hammer, roles = rig.hammer or Hammer(), [channel.role for channel in rig.channels]
        force = roles.index("input") if "input" in roles else None
        limits = [level.abort for level in self.levels]
        self._finder = TapFinder(device.input_rate, force, hammer, limits)
        self._requests: queue.SimpleQueue[None] = queue.SimpleQueue()
        self._idle_samples = 0
        self.history = [TapProgress(hammer.taps)]
        """Every step, so that whoever looks only now and then misses none."""
        self.on_block: Callable[[], None] = lambda: None
        """Called after each block is judged, on the thread that executes the run."""

    @property
    def progress(self) -> TapProgress:
        return self.history[-1]

    def take_back(self) -> None:
        """Reject the last tap that was accepted."""
        self._requests.put(None)

    @property
    def findings(self) -> tuple[Finding, ...]:
        # A converter's overload light does not say which tap lit it.
        explained = any(tap.rejected == OVERLOADED for tap in self.progress.taps)
        found = [
            each.changed(failed=False) if each.kind == "clipped" else each
            for each in super().findings
            if not (each.kind == "clipped" and explained)
        ]
        known = {finding.channel for finding in found if finding.failed}
        return (*found, *(each for each in self._silent_channels() if each.channel not in known))

    def execute(self, consume: Callable[[Block], None]) -> Outcome:
        """`progress` already counts a block's taps when `consume` gets that block."""

        def judged(block: Block) -> None:
            if not self.progress.is_complete:
                self._follow(block)
            consume(block)
            self.on_block()

        return super().execute(judged)

    def _follow(self, block: Block) -> None:
        finder = self._finder
        while not self._requests.empty():
            self._requests.get()
            good = [tap for tap in finder.taps if not tap.rejected]
            if good:
                finder.take_back()
                self._publish(replace(good[-1], rejected=TAKEN_BACK))
        self._idle_samples += len(block)
        if finder.feed(block) and tuple(finder.taps) != self.progress.taps:
            self._publish(finder.taps[-1])
            self._idle_samples *= bool(finder.taps[-1].rejected)
        if self.progress.is_complete:
            self.finish()
        elif self._idle_samples > PATIENCE_SECONDS * self.device.input_rate:
            last = self.progress.last
            why = f" The last was rejected: {last.rejected}." if last and last.rejected else ""
            self.stop(f"No good tap came for {PATIENCE_SECONDS:g} s.{why}")

    def _publish(self, last: JudgedTap) -> None:
        finder = self._finder
        starts = {tap.start for tap in finder.taps if not tap.rejected}
        ring_downs = tuple(each.samples for each in finder.impacts if each.start in starts)
        self.history.append(TapProgress(self.progress.wanted, tuple(finder.taps), last, ring_downs))

    def _silent_channels(self) -> list[Finding]:
        """Those that showed only noise in every good tap, while others rang clearly."""
        starts = {tap.start for tap in self.progress.taps if not tap.rejected}
        clearances = [each.clearance for each in self._finder.impacts if each.start in starts]
        if not clearances:
            return []
        usual = np.median(clearances, axis=0)
        message = "{} does not respond to the taps. Check its cable, and that it is still mounted."
        return [
            Finding(kind="dead", channel=channel.name, message=message.format(channel.name))
            for channel, clearance in zip(self.rig.channels, usual, strict=True)
            if clearance < NOISE_CLEARANCE and usual.max() > NOISE_CLEARANCE * CLEARANCE
        ]
