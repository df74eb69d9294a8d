"""What only Windows does. `packaging/test-in-wine` runs these."""

import ctypes
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from pypdf import PdfReader

from shm_desktop.campaign import Campaign
from shm_desktop.campaign.editing import set_details
from shm_desktop.campaign.presets import new_campaign
from shm_desktop.charts.theme import FONT_FAMILY
from shm_desktop.log import log_path
from shm_desktop.recording.record import campaign_rig, prepare_run, record

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="These call Windows")
WM_CLOSE, WM_ENDSESSION = 0x10, 0x16

# CtrlRoutine is what Windows itself calls, on a new thread, for a console's events.
CONSOLE_EVENT = """
import ctypes, os, sys, threading, time
from pathlib import Path
from shm_desktop.cli import main

def send(event):
    path = Path(sys.argv[2], "recordings", "r0001.tdms")
    while not path.exists() or path.stat().st_size < 50_000:
        time.sleep(0.05)
    ctypes.WinDLL("kernelbase").CtrlRoutine(event)
    if event == 2:
        os._exit(1)

threading.Thread(target=send, args=[int(sys.argv.pop())], daemon=True).start()
main()
"""

RECORDING_WINDOW = """
import sys
from PySide6.QtCore import QTimer
from shm_desktop.gui import application, main

def start(start=application.start):
    program, window = start()
    QTimer.singleShot(1, lambda: (window.workspace.press_arm(), window.workspace.press_primary()))
    return program, window

application.start = start
main()
"""

FONTS = """
from PySide6.QtWidgets import QMenu, QMessageBox, QTableWidget
from shm_desktop.gui.application import start

program, window = start()
table = QTableWidget(window)
for widget in (QMenu(window), window.menuBar(), QMessageBox(window), table, table.verticalHeader()):
    widget.ensurePolished()
    print(widget.fontInfo().family())
"""


@pytest.fixture(autouse=True)
def _real_windows(monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "windows")
    monkeypatch.delenv("QT_QPA_FONTDIR")


@pytest.fixture
def campaign(tmp_path):
    return new_campaign(tmp_path / "c")


def wait_for(process, condition):
    until = time.monotonic() + 100
    while not (found := condition()):
        assert process.poll() is None
        assert time.monotonic() < until
        time.sleep(0.05)
    return found


def window_of(process, window_class):
    user, window, owner = ctypes.WinDLL("user32"), 0, ctypes.c_ulong()
    family = {process.pid, *(child.pid for child in psutil.Process(process.pid).children())}
    while window := user.FindWindowExW(None, window, window_class, None):
        user.GetWindowThreadProcessId(window, ctypes.byref(owner))
        if owner.value in family:
            return window
    return None


def assert_stopped(campaign, reason):
    """A recording gets its ending only after the drive has faded."""
    (entry,) = Campaign.open(campaign.folder).manifest.entries
    assert re.search(reason, entry.stop_reason)
    assert entry.sha256
    assert entry.samples
    assert not entry.complete


def log_off_while_recording(process, campaign):
    from shm_desktop.windows import SESSION_WINDOW_CLASS

    try:
        path = campaign.folder / "recordings" / "r0001.tdms"
        wait_for(process, lambda: path.exists() and path.stat().st_size > 50_000)
        window = window_of(process, SESSION_WINDOW_CLASS)
        assert window
        ctypes.WinDLL("user32").SendMessageW(window, WM_ENDSESSION, 1, 0)
    finally:
        process.kill()  # As Windows does, once it has its answer.


def test_logging_off_ends_a_commands_recording(shm, campaign):
    with shm.start("record", campaign.folder, "--state", "BS", "--seconds", 100) as process:
        log_off_while_recording(process, campaign)
    assert_stopped(campaign, "Windows logged off")


def test_logging_off_ends_the_windows_recording(campaign):
    with subprocess.Popen([sys.executable, "-c", RECORDING_WINDOW, campaign.folder]) as process:
        log_off_while_recording(process, campaign)
    assert_stopped(campaign, "Windows logged off|told to end")


@pytest.mark.parametrize(("event", "reason"), [(0, "Ctrl-C"), (1, "SIGBREAK"), (2, "was closed")])
def test_ctrl_c_ctrl_break_and_a_closed_console_end_a_recording(campaign, event, reason):
    arguments = ["record", campaign.folder, "--state", "BS", "--seconds", "100", str(event)]
    subprocess.run([sys.executable, "-c", CONSOLE_EVENT, *arguments], capture_output=True)
    assert_stopped(campaign, reason)


def test_the_pc_stays_awake_while_it_records_and_no_longer(campaign):
    from shm_desktop import windows

    def needs():
        state = windows.set_execution_state(windows.ES_CONTINUOUS)
        windows.set_execution_state(windows.ES_CONTINUOUS | state)
        return bool(state & windows.ES_SYSTEM_REQUIRED)

    def work():
        windows.set_execution_state(windows.ES_CONTINUOUS)
        run, during = prepare_run(campaign_rig(campaign.manifest), 1, fast=True), set()
        record(campaign, run, "BS", on_block=lambda block: during.add(needs()))
        return during, needs()

    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(work).result() == ({True}, False)


def test_a_failure_at_start_up_is_shown_with_no_console():
    code = "import sys; sys.modules['PySide6'] = None; from shm_desktop.gui import main; main()"
    with subprocess.Popen([sys.executable.replace("python.exe", "pythonw.exe"), "-c", code]) as p:
        dialog = wait_for(p, lambda: window_of(p, "#32770"))
        while p.poll() is None:
            ctypes.WinDLL("user32").PostMessageW(dialog, WM_CLOSE, 0, 0)
            time.sleep(0.1)
    assert p.returncode == 1
    assert "PySide6" in log_path().read_text("utf-8")


def test_menus_and_tables_have_the_bundled_font():
    families = subprocess.check_output([sys.executable, "-c", FONTS], text=True)
    assert families.splitlines() == [FONT_FAMILY] * 5


def test_a_report_has_chinese_letters(shm, demo, tmp_path):
    set_details(demo, name="松动")
    shm.text("report", demo.folder, tmp_path / "r.pdf")
    assert "松动" in PdfReader(tmp_path / "r.pdf").pages[0].extract_text()
