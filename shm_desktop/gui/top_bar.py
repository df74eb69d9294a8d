"""What is open, what the shaker is doing, and Stop. Always in view."""

import shutil
import time

from PySide6.QtWidgets import QFrame, QProgressBar

from shm_desktop.gui.instrument import Instrument
from shm_desktop.gui.session import Session
from shm_desktop.gui.widgets.basics import STRETCH, ElidedLabel, button, label, named, row, set_tone
from shm_desktop.gui.widgets.numbers import clock_text, localised

FRAMES_A_READING = 6
PHASES = {
    "waiting": "starting",
    "settling": "sensors settling",
    "equalising": "equalising",
    "ramping": "ramping up",
    "fading": "fading out",
}


class TopBar(QFrame):
    def __init__(self, session: Session, instrument: Instrument) -> None:
        super().__init__()
        self._session, self._instrument, self._frames = session, instrument, 0
        self.setProperty("role", "bar")
        self._name, self.rig = ElidedLabel("section"), ElidedLabel("muted")
        self._name.setMaximumWidth(260)
        self.simulated = label("SIMULATED", "badge")
        self.field = label("FIELD LAPTOP", "badge")
        self.field.setToolTip(
            "It assesses against a reference file. States are recorded in the lab."
        )
        self.activity, self.timing = label(role="headline"), ElidedLabel()
        self._drive = label(role="muted")
        self._drive.setMinimumWidth(78)
        self._level = named(QProgressBar(textVisible=False), "Drive level")
        self._level.setMaximumWidth(60)
        self._level.setMinimumWidth(16)
        self.arm = button(
            "Arm",
            lambda: instrument.set_armed(self.arm.isChecked()),
            "arm",
            "Nothing drives the shaker until it is armed (F4). Stop disarms it.",
        )
        self.arm.setCheckable(True)
        self.arm.setFixedWidth(96)
        self.stop = button(
            "STOP  Esc",
            instrument.stop,
            "stop",
            "Fades the drive to 0 V, and disarms.",
            repeats=True,
        )
        self.stop.pressed.connect(instrument.stop)  # A hurried hand may slip off before a click.
        layout = row(
            *(
                self._name,
                self.field,
                self.simulated,
                self.rig,
                STRETCH,
                self.activity,
                self.timing,
            ),
            *(STRETCH, self._drive, self._level, self.arm, self.stop),
        )
        layout.setContentsMargins(16, 8, 12, 8)
        self.setLayout(layout)
        self.field.setVisible(session.manifest.kind == "field")
        session.changed.connect(self._refresh)
        instrument.changed.connect(self._refresh)
        instrument.frame.connect(self._on_frame)
        self._refresh()

    def _refresh(self) -> None:
        manifest, instrument = self._session.manifest, self._instrument
        rig = manifest.rig
        self._name.setText(manifest.name)
        self.simulated.setVisible(manifest.simulated or bool(rig and rig.simulated))
        self._show_rig()
        for widget in (self._drive, self._level, self.arm):
            widget.setVisible(bool(rig and rig.output))
        self.arm.setChecked(instrument.armed)
        self.arm.setText("ARMED" if instrument.armed else "Arm")
        self.activity.setText(f"● {instrument.activity.upper()}" if instrument.activity else "")
        set_tone(self, "" if instrument.activity in (None, "previewing") else "alarm")
        self._read_run()

    def _show_rig(self) -> None:
        """With the rate that the device really gave, once it has been opened."""
        manifest, run = self._session.manifest, self._instrument.run
        source = manifest.rig or next(iter(manifest.recordings), None)
        if source is None:
            self.rig.clear()
            return
        count, rate = len(source.channels), run.device.input_rate if run else source.rate
        device = f"{manifest.rig.device} · " if manifest.rig and not manifest.rig.simulated else ""
        self.rig.setText(
            f"{device}{count} channel{'s' * (count > 1)} · {localised(f'{rate:g}')} Hz"
        )

    def _on_frame(self) -> None:
        self._frames += 1
        if self._frames % FRAMES_A_READING == 0:
            self._read_run()

    def _read_run(self) -> None:
        run = self._instrument.run if self._instrument.activity else None
        volts = run.drive_volts if run else 0.0
        self._drive.setText(localised(f"drive {volts:.2f} V"))
        self._level.setValue(min(100, round(100 * volts / run.rig.drive.limit)) if run else 0)
        parts = []
        if run and run.phase in PHASES:
            parts.append(PHASES[run.phase])
        elif run and run.seconds and run.phase == "measuring":
            parts.append(f"{clock_text(run.seconds - run.measured_seconds)} left")
        elif run and self._instrument.activity == "monitoring":
            parts.append(f"next in {clock_text(self._instrument.next_start - time.monotonic())}")
        if run and self._instrument.activity != "previewing":
            try:
                free = shutil.disk_usage(self._session.campaign.folder).free
                parts.append(localised(f"{free / 1e9:.1f} GB free"))
            except OSError:  # The folder was moved or unplugged, which its watcher does not hear.
                self._session.reload_soon()
        self.timing.setText(" · ".join(parts))
