"""A tab for each analysis in the list of methods."""

from PySide6.QtWidgets import QPushButton, QStackedWidget, QTabBar, QWidget

from shm_desktop.gui.instrument import Instrument
from shm_desktop.gui.pages.analyse.modes import ModesPanel
from shm_desktop.gui.pages.analyse.panel import AnalysisPanel
from shm_desktop.gui.pages.page import PAGE_MARGIN, Page
from shm_desktop.gui.session import Session
from shm_desktop.gui.widgets.basics import column, holder, row
from shm_desktop.methods import catalogue

OWN_PANELS = {"modes": ModesPanel}
"""For the methods whose tab does more than show a result."""


class AnalysePage(Page):
    def __init__(self, session: Session, instrument: Instrument, parent: QWidget) -> None:
        super().__init__(session, instrument, parent)
        self.methods = [method for method in catalogue.METHODS if method.tab]
        self.panels: dict[str, AnalysisPanel] = {}
        """By kind: those that have been looked at."""
        self.tabs = QTabBar(drawBase=False, expanding=False)
        for method in self.methods:
            self.tabs.addTab(str(method.tab))
        self._actions, self._bodies = QStackedWidget(), QStackedWidget()
        top = row(self.tabs, (self._actions, 1))
        self.setLayout(column(top, (self._bodies, 1), margin=PAGE_MARGIN, gap=0))
        self.tabs.currentChanged.connect(self._show_panel)
        self._show_panel()

    @property
    def panel(self) -> AnalysisPanel:
        return self.panels[self.methods[self.tabs.currentIndex()].kind]

    def refresh(self) -> None:
        self.panel.refresh()

    def primary_button(self) -> QPushButton:
        return self.panel.run

    def _show_panel(self) -> None:
        method = self.methods[self.tabs.currentIndex()]
        if method.kind not in self.panels:
            self.panels[method.kind] = OWN_PANELS.get(method.kind, AnalysisPanel)(
                self.session, method
            )
            self._actions.addWidget(holder(self.panel.actions_row))
            self._bodies.addWidget(self.panel)
        self._actions.setCurrentIndex(self._bodies.indexOf(self.panel))
        self._bodies.setCurrentWidget(self.panel)
