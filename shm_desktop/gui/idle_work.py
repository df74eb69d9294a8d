"""Summarises the recordings while the window has nothing else to do."""

from PySide6.QtCore import QTimer

from shm_desktop.campaign.selection import inputs_digest
from shm_desktop.gui.instrument import Instrument
from shm_desktop.gui.session import Session
from shm_desktop.gui.tasks import Task
from shm_desktop.methods.summarising import is_worth_summarising, summarise

LOOK_MS = 250


class IdleWork(QTimer):
    """It gives way to the rig and to all other work, and goes on from there afterwards."""

    def __init__(self, session: Session, instrument: Instrument) -> None:
        super().__init__(session, interval=LOOK_MS)
        self._session = session
        self.task = Task(session)
        self.task.succeeded.connect(self._finish)
        self._begun = self._summarised = ""
        self.timeout.connect(self._look)
        instrument.task.busy_changed.connect(self.task.cancel)
        session.changed.connect(self.start)
        self.start()

    def _look(self) -> None:
        manifest, window = self._session.manifest, self._session.parent()
        tasks = window.findChildren(Task) if window else []
        if any(task.busy for task in tasks if task is not self.task):
            self.task.cancel()
        elif self.task.busy:
            return
        elif (
            is_worth_summarising(manifest)
            and (inputs := inputs_digest(manifest)) != self._summarised
        ):
            campaign, self._begun = self._session.snapshot(), inputs
            self.task.start(lambda job: summarise(campaign, None, job.progress))
        else:
            self.stop()

    def _finish(self) -> None:
        self._summarised = self._begun
