"""The choice between a shaker and a hammer, and how the hammer is used."""

from PySide6.QtWidgets import QStackedWidget, QWidget

from acquisition.rig import Hammer, Rig
from shm_desktop.gui.session import Session
from shm_desktop.gui.tasks import Task
from shm_desktop.gui.widgets.basics import STRETCH, card, choice, column, holder, label, row
from shm_desktop.gui.widgets.settings_form import SettingsForm
from shm_desktop.recording.hammer import EXCITATIONS, excitation, with_excitation
from shm_desktop.recording.setup import set_rig

HOW = (
    "Mark one place on the structure, and always tap there, in the same direction. Hold the "
    "hammer loosely, so that it bounces clear. Each tap is judged at once, and a recording ends "
    "by itself when it has its taps.\n\n"
)
ADVICE = {
    "instrumented hammer": "The hammer's force is the input channel. Give its terminal and its "
    "sensitivity under Device and sensors.",
    "plain hammer": "With no force channel, the taps are found in the responses. To listen to "
    "the structure, make a channel a microphone under Device and sensors.",
}


class ExcitationPanel(QWidget):
    """Shows `shaker_panel` for a shaker, and its own form for a hammer."""

    def __init__(self, session: Session, shaker_panel: QWidget) -> None:
        super().__init__()
        self._session, self._task = session, Task(session)
        self.kind = choice("Excitation", [kind.capitalize() for kind in EXCITATIONS])
        self.form, self._advice = SettingsForm(Hammer, blank="automatic"), label(wrap=True)
        self._stack = QStackedWidget()
        self._stack.addWidget(shaker_panel)
        self._stack.addWidget(
            holder(row((card(self.form, STRETCH), 2), (card(self._advice, STRETCH), 3)))
        )
        self.setLayout(column(row(label("Excitation"), self.kind, STRETCH), (self._stack, 1)))
        self.kind.activated.connect(self._choose)
        self.form.edited.connect(self._store_hammer)
        self._task.succeeded.connect(self._store)
        self._task.failed.connect(session.failed)
        self._task.failed.connect(self.refresh)

    def refresh(self) -> None:
        rig = self._session.manifest.rig
        self.kind.setEnabled(rig is not None)
        self.kind.setCurrentIndex(EXCITATIONS.index(excitation(rig)) if rig else 0)
        self._stack.setCurrentIndex(bool(rig and rig.hammer))
        if rig and rig.hammer:
            self.form.set_values(dict(rig.hammer))
            measured = excitation(rig) == "instrumented hammer"
            self.form.show_only(["taps", "ring_seconds", *["bandwidth_hz"] * measured])
            self._advice.setText(HOW + ADVICE[excitation(rig)])

    def _choose(self, index: int) -> None:
        """On a thread, since it may have to load the hardware's driver."""
        if rig := self._session.manifest.rig:
            self._task.start(lambda _: with_excitation(rig, EXCITATIONS[index]))

    def _store_hammer(self) -> None:
        with self._session.acting():
            rig = self._session.manifest.rig
            if rig and rig.hammer and (changed := rig.changed(hammer=self.form.values())) != rig:
                set_rig(self._session.campaign, changed)
        self.refresh()

    def _store(self, rig: Rig) -> None:
        with self._session.acting():
            set_rig(self._session.campaign, rig)
        self.refresh()
