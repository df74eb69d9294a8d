"""What all pages share."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFileDialog, QLayout, QPushButton, QStackedLayout, QWidget

from shm_desktop.exchange.formats import SUFFIXES
from shm_desktop.gui.dialogs.importing import ImportDialog
from shm_desktop.gui.instrument import Instrument
from shm_desktop.gui.session import Session
from shm_desktop.gui.tasks import Task
from shm_desktop.gui.widgets.basics import STRETCH, column, holder, label, row

PAGE_MARGIN = 12


class Page(QWidget):
    """Built on first sight, and refreshed only while in view."""

    def __init__(self, session: Session, instrument: Instrument, parent: QWidget) -> None:
        # Given a parent later, Qt would restyle every widget on the page.
        super().__init__(parent)
        self.session, self.instrument = session, instrument
        self._stale = True
        session.changed.connect(self._invalidate)
        session.preferences.changed.connect(self._on_preference)

    def refresh(self) -> None:
        """Show the campaign as it is now."""
        raise NotImplementedError

    def primary_button(self) -> QPushButton | None:
        """The one obvious next action, which F5 presses."""
        return None

    def take_files(self, paths: Sequence[Path]) -> None:
        """Files were dropped on this page."""
        self._import(paths)

    def ask_import(self) -> None:
        self._import(self.ask_files("Import recordings"))

    def ask_import_folder(self) -> None:
        start = self.session.preferences.get("files_folder", "")
        title = "Import a folder, or one with a folder for each state"
        if folder := QFileDialog.getExistingDirectory(self, title, start):
            self._import([Path(folder)])

    def ask_files(self, title: str) -> list[Path]:
        kinds = f"Recordings ({' '.join(f'*{suffix}' for suffix in SUFFIXES)});;All files (*)"
        folder = self.session.preferences.get("files_folder", "")
        paths = [Path(name) for name in QFileDialog.getOpenFileNames(self, title, folder, kinds)[0]]
        if paths:
            self.session.preferences.set("files_folder", str(paths[0].parent))
        return paths

    def new_task(self) -> Task:
        """Its failures go to the banner."""
        task = Task(self.session)
        task.failed.connect(self.session.failed)
        return task

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._stale:
            self._invalidate()

    def _import(self, paths: Sequence[Path]) -> None:
        if paths:
            ImportDialog(self, self.session, paths).open()

    def _invalidate(self) -> None:
        self._stale = not self.isVisible()
        if not self._stale:
            self.refresh()

    def _on_preference(self, key: str) -> None:
        if key == "acceleration_unit":
            self._invalidate()


class OrEmpty(QWidget):
    """Its content, or else a message that says what to do."""

    def __init__(self, content: QLayout, *buttons: QPushButton) -> None:
        super().__init__()
        self._heading, self.advice = (
            label(role="headline", wrap=True),
            label(role="muted", wrap=True),
        )
        for text in (self._heading, self.advice):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        middle = column(
            STRETCH, self._heading, self.advice, row(STRETCH, *buttons, STRETCH), STRETCH
        )
        self._stack = QStackedLayout(self)
        self._stack.addWidget(holder(row(STRETCH, (middle, 4), STRETCH)))
        self._stack.addWidget(holder(content))

    @property
    def empty(self) -> bool:
        return self._stack.currentIndex() == 0

    def show_content(self) -> None:
        self._stack.setCurrentIndex(1)

    def show_empty(self, heading: str, advice: str) -> None:
        self._heading.setText(heading)
        self.advice.setText(advice)
        self._stack.setCurrentIndex(0)
