"""Keeping the inputs powered and watched between runs, so that the next need not wait for them."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from acquisition.device import Block, Hardware
from acquisition.errors import AcquisitionError
from acquisition.rig import Rig
from acquisition.settling import Settling

IDLE_SECONDS = 900.0
"""Longer than monitoring's usual interval. The hardware is then left to other programs."""
POLL_SECONDS = 0.1

_log = logging.getLogger(__name__)


class PoweredInputs:
    """A device whose output is closed, at 0 V, and a thread that follows its inputs."""

    def __init__(self, device: Hardware, rig: Rig, earlier_quiet: Block) -> None:
        self.device, self.rig = device, rig
        self.settling = Settling(rig, device.ranges, device.input_rate, earlier_quiet)
        self._leave = threading.Event()
        self._wanted = self._released = False
        # Not a daemon: the interpreter waits for the device to be released.
        self._thread = threading.Thread(target=self._watch, name="shm-standby", daemon=False)
        self._thread.start()

    def take(self) -> bool:
        """End the watch, and keep the device open. False where it has been released."""
        self._wanted = not self._leave.is_set()
        self.release()
        return not self._released

    def release(self, *, wait: bool = True) -> None:
        self._leave.set()
        if wait:
            self._thread.join()

    def _watch(self) -> None:
        until, sound = time.monotonic() + IDLE_SECONDS, False
        try:
            while time.monotonic() < until and threading.main_thread().is_alive():
                leaving = self._leave.wait(POLL_SECONDS)
                if waiting := self.device.waiting():
                    self.settling.add(self.device.read(waiting))
                if leaving:
                    sound = True
                    break
        except AcquisitionError as error:  # The next run opens the device afresh, and reports.
            _log.warning("Between runs: %s", error)
        finally:
            if not (sound and self._wanted):
                self._released = True
                self.device.stop()


class Standby:
    """Holds at most one device. It holds none until `allow`, and none after `release`."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._allowed = False
        self._inputs: PoweredInputs | None = None

    def allow(self) -> None:
        self._allowed = True

    def release(self, *, wait: bool = True) -> None:
        with self._lock:
            self._allowed, inputs = False, self._inputs
            if inputs:
                inputs.release(wait=False)
        if inputs and wait:
            inputs.release()

    @contextmanager
    def allowed(self) -> Iterator[None]:
        self.allow()
        try:
            yield
        finally:
            self.release()

    def keep(self, device: Hardware, rig: Rig, earlier_quiet: Block) -> bool:
        """After a sound run. The output goes to 0 V. False where the device is not kept."""
        device.close_output()
        with self._lock:
            if not self._allowed or self._inputs:
                return False
            self._inputs = PoweredInputs(device, rig, earlier_quiet)
            return True

    def take(self, rig: Rig | None) -> PoweredInputs | None:
        """The inputs that were kept for that very rig. Any others are released."""
        with self._lock:
            inputs, self._inputs = self._inputs, None
        if inputs is None:
            return None
        if inputs.rig != rig:
            inputs.release()
            return None
        if not inputs.take():
            return None
        if inputs.settling.disturbed and any(channel.teds for channel in inputs.rig.channels):
            inputs.device.stop()  # Another sensor may be on the cable now.
            return None
        return inputs


STANDBY = Standby()
"""One for the program, as the PC has one set of hardware."""
