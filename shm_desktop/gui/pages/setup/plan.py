"""The campaign's details, and its plan of states and repeats."""

from itertools import count

from PySide6.QtWidgets import QWidget

from shm_desktop.campaign import Manifest, State
from shm_desktop.campaign.editing import remove_state, set_details, set_state
from shm_desktop.gui.session import Session
from shm_desktop.gui.widgets.basics import STRETCH, button, card, column, label, row
from shm_desktop.gui.widgets.model_table import ModelTable
from shm_desktop.gui.widgets.numbers import clock_text
from shm_desktop.gui.widgets.settings_form import SettingsForm
from shm_desktop.recording.plan import plan_steps

DETAILS = (
    *("name", "specimen", "operator", "notes", "seconds", "severity_unit", "chosen_baseline"),
    *("mountings", "temperatures", "nominal_preload", "bolt_diameter", "nut_factor"),
)


class PlanPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.details = SettingsForm(
            Manifest, DETAILS, choices={"chosen_baseline": []}, resettable=False
        )
        self.states = ModelTable(
            "States", State, ["name", "severity", "repeats", "joint", "instruction"]
        )
        self.add, self.remove = button("Add a state", self._add), button("Remove", self._remove)
        self._total = label(role="muted")
        details = card(label("Campaign", "section"), self.details, STRETCH)
        plan = card(
            label("Plan", "section"), self.states, row(self.add, self.remove, STRETCH, self._total)
        )
        self.setLayout(column(row((details, 2), (plan, 3))))
        self.details.edited.connect(self._store_details)
        self.states.edited.connect(self._store_state)
        self.states.refused.connect(session.failed)

    def refresh(self) -> None:
        manifest = self._session.manifest
        by_rule = manifest.model_copy(update={"chosen_baseline": None}).baseline
        names = [state.name for state in manifest.states]
        self.details.set_choices("chosen_baseline", names, f"automatic ({by_rule or 'none yet'})")
        self.details.set_values(dict(manifest))
        steps = plan_steps(manifest)
        self.states.set_rows(
            [step.state.model_copy(update={"instruction": step.instruction}) for step in steps]
        )
        left = sum(step.remaining for step in steps)
        shaking = f": {clock_text(left * manifest.seconds)} of shaking"
        tapped = manifest.rig and manifest.rig.hammer
        self.details.show_only([name for name in DETAILS if not (tapped and name == "seconds")])
        self._total.setText(f"{left} recordings to go{'' if tapped else shaking}")

    def _store_details(self) -> None:
        with self._session.acting():
            manifest = self._session.manifest
            values = self.details.values().items()
            if changes := {
                name: value for name, value in values if value != getattr(manifest, name)
            }:
                set_details(self._session.campaign, **changes)
        self.refresh()

    def _store_state(self, number: int, field: str, value: object) -> None:
        with self._session.acting():
            set_state(
                self._session.campaign, self._session.manifest.states[number].name, **{field: value}
            )

    def _add(self) -> None:
        manifest = self._session.manifest
        names = (f"State {number}" for number in count(len(manifest.states) + 1))
        with self._session.acting():
            set_state(self._session.campaign, next(n for n in names if not manifest.find_state(n)))
        self.states.setCurrentCell(self.states.rowCount() - 1, 0)
        self.states.setFocus()

    def _remove(self) -> None:
        if selected := self.states.selectedItems():
            with self._session.acting():
                remove_state(
                    self._session.campaign, self._session.manifest.states[selected[0].row()].name
                )
            self.states.clearSelection()
