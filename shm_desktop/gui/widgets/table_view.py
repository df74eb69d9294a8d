"""A `Table` in the window: sortable, and copied with Ctrl+C."""

from collections.abc import Collection, Mapping, Sequence
from itertools import groupby

from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QAbstractItemView, QApplication, QTableView

from shm_desktop.gui.style import current_theme
from shm_desktop.gui.widgets.basics import tooltip
from shm_desktop.gui.widgets.numbers import localised
from shm_desktop.results import Table
from shm_desktop.results.chart import Colour
from shm_desktop.results.result import Cell, cell_text

ROW_PIXELS = 26
WIDEST_COLUMN = 340
LONG_TEXT = 40
FEWEST_ROWS_FILLED = 30
"""Columns are fitted to these, before the table has its size."""


def style_table(view: QTableView, name: str) -> None:
    view.setAccessibleName(name)
    view.setWordWrap(False)
    view.setTabKeyNavigation(False)
    view.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
    view.verticalHeader().hide()
    view.verticalHeader().setDefaultSectionSize(ROW_PIXELS)
    header = view.horizontalHeader()
    header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    header.setStretchLastSection(True)
    header.setHighlightSections(False)
    header.setResizeContentsPrecision(50)


def fit_columns(view: QTableView) -> None:
    for index in range(view.model().columnCount()):
        width = max(
            view.sizeHintForColumn(index) + 14, view.horizontalHeader().sectionSizeHint(index)
        )
        view.setColumnWidth(index, min(WIDEST_COLUMN, width))


class _Cells(QStandardItemModel):
    """Holds only the rows that have been in view, so it cannot sort them itself.

    A model written in Python would wait for the interpreter lock at each cell that is painted.
    """

    sort_wanted = Signal(int, bool)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self.sort_wanted.emit(column, order == Qt.SortOrder.DescendingOrder)


class TableView(QTableView):
    """Rows are known by their keys: by default, the text of their first cell."""

    selected = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self._table = Table(key="", title="", columns=[], rows=[])
        self._keys: Sequence[str] = []
        self._colours: Mapping[str, Colour] = {}
        self._wanted: Collection[str] | None = None
        self._sorting = (-1, False)
        self._order: list[int] = []
        """Which of the table's rows stands in each place."""
        self._filling = False
        self._items = _Cells(self)
        self.setModel(self._items)
        style_table(self, name)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)
        self._items.sort_wanted.connect(self._sort)
        self.selectionModel().selectionChanged.connect(self._announce)
        self.verticalScrollBar().valueChanged.connect(self._fill)

    def set_table(
        self,
        table: Table,
        keys: Sequence[str] | None = None,
        colours: Mapping[str, Colour] | None = None,
    ) -> None:
        """Keeps the sorting, the selection and the scroll position, and signals nothing.

        `colours` gives the colour of each cell that has such a text.
        """
        keys = [cell_text(cells[0]) for cells in table.rows] if keys is None else keys
        if (table, keys) != (self._table, self._keys):
            selected = self.selected_keys()
            self._table, self._keys, self._colours = table, keys, colours or {}
            self._arrange(selected)
            fit_columns(self)

    def show_only(self, keys: Collection[str] | None) -> None:
        """None shows every row."""
        if keys != self._wanted:
            self._wanted = keys
            self._arrange(self.selected_keys())

    def selected_keys(self) -> list[str]:
        return [self._keys[number] for number in self._selected_rows()]

    def select_keys(self, keys: Collection[str]) -> None:
        selection, flag, keys = QItemSelection(), QItemSelectionModel.SelectionFlag, set(keys)
        places = [place for place, n in enumerate(self._order) if self._keys[n] in keys]
        for _, neighbours in groupby(enumerate(places), lambda pair: pair[1] - pair[0]):
            run = [place for _, place in neighbours]
            selection.select(self._items.index(run[0], 0), self._items.index(run[-1], 0))
        if places:
            self.selectionModel().setCurrentIndex(self._items.index(places[-1], 0), flag.NoUpdate)
        self.selectionModel().select(selection, flag.ClearAndSelect | flag.Rows)

    def scroll_to(self, key: str) -> None:
        for place, number in enumerate(self._order):
            if self._keys[number] == key:
                self.scrollTo(self._items.index(place, 0))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            rows = (self._table.rows[number] for number in self._selected_rows())
            QApplication.clipboard().setText("\n".join("\t".join(map(_text, row)) for row in rows))
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fill()

    def _selected_rows(self) -> list[int]:
        spans = self.selectionModel().selection()
        ranges = map(spans.at, range(spans.count()))
        places = {place for span in ranges for place in range(span.top(), span.bottom() + 1)}
        return [self._order[place] for place in sorted(places)]

    def _sort(self, column: int, descending: bool) -> None:
        if (column, descending) != self._sorting:
            self._sorting = (column, descending)
            self._arrange(self.selected_keys())

    def _arrange(self, selected: list[str]) -> None:
        rows, wanted, (column, descending) = self._table.rows, self._wanted, self._sorting
        self._filling, position = True, self.verticalScrollBar().value()
        self._items.setRowCount(0)
        self._order = [n for n, key in enumerate(self._keys) if wanted is None or key in wanted]
        if 0 <= column < len(self._table.columns):
            self._order.sort(key=lambda n: _sort_key(rows[n][column]), reverse=descending)
        self._items.setColumnCount(len(self._table.columns))
        self._items.setHorizontalHeaderLabels(self._table.columns)
        self._items.setRowCount(len(self._order))
        self.updateGeometries()
        self.select_keys(selected)
        self.verticalScrollBar().setValue(position)
        self._filling = False
        self._fill()

    def _fill(self) -> None:
        if self._filling:
            return
        first, theme = self.verticalScrollBar().value(), current_theme()
        count = max(FEWEST_ROWS_FILLED, self.height() // ROW_PIXELS + 2)
        for place, number in enumerate(self._order[first : first + count], first):
            if self._items.item(place) is None:
                for column, cell in enumerate(self._table.rows[number]):
                    item = _item(cell)
                    if isinstance(cell, str) and cell in self._colours:
                        item.setForeground(theme.colour(self._colours[cell]))
                    self._items.setItem(place, column, item)

    def _announce(self) -> None:
        if not self._filling:
            self.selected.emit()


def _sort_key(cell: Cell) -> tuple[int, float | str]:
    """Numbers, then text, then empty cells."""
    if isinstance(cell, int | float):
        return 0, cell
    return (1, cell.casefold()) if cell else (2, 0)


def _text(cell: Cell) -> str:
    return localised(cell_text(cell)) if isinstance(cell, float) else cell_text(cell)


def _item(cell: Cell) -> QStandardItem:
    item = QStandardItem(text := _text(cell))
    if len(text) > LONG_TEXT:
        item.setToolTip(tooltip(text))
    return item
