import gc
from functools import partial

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog

from shm_desktop.gui import instrument
from shm_desktop.gui.tasks import Task
from shm_desktop.gui.window import MainWindow

PATIENCE_MS = 30_000


class User:
    """Does what a person can do to the window, and no more."""

    def __init__(self, qtbot, window, monkeypatch):
        self.qtbot, self.window, self._monkeypatch = qtbot, window, monkeypatch

    @property
    def manifest(self):
        return self.window.workspace.session.manifest

    @property
    def instrument(self):
        return self.window.workspace.instrument

    @property
    def bar(self):
        return self.window.workspace.top_bar

    @property
    def message(self):
        return self.window.banner.message.text() if self.window.banner.isVisible() else ""

    @property
    def alarm(self):
        return self.window.alarm.message.text() if self.window.alarm.isVisible() else ""

    @property
    def dialog(self):
        (dialog,) = (each for each in self.window.findChildren(QDialog) if each.isVisible())
        return dialog

    def open(self, campaign, page):
        self.window.open_campaign(campaign.folder)
        return self.go_to(page)

    def go_to(self, page):
        stages = self.window.workspace.stages
        (item,) = stages.findItems(page, Qt.MatchFlag.MatchExactly)
        self.click(stages.viewport(), pos=stages.visualItemRect(item).center())
        return self.window.workspace.page

    def click(self, widget, **options):
        assert widget.isVisible()
        assert widget.isEnabled()
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, **options)

    def show_tab(self, tab):
        tabs = self.window.workspace.page.tabs
        self.click(tabs.tabBar(), pos=tabs.tabBar().tabRect(tabs.indexOf(tab)).center())
        self.wait_until_idle()
        return tab

    def click_row(self, table, row):
        self.click(table.viewport(), pos=table.visualRect(table.model().index(row, 0)).center())

    def scan(self, serial, ending=Qt.Key.Key_Return):
        """As a barcode scanner does: into whatever has the focus."""
        for key in (*serial, ending):
            self.press(key)

    def double_click(self, widget):
        """Both clicks land, whatever the first one did."""
        for _ in range(2):
            self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton)

    def tick(self, box):
        self.qtbot.keyClick(box, Qt.Key.Key_Space)

    def type(self, editor, text):
        editor.setFocus()
        editor.selectAll()
        editor.insert(text)
        editor.editingFinished.emit()

    def choose(self, box, text):
        assert box.findText(text) >= 0
        box.setCurrentText(text)
        box.activated.emit(box.currentIndex())

    def start_typing(self, editor, text):
        """And leave the cursor there."""
        editor.window().activateWindow()
        self.wait(editor.isActiveWindow)
        editor.setFocus()
        editor.selectAll()
        self.qtbot.keyClicks(editor, text)

    def edit_cell(self, table, row, field, text):
        table.item(row, table.names.index(field)).setText(text)

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        self.window.activateWindow()
        self.wait(self.window.isActiveWindow)
        self.qtbot.keyClick(QApplication.focusWidget() or self.window, key, modifier)

    def will_pick(self, *paths):
        """In the system's next file dialog."""
        names = [str(path) for path in paths]
        answers = {
            "getOpenFileNames": (names, ""),
            "getOpenFileName": (names[0], ""),
            "getSaveFileName": (names[0], ""),
            "getExistingDirectory": names[0],
        }
        for name, answer in answers.items():
            self._monkeypatch.setattr(QFileDialog, name, lambda *_, answer=answer, **__: answer)

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def wait_until_idle(self):
        self.qtbot.wait(30)
        self.wait(lambda: not any(task.busy for task in self.window.findChildren(Task)))

    def wait_for_phase(self, phase, seconds=0):
        self.wait(
            lambda: (
                (run := self.instrument.run)
                and run.phase == phase
                and run.measured_seconds >= seconds
            )
        )


@pytest.fixture
def user(qtbot, monkeypatch):
    gc.disable()  # As in the program: a worker must never be the one to destroy a widget.
    window = MainWindow()
    window.resize(1366, 700)
    window.show()
    qtbot.waitExposed(window)
    yield User(qtbot, window, monkeypatch)
    window.close_campaign()
    assert window.close()
    window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.enable()
    gc.collect()


@pytest.fixture
def unpaced(monkeypatch):
    monkeypatch.setattr(instrument, "prepare_run", partial(instrument.prepare_run, fast=True))
