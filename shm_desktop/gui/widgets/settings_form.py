"""A form for a settings model: each field with its tooltip and a way back to its default."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

from pydantic import BaseModel
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QWidget

from shm_desktop.errors import UserError
from shm_desktop.gui.widgets.basics import button, choice, label, named, set_tone, tooltip
from shm_desktop.gui.widgets.fields import accepts_none, field_text, field_value, literal_choices


class SettingsForm(QWidget):
    edited = Signal()

    def __init__(
        self,
        model: type[BaseModel],
        names: Sequence[str] = (),
        *,
        columns: int = 1,
        blank: str = "",
        choices: Mapping[str, Sequence[str]] | None = None,
        resettable: bool = True,
    ) -> None:
        """`blank` says what an empty field means; `choices` makes lists of text fields."""
        super().__init__()
        self._fields = {name: model.model_fields[name] for name in names or model.model_fields}
        self.editors: dict[str, QLineEdit | QComboBox] = {}
        self._rows: dict[str, list[QWidget]] = {}
        self.resets = {}
        self._grid = grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(6)
        for place, (name, field) in enumerate(self._fields.items()):
            title, options = field.title or name, literal_choices(field)
            editor: QLineEdit | QComboBox
            if options or name in (choices or {}):
                editor = choice(title, options)
                editor.setSizeAdjustPolicy(
                    QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
                )
                editor.setMaximumWidth(9999)
                editor.activated.connect(self._on_edit)
            else:
                editor = named(QLineEdit(placeholderText=blank), title)
                editor.setMinimumWidth(60)
                editor.editingFinished.connect(self._on_edit)
            self.editors[name], caption = editor, label(title)
            self._rows[name] = [caption, editor]
            if resettable and not field.is_required():
                tip = f"Back to the default: {self._default(name) or blank or 'empty'}"
                self.resets[name] = button("↺", partial(self._reset, name), "small", tip)
                self._rows[name].append(self.resets[name])
            for widget in (caption, editor):
                widget.setToolTip(tooltip(field.description or ""))
            line, first = divmod(place, columns)
            for offset, part in enumerate(self._rows[name]):
                grid.addWidget(part, line + 1, 4 * first + offset)
            grid.setColumnStretch(4 * first + 1, 1)
            grid.setColumnMinimumWidth(4 * first + 3, 12 * (first + 1 < columns))
        self._blank = blank
        for name, options_given in (choices or {}).items():
            self.set_choices(name, options_given)
        self.set_values({})

    def add_first(self, title: str, editor: QWidget) -> None:
        """A row of the caller's own, above the fields."""
        self._grid.addWidget(label(title), 0, 0)
        self._grid.addWidget(editor, 0, 1)
        for before, after in pairwise([editor, *self.editors.values()]):
            self.setTabOrder(before, after)

    def widen(self, name: str) -> None:
        """A text field of a one-column form takes its caption's room, and shows it inside."""
        caption, editor = self._rows[name][:2]
        assert isinstance(editor, QLineEdit)
        caption.hide()
        editor.setPlaceholderText(editor.accessibleName())
        self._grid.addWidget(editor, 1 + list(self._fields).index(name), 0, 1, 2)

    def set_choices(self, name: str, options: Sequence[str], blank: str = "") -> None:
        editor, current = self.editors[name], self._text(name)
        assert isinstance(editor, QComboBox)
        editor.clear()
        if accepts_none(self._fields[name]):
            editor.addItem(blank or self._blank, "")
        editor.addItems(list(options))
        self._set_text(name, current)

    def set_values(self, values: Mapping[str, Any]) -> None:
        """Fields that are not given take their defaults. One that is being typed in is left."""
        for name, editor in self.editors.items():
            if isinstance(editor, QLineEdit) and editor.hasFocus() and editor.isModified():
                continue
            self._set_text(
                name, field_text(values[name]) if name in values else self._default(name)
            )
            set_tone(self.editors[name], "")
        self._mark_changes()

    def values(self) -> dict[str, Any]:
        """Raises `UserError`, and marks the field, where one does not parse."""
        values = {}
        for name, field in self._fields.items():
            try:
                values[name] = field_value(self._text(name), field)
            except UserError:
                set_tone(self.editors[name], "alarm")
                raise
            set_tone(self.editors[name], "")
        return values

    def show_only(self, names: Collection[str]) -> None:
        for name, widgets in self._rows.items():
            for widget in widgets:
                widget.setVisible(name in names)

    def _default(self, name: str) -> str:
        field = self._fields[name]
        return (
            "" if field.is_required() else field_text(field.get_default(call_default_factory=True))
        )

    def _text(self, name: str) -> str:
        editor = self.editors[name]
        if isinstance(editor, QLineEdit):
            return editor.text()
        return "" if editor.currentData() == "" else editor.currentText()

    def _set_text(self, name: str, text: str) -> None:
        editor = self.editors[name]
        if isinstance(editor, QComboBox):
            if text and editor.findText(text) < 0:
                editor.addItem(text)
            editor.setCurrentIndex(editor.findText(text) if text else 0)
        elif editor.text() != text:
            editor.setText(text)
            editor.setCursorPosition(0)

    def _reset(self, name: str) -> None:
        self._set_text(name, self._default(name))
        self._on_edit()

    def _on_edit(self) -> None:
        for editor in self.editors.values():
            if isinstance(editor, QLineEdit):
                editor.setModified(False)
        self._mark_changes()
        self.edited.emit()

    def _mark_changes(self) -> None:
        for name, reset in self.resets.items():
            reset.setEnabled(self._text(name) != self._default(name))
