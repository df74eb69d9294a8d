"""As on site: a double click on a reference file, F4 to arm, F5 to measure and close."""

import ctypes
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

from shm_desktop.campaign import Campaign
from shm_desktop.inspection.history import read_history
from shm_desktop.log import log_path

WM_CLOSE, WM_KEYDOWN, WM_KEYUP, VK_F4, VK_F5 = 0x10, 0x100, 0x101, 0x73, 0x74
user32 = ctypes.WinDLL("user32")
lab = Path(sys.argv[1])
site = lab.with_name(f"{lab.name} assessments")
title = f"{Campaign.open(lab).manifest.name} – SHM Desktop"


def wait_for(what: str, condition: Callable[[], object]) -> None:
    until = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < until, f"Waited in vain for {what}."
        time.sleep(0.5)


def window() -> int:
    return user32.FindWindowW(None, title)


def press(key: int) -> None:
    for message in (WM_KEYDOWN, WM_KEYUP):
        user32.PostMessageW(window(), message, key, 0)


def measuring_after_f5() -> bool:
    """The key does nothing until the reference is ready."""
    if not (measuring := any(site.glob("recordings/*.tdms"))):
        press(VK_F5)
    return measuring


os.startfile(f"{lab}.shmref")
wait_for("the window", lambda: window() and user32.GetForegroundWindow() == window())
press(VK_F4)
wait_for("a measurement", measuring_after_f5)
wait_for("a verdict", lambda: read_history(Campaign.open(site)))
user32.PostMessageW(window(), WM_CLOSE, 0, 0)
wait_for("the window to close", lambda: not window())

(assessment,) = read_history(Campaign.open(site))
# The window's simulator has no fixed seed, so one tight joint in a hundred may be `changed`.
assert assessment.verdict != "invalid", assessment
assert not log_path().exists() or "Traceback" not in log_path().read_text(encoding="utf-8")
print(f"The installed window measured, and said {assessment.verdict}.")
