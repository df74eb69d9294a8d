"""Keeping the PC awake while it records or monitors."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def keep_awake() -> Iterator[None]:
    """Windows does not sleep from idleness meanwhile. Enter and leave on one thread.

    The screen stays on too: most laptops go into standby as soon as it turns off.
    """
    if sys.platform == "win32":
        from shm_desktop import windows

        needs = windows.ES_SYSTEM_REQUIRED | windows.ES_DISPLAY_REQUIRED
        earlier = windows.set_execution_state(windows.ES_CONTINUOUS | needs)
        try:
            yield
        finally:
            windows.set_execution_state(windows.ES_CONTINUOUS | earlier)
    else:
        yield
