"""Tabs that are built when first wanted, since building them all would stall the window."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QTabWidget, QWidget


class LazyTabs(QTabWidget):
    tab_built = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._titles: list[str] = []
        self._builders: dict[str, Callable[[], QWidget]] = {}
        self.built: dict[str, Any] = {}
        self.currentChanged.connect(lambda index: self.tab(self._titles[index]))

    def add(self, title: str, build: Callable[[], QWidget]) -> None:
        self._titles.append(title)
        self._builders[title] = build
        with QSignalBlocker(self):
            self.addTab(QWidget(), title)

    def offer(self, title: str, offered: bool) -> None:
        self.setTabVisible(self._titles.index(title), offered)

    def tab(self, title: str) -> Any:
        if title not in self.built:
            self.built[title] = self._builders[title]()
            index, current = self._titles.index(title), self.currentIndex()
            offered, empty = self.isTabVisible(index), self.widget(index)
            with QSignalBlocker(self):
                self.insertTab(index, self.built[title], title)
                self.setCurrentIndex(current + (current > index))
                self.removeTab(index + 1)
                if not offered:
                    self.setTabVisible(index, False)
            assert empty
            empty.deleteLater()
            self.tab_built.emit()
        return self.built[title]
