"""What the run relies on, of the simulator and of NI hardware alike."""

import numpy as np
import pytest

from acquisition.backends.ni.device import NiDevice
from acquisition.backends.simulator import SimulatedDevice
from acquisition.errors import AcquisitionError


@pytest.fixture(params=["simulator", "cDAQ1", "cDAQ2", "Dev1"])
def open_device(request, rig):
    opened = []

    def open_with(**changes):
        if request.param == "simulator":
            opened.append(SimulatedDevice(rig.changed(**changes), seed=0, paced=False))
        else:
            request.getfixturevalue("bench").settling_volts = 0
            opened.append(NiDevice(ni_rig(request.param).changed(**changes)))
        return opened[-1]

    ni_rig = None if request.param == "simulator" else request.getfixturevalue("ni_rig")
    yield open_with
    for device in opened:
        device.stop()


def test_blocks_have_the_size_asked_for(open_device):
    device = open_device()
    device.start(np.zeros(4000))
    for samples in (1, 100, 1024):
        block = device.read(samples)
        assert (block.shape, block.dtype) == ((samples, len(device.ranges)), np.float32)
    assert device.generated() == pytest.approx(1125 * device.output_rate / device.input_rate, abs=1)
    assert device.waiting() == 0
    assert device.sensor_faults() == []


def test_a_tone_comes_back_at_its_frequency_and_in_g(open_device):
    device = open_device()
    tone = 0.1 * np.sin(2 * np.pi * 100 * np.arange(2 * device.output_rate) / device.output_rate)
    first, *rest = np.array_split(tone, 5)
    device.start(first)
    blocks = []
    for piece in rest:
        device.write(np.repeat(piece, 2)[::2])  # Not contiguous.
        blocks.append(device.read(round(0.4 * device.input_rate)))
    second = np.concatenate(blocks)[-round(device.input_rate) :, 0]
    amplitudes = 2 * np.abs(np.fft.rfft(second)) / len(second)
    assert amplitudes.argmax() == 100
    # The table gives 2.5 g/V, and layer 1 follows it closely this far below the first mode.
    assert amplitudes[100] == pytest.approx(0.26, rel=0.08)


def test_an_output_that_runs_dry_fails(open_device):
    device = open_device()
    device.start(np.zeros(500))

    def starve():
        device.read(2000)
        device.write(np.zeros(500))

    with pytest.raises(AcquisitionError, match="drive"):
        starve()


def test_a_rig_needs_no_output(open_device):
    device = open_device(output=None)
    assert device.output_rate is None
    device.start(np.zeros(0))
    assert device.read(2048).std(axis=0).all()


def test_stop_is_safe_to_repeat_and_frees_the_device(open_device):
    open_device().stop()
    device = open_device()
    device.start(np.full(1000, 0.1))
    device.read(100)
    device.stop()
    device.stop()
    assert open_device().ranges[0] >= 50
