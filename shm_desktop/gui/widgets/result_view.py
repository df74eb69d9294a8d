"""A result: one sentence, then the plot, then the table."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QSplitter, QWidget

from shm_desktop.gui.widgets.basics import (
    STRETCH,
    card,
    choice,
    column,
    holder,
    label,
    named,
    row,
    set_choices,
    tooltip,
)
from shm_desktop.gui.widgets.chart_view import ChartView
from shm_desktop.gui.widgets.table_view import TableView
from shm_desktop.results import Result, Table

NOTICES_SHOWN = 2


class ResultView(QWidget):
    def __init__(self, *, headed: bool = True) -> None:
        """Without `headed`, the page shows the sentence above, which leaves a wide, low space."""
        super().__init__()
        self.result: Result | None = None
        self.headline, self.basis = (
            label(role="headline", wrap=True),
            label(role="muted", wrap=True),
        )
        self.charts = named(QListWidget(), "Charts")
        self.charts.setWordWrap(True)
        self.charts.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.charts.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.charts.currentRowChanged.connect(self._show_chart)
        self.chart = ChartView()
        self.tables = choice("Table", action=self._show_table)
        self.tables.setMaximumWidth(600)
        self.table = TableView("Figures")
        self._tables: list[Table] = []
        self._plot = card(self.chart, margin=2)
        splitter = QSplitter(childrenCollapsible=False, handleWidth=10)
        figures = column(row(self.tables, STRETCH), self.table, gap=6)
        if headed:
            self.charts.setFixedWidth(280)
            splitter.setOrientation(Qt.Orientation.Vertical)
            splitter.addWidget(holder(row((self._plot, 1), self.charts)))
            splitter.addWidget(holder(figures))
        else:
            self.charts.setFixedWidth(190)
            splitter.addWidget(holder(row((self._plot, 1), self.charts)))
            splitter.addWidget(holder(figures))
        splitter.setSizes([6000 if headed else 6800, 3400])
        self.setLayout(column(column(self.headline, self.basis, gap=2), (splitter, 1)))
        self.headline.setVisible(headed)
        self.basis.setVisible(headed)

    def set_result(self, result: Result) -> None:
        """Stays on the chart and the table that the user was looking at."""
        # One left on its first item follows the result, whose first item may be another by now.
        shown = self.chart.chart.key if self.chart.chart and self.charts.currentRow() else None
        on_first_table = self.tables.currentIndex() < 1
        self.result, self.chart.simulated = result, result.simulated
        self.headline.setText(result.headline)
        self.basis.setText(_basis(result))
        self.basis.setToolTip("".join(map(tooltip, result.notices[:20])))
        keys = [chart.key for chart in result.charts]
        self.charts.blockSignals(True)
        self.charts.clear()
        self.charts.addItems([chart.title for chart in result.charts])
        self.charts.setCurrentRow(keys.index(shown) if shown in keys else 0)
        self.charts.blockSignals(False)
        self._plot.setVisible(bool(keys))
        self.charts.setVisible(bool(keys))
        self._show_chart()
        self._tables = [*result.tables, _notes(result)]
        set_choices(self.tables, [table.title for table in self._tables])
        if on_first_table:
            self.tables.setCurrentIndex(0)
        self._show_table()

    def _show_chart(self) -> None:
        charts = self.result.charts if self.result else []
        self.chart.set_chart(charts[self.charts.currentRow()] if charts else None)

    def _show_table(self) -> None:
        self.table.set_table(self._tables[self.tables.currentIndex()])


def _basis(result: Result) -> str:
    parts = ["SIMULATED data."] * result.simulated
    parts.append(f"Baseline: {result.baseline}; {len(result.recordings)} recordings.")
    parts += result.notices[:NOTICES_SHOWN]
    if more := result.notices[NOTICES_SHOWN:]:
        parts.append(f"The table “Notes” has {len(more)} more.")
    return " ".join(parts)


def _notes(result: Result) -> Table:
    made = f"Made on {result.created:%Y-%m-%d at %H:%M} by SHM Desktop {result.version}."
    notes = [*result.notices, made, f"Recordings: {', '.join(result.recordings)}"]
    return Table(key="notes", title="Notes", columns=["Note"], rows=[[note] for note in notes])
