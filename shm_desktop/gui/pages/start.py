"""What the window shows with no campaign open."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from shm_desktop.gui.preferences import Preferences
from shm_desktop.gui.widgets.basics import STRETCH, button, card, column, holder, label, named, row
from shm_desktop.resource_files import resource


class StartPage(QWidget):
    new_wanted = Signal()
    open_wanted = Signal()
    demo_wanted = Signal()
    recent_chosen = Signal(Path)

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self._preferences = preferences
        icon = label()
        icon.setPixmap(QIcon(str(resource("icons/shm-desktop.svg"))).pixmap(64))
        purpose = label(
            "Learn whether a bolted structure has come loose, and by how much.", "muted"
        )
        self.demo = button("Try the demo", self.demo_wanted.emit, "primary")
        self.new = button("New campaign…", self.new_wanted.emit, "large")
        self.open = button("Open…", self.open_wanted.emit, "large")
        choices = {
            self.demo: "A finished campaign on the simulator. Loosen its bolt and get a verdict.",
            self.new: "Record states with your rig or the simulator, or import files.",
            self.open: "Go on with a campaign, or take a reference file on site.",
        }
        cards = [
            card(action, label(text, wrap=True), STRETCH, margin=16)
            for action, text in choices.items()
        ]
        self.recent = named(QListWidget(), "Recent campaigns")
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent.itemActivated.connect(self._choose)
        self.recent.itemClicked.connect(self._choose)
        self._recents = holder(column(label("Recent campaigns", "section"), self.recent, gap=6))
        title = row(icon, (column(label("SHM Desktop", "title"), purpose, gap=0), 1), gap=16)
        middle = holder(column(title, row(*((each, 1) for each in cards)), self._recents, gap=24))
        middle.setMaximumWidth(820)
        self.setLayout(column(STRETCH, row(STRETCH, (middle, 99), STRETCH), STRETCH))
        preferences.changed.connect(self._list_recent)
        self._list_recent()

    def _list_recent(self) -> None:
        self.recent.clear()
        for folder in filter(Path.is_dir, self._preferences.recent):
            item = QListWidgetItem(f"{folder.name}   –   {folder.parent}", self.recent)
            item.setData(Qt.ItemDataRole.UserRole, str(folder))
        self._recents.setVisible(self.recent.count() > 0)
        self.recent.setFixedHeight(14 + self.recent.count() * max(0, self.recent.sizeHintForRow(0)))

    def _choose(self, item: QListWidgetItem) -> None:
        if self.isVisible():
            self.recent_chosen.emit(Path(item.data(Qt.ItemDataRole.UserRole)))
