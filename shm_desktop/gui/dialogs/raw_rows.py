"""A file's first rows as they are, with the layout marked over them."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QTableWidget, QTableWidgetItem

from shm_desktop.campaign.layout import Layout
from shm_desktop.gui.widgets.table_view import fit_columns, style_table

MOST_COLUMNS = 24
SAMPLE_ROWS = 30
_LONGEST_CELL = 200
_ROW_PARTS = {
    "header_row": ("names", "The names are in this row"),
    "units_row": ("units", "The units are in this row"),
    "first_row": ("first", "The samples start in this row"),
}


def shown_rows(rows: Sequence[Sequence[str]], layout: Layout) -> list[list[str]]:
    count = (layout.first_row or 2 * SAMPLE_ROWS) + SAMPLE_ROWS
    return [[cell[:_LONGEST_CELL] for cell in row[:MOST_COLUMNS]] for row in rows[:count]]


class RawRows(QTableWidget):
    marked = Signal(str, object)
    """The user has chosen a row or column for this part of the layout."""

    def __init__(self) -> None:
        super().__init__()
        style_table(self, "The file's first rows")
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.setToolTip("Right-click a cell to say what its row or column holds.")
        self.verticalHeader().show()
        self.verticalHeader().setDefaultSectionSize(22)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        for part, (_, text) in _ROW_PARTS.items():
            self.addAction(text, partial(self._mark, part))
        self.addAction("This column holds the time", partial(self._mark, "time_column"))
        self.addAction("This column holds the states", partial(self._mark, "states_from"))

    def show_rows(self, rows: Sequence[Sequence[str]], layout: Layout, uses: Sequence[str]) -> None:
        """`uses` says what became of each column, where the file could be read."""
        width = max(map(len, rows), default=0)
        marks = {getattr(layout, part): mark for part, (mark, _) in _ROW_PARTS.items()}
        faint = self.palette().color(QPalette.ColorRole.PlaceholderText)
        self.clear()
        self.setRowCount(len(rows))
        self.setColumnCount(width)
        self.setVerticalHeaderLabels([f"{n}  {marks.get(n, '')}" for n in range(1, len(rows) + 1)])
        self.setHorizontalHeaderLabels(
            [f"{n + 1}  {''.join(uses[n : n + 1])}" for n in range(width)]
        )
        for number, cells in enumerate(rows, 1):
            used = (layout.first_row or 1) <= number <= (layout.last_row or number)
            for position, cell in enumerate(cells):
                item = QTableWidgetItem(cell)
                if number not in marks and not used:
                    item.setForeground(faint)
                font = item.font()
                font.setBold(number in (layout.header_row, layout.units_row))
                item.setFont(font)
                self.setItem(number - 1, position, item)
        fit_columns(self)
        top = min(filter(None, marks), default=1)
        self.scrollTo(self.model().index(max(0, top - 2), 0), QTableWidget.ScrollHint.PositionAtTop)

    def _mark(self, part: str) -> None:
        if (cell := self.currentIndex()).isValid():
            self.marked.emit(part, 1 + (cell.row() if part in _ROW_PARTS else cell.column()))
