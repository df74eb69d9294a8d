"""The menus and their shortcuts."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Protocol

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from shm_desktop.gui.dialogs.help import HelpDialog, show_about
from shm_desktop.gui.preferences import Preferences
from shm_desktop.gui.workspace import PAGES, Workspace

Key = QKeySequence.StandardKey


class Window(Protocol):
    """What the menus ask of the window that has them."""

    preferences: Preferences
    workspace: Workspace | None

    @property
    def running(self) -> bool: ...
    def ask_new(self) -> None: ...
    def ask_open(self) -> None: ...
    def open_demo(self) -> None: ...
    def check_campaign(self, folder: Path) -> None: ...
    def close_campaign(self) -> None: ...
    def close(self) -> bool: ...


class Menus(QObject):
    def __init__(self, window: Window, bar: QMenuBar) -> None:
        parent = bar.window()
        super().__init__(parent)
        self._window = window
        self.actions: dict[str, QAction] = {}
        self._conditions: list[tuple[QAction, Callable[[], bool]]] = []
        self._add_file(bar.addMenu("&File"))
        edit = bar.addMenu("&Edit")
        self._for_campaign(edit, "&Undo", Key.Undo, lambda w: w.session.undo(), self._can_undo)
        self._for_campaign(edit, "&Redo", Key.Redo, lambda w: w.session.redo(), self._can_redo)
        self._add_view(bar.addMenu("&View"))
        run = bar.addMenu("&Run")
        self._for_campaign(run, "&Arm or disarm", "F4", Workspace.press_arm)
        self._for_campaign(run, "This page's &main action", "F5", Workspace.press_primary)
        self._for_campaign(run, "&Stop", "Esc", lambda w: w.instrument.stop())
        manual = bar.addMenu("&Help")
        self._add(manual, "&Manual", "F1", lambda: HelpDialog(parent).show())
        self._add(manual, "&About", "", lambda: show_about(parent))
        self.refresh()

    def refresh(self) -> None:
        for action, condition in self._conditions:
            action.setEnabled(condition())

    def _add_file(self, menu: QMenu) -> None:
        window, idle = self._window, self._idle
        self._add(menu, "&New campaign…", Key.New, window.ask_new, idle)
        self._add(menu, "&Open…", Key.Open, window.ask_open, idle)
        self._add(menu, "Try the &demo", "", window.open_demo, idle)
        menu.addSeparator()
        self._for_campaign(
            menu, "&Import recordings…", "Ctrl+I", lambda w: w.page.ask_import(), self._can_import
        )
        self._for_campaign(
            menu, "Import a &folder…", "", lambda w: w.page.ask_import_folder(), self._can_import
        )
        self._for_campaign(menu, "&Report and export", "Ctrl+P", lambda w: w.go_to("Report"))
        self._for_campaign(
            menu,
            "Chec&k the files",
            "",
            lambda w: window.check_campaign(w.session.campaign.folder),
            idle,
        )
        menu.addSeparator()
        self._for_campaign(
            menu, "&Close campaign", "Ctrl+W", lambda _: window.close_campaign(), idle
        )
        self._add(menu, "&Quit", "Ctrl+Q", window.close)

    def _add_view(self, menu: QMenu) -> None:
        for number, page in enumerate(PAGES, 1):
            go = partial(Workspace.go_to, name=page)
            self._for_campaign(menu, page, f"Ctrl+{number}", go, partial(self._has_page, page))
        themes = {"system": "Follow the system's theme", "light": "&Light", "dark": "&Dark"}
        self._add_preference(menu, "theme", themes)
        units = {"g": "Acceleration in &g", "m/s²": "Acceleration in &m/s²"}
        self._add_preference(menu, "acceleration_unit", units)

    def _add_preference(self, menu: QMenu, key: str, choices: dict[str, str]) -> None:
        preferences, group = self._window.preferences, QActionGroup(self)
        menu.addSeparator()
        for value, text in choices.items():
            action = self._add(menu, text, "", partial(preferences.set, key, value))
            action.setCheckable(True)
            action.setChecked(preferences.get(key, next(iter(choices))) == value)
            group.addAction(action)

    def _add(
        self,
        menu: QMenu,
        text: str,
        key: Key | str,
        act: Callable[[], object],
        condition: Callable[[], bool] = lambda: True,
    ) -> QAction:
        action = QAction(text, self, autoRepeat=False)
        action.setShortcut(QKeySequence(key))
        action.triggered.connect(lambda: act())
        menu.addAction(action)
        self.actions[text.replace("&", "").rstrip("…")] = action
        self._conditions.append((action, condition))
        return action

    def _for_campaign(
        self,
        menu: QMenu,
        text: str,
        key: Key | str,
        act: Callable[[Workspace], object],
        condition: Callable[[], bool] = lambda: True,
    ) -> None:
        window = self._window
        self._add(
            menu,
            text,
            key,
            lambda: window.workspace and act(window.workspace),
            lambda: window.workspace is not None and condition(),
        )

    def _idle(self) -> bool:
        return not self._window.running

    def _has_page(self, name: str) -> bool:
        return bool(self._window.workspace and name in self._window.workspace.page_names)

    def _can_import(self) -> bool:
        return self._idle() and self._has_page("Review")

    def _can_undo(self) -> bool:
        return bool(self._window.workspace and self._window.workspace.session.undoable)

    def _can_redo(self) -> bool:
        return bool(self._window.workspace and self._window.workspace.session.redoable)
