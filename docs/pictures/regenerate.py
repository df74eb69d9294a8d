"""Takes the manual's pictures from the real window. Run it on a screen, or under xvfb-run.

python docs/pictures/regenerate.py                    the manual's pictures, here
python docs/pictures/regenerate.py FOLDER dark 1920   every page, to look over
"""

import os
import sys
import tempfile
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer

from shm_desktop.campaign.editing import edit_recordings, set_details, undo
from shm_desktop.gui.application import start
from shm_desktop.gui.tasks import Task
from shm_desktop.recording.demo import create_demo

IN_THE_MANUAL = {"start", "sensors", "record", "review", "health", "modes", "assess"}
HEIGHTS = {1366: 700, 1920: 1010}
"""What a screen of each width leaves of a maximised window."""


def pause(seconds):
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def tour(window, campaign):
    """Works through the program, and yields a name whenever there is something to see."""

    def settled(name):
        pause(0.2)
        while any(task.busy for task in window.findChildren(Task)):
            pause(0.05)
        pause(0.2)
        return name

    yield settled("start")
    set_details(campaign, name="Flange 7")
    later = [entry.id for entry in campaign.manifest.recordings[10:]]
    deletions = edit_recordings(campaign, later, deleted=True)
    window.show_campaign(campaign, "Set up")
    workspace = window.workspace
    for tab, name in enumerate(["plan", "sensors", "drive"]):
        workspace.page.tabs.setCurrentIndex(tab)
        yield settled(name)
    workspace.go_to("Record")
    yield settled("ready")
    workspace.top_bar.arm.click()
    workspace.page.record.click()
    pause(14)
    yield "record"
    workspace.top_bar.stop.click()
    yield settled("stopped")
    window.banner.hide()
    edit_recordings(campaign, ["r0022"], deleted=True)
    undo(campaign, deletions)
    workspace.session.reload()

    workspace.go_to("Review")
    settled("")
    workspace.page.spectra.sensor.setCurrentText("R2")
    workspace.page.spectra.peaks.click()
    yield settled("review")
    workspace.page.tabs.setCurrentIndex(1)
    workspace.page.traces.cursors.click()
    yield settled("traces")
    workspace.go_to("Analyse")
    for tab, name in enumerate(["health", "classifiers", "modes", "comparison"]):
        workspace.page.tabs.setCurrentIndex(tab)
        yield settled(name)

    set_details(campaign, acceptance=700, nominal_preload=10_000, bolt_diameter=12)
    workspace.session.reload()
    workspace.go_to("Assess")
    page = workspace.page
    yield settled("unassessed")
    workspace.top_bar.arm.click()
    for name, steps in (("healthy", 0), ("assess", 40)):
        page.practice.loosening.setValue(steps)
        page.measure.click()
        yield settled(name)
    for name in ("round", "specimens", "history", "monitoring", "settings"):
        page.tabs.setCurrentWidget(getattr(page, name))
        yield settled(name)
    workspace.go_to("Report")
    yield settled("report")


def main(folder=None, theme="light", width="1366"):
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SHM_DESKTOP_HOME"] = scratch
        _, window = start()
        window.preferences.set("theme", theme)
        window.resize(int(width), HEIGHTS[int(width)])
        for name in tour(window, create_demo(Path(scratch) / "campaign")):
            if folder or name in IN_THE_MANUAL:
                window.grab().save(str(Path(folder or Path(__file__).parent) / f"{name}.png"))
        window.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
