"""Relabelling and annotating recordings."""

from collections.abc import Sequence
from itertools import pairwise

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from shm_desktop.campaign import Entry, Manifest, State
from shm_desktop.errors import UserError
from shm_desktop.gui.dialogs.form import FormDialog
from shm_desktop.gui.session import Session
from shm_desktop.gui.widgets.basics import holder, label, named, row
from shm_desktop.gui.widgets.settings_form import SettingsForm
from shm_desktop.report.campaign_tables import ANNOTATIONS


def state_choice(manifest: Manifest) -> QComboBox:
    """The campaign's states, or a new one typed in."""
    box = named(QComboBox(editable=True), "State")
    box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
    box.setCompleter(None)  # type: ignore[arg-type]
    box.addItems([state.name for state in manifest.states])
    box.setCurrentIndex(-1)
    box.setMinimumWidth(170)
    if editor := box.lineEdit():
        editor.setPlaceholderText("choose or type one")
    return box


class LabelsDialog(FormDialog):
    """Only the fields that the user changes are set, on all the entries."""

    def __init__(self, parent: QWidget, session: Session, entries: Sequence[Entry]) -> None:
        super().__init__(parent, "Relabel or annotate", "Save")
        self._session, self._ids = session, [entry.id for entry in entries]
        self._shared = {
            name: getattr(entries[0], name)
            for name in ("state", *ANNOTATIONS)
            if len({getattr(entry, name) for entry in entries}) == 1
        }
        self.state = state_choice(session.manifest)
        self.state.setCurrentText(self._shared.get("state") or "")
        self.form = SettingsForm(Entry, list(ANNOTATIONS), resettable=False)
        self.form.set_values(self._shared)
        self._before = self.form.values()
        states = {entry.state for entry in entries}
        joints = {state.joint for state in session.manifest.states if state.name in states}
        self._joint = joints.pop() if len(joints) == 1 else ""
        self.joint = named(QLineEdit(self._joint), "Joint")
        self.joint.setToolTip(State.model_fields["joint"].description or "")
        what = entries[0].label if len(entries) == 1 else f"{len(entries)} recordings"
        self.form.add_first("State", holder(row((self.state, 1), label("Joint"), self.joint)))
        self.lay_out(row(label(what, "headline", wrap=True)), self.form)
        for before, after in pairwise([self.state, self.joint, *self.form.editors.values()]):
            self.setTabOrder(before, after)
        self.state.setFocus()

    def apply(self) -> None:
        labels = {n: value for n, value in self.form.values().items() if value != self._before[n]}
        state = self.state.currentText().strip()
        if state:
            labels["state"] = state
        elif "state" in self._shared:
            raise UserError("Choose a state, or type a new one.")
        if self.joint.text().strip() != self._joint:
            labels["joint"] = self.joint.text()
        self._session.edit_recordings(self._ids, **labels)
        self.accept()
