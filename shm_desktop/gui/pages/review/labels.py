"""The labels that need a second look, under the list of recordings."""

from PySide6.QtWidgets import QFrame

from shm_desktop.campaign.preload import preload_notices
from shm_desktop.campaign.selection import inputs_digest, select
from shm_desktop.errors import explain
from shm_desktop.gui.session import Session
from shm_desktop.gui.tasks import Job, Task
from shm_desktop.gui.widgets.basics import column, label, set_tone, tooltip
from shm_desktop.methods.labels import doubtful_label_notices

MOST_SHOWN = 4


class LabelNotices(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._inputs = session, ""
        self.text = label(wrap=True)
        self.setProperty("role", "card")
        set_tone(self, "warning")
        self.setLayout(column(self.text, margin=8))
        self.hide()
        self._task = Task(session)
        self._task.succeeded.connect(self._show)
        self._task.failed.connect(self._fail)

    def refresh(self) -> None:
        campaign = self._session.snapshot()

        def check(job: Job) -> list[str]:
            selection = select(campaign, job.progress)
            doubts = doubtful_label_notices(campaign, selection, job.progress)
            return [*doubts, *preload_notices(selection.manifest, selection.entries)]

        if (inputs := inputs_digest(campaign.manifest)) != self._inputs:
            self._inputs = inputs
            self._task.start(check)

    def _show(self, notices: list[str]) -> None:
        more = len(notices) - MOST_SHOWN
        lines = notices[:MOST_SHOWN] + [f"Point here to see {more} more."] * (more > 0)
        self.text.setText("\n".join(lines))
        self.setToolTip(tooltip(" ".join(notices[MOST_SHOWN:])))
        self.setVisible(bool(notices))

    def _fail(self, error: Exception) -> None:
        """The spectra beside it already say why the recordings cannot be read."""
        self.hide()
        if explain(error) is None:
            self._session.failed.emit(error)
