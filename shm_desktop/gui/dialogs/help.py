"""The manual, offline, and the About box."""

from importlib.resources import files
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextBlockFormat, QTextCursor
from PySide6.QtWidgets import QDialog, QListWidget, QMessageBox, QTextBrowser, QWidget

from shm_desktop import __version__
from shm_desktop.gui.widgets.basics import named, row
from shm_desktop.gui.widgets.screen import resize_within_screen
from shm_desktop.user_folders import user_folder

FIRST_PAGES = ("walk-through.md", "calibrate.md", "inspection.md", "monitoring.md", "verdict.md")
PICTURE_PIXELS = 680
PARAGRAPH_GAP = 8


class _Browser(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        content = super().loadResource(kind, name)
        if QUrl(name).path().endswith(".png") and content:
            smooth = Qt.TransformationMode.SmoothTransformation
            return QImage.fromData(content).scaledToWidth(PICTURE_PIXELS, smooth)
        return content


class HelpDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("SHM Desktop manual")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        folder = Path(str(files("shm_desktop.manual")))
        first = [folder / name for name in FIRST_PAGES]
        self._pages = first + sorted(set(folder.glob("*.md")) - set(first))
        self._pages += sorted(folder.glob("methods/*.md"))  # For the maintainer, so last.
        self.text = _Browser(openExternalLinks=True)
        self.text.document().setDocumentMargin(16)
        self.text.sourceChanged.connect(self._space_paragraphs)
        self.contents = named(QListWidget(), "Contents")
        self.contents.setWordWrap(True)
        self.contents.setFixedWidth(210)
        for page in self._pages:
            self.contents.addItem(page.read_text(encoding="utf-8").partition("\n")[0].lstrip("# "))
        self.contents.currentRowChanged.connect(self._show_page)
        self.contents.setCurrentRow(0)
        self.setLayout(row(self.contents, self.text, margin=10))
        resize_within_screen(self, 1020, 620)

    def _show_page(self, number: int) -> None:
        self.text.setSource(QUrl.fromLocalFile(self._pages[number]))

    def _space_paragraphs(self) -> None:
        """Qt's Markdown sets them solid."""
        cursor, spaced = QTextCursor(self.text.document()), QTextBlockFormat()
        spaced.setTopMargin(PARAGRAPH_GAP)
        cursor.beginEditBlock()
        while cursor.movePosition(QTextCursor.MoveOperation.NextBlock):
            if not (cursor.currentTable() or cursor.blockFormat().nonBreakableLines()):
                cursor.mergeBlockFormat(spaced)
        cursor.endEditBlock()


def show_about(parent: QWidget) -> None:
    box = QMessageBox(parent, text=f"SHM Desktop {__version__}", textFormat=Qt.TextFormat.PlainText)
    box.setWindowTitle("About SHM Desktop")
    box.setInformativeText(
        "Structural health monitoring, from shaker to verdict to report.\n\n"
        "It uses Qt (LGPL), cvxopt (GPL 3 or later) and the Inter font (OFL).\n\n"
        f"Settings, saved rigs and the log are in {user_folder()}"
    )
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setModal(False)
    box.show()
