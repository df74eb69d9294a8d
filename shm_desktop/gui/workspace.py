"""One open campaign: its bar, its stages and their pages."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QListWidget, QWidget

from shm_desktop.campaign import Campaign
from shm_desktop.gui.idle_work import IdleWork
from shm_desktop.gui.instrument import Instrument
from shm_desktop.gui.pages.analyse import AnalysePage
from shm_desktop.gui.pages.assess import AssessPage
from shm_desktop.gui.pages.page import Page
from shm_desktop.gui.pages.record import RecordPage
from shm_desktop.gui.pages.report import ReportPage
from shm_desktop.gui.pages.review import ReviewPage
from shm_desktop.gui.pages.setup import SetupPage
from shm_desktop.gui.preferences import Preferences
from shm_desktop.gui.session import Session
from shm_desktop.gui.tasks import Task
from shm_desktop.gui.top_bar import TopBar
from shm_desktop.gui.widgets.basics import finish_typing, named, row
from shm_desktop.gui.widgets.screen import ScrollingStack
from shm_desktop.inspection import collecting
from shm_desktop.recording.plan import next_visit

SMALLEST_PAGE = (960, 470)
PAGES: dict[str, type[Page]] = {
    "Set up": SetupPage,
    "Record": RecordPage,
    "Review": ReviewPage,
    "Analyse": AnalysePage,
    "Assess": AssessPage,
    "Report": ReportPage,
}
FIELD_PAGES = ("Set up", "Assess", "Report")
"""A field laptop has no states to record, review or analyse."""


class Workspace(QWidget):
    def __init__(self, campaign: Campaign, preferences: Preferences) -> None:
        super().__init__()
        self.session = Session(campaign, preferences, self)
        self.instrument = Instrument(self.session)
        self.idle_work = IdleWork(self.session, self.instrument)
        self.top_bar = TopBar(self.session, self.instrument)
        self.pages: dict[str, Page] = {}
        self.is_field = campaign.manifest.kind == "field"
        self.page_names = list(FIELD_PAGES if self.is_field else PAGES)
        self.stages = named(QListWidget(), "Stages")
        self.stages.setProperty("role", "stages")
        self.stages.setFixedWidth(116)
        self.stages.addItems(self.page_names)
        self.stages.setResizeMode(QListWidget.ResizeMode.Adjust)
        area = ScrollingStack(*SMALLEST_PAGE)
        self._stack, self._refused = area.pages, False
        self.setLayout(row(self.stages, (area, 1), gap=0))
        self.session.failed.connect(self._note_refusal)
        self.stages.currentTextChanged.connect(self._show_page)
        self.session.page_wanted.connect(self.go_to)
        self.session.retake_wanted.connect(self._retake)

    @property
    def page(self) -> Page:
        return self.pages[self.stages.currentItem().text()]

    def go_to(self, name: str) -> None:
        self.stages.setFocus()  # Or it would land on the page's first button, such as Exclude.
        self.stages.setCurrentRow(self.page_names.index(name))

    def take_files(self, paths: Sequence[Path]) -> None:
        """They were dropped on the window."""
        if self.is_field or paths[0].suffix.lower() == collecting.SUFFIX:
            self.go_to("Assess")
        self.page.take_files(paths)

    def resume(self) -> None:
        """Go to where the work stands."""
        manifest = self.session.manifest
        if self.is_field:
            self.go_to("Assess")
        else:
            self.go_to("Record" if manifest.rig and next_visit(manifest) else "Review")

    def press_primary(self) -> None:
        """With what is being typed, or not at all."""
        self._refused = False
        finish_typing()
        if not self._refused and (primary := self.page.primary_button()):
            primary.click()

    def press_arm(self) -> None:
        finish_typing()
        if self.top_bar.arm.isVisible():
            self.top_bar.arm.click()

    def shut_down(self, reason: str) -> None:
        """Returns when the drive is at 0 V, the recording is closed and no work is left."""
        self.instrument.stop(reason)
        finish_typing()
        self.idle_work.stop()
        tasks = self.findChildren(Task)
        for task in tasks:
            if task is not self.instrument.task:
                task.cancel()
        for task in tasks:
            task.join()
        self.instrument.task.cancel()

    def _retake(self, recording_id: str) -> None:
        """A page is built on first sight, so Record may not have been there to hear."""
        if "Record" not in self.pages:
            self.go_to("Record")
            self.session.retake_wanted.emit(recording_id)

    def _note_refusal(self) -> None:
        self._refused = True

    def _show_page(self, name: str) -> None:
        if name not in self.pages:
            self.pages[name] = PAGES[name](self.session, self.instrument, self._stack)
            self._stack.addWidget(self.pages[name])
        self._stack.setCurrentWidget(self.pages[name])
