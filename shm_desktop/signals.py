"""The signals and events on which a drive is faded out."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

GRACE_SECONDS = 4.0
"""Windows kills a program five seconds after telling it that its session ends."""

_stops: dict[threading.Event, Callable[[str], None]] = {}


def ending_signals() -> list[signal.Signals]:
    """SIGHUP is a closed terminal, unless `nohup` ignores it; SIGBREAK is Ctrl-Break on Windows."""
    return [
        each
        for each in signal.Signals
        if each.name in ("SIGINT", "SIGTERM", "SIGBREAK")
        or (each.name == "SIGHUP" and signal.getsignal(each) != signal.SIG_IGN)
    ]


@contextmanager
def stop_when_session_ends(stop: Callable[[str], None]) -> Iterator[None]:
    """On Windows, a closed console, a log-off and a shutdown are no signals: they just kill.

    Within this block they call `stop(reason)` on another thread, fade out every drive, and wait
    for the block to end, so that the recording is closed too.
    """
    _listen()
    left = threading.Event()
    _stops[left] = stop
    try:
        yield
    finally:
        del _stops[left]
        left.set()


@cache
def _listen() -> None:
    if sys.platform == "win32":
        from shm_desktop import windows

        windows.call_before_session_ends(_end_session)


def _end_session(reason: str) -> None:
    stops = _stops.copy()
    try:
        for stop in stops.values():
            stop(reason)
    finally:
        from acquisition.run import stop_all

        stop_all(reason)
    for left in stops:
        left.wait(GRACE_SECONDS)
