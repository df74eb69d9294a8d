"""What a lab reuses across campaigns: its saved rigs and its sensor list."""

from typing import Any

from PySide6.QtWidgets import QLineEdit, QListWidget, QWidget

from acquisition.rig import Sensor
from shm_desktop.errors import UserError
from shm_desktop.gui.dialogs.form import FormDialog
from shm_desktop.gui.session import Session
from shm_desktop.gui.widgets.basics import STRETCH, button, label, named, row
from shm_desktop.gui.widgets.model_table import ModelTable
from shm_desktop.gui.widgets.screen import resize_within_screen
from shm_desktop.recording import library
from shm_desktop.recording.setup import set_rig


class SavedRigsDialog(FormDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Saved rigs", "Use the selected rig")
        self._session = session
        self.rigs = named(QListWidget(), "Saved rigs")
        self.name = named(QLineEdit(placeholderText="a name for this campaign's rig"), "Name")
        self.save = button("Save", lambda: self.attempt(self._save))
        self.save.setEnabled(session.manifest.rig is not None)
        delete = button("Delete the selected rig", lambda: self.attempt(self._delete))
        self.lay_out(self.rigs, row(self.name, self.save, delete), dismiss="Close")
        self.attempt(self._list)

    def apply(self) -> None:
        if self.name.hasFocus():  # Enter, after typing a name.
            self._save()
            return
        set_rig(self._session.campaign, library.saved_rig(self._selected()))
        self._session.reload()
        self.accept()

    def _selected(self) -> str:
        if not self.rigs.selectedItems():
            raise UserError("Select a rig in the list first.")
        return self.rigs.selectedItems()[0].text()

    def _list(self) -> None:
        self.rigs.clear()
        self.rigs.addItems(sorted(library.saved_rigs(), key=str.casefold))

    def _save(self) -> None:
        assert self._session.manifest.rig
        library.save_rig(self.name.text(), self._session.manifest.rig)
        self._list()

    def _delete(self) -> None:
        library.delete_rig(self._selected())
        self._list()


class SensorListDialog(FormDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Sensor list", "Done")
        self._session = session
        self._sensors: list[Sensor] = []
        self.table = ModelTable("Sensors", Sensor, list(Sensor.model_fields))
        self.serial = named(QLineEdit(placeholderText="serial number"), "Serial number")
        self.add = button("Add", lambda: self.attempt(self._add))
        self.add_rig = button("Add this rig's sensors", lambda: self.attempt(self._add_rig))
        remove = button("Remove", lambda: self.attempt(self._remove))
        advice = label(
            "Typing one of these serial numbers into a channel fills in the rest.", "muted"
        )
        self.lay_out(
            advice,
            self.table,
            row(self.serial, self.add, self.add_rig, remove, STRETCH),
            dismiss="",
        )
        resize_within_screen(self, 860, 420)
        self.table.edited.connect(lambda *edit: self.attempt(lambda: self._store(*edit)))
        self.table.refused.connect(self.refuse)
        self.attempt(self._list)

    def apply(self) -> None:
        if self.serial.hasFocus() and self.serial.text():  # Enter, after typing a number.
            self._add()
        else:
            self.accept()

    def _list(self) -> None:
        self._sensors = library.sensor_list()
        self.table.set_rows(self._sensors)

    def _add(self) -> None:
        library.save_sensor(
            library.find_sensor(self.serial.text()) or Sensor(serial=self.serial.text())
        )
        self.serial.clear()
        self._list()

    def _add_rig(self) -> None:
        rig = self._session.manifest.rig
        numbered = [channel for channel in (rig.channels if rig else ()) if channel.serial]
        if not numbered:
            raise UserError("None of this rig's channels has a serial number yet.")
        for channel in numbered:
            library.save_sensor(channel)
        self._list()

    def _store(self, number: int, field: str, value: Any) -> None:
        old = self._sensors[number]
        renumbered = field == "serial" and value.casefold() != old.serial.casefold()
        if renumbered and library.find_sensor(value):
            raise UserError(f"{value} is on the list already.")
        library.save_sensor(old.changed(**{field: value}))
        if renumbered:
            library.delete_sensor(old.serial)
        self._list()

    def _remove(self) -> None:
        if items := self.table.selectedItems():
            library.delete_sensor(self._sensors[items[0].row()].serial)
            self.table.clearSelection()
            self._list()
