"""A file's layout as fields. Each shows the guess in grey, until the user types over it."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QWidget

from shm_desktop.campaign.layout import NONE, Layout
from shm_desktop.errors import UserError
from shm_desktop.gui.widgets.basics import label, named, tooltip


class _Part(NamedTuple):
    title: str
    tip: str
    choices: tuple[str, ...] = ()
    of_rows: bool = False
    """It applies only to text and sheets."""


_PARTS = {
    "group": _Part("Group", "The group, sheet or variable to read."),
    "orientation": _Part(
        "Channels are", "For a 3-D array, its axes in order.", ("columns", "rows")
    ),
    "states_from": _Part("States from", "The column of labels that divides the file.", (NONE,)),
    "time_column": _Part("Time column", "Its name or number, or none.", (NONE,)),
    "time_unit": _Part("Time unit", "Of the time column.", ("s", "ms", "µs", "ns", "min")),
    "unit": _Part("Signal unit", "Where the file states none.", ("g", "m/s²", "N", "V", "Pa")),
    "encoding": _Part(
        "Encoding",
        "Try another if the names look wrong.",
        ("utf-8", "cp1252", "cp1250", "cp1251", "gbk", "big5", "shift_jis", "cp949", "utf-16"),
        True,
    ),
    "separator": _Part("Separator", "Between cells.", ("comma", "semicolon", "tab", "space"), True),
    "decimal": _Part("Decimal mark", "Within a number.", (".", ","), True),
    "header_row": _Part("Names in row", "0 where there are none.", of_rows=True),
    "units_row": _Part("Units in row", "0 where they have no row of their own.", of_rows=True),
    "first_row": _Part("First row", "Of the samples.", of_rows=True),
    "last_row": _Part("Last row", "Of the samples.", of_rows=True),
}
_OTHER_FIELDS = {
    "rate": "Sample rate",
    "channels": "Role",
    "input": "Role",
    "state": "State",
    "join": "Join",
    "by_position": "Match channels by their order",
    "forget_layout": "Forget the campaign's layout",
}
_FIELDS_IN_A_ROW = 7


def with_field_names(message: str) -> str:
    """A message names the command line's options; the window has fields in their place."""
    titles = {part: described.title for part, described in _PARTS.items()} | _OTHER_FIELDS

    def title(option: re.Match[str]) -> str:
        found = titles.get(option[1].replace("-", "_"))
        return f"“{found}”" if found else option[0]

    return re.sub(r"(?<![\w-])--([a-z][a-z-]*)", title, message)


class LayoutForm(QWidget):
    changed = Signal()

    def __init__(self, rate: QLineEdit) -> None:
        super().__init__()
        self.fields = {part: self._field(described) for part, described in _PARTS.items()}
        self._titles = {part: label(described.title) for part, described in _PARTS.items()}
        grid = QGridLayout(self)
        grid.setHorizontalSpacing(8)
        grid.setVerticalSpacing(2)
        grid.setContentsMargins(0, 0, 0, 0)
        pairs = [(self._titles[part], self.fields[part]) for part in _PARTS]
        for number, (title, field) in enumerate([(label("Sample rate (Hz)"), rate), *pairs]):
            line, place = divmod(number, _FIELDS_IN_A_ROW)
            grid.addWidget(title, 2 * line, place)
            grid.addWidget(field, 2 * line + 1, place)
            grid.setColumnStretch(place, 1)

    def given(self) -> Layout:
        """What the user has typed or chosen."""
        parts = {part: field.currentText().strip() for part, field in self.fields.items()}
        for part, text in parts.items():
            least = int(part in ("first_row", "last_row"))
            if text and part.endswith("_row") and not (text.isdecimal() and int(text) >= least):
                raise UserError(f"{_PARTS[part].title} must be a row's number, not {text}.")
        if parts["decimal"] not in ("", ".", ","):
            raise UserError("The decimal mark must be a point or a comma.")
        return Layout.model_validate({part: text for part, text in parts.items() if text})

    def set_part(self, part: str, value: object) -> None:
        self.fields[part].setCurrentText(str(value))
        self.changed.emit()

    def show_found(self, found: Layout, columns: Sequence[str], *, has_rows: bool) -> None:
        for part, field in self.fields.items():
            guessed = getattr(found, part)
            shown = NONE if guessed == 0 else "" if guessed is None else str(guessed)
            _editor(field).setPlaceholderText(shown or ("the end" if part == "last_row" else ""))
            for widget in (field, self._titles[part]):
                widget.setVisible(has_rows or not _PARTS[part].of_rows)
        for part in ("time_column", "states_from"):
            self._offer(part, [NONE, *columns])

    def ask(self, part: str, choices: Sequence[str]) -> None:
        if part in self.fields:
            self._offer(part, choices or _PARTS[part].choices)
            _editor(self.fields[part]).setPlaceholderText("choose…")

    def _offer(self, part: str, choices: Iterable[str]) -> None:
        field = self.fields[part]
        typed = field.currentText()
        field.clear()
        field.addItems(["", *dict.fromkeys(choices)])
        field.setCurrentText(typed)
        field.view().setMinimumWidth(min(600, field.view().sizeHintForColumn(0) + 24))

    def _field(self, part: _Part) -> QComboBox:
        field = named(QComboBox(editable=True), part.title)
        field.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        field.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        field.setMinimumContentsLength(4)
        field.setToolTip(tooltip(part.tip))
        field.addItems(["", *part.choices])
        field.activated.connect(self.changed)
        _editor(field).editingFinished.connect(self.changed)
        return field


def _editor(field: QComboBox) -> QLineEdit:
    editor = field.lineEdit()
    assert editor
    return editor
