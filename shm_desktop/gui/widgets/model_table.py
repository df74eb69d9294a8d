"""An editable table whose rows are settings models, and whose columns are their fields."""

from collections.abc import Callable, Sequence
from typing import Any

from pydantic import BaseModel
from PySide6.QtCore import QAbstractItemModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtWidgets import (
    QComboBox,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from shm_desktop.errors import UserError
from shm_desktop.gui.widgets.basics import tooltip
from shm_desktop.gui.widgets.fields import field_text, field_value, literal_choices
from shm_desktop.gui.widgets.table_view import fit_columns, style_table

Index = QModelIndex | QPersistentModelIndex


class _Choices(QStyledItemDelegate):
    options: Sequence[str] = ()

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        if not self.options:
            return super().createEditor(parent, option, index)
        box = QComboBox(parent)
        box.addItems(list(dict.fromkeys([*self.options, index.data()])))
        box.view().setMinimumWidth(box.sizeHint().width())
        box.activated.connect(lambda _: self.commitData.emit(box))
        return box

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        if isinstance(editor, QComboBox):
            model.setData(index, editor.currentText())
        else:
            super().setModelData(editor, model, index)


class ModelTable(QTableWidget):
    """It changes nothing itself: a cell shows what `set_rows` last gave, so a refusal shows."""

    edited = Signal(int, str, object)
    """The row, the field and its new value."""
    refused = Signal(object)

    def __init__(
        self,
        name: str,
        model: type[BaseModel],
        names: Sequence[str],
        applies: Callable[[Any, str], bool] = lambda row, name: True,
    ) -> None:
        """A field that does not apply to a row is blank there, and cannot be edited."""
        super().__init__(0, len(names))
        self._applies = applies
        self.names, self._fields = list(names), [model.model_fields[name] for name in names]
        self._rows: Sequence[BaseModel] = ()
        style_table(self, name)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self._delegates = [_Choices(self) for _ in names]
        for column, field in enumerate(self._fields):
            heading = QTableWidgetItem(
                (field.title or "").replace(" (", "\n(").replace(" level", "\nlevel")
            )
            heading.setToolTip(tooltip(field.description or ""))
            self.setHorizontalHeaderItem(column, heading)
            self._delegates[column].options = literal_choices(field)
            self.setItemDelegateForColumn(column, self._delegates[column])
        self.itemChanged.connect(self._on_edit)

    def set_choices(self, name: str, options: Sequence[str]) -> None:
        self._delegates[self.names.index(name)].options = options

    def set_rows(self, rows: Sequence[BaseModel]) -> None:
        self._rows, blocked = rows, self.blockSignals(True)
        self.setRowCount(len(rows))
        for number, values in enumerate(rows):
            for column, name in enumerate(self.names):
                if (item := self.item(number, column)) is None:
                    self.setItem(number, column, item := QTableWidgetItem())
                applies = self._applies(values, name)
                _show(item, getattr(values, name) if applies else None, editable=applies)
        self.blockSignals(blocked)
        fit_columns(self)

    def _on_edit(self, item: QTableWidgetItem) -> None:
        field, value = self._fields[item.column()], None
        try:
            if field.annotation is bool:
                value = item.checkState() == Qt.CheckState.Checked
            else:
                value = field_value(item.text(), field)
        except UserError as error:
            self.refused.emit(error)
        else:
            self.edited.emit(item.row(), self.names[item.column()], value)
        self.set_rows(self._rows)


def _show(item: QTableWidgetItem, value: Any, *, editable: bool) -> None:
    flags, typed = item.flags(), Qt.ItemFlag.ItemIsEditable
    item.setFlags(flags | typed if editable and not isinstance(value, bool) else flags & ~typed)
    if isinstance(value, bool):
        item.setCheckState(Qt.CheckState.Checked if value else Qt.CheckState.Unchecked)
    else:
        item.setText(field_text(value))
