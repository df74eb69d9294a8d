"""A look at the files before they are assessed, and their rate where they do not state it."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from shm_desktop.gui.dialogs.file_preview import FilePreview
from shm_desktop.gui.dialogs.form import FormDialog
from shm_desktop.gui.session import Session
from shm_desktop.gui.widgets.basics import label
from shm_desktop.gui.widgets.screen import resize_within_screen


class AssessFilesDialog(FormDialog):
    confirmed = Signal(object)
    """The parts of the `Layout` with which they are to be read."""

    def __init__(self, parent: QWidget, session: Session, paths: Sequence[Path]) -> None:
        super().__init__(parent, "Assess files", "Assess")
        self.preview = FilePreview(session)
        more = f", and {len(paths) - 1} more" * (len(paths) > 1)
        self.lay_out(label(paths[0].name + more, "headline", wrap=True), (self.preview, 1))
        resize_within_screen(self, 900, 640)
        self.finished.connect(self.preview.stop)
        self.preview.show_file(paths[0], paths)

    def apply(self) -> None:
        reading = self.preview.reading().given
        self.accept()
        self.confirmed.emit(reading)
