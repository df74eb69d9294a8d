"""What a file holds, and how it is read: its layout over its rows, and its channels' roles."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QLineEdit,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from acquisition.rig import Channel
from analysis.envelope import envelope
from analysis.progress import Progress
from analysis.recording import Floats
from shm_desktop.campaign.layout import Layout
from shm_desktop.errors import UserError, explain
from shm_desktop.exchange.conforming import campaign_channels
from shm_desktop.exchange.formats import AmbiguousError, FormatError, TimeRecord, peek
from shm_desktop.exchange.series import read_in_series, recall
from shm_desktop.gui.dialogs.layout_form import LayoutForm, with_field_names
from shm_desktop.gui.dialogs.raw_rows import RawRows, shown_rows
from shm_desktop.gui.session import Session
from shm_desktop.gui.tasks import Task
from shm_desktop.gui.widgets.basics import STRETCH, card, choice, column, label, named, row
from shm_desktop.gui.widgets.lanes import Lanes
from shm_desktop.gui.widgets.numbers import localised, number_text, parse_number
from shm_desktop.gui.widgets.progress import TaskProgress
from shm_desktop.gui.widgets.table_view import style_table

INPUT, LEFT_OUT = "input", "leave out"
ROLES = ("response", INPUT, LEFT_OUT)
BINS = 500


@dataclass
class _Glimpse:
    """The rows are there even where the file is refused, so that its layout can be corrected."""

    layout: Layout
    rows: list[list[str]] = field(default_factory=list)
    remembered: Layout | None = None
    refusal: FormatError | None = None
    record: TimeRecord | None = None
    """The first, without its samples."""
    samples: int = 0
    states: list[str] = field(default_factory=list)
    traces: tuple[Floats, Floats] | None = None


def _glimpse(
    paths: Sequence[Path],
    given: Layout,
    remembered: Mapping[str, Layout],
    wanted: Sequence[str],
    progress: Progress,
) -> _Glimpse:
    glimpse = _Glimpse(given)
    with suppress(FormatError):  # Reading it says the same.
        glimpse.remembered = recall(remembered, paths[0])
        earlier = None if given.forget_layout else glimpse.remembered
        glimpse.layout, rows = peek(paths[0], given.over(earlier or Layout()))
        glimpse.rows = shown_rows(rows, glimpse.layout)
    try:
        record, *others = read_in_series(paths, given, remembered, wanted, False, progress)
    except FormatError as error:
        return replace(glimpse, refusal=error.with_traceback(None))
    glimpse.layout, glimpse.samples = record.layout, len(record.samples)
    glimpse.record = replace(record, samples=record.samples[:0].copy())
    glimpse.states = [each.state for each in (record, *others)]
    glimpse.traces = envelope(record.samples, 1, BINS)
    return glimpse


class FilePreview(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._paths: list[Path] = []
        self._asked: tuple[list[Path], Layout] | None = None
        self._glimpse: _Glimpse | None = None
        self.roles: dict[str, QComboBox] = {}
        self.task = Task(session)
        self.rate = named(QLineEdit(), "Sample rate")
        self.form, self.rows = LayoutForm(self.rate), RawRows()
        self.join = QCheckBox("Join files or groups into one recording")
        self.by_position = QCheckBox("Match channels by their order")
        self.forget = QCheckBox("Forget the campaign's layout")
        self.summary, self.lanes = label(wrap=True), Lanes()
        self.lanes.setMinimumHeight(110)
        self._channels = QTableWidget(0, 2)
        self._channels.setHorizontalHeaderLabels(["Channel", "Role"])
        self._channels.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        style_table(self._channels, "Channels")
        self._channels.setFixedWidth(250)
        self._channels.setColumnWidth(0, 125)
        switches = row(self.join, self.by_position, self.forget, STRETCH, gap=16)
        contents = row((card(self.lanes, margin=2), 1), self._channels)
        parts = (self.form, switches, (self.rows, 1), (contents, 1), self.summary)
        self.setLayout(column(*parts, TaskProgress(self.task)))
        self.forget.hide()
        self.rate.textEdited.connect(self._draw)
        self.rows.marked.connect(self.form.set_part)
        for signal in (self.rate.editingFinished, self.form.changed, self.join.toggled):
            signal.connect(self._read)
        self.forget.toggled.connect(self._forget)
        self.task.succeeded.connect(self._take)
        self.task.failed.connect(self._fail)

    def show_file(self, path: Path, companions: Sequence[Path] = ()) -> None:
        """`companions` are the files that it would be joined with, and itself, in order."""
        self._paths = [path, *companions]
        self._read()

    @property
    def input_channel(self) -> str | None:
        return next((name for name, box in self.roles.items() if box.currentText() == INPUT), None)

    def reading(self) -> Layout:
        """What the user has corrected. It holds for all the files."""
        layout, record = self._given(), self._glimpse and self._glimpse.record
        if layout.rate is None and record and record.rate is None:
            self.rate.setFocus()
            raise UserError("The file does not state its sample rate. Type it in.")
        refusal = self._glimpse and self._glimpse.refusal
        unchanged = self._asked and self._asked[1] == layout and not self.task.busy
        if isinstance(refusal, AmbiguousError) and unchanged:
            raise UserError("The file can be read in several ways. Answer the question above.")
        roles = [box.currentText() for box in self.roles.values()]
        if roles.count(INPUT) > 1 or set(roles) == {LEFT_OUT}:
            raise UserError("Keep at least one channel, and make at most one the input.")
        return layout

    def _given(self) -> Layout:
        kept = tuple(name for name, box in self.roles.items() if box.currentText() != LEFT_OUT)
        earlier = self._glimpse and not self.forget.isChecked() and self._glimpse.remembered
        picks = len(kept) < len(self.roles) or (earlier and earlier.channels)
        return self.form.given().changed(
            rate=parse_number(self.rate.text(), "Sample rate"),
            channels=kept if picks and kept else None,
            join=self.join.isChecked(),
            by_position=self.by_position.isChecked(),
            forget_layout=self.forget.isChecked(),
        )

    def _forget(self) -> None:
        self._list_channels({})
        self._read()

    def _read(self) -> None:
        if not self._paths:
            return
        try:
            given = self._given()
        except UserError as error:
            self.summary.setText(str(error))
            self._asked = None
            return
        paths = (self._paths[1:] if given.join else []) or self._paths[:1]
        if (paths, given) != self._asked:
            self._asked, manifest = (paths, given), self._session.manifest
            remembered, wanted = dict(manifest.layouts), campaign_channels(manifest)
            names = [channel.name for channel in wanted]
            self.task.start(lambda job: _glimpse(paths, given, remembered, names, job.progress))

    def stop(self) -> None:
        """Closing the dialog takes the focus from a field, which must start no more reading."""
        self._paths = []
        self.task.cancel()

    def _take(self, glimpse: _Glimpse) -> None:
        self._glimpse, record, refusal = glimpse, glimpse.record, glimpse.refusal
        uses = [use for _, use in record.columns] if record else []
        self.rows.show_rows(
            glimpse.rows, glimpse.layout, uses * (glimpse.layout.orientation != "rows")
        )
        self.rows.setVisible(bool(glimpse.rows))
        self.forget.setVisible(glimpse.remembered is not None or self.forget.isChecked())
        columns = [name for name, _ in record.columns] if record else []
        self.form.show_found(glimpse.layout, columns, has_rows=bool(glimpse.rows))
        self.rate.setPlaceholderText((number_text(record.rate) or "type it in") if record else "")
        self.lanes.setVisible(record is not None)
        if isinstance(refusal, AmbiguousError):
            self.form.ask(refusal.part, refusal.choices)
        offered = record.offered if record else refusal.channels if refusal else ()
        if offered and list(offered) != list(self.roles):
            self._list_channels({name: self._usual_role(name, record) for name in offered})
            if refusal:  # The channels that were picked may have been another file's.
                self._read()
        self._draw()

    def _usual_role(self, name: str, record: TimeRecord | None) -> str:
        if record and name not in record.channels:
            return LEFT_OUT
        known = {c.name.casefold(): c.role for c in campaign_channels(self._session.manifest)}
        marked = record and name == record.input_channel
        return known.get(name.casefold(), INPUT if marked else ROLES[0])

    def _list_channels(self, roles: Mapping[str, str]) -> None:
        self._channels.setRowCount(len(roles))
        self.roles = {name: choice("Role", ROLES) for name in roles}
        for number, (name, box) in enumerate(self.roles.items()):
            box.setCurrentText(roles[name])
            box.currentTextChanged.connect(self._read)
            self._channels.setItem(number, 0, QTableWidgetItem(name))
            self._channels.setCellWidget(number, 1, box)

    def _draw(self) -> None:
        if not (glimpse := self._glimpse):
            return
        if not (record := glimpse.record) or not glimpse.traces:
            self._fail(glimpse.refusal or UserError())
            return
        typed = None
        with suppress(UserError):  # Still being typed; Import refuses it.
            typed = parse_number(self.rate.text(), "")
        rate = typed if typed and typed > 0 else record.rate
        length = localised(f", {glimpse.samples / rate:.4g} s") if rate else ""
        told = [f"{glimpse.samples} samples{length}.", *record.notices]
        if len(glimpse.states) > 1:
            states = ", ".join(list(dict.fromkeys(filter(None, glimpse.states)))[:12])
            of_states = f", in the states {states}" * bool(states)
            told.insert(0, f"{len(glimpse.states)} recordings{of_states}. The first has")
        self._say(" ".join(told), "")
        self.lanes.x_label = "Time (s)" if rate else "Sample number"
        self.lanes.span = (0, glimpse.samples / (rate or 1))
        described = zip(record.channels, record.units, strict=True)
        channels = [Channel(name=name, unit=unit) for name, unit in described]
        self.lanes.set_channels(channels, self._session.preferences.acceleration_unit)
        self.lanes.set_traces(glimpse.traces[0] / (rate or 1), glimpse.traces[1])

    def _fail(self, error: Exception) -> None:
        self.lanes.set_channels([], "g")
        if not (message := explain(error)):
            raise error
        # The groups are listed in their field.
        self._say(message.partition(":\n")[0], "problem")

    def _say(self, text: str, role: str) -> None:
        self.summary.setText(with_field_names(text))
        self.summary.setProperty("role", role)
        self.summary.style().polish(self.summary)
