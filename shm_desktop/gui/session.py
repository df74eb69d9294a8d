"""The open campaign, as every page sees it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer, Signal

from shm_desktop.campaign import Campaign, Manifest
from shm_desktop.campaign import editing as edit
from shm_desktop.campaign.manifest import Change
from shm_desktop.errors import UserError, explain
from shm_desktop.gui.preferences import Preferences

RELOAD_DELAY_MS = 300


class Session(QObject):
    """Lives as long as its campaign is open, and is the parent of that campaign's work."""

    changed = Signal()
    told = Signal(str, str)
    """A message for the user, and its tone: good, warning or alarm."""
    alarmed = Signal(str)
    """Monitoring's alarm, which no other message may take away."""
    saved = Signal(Path)
    failed = Signal(object)
    lost = Signal()
    """The campaign's folder is gone."""
    page_wanted = Signal(str)
    retake_wanted = Signal(str)
    """A recording's ID: the Record page opens, ready to replace it."""

    def __init__(self, campaign: Campaign, preferences: Preferences, parent: QObject) -> None:
        super().__init__(parent)
        self.campaign, self.preferences = campaign, preferences
        self.undoable: list[list[Change]] = []
        self.redoable: list[list[Change]] = []
        self._announced = campaign.manifest
        # Another program, such as `shm`, may change the campaign too.
        self._reload_soon = QTimer(self, singleShot=True, interval=RELOAD_DELAY_MS)
        self._reload_soon.timeout.connect(self.reload)
        watcher = QFileSystemWatcher([str(campaign.folder)], self)
        watcher.directoryChanged.connect(lambda _: self.reload_soon())

    @property
    def manifest(self) -> Manifest:
        return self.campaign.manifest

    def snapshot(self) -> Campaign:
        """For a worker, which must not see the manifest change under it."""
        return Campaign(self.campaign.folder, self.manifest)

    def reload_soon(self) -> None:
        if not self._reload_soon.isActive():
            self._reload_soon.start()

    def reload(self) -> None:
        with self.acting():
            if not Campaign.exists(self.campaign.folder):
                self.lost.emit()
                raise UserError(
                    f"The folder {self.campaign.folder} was moved, removed or disconnected. "
                    "Put it back, or open the campaign where it is now."
                )
            self.campaign.reload()

    @contextmanager
    def acting(self) -> Iterator[None]:
        """Around a quick change to the campaign: shows a refusal, and tells the pages."""
        try:
            yield
        except Exception as error:
            if explain(error) is None:
                raise
            self.failed.emit(error)
        if self.manifest != self._announced:
            self._announced = self.manifest
            self.changed.emit()

    def edit_recordings(self, recording_ids: Sequence[str], **labels: Any) -> None:
        with self.acting():
            if changes := edit.edit_recordings(self.campaign, recording_ids, **labels):
                self.undoable.append(changes)
                self.redoable.clear()

    def undo(self) -> None:
        self._reverse(self.undoable, self.redoable)

    def redo(self) -> None:
        self._reverse(self.redoable, self.undoable)

    def _reverse(self, source: list[list[Change]], target: list[list[Change]]) -> None:
        if source:
            with self.acting():
                # A step that is refused stays, to be tried again.
                target.append(edit.undo(self.campaign, source[-1]))
                source.pop()
