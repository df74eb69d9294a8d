"""On the simulator: loosen a joint, do what a site does to a measurement, break a sensor."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QFrame,
    QGridLayout,
    QLabel,
    QPushButton,
    QSlider,
    QTabWidget,
    QWidget,
)

from acquisition.backends.simulator import SENSOR_FAULTS, Conditions
from acquisition.backends.simulator.conditions import JOINTS, ROOM_CELSIUS
from acquisition.rig import CHAIN_SIMULATOR, Rig
from shm_desktop.gui.widgets.basics import (
    STRETCH,
    button,
    choice,
    column,
    holder,
    label,
    named,
    row,
    set_choices,
)

NEWTON_STEP, MOST_NEWTONS = 50, 7000
JOINT_CHOICES = (
    "the design's own bolt",
    *(f"joint J{number}" for number in range(1, JOINTS + 1)),
    "a bolt through all the layers",
)


class PracticePanel(QFrame):
    changed = Signal(Conditions)

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setFixedWidth(330)
        self._times = {"mounting": 0, "tightening": 0, "specimen": 0}
        """How often each was changed. The count seeds the simulator's next one."""
        self._rows: dict[QSlider, tuple[QLabel, QSlider, QLabel]] = {}
        self.loosening = self._slider("Preload lost", 0, MOST_NEWTONS // NEWTON_STEP, 0)
        self.temperature = self._slider("Temperature", -10, 50, round(ROOM_CELSIUS))
        self.thermometer = self._slider("Thermometer's error", -30, 30, 0)
        self.drive_level = self._slider("Drive level", -6, 6, 0)
        self.double_hits = self._slider("Double hits", 0, 8, round(10 * Conditions().double_hits))
        self.joint = choice("Loose joint", JOINT_CHOICES, self._announce)
        self.bumper = QCheckBox("Fit the bumper between masses 5 and 6")
        self.remount = self._again("Put the sensors on again", "mounting")
        self.retighten = self._again("Tighten again", "tightening")
        self.specimen = self._again("Another specimen", "specimen")
        self.reset = button("Reset", self._reset, "small", "Back to the nominal, tight structure.")
        self.fault = choice("Fault", ["no fault", *SENSOR_FAULTS], self._announce)
        self.channel = choice("Faulty channel", action=self._announce)
        self._starts = {slider: slider.value() for slider in self._rows}
        pages = {
            "Structure": (
                self._grid(self.loosening),
                *(self.joint, self.bumper, row(self.retighten, self.specimen, gap=6)),
            ),
            "Site": (self._grid(self.temperature, self.thermometer), self.remount),
            "Drive and faults": (
                self._grid(self.drive_level, self.double_hits),
                row(label("Break"), (self.fault, 1), self.channel, gap=6),
            ),
        }
        self.tabs = QTabWidget()
        for title, parts in pages.items():
            self.tabs.addTab(holder(column(*parts, STRETCH, margin=4, gap=6)), title)
        heading = row(label("Practice on the simulator", "section"), STRETCH, self.reset)
        self.setLayout(column(heading, self.tabs, margin=8, gap=2))
        self.bumper.toggled.connect(self._announce)
        self._announce()

    def set_rig(self, rig: Rig | None) -> None:
        self.setVisible(bool(rig and rig.simulated))
        if rig:
            set_choices(self.channel, [channel.name for channel in rig.channels])
            chain, tapped = rig.device == CHAIN_SIMULATOR, rig.hammer is not None
            shown: dict[tuple[QWidget, ...], bool] = {
                (self.bumper,): chain,
                (*self._rows[self.loosening], self.joint, self.retighten): not chain,
                self._rows[self.drive_level]: not tapped,
                self._rows[self.double_hits]: tapped,
            }
            for widgets, visible in shown.items():
                for widget in widgets:
                    widget.setVisible(visible)

    def _slider(self, name: str, least: int, most: int, value: int) -> QSlider:
        slider = named(QSlider(Qt.Orientation.Horizontal), name)
        slider.setRange(least, most)
        slider.setValue(value)
        slider.valueChanged.connect(self._announce)
        reading = label()
        reading.setMinimumWidth(50)
        self._rows[slider] = (label(name), slider, reading)
        return slider

    def _grid(self, *sliders: QSlider) -> QGridLayout:
        grid = QGridLayout()
        for line, slider in enumerate(sliders):
            for place, widget in enumerate(self._rows[slider]):
                grid.addWidget(widget, line, place)
        return grid

    def _again(self, text: str, what: str) -> QPushButton:
        return button(text, partial(self._change, what), tip="Each press gives a new one.")

    def _change(self, what: str) -> None:
        self._times[what] += 1
        self._announce()

    def _reset(self) -> None:
        self._times = dict.fromkeys(self._times, 0)
        for slider, start in self._starts.items():
            slider.setValue(start)
        for box in (self.joint, self.fault):
            box.setCurrentIndex(0)
        self.bumper.setChecked(False)
        self._announce()

    def _announce(self, *_: object) -> None:
        fault, joint = self.fault.currentIndex(), self.joint.currentIndex()
        self.conditions = now = Conditions(
            preload_lost=NEWTON_STEP * self.loosening.value(),
            joint=joint if joint <= JOINTS else 0,
            through_bolt=joint > JOINTS,
            temperature=self.temperature.value(),
            thermometer_error=self.thermometer.value() / 10,
            drive_gain_db=self.drive_level.value(),
            double_hits=self.double_hits.value() / 10,
            bumper=self.bumper.isChecked(),
            fault=SENSOR_FAULTS[fault - 1] if fault else None,
            fault_channel=max(0, self.channel.currentIndex()),
        ).changed(**self._times)
        readings = {
            self.loosening: f"{now.preload_lost:g} N",
            self.temperature: f"{now.temperature:g} °C",
            self.thermometer: f"{now.thermometer_error:+g} K",
            self.drive_level: f"{now.drive_gain_db:+g} dB",
            self.double_hits: f"{100 * now.double_hits:.0f} %",
        }
        for slider, text in readings.items():
            self._rows[slider][2].setText(text)
        self.channel.setEnabled(now.fault not in (None, "shaker off"))
        self.changed.emit(now)
