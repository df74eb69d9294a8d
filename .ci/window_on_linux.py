"""The installed window opens a campaign, and ends cleanly on a signal."""

import re
import signal
import subprocess
import sys
import time
from pathlib import Path

from shm_desktop.log import log_path


def catches_termination(process):
    caught = re.search(r"SigCgt:\s*(\w+)", Path(f"/proc/{process}/status").read_text())[1]
    return int(caught, 16) >> (signal.SIGTERM - 1) & 1


with subprocess.Popen(["shm-desktop", sys.argv[1]], stderr=subprocess.PIPE) as window:
    # On a busy machine it may take long to start, and until then a signal simply kills it.
    deadline = time.monotonic() + 120
    while window.poll() is None and not catches_termination(window.pid):
        assert time.monotonic() < deadline, "The window did not start."
        time.sleep(0.2)
    time.sleep(5)
    assert window.poll() is None
    window.terminate()
    errors = window.communicate(timeout=20)[1]
# The offscreen platform says this of each thing that only a real screen can do.
complaints = [line for line in errors.splitlines() if b"plugin does not support" not in line]
assert (window.returncode, complaints) == (0, []), (window.returncode, errors)
assert not log_path().exists() or "Traceback" not in log_path().read_text(encoding="utf-8")
print("The installed window opened.")
