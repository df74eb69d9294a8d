"""The guided check of each sensor against a hand-held calibrator."""

from PySide6.QtWidgets import QWidget

from acquisition.calibrator import (
    Calibrator,
    CalibratorCheck,
    Verification,
    instruction,
    usual_calibrator,
)
from acquisition.rig import Channel
from acquisition.run import Run
from shm_desktop.gui.dialogs.form import FormDialog
from shm_desktop.gui.session import Session
from shm_desktop.gui.tasks import Job, Task
from shm_desktop.gui.widgets.basics import card, choice, label, set_tone
from shm_desktop.gui.widgets.settings_form import SettingsForm
from shm_desktop.recording import verification
from shm_desktop.recording.record import campaign_rig

LISTENING = "Listening for the calibrator's tone. Hold the calibrator still."


class CalibratorDialog(FormDialog):
    def __init__(self, parent: QWidget, session: Session, first: str = "") -> None:
        """Raises `UserError` where the rig has no sensor that a calibrator can check."""
        rig = campaign_rig(session.manifest)
        channels = verification.channels_to_verify(rig)
        super().__init__(parent, "Check against a calibrator", "Check")
        self._session, self._rig, self._channels = session, rig, channels
        self._run: Run | None = None
        self._usual: Calibrator | None = None
        self.sensor = choice("Sensor", [channel.name for channel in channels])
        self.sensor.setMaximumWidth(9999)
        self.sensor.setCurrentText(first)
        self.form = SettingsForm(Calibrator, resettable=False)
        self.form.add_first("Sensor", self.sensor)
        self.step, self.answer = label(wrap=True), label(wrap=True)
        self.answer.setMinimumHeight(5 * self.answer.fontMetrics().lineSpacing())
        self._card = card(self.answer)
        self.task = Task(session)
        self.lay_out(self.form, self._card, self.step, dismiss="Close")
        self.sensor.currentIndexChanged.connect(self._show_step)
        self.task.busy_changed.connect(self._show_busy)
        self.task.succeeded.connect(lambda result: self.attempt(lambda: self._take(result)))
        self.task.failed.connect(self.refuse)
        self.finished.connect(self.task.cancel)
        self._show_step()

    def apply(self) -> None:
        channel, calibrator = self._channel, Calibrator(**self.form.values())

        def listen(job: Job) -> Verification:
            check = CalibratorCheck(self._rig, channel, calibrator)
            self._run = check.run
            if job.cancelled.is_set():
                check.run.stop()
            return check.listen()

        self.answer.clear()
        set_tone(self._card, "")
        self.task.start(listen)

    @property
    def _channel(self) -> Channel:
        return self._channels[self.sensor.currentIndex()]

    def _show_step(self) -> None:
        """What was typed for the calibrator stays, from one sensor to the next of its kind."""
        if (usual := usual_calibrator(self._channel)) != self._usual:
            self._usual = usual
            self.form.set_values(dict(usual))
        self.step.setText(f"{instruction(self._channel)} Then press Check.")

    def _show_busy(self, busy: bool) -> None:
        if not busy and self._run:
            self._run.stop()
        for widget in (self.form, self.confirm):
            widget.setEnabled(not busy)
        self.step.setText(LISTENING) if busy else self._show_step()
        self.confirm.setFocus()

    def _take(self, result: Verification) -> None:
        self.answer.setText(" ".join(verification.sentences(result)))
        set_tone(self._card, "good" if result.outcome == "passed" else "alarm")
        verification.keep(self._session.campaign, result)
        self._session.reload()
        if result.outcome == "failed":
            return
        if self.sensor.currentIndex() + 1 < self.sensor.count():
            self.sensor.setCurrentIndex(self.sensor.currentIndex() + 1)
        else:
            self.step.setText("That was the last sensor. Put each one back on its own mark.")
