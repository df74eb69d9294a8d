"""Importing files: a preview of each, and a state for many at once."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from shm_desktop.campaign.taps import holds_taps
from shm_desktop.errors import UserError
from shm_desktop.exchange.formats import SUFFIXES
from shm_desktop.exchange.importing import Imported, ImportRequest, import_files
from shm_desktop.gui.dialogs.file_preview import FilePreview
from shm_desktop.gui.dialogs.form import FormDialog
from shm_desktop.gui.dialogs.labels import state_choice
from shm_desktop.gui.dialogs.layout_form import with_field_names
from shm_desktop.gui.session import Session
from shm_desktop.gui.tasks import Task
from shm_desktop.gui.widgets.basics import column, label, named, row
from shm_desktop.gui.widgets.numbers import number_text, parse_number
from shm_desktop.gui.widgets.progress import TaskProgress
from shm_desktop.gui.widgets.screen import resize_within_screen
from shm_desktop.gui.widgets.table_view import TableView
from shm_desktop.results import Table

_LABELS = {
    "joint": "Joint",
    "temperature": "Temperature (°C)",
    "mounting": "Mounting",
    "specimen": "Specimen",
}


def files_within(paths: Sequence[Path]) -> list[Path]:
    """A folder stands for the recordings in it, and in its subfolders."""
    files = []
    for path in paths:
        inside = [*path.glob("*.*"), *path.glob("*/*.*")] if path.is_dir() else []
        files += (
            sorted(f for f in inside if f.suffix.lower() in SUFFIXES) if path.is_dir() else [path]
        )
    return list(dict.fromkeys(files))


class ImportDialog(FormDialog):
    def __init__(self, parent: QWidget, session: Session, paths: Sequence[Path]) -> None:
        super().__init__(parent, "Import recordings", "Import")
        self._session, self._paths = session, files_within(paths)
        # Files from several folders are usually sorted by state.
        by_folder = len({path.parent for path in self._paths}) > 1
        self._states = [path.parent.name if by_folder else "" for path in self._paths]
        self._severities: dict[str, str] = {}
        self.files, self.preview = TableView("Files"), FilePreview(session)
        self.state = state_choice(session.manifest)
        self.severity = named(QLineEdit(placeholderText="optional"), "Severity")
        self.taps = named(QCheckBox("The files hold hammer taps"), "Hammer taps")
        self.taps.setChecked(holds_taps(session.manifest))
        self.taps.setEnabled(not self.taps.isChecked())
        self.labels = {
            name: named(QLineEdit(placeholderText="optional"), title)
            for name, title in _LABELS.items()
        }
        self._labels: list[dict[str, str]] = [dict.fromkeys(_LABELS, "") for _ in self._paths]
        self.task = Task(session)
        unit = session.manifest.severity_unit
        labelling = QFormLayout()
        labelling.addRow(label("State"), self.state)
        labelling.addRow(label(f"Severity ({unit})"), self.severity)
        for name, editor in self.labels.items():
            labelling.addRow(label(_LABELS[name]), editor)
            editor.textEdited.connect(partial(self._set_label, name))
        files = column(self.files, label("For the selected files", "section"), labelling, self.taps)
        self.lay_out((row((files, 1), (self.preview, 3), gap=16), 1), TaskProgress(self.task))
        resize_within_screen(self, 1240, 680)
        self.files.selected.connect(self._on_selection)
        self.state.currentTextChanged.connect(self._label_selected)
        self.severity.textEdited.connect(self._set_severity)
        self.task.busy_changed.connect(self.confirm.setDisabled)
        self.task.succeeded.connect(self._imported)
        self.task.failed.connect(self.refuse)
        self.finished.connect(self._end_work)
        self._list_files()
        self.files.select_keys(["1"]) if by_folder else self.files.selectAll()
        (self.preview.rate if by_folder else self.state).setFocus()

    def apply(self) -> None:
        if not self._paths:
            raise UserError("There are no recordings in that folder.")
        reading, campaign = self.preview.reading(), self._session.snapshot()
        files = zip(self._paths, self._states, self._labels, strict=True)
        requests = [
            ImportRequest(
                tuple(self._companions(index)) if reading.join else path,
                state,
                parse_number(self._severities.get(state, ""), "Severity"),
                input_channel=self.preview.input_channel,
                layout=reading,
                taps=self.taps.isChecked(),
                joint=labels["joint"],
                temperature=parse_number(labels["temperature"], "Temperature"),
                mounting=labels["mounting"],
                specimen=labels["specimen"],
            )
            for index, (path, state, labels) in enumerate(files)
            if not reading.join or path == self._companions(index)[0]
        ]
        self.task.start(lambda job: import_files(campaign, requests, job.progress))

    def refuse(self, error: Exception) -> None:
        super().refuse(error)
        self.problem.setText(with_field_names(self.problem.text()))

    def _companions(self, index: int) -> list[Path]:
        """The files that are joined into one recording: those of one folder and one state."""
        places = [
            (path.parent, state) for path, state in zip(self._paths, self._states, strict=True)
        ]
        return [path for path, at in zip(self._paths, places, strict=True) if at == places[index]]

    def _selected(self) -> list[int]:
        return [int(key) - 1 for key in self.files.selected_keys()]

    def _list_files(self) -> None:
        numbered = enumerate(zip(self._states, self._paths, strict=True), 1)
        self.files.set_table(
            Table(
                key="files",
                title="Files",
                columns=["No.", "State", "File"],
                rows=[
                    [number, state or "none yet", path.name] for number, (state, path) in numbered
                ],
            )
        )

    def _on_selection(self) -> None:
        selected = self._selected()
        states = {self._states[index] for index in selected}
        self.state.blockSignals(True)
        self.state.setCurrentText(states.pop() if len(states) == 1 else "")
        self.state.blockSignals(False)
        self._show_severity()
        for name, editor in self.labels.items():
            texts = {self._labels[index][name] for index in selected}
            editor.setText(texts.pop() if len(texts) == 1 else "")
        if selected:
            self.preview.show_file(self._paths[selected[0]], self._companions(selected[0]))

    def _set_label(self, name: str, text: str) -> None:
        for index in self._selected():
            self._labels[index][name] = text

    def _label_selected(self, state: str) -> None:
        for index in self._selected():
            self._states[index] = state.strip()
        self._show_severity()
        self._list_files()

    def _show_severity(self) -> None:
        name = self.state.currentText().strip()
        known = self._session.manifest.find_state(name)
        self.severity.setText(
            self._severities.get(name, number_text(known.severity if known else None))
        )

    def _set_severity(self, text: str) -> None:
        self._severities[self.state.currentText().strip()] = text

    def _imported(self, imported: Imported) -> None:
        self.accept()
        self._session.reload()
        self._session.page_wanted.emit("Review")
        count = len(imported.entries)
        summary = f"Imported {count} recording{'s' * (count > 1)}."
        self._session.told.emit(" ".join([summary, *imported.notices]), "good")

    def _end_work(self) -> None:
        self.task.cancel()
        self.preview.stop()
