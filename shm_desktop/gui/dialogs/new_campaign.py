"""A new campaign: a name, a preset and a rig."""

from itertools import count
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QFormLayout, QLineEdit, QWidget

from shm_desktop.campaign import Campaign
from shm_desktop.campaign.presets import (
    SITE_MOUNTINGS,
    has_site_plan,
    new_campaign,
    preset_manifest,
)
from shm_desktop.errors import UserError
from shm_desktop.exchange.writing import safe_name
from shm_desktop.gui.dialogs.form import FormDialog
from shm_desktop.gui.preferences import Preferences
from shm_desktop.gui.widgets.basics import button, choice, row
from shm_desktop.recording.library import saved_rig, saved_rigs

PLANS = {
    "Looseness: BS, and LS1 to LS5": "looseness",
    "Looseness, tested with a hammer": "hammer",
    "Damage: undamaged and damaged": "damage",
    "No plan: I will import files": None,
}
PURPOSES = {
    f"On site: {SITE_MOUNTINGS} mountings, at several temperatures": True,
    "On the bench only: quick, with the sensors left in place": False,
}


class NewCampaignDialog(FormDialog):
    created = Signal(Campaign)

    def __init__(self, parent: QWidget, preferences: Preferences) -> None:
        super().__init__(parent, "New campaign", "Create")
        self._preferences = preferences
        home = preferences.campaigns_folder
        free = next(n for n in count(1) if not (home / f"Campaign {n}").exists())
        self.name, self.folder = QLineEdit(f"Campaign {free}"), QLineEdit(str(home))
        self.specimen = QLineEdit(placeholderText="what is being tested")
        self.operator = QLineEdit(
            preferences.get("operator", ""), placeholderText="who is testing it"
        )
        self.rig = choice("Rig", ["Simulator", *saved_rigs()])
        self.rig.setCurrentText(preferences.get("rig", ""))
        self.plan = choice("Plan", PLANS, self._offer_choices)
        self.purpose = choice("Verdicts", PURPOSES)
        form = QFormLayout(verticalSpacing=8)
        form.addRow("&Name", self.name)
        form.addRow("In folder", row(self.folder, button("Browse…", self._browse)))
        form.addRow("&Plan", self.plan)
        form.addRow("&Verdicts", self.purpose)
        form.addRow("&Rig", self.rig)
        form.addRow("&Specimen", self.specimen)
        form.addRow("&Operator", self.operator)
        self.lay_out(form)
        self.name.selectAll()
        self.name.setFocus()

    def apply(self) -> None:
        name, home = self.name.text().strip(), Path(self.folder.text().strip()).expanduser()
        if not name:
            raise UserError("Give the campaign a name.")
        if not home.is_absolute():
            raise UserError("Choose the folder to put the campaign in.")
        saved = self._preset() and self.rig.currentIndex()
        campaign = new_campaign(
            home / safe_name(name),
            self._preset(),
            name=name,
            rig=saved_rig(self.rig.currentText()) if saved else None,
            specimen=self.specimen.text().strip(),
            operator=self.operator.text().strip(),
            for_site=PURPOSES[self.purpose.currentText()],
        )
        self._preferences.set("operator", campaign.manifest.operator)
        self._preferences.set("rig", self.rig.currentText())
        self.accept()
        self.created.emit(campaign)

    def _offer_choices(self) -> None:
        preset = self._preset()
        self.rig.setEnabled(bool(preset))
        self.purpose.setEnabled(bool(preset and has_site_plan(preset_manifest(preset, ""))))

    def _preset(self) -> str | None:
        return PLANS[self.plan.currentText()]

    def _browse(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Put it in", self.folder.text()):
            self.folder.setText(folder)
