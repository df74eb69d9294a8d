"""The set-up photo and the logo in the window."""

from pathlib import Path

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QImage, QImageReader, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from shm_desktop.gui.session import Session
from shm_desktop.gui.tasks import Task
from shm_desktop.gui.widgets.banner import open_outside
from shm_desktop.inspection.attachments import Picture, picture_path
from shm_desktop.report.pictures import read_picture

LARGEST_PIXELS = 1200
NAMES: dict[Picture, str] = {"photo": "Set-up photo", "logo": "Logo"}


class PictureView(QWidget):
    """As large as there is room for. A click opens it at its full size."""

    def __init__(self, session: Session, picture: Picture) -> None:
        super().__init__()
        self._session, self._picture = session, picture
        self.path: Path | None = None
        self.image, self._changed = QImage(), 0
        self.setAccessibleName(NAMES[picture])
        self.setToolTip("Click to open it at its full size.")
        self._task = Task(session)
        self._task.succeeded.connect(self._take)
        self._task.failed.connect(session.failed)

    def refresh(self) -> None:
        path = picture_path(self._session.campaign, self._picture)
        changed = path.stat().st_mtime_ns if path else 0
        if (path, changed) != (self.path, self._changed):
            self.path, self._changed = path, changed
            self._task.start(lambda job: _read(path) if path else QImage())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.image.isNull():
                text = "None" if self.path is None else "" if self._task.busy else "Unreadable"
                painter.setPen(self.palette().placeholderText().color())
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, text)
                return
            area = QRect()
            area.setSize(self.image.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio))
            area.moveCenter(self.rect().center())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(area, self.image)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.path and not self.window().property("running"):  # It would cover Stop.
            open_outside(self.path)

    def _take(self, image: QImage) -> None:
        self.image = image
        self.update()


def _read(path: Path) -> QImage:
    """By its name. Reading a buffer on this thread can deadlock with the window's own icons."""
    return read_picture(QImageReader(str(path)), LARGEST_PIXELS, LARGEST_PIXELS)
