"""Structures for the verdict's benchmark and tests: the simulator's stack, a beam and a gearbox.

The beam and the gearbox share no code with the simulator, and are stepped in the time domain.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh
from scipy.signal import butter, lfilter, sosfilt

from acquisition.backends.simulator import Conditions, SimulatedDevice
from acquisition.drive.waveforms import open_loop_source
from analysis import Recording
from shm_desktop.campaign.presets import preset_manifest

STACK_RIG = preset_manifest("looseness", "stack").rig
SETTLING_SAMPLES = 8192
ELEMENTS, MODES = 32, 9


def stack(conditions, seconds, random, state="BS", severity=None, rig=STACK_RIG):
    """One recording of the simulated device, without a run's ramps and checks."""
    device = SimulatedDevice(rig, conditions, seed=int(random.integers(1 << 62)), paced=False)
    source, count = open_loop_source(rig.drive, rig.rate, random), round(seconds * rig.rate)
    drive = [source.piece()]
    drive += [source.piece() for _ in range((count + SETTLING_SAMPLES) // len(drive[0]))]
    device.start(np.concatenate(drive))
    device.read(SETTLING_SAMPLES)
    names = [channel.name for channel in rig.channels]
    inputs = [channel.name for channel in rig.channels if channel.role == "input"]
    return Recording(
        device.read(count),
        rig.rate,
        state,
        channels=names,
        severity=severity,
        input_channel=next(iter(inputs), None),
    )


def stack_campaign(specimen, seconds, random, baselines=6):
    """Back to back: the baseline, then LS1 to LS5."""
    losses = [0] * baselines + [1000, 2000, 3000, 4000, 5000]
    return [
        stack(
            Conditions(design=specimen, preload_lost=loss),
            seconds,
            random,
            f"LS{loss // 1000}" if loss else "BS",
            loss,
        )
        for loss in losses
    ]


@dataclass(frozen=True)
class Beam:
    """A cantilever of finite elements, with a joint in one. Source 0 is the shaker."""

    rate: float = 2048.0
    channels: int = 4
    damping: float = 0.005
    noise: float = 0.025
    """Rms. The response is about 2.5."""
    sources: tuple[float, ...] = (1.0,)
    joint: int = 9

    def record(self, seconds, random, day=None, *, joint=1.0, mass=0.0, state="BS"):
        """`joint` is the part of its stiffness that is left; `mass` is added, in beam masses."""
        day = day or Conditions()
        count = round(seconds * self.rate)
        forces = self.forces(count + SETTLING_SAMPLES, random, day)
        angles, shapes = self._modes(joint, mass)
        at_sources = shapes[[-1, 12, 21][: len(forces)]]
        at_sensors = shapes[np.linspace(ELEMENTS - 1, 0, self.channels, endpoint=False).astype(int)]
        motion = np.zeros((count, self.channels))
        for mode, angle in enumerate(angles * np.sqrt(day.stiffness_scale)):
            radius = np.exp(-self.damping * angle)
            poles = [1, -2 * radius * np.cos(angle), radius**2]
            modal = lfilter([1, -2, 1], poles, at_sources[:, mode] @ forces)[-count:]
            motion += np.outer(modal, at_sensors[:, mode])
        motion *= np.sqrt(self.damping) * np.array(day.sensor_gains or 1.0)
        return Recording(
            motion + self.noise * random.standard_normal(motion.shape), self.rate, state
        )

    def forces(self, count, random, day):
        forces = np.array(self.sources)[:, None] * random.standard_normal(
            (len(self.sources), count)
        )
        tilt = np.tanh(day.drive_slope_db * np.log(10) / 40)
        shaker = sosfilt(butter(8, 0.8, output="sos"), lfilter([1, -tilt], 1, forces[0]))
        forces[0] = shaker * 10 ** (day.drive_gain_db / 20) * (day.fault != "shaker off")
        return forces

    def _modes(self, joint, mass):
        """Radians a sample, and each node's deflection, (nodes, modes)."""
        element = np.array([[12, 6, -12, 6], [6, 4, -6, 2], [-12, -6, 12, -6], [6, 2, -6, 4]])
        stiffness = np.zeros((2 * ELEMENTS + 2, 2 * ELEMENTS + 2))
        for index in range(ELEMENTS):
            span = slice(2 * index, 2 * index + 4)
            stiffness[span, span] += element * (joint if index == self.joint else 1)
        masses = np.tile([1, 1 / 12], ELEMENTS) / ELEMENTS
        masses[2 * 19] += mass
        squares, shapes = eigh(stiffness[2:, 2:], np.diag(masses), subset_by_index=[0, MODES - 1])
        return 0.62 * np.sqrt(squares), shapes[::2]


@dataclass(frozen=True)
class Gearbox(Beam):
    """The beam as a housing, shaken by gear tones and noise that both grow with the load."""

    rate: float = 20_000.0
    damping: float = 0.03
    sources: tuple[float, ...] = (1.0, 1.0, 1.0)
    load: float = 0.5
    broken_tooth: bool = False

    def forces(self, count, random, day):
        speed = 30 * (1 - 0.02 * self.load) * (1 + 0.0005 * random.standard_normal())
        turns = speed * np.arange(count) / self.rate + random.uniform()
        forces = random.standard_normal((3, count)) * [[0.3 + 0.4 * self.load], [0.3], [0.2]]
        for order in range(1, 6):
            mesh = np.sin(2 * np.pi * 29 * order * turns) * (1 + 0.2 * np.sin(2 * np.pi * turns))
            forces[0] += (0.5 + self.load * (1 + np.cos(order))) / order * mesh
            forces[1] += 0.4 / order * np.sin(2 * np.pi * 11.6 * order * turns)
        forces[2, 1:] += 25 * self.broken_tooth * (1 + self.load) * np.diff(np.floor(turns))
        return forces * 10 ** (day.drive_gain_db / 20) * (day.fault != "shaker off")


def spoil(recording, fault, channel, random):
    """A sensor's fault, done to the samples. "shaker off" belongs in the day's conditions."""
    samples = np.array(recording.samples)
    column = samples[:, channel]
    match fault:
        case "flat":
            column[:] = column[0]
        case "fallen off":
            column[:] = 0.02 * column.std() * random.standard_normal(len(column))
        case "clipped":
            column[:] = column.clip(*np.quantile(column, [0.03, 0.97]))
        case "swapped":
            samples[:, [channel, channel - 1]] = samples[:, [channel - 1, channel]]
        case "tenfold gain":
            column *= 10
    return Recording(samples, recording.rate, channels=recording.channels)
