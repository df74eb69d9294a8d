"""Structures in motion: excitation in, true accelerations out, with no seam between blocks."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from acquisition.backends.simulator.conditions import Conditions
from acquisition.backends.simulator.mounting import (
    HAMMER_POINT,
    sensing_direction,
    sensor_response,
)
from acquisition.backends.simulator.stack import (
    COORDINATES,
    LAYERS,
    RADIAL,
    Array,
    Response,
    Stack,
)
from acquisition.device import Block, Volts

GRAVITY = 9.80665
MEMORY_SECONDS = 0.4
"""The stack's slowest mode has died away by then."""
FILTER_DELAY_SAMPLES = 40
FLOOR_G_RMS = 0.003
TABLE_G_PER_VOLT = 2.5
TABLE_MOTION = (1.0, 0.15, 1.0)
"""Axial, radial and rocking. With this much rocking, a sensor's pickup is its share of the rest."""
HAMMER_ANGLE = np.radians(40)
"""From the axis, on the top layer's edge, so that one tap rings every mode."""


class Structure(Protocol):
    def set_conditions(self, conditions: Conditions) -> None: ...

    def respond(self, drive: Volts) -> Block:
        """(samples, points) for the next samples of the excitation."""


def frequency_response(
    hertz: Array, conditions: Conditions, points: list[int], *, tapped: bool = False
) -> Response:
    """(lines, points, sources), in g, pascals or newtons.

    The sources are a volt of drive, or else a newton along the hammer's mark and a newton across
    it; and last a g of the floor's radial motion.
    """
    stack = Stack.under(conditions)
    sensing = np.array([sensing_direction(point, conditions.mounting) for point in points])
    on_table, on_layers = sensing[:, 0], sensing[:, 1:].reshape(len(points), -1)
    table = np.zeros((3, 3 if tapped else 2))
    table[RADIAL, -1] = 1
    forces = np.zeros((COORDINATES, table.shape[1]))
    if tapped:
        cos, sin = np.cos(HAMMER_ANGLE), np.sin(HAMMER_ANGLE)
        forces[-3:, :2] = np.array([[cos, -sin], [sin, cos], [cos, -sin]])
        forces /= stack.masses[-1] * GRAVITY
    else:
        table[:, 0] = TABLE_MOTION
    response = stack.restoring_response(hertz, on_layers, forces - np.tile(table, (LAYERS, 1)))
    response += on_layers @ forces + on_table @ table
    for index, point in enumerate(points):
        if point == HAMMER_POINT:
            response[:, index, 0] = 1
        else:
            response[:, index] *= sensor_response(hertz, point, conditions.mounting)[:, None]
    if not tapped:
        response[:, :, 0] *= _shaker_response(hertz, conditions)[:, None]
    return response


def _shaker_response(hertz: Array, conditions: Conditions) -> Response:
    """Coloured as a real one is: a suspension, a coil's inductance and an armature resonance."""
    suspension, armature = 1j * hertz / 25, 1j * hertz / 2900
    response = suspension**2 / (suspension**2 + suspension + 1)
    response /= (1 + 1j * hertz / 900) * (armature**2 + 0.1 * armature + 1)
    tilt = conditions.drive_slope_db * (np.minimum(hertz, 4000) / 2000 - 0.5)
    gain = TABLE_G_PER_VOLT * 10 ** ((conditions.drive_gain_db + tilt) / 20)
    return np.asarray(gain * response, np.complex128)


def anti_alias(cycles: Array) -> Response:
    """The converter's filter, with its delay, at so many cycles a sample. It is flat to 0.4."""
    passed = np.sin(np.pi / 2 * np.clip(5 - 10 * cycles, 0, 1)) ** 2
    return np.asarray(passed * np.exp(-2j * np.pi * cycles * FILTER_DELAY_SAMPLES), np.complex128)


class ShakenStack:
    """The stack's impulse responses, convolved with the drive and with the floor's vibration.

    When it is `tapped`, the drive is the hammer's force: (2, samples), along and across its mark.
    """

    def __init__(
        self,
        rate: float,
        points: list[int],
        conditions: Conditions,
        random: np.random.Generator,
        *,
        tapped: bool = False,
    ) -> None:
        self._rate, self._points, self._random, self._tapped = rate, points, random, tapped
        self._memory = max(256, 1 << int(np.ceil(np.log2(MEMORY_SECONDS * rate))))
        self._history = np.zeros((3 if tapped else 2, self._memory), np.float32)
        self.set_conditions(conditions)

    def set_conditions(self, conditions: Conditions) -> None:
        cycles = np.arange(self._memory // 2 + 1, dtype=np.float64) / self._memory
        response = frequency_response(
            cycles * self._rate, conditions, self._points, tapped=self._tapped
        )
        impulse = np.fft.irfft(response.T * anti_alias(cycles))
        spectra = np.fft.rfft(impulse, 2 * self._memory)
        self._filters: NDArray[np.complex64] = spectra.astype(np.complex64, order="C")

    def respond(self, drive: Volts) -> Block:
        drive = np.atleast_2d(drive)
        pieces = np.split(drive, range(self._memory, drive.shape[1], self._memory), axis=1)
        return np.concatenate([self._convolve(piece) for piece in pieces], axis=1).T

    def _convolve(self, drive: Volts) -> NDArray[np.float32]:
        count = drive.shape[1]
        floor = FLOOR_G_RMS * self._random.standard_normal(count, np.float32)
        inputs = np.concatenate([self._history, [*drive, floor]], axis=1, dtype=np.float32)
        self._history = inputs[:, -self._memory :]
        sources = np.fft.rfft(inputs, 2 * self._memory)
        output = np.fft.irfft((self._filters * sources[:, None]).sum(axis=0))
        return np.asarray(output[:, self._memory : self._memory + count], np.float32)
