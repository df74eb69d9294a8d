"""A task's progress, with a way to cancel it."""

from PySide6.QtWidgets import QProgressBar, QWidget

from shm_desktop.gui.tasks import Task
from shm_desktop.gui.widgets.basics import ElidedLabel, button, row

STEPS = 1000


class TaskProgress(QWidget):
    """Shown only while the task is busy."""

    def __init__(self, task: Task) -> None:
        super().__init__()
        self.step = ElidedLabel("muted")
        self._bar = QProgressBar(textVisible=False, maximum=STEPS)
        self.cancel = button("Cancel", task.cancel)
        self.setLayout(row((self.step, 1), (self._bar, 1), self.cancel))
        task.progressed.connect(self._advance)
        task.busy_changed.connect(self._set_busy)
        self.hide()

    def _advance(self, fraction: float, step: str) -> None:
        self._bar.setValue(round(fraction * STEPS))
        self.step.setText(step)

    def _set_busy(self, busy: bool) -> None:
        self._advance(0, "Working…")
        self.setVisible(busy)
