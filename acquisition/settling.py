"""Waiting out the offset that an IEPE sensor has after its current is switched on."""

from collections import deque
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from acquisition.device import Block
from acquisition.rig import Rig

WINDOW_SECONDS = 0.2
QUIET_WINDOWS = 5
"""Unbroken. A transient may undershoot, and then looks quiet as it passes through zero."""
SMALL_OFFSET = 0.002
"""Of the range: 10 mV on a ±5 V input."""
STEADY_DRIFT = 0.0005
SWAY_WINDOWS, SWAY_CROSSINGS = 40, 6
"""An offset that changes its sign this often is slow vibration; a transient does so once."""
RING_DOWN_POWER, RING_DOWN_SECONDS = 4.0, 3.0
"""After a run, the structure gets this long to come within this factor of its earlier quiet."""


class Settling:
    """Follows the inputs while the drive is off."""

    def __init__(
        self, rig: Rig, ranges: Sequence[float], rate: float, earlier_quiet: Block | None = None
    ) -> None:
        """`earlier_quiet` is from before the run that has just ended."""
        self._ranges, self._rate = np.array(ranges), rate
        self._iepe = np.array([channel.iepe for channel in rig.channels])
        self._size = max(1, round(WINDOW_SECONDS * rate))
        self._needed = 1 if rig.simulated else QUIET_WINDOWS  # A simulator has no transient.
        self._earlier_power = np.inf if earlier_quiet is None else earlier_quiet.var(axis=0)
        self._pending: Block = np.zeros((0, len(ranges)), np.float32)
        self._windows: deque[Block] = deque(maxlen=QUIET_WINDOWS)
        self._means: deque[NDArray[np.float32]] = deque(maxlen=QUIET_WINDOWS)
        self._signs: deque[NDArray[np.float32]] = deque(maxlen=SWAY_WINDOWS)
        self._quiet_windows = np.zeros(len(ranges), int)
        self._seconds = 0.0
        self.disturbed = False
        """An input has had an offset, as it does when its sensor is unplugged or plugged in."""

    def add(self, block: Block) -> None:
        self._pending = np.concatenate([self._pending, block])
        while len(self._pending) >= self._size:
            window, self._pending = np.split(self._pending, [self._size])
            self._judge(window)

    @property
    def unsettled(self) -> list[int]:
        return np.flatnonzero(self._iepe & (self._quiet_windows < self._needed)).tolist()

    @property
    def is_over(self) -> bool:
        if len(self._windows) < self._needed or self.unsettled:
            return False
        # What has come since the last whole window may hold a sensor's plugging in.
        last = self._windows[-1]
        latest = np.concatenate([last, self._pending])[-self._size :]
        step = np.abs(latest.mean(axis=0) - last.mean(axis=0))
        allowed = SMALL_OFFSET * self._ranges + 2 * np.concatenate(self._windows).std(axis=0)
        if (self._iepe & (step > allowed)).any():
            return False
        ringing = last.var(axis=0) > RING_DOWN_POWER * self._earlier_power
        return self._seconds >= RING_DOWN_SECONDS or not ringing.any()

    def quietest(self, samples: int) -> Block:
        """That many of the recent samples in a row, clear of a knock if there was one."""
        recent = np.concatenate(self._windows)
        spans = [recent[i : i + samples] for i in range(0, len(recent) - samples + 1, self._size)]
        return min(spans, key=lambda span: float(np.sum(span.var(axis=0) / self._ranges**2)))

    def _judge(self, window: Block) -> None:
        mean = window.mean(axis=0)
        self._seconds += len(window) / self._rate
        self._windows.append(window)
        self._means.append(mean)
        # Vibration moves the mean too, but by less than its own size.
        small = np.abs(mean) <= SMALL_OFFSET * self._ranges + 0.5 * window.std(axis=0)
        self._signs.append(np.sign(mean) * ~small)
        self._quiet_windows = (self._quiet_windows + 1) * small
        harmless = np.zeros(len(mean), bool)
        if len(self._means) == QUIET_WINDOWS:
            harmless = np.ptp(self._means, axis=0) < STEADY_DRIFT * self._ranges
        if not small.all() or np.any(self._signs):
            harmless |= self._sways()
        harmless &= np.abs(self._means).max(axis=0) < self._ranges / 2
        self._quiet_windows[harmless] = np.maximum(self._quiet_windows[harmless], self._needed)
        self.disturbed |= bool((self._iepe & ~small & ~harmless).any())

    def _sways(self) -> NDArray[np.bool_]:
        columns = np.transpose(self._signs)
        crossings = [np.count_nonzero(np.diff(signs[signs != 0])) for signs in columns]
        return np.array(crossings) >= SWAY_CROSSINGS
