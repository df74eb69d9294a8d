"""What the window remembers for this user."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QByteArray, QObject, QSettings, QStandardPaths, Signal
from PySide6.QtWidgets import QSplitter

from shm_desktop.user_folders import user_folder

RECENT_CAMPAIGNS = 8


class Preferences(QObject):
    changed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        path = str(user_folder() / "window.ini")
        self._settings = QSettings(path, QSettings.Format.IniFormat, self)

    def get(self, key: str, default: Any) -> Any:
        return self._settings.value(key, default, type(default))

    def set(self, key: str, value: Any) -> None:
        self._settings.setValue(key, value)
        self._settings.sync()
        self.changed.emit(key)

    @property
    def acceleration_unit(self) -> str:
        return self.get("acceleration_unit", "g")

    @property
    def recent(self) -> list[Path]:
        return [Path(folder) for folder in self.get("recent", [])]

    @property
    def campaigns_folder(self) -> Path:
        """Where the user last made or opened a campaign, other than a demo."""
        documents = QStandardPaths.writableLocation(
            QStandardPaths.StandardLocation.DocumentsLocation
        )
        parents = [
            folder.parent for folder in self.recent if folder.parent != user_folder().resolve()
        ]
        return next(filter(Path.is_dir, [*parents, Path(documents)]), Path.home())

    def keep_layout(self, name: str, splitter: QSplitter) -> None:
        key = f"layout/{name}"
        splitter.restoreState(self.get(key, QByteArray()))
        splitter.splitterMoved.connect(
            lambda *_: self._settings.setValue(key, splitter.saveState())
        )

    def remember(self, folder: Path) -> None:
        folders = dict.fromkeys([folder.resolve(), *self.recent])
        self.set("recent", [str(folder) for folder in folders][:RECENT_CAMPAIGNS])
