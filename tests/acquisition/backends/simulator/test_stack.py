from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, signal

from acquisition.backends.simulator import Conditions, SimulatedDevice
from acquisition.backends.simulator.stack import Stack
from acquisition.backends.simulator.structure import frequency_response
from shm_desktop.campaign.presets import preset_manifest
from shm_desktop.recording.record import prepare_run


def respond(rig, drive, cuts=(), conditions=None):
    device = SimulatedDevice(rig, conditions, seed=0, paced=False)
    device.start(drive)
    return np.concatenate([device.read(len(part)) for part in np.split(drive, cuts)])


@given(st.lists(st.integers(1, 9999), unique=True, max_size=5))
def test_blocks_of_any_size_give_the_same_samples(cuts):
    rig = preset_manifest("looseness", "").rig.changed(rate=2560)
    drive = 0.2 * np.random.default_rng(0).standard_normal(10000)
    np.testing.assert_allclose(respond(rig, drive, sorted(cuts)), respond(rig, drive), atol=2e-5)


def test_a_seed_repeats_a_run(rig):
    def samples(seed):
        blocks = []
        prepare_run(rig, 1, fast=True, seed=seed).execute(blocks.append)
        return np.concatenate(blocks)

    np.testing.assert_array_equal(samples(3), samples(3))
    assert abs(np.corrcoef(samples(3)[:, 0], samples(4)[:, 0])[0, 1]) < 0.2


def plain_matrices(preload_lost):
    """Mass and stiffness of the axial and radial chains, written out; node 0 is the table."""
    stack, tightness = Stack.design(0), (1 - preload_lost / 10000) ** 0.4
    stretch = np.diff(np.eye(6), axis=0)
    scale = np.where(np.arange(5) == stack.joint, tightness, 1)
    bolt = np.outer(*[np.eye(6)[5] - np.eye(6)[1]] * 2) * stack.bolt * tightness

    def chain(springs):
        return stretch.T @ np.diag(springs * scale) @ stretch

    cross = chain(stack.coupling * np.sqrt(stack.axial * stack.radial))
    blocks = [[chain(stack.axial) + bolt, cross], [cross, chain(stack.radial) + 0.1 * bolt]]
    stiffness = np.block([[block[1:, 1:] for block in row] for row in blocks])
    return np.diag(np.tile(stack.masses, 2)), stiffness


@pytest.mark.parametrize("preload_lost", [0, 5000])
def test_with_little_damping_the_modes_are_the_eigenfrequencies(preload_lost):
    mass, stiffness = plain_matrices(preload_lost)
    natural = np.sqrt(linalg.eigvalsh(stiffness, mass)) / (2 * np.pi)
    stack = replace(Stack.under(Conditions(preload_lost=preload_lost)), loss_factors=[1e-6] * 5)
    np.testing.assert_allclose(stack.modes().frequencies, natural, rtol=1e-5)


def test_the_samples_follow_the_frequency_response(rig):
    conditions = Conditions(preload_lost=2500, temperature=35)
    drive = 0.2 * np.random.default_rng(1).standard_normal(20 * 10240)
    samples = respond(rig, drive, conditions=conditions)
    hertz, cross = signal.csd(drive[:, None], samples, rig.rate, nperseg=10240, axis=0)
    measured = np.abs(cross / signal.welch(drive, rig.rate, nperseg=10240)[1][:, None])[50:2000]
    expected = np.abs(frequency_response(hertz[50:2000], conditions, [*range(6)]))
    errors = linalg.norm(measured - expected[..., 0], axis=0) / linalg.norm(
        expected[..., 0], axis=0
    )
    assert errors.max() < 0.03  # Each sensor has a gain error of up to 2 %.


def test_loosening_and_warming_lower_the_modes_a_little():
    hertz = np.arange(300, 900, 0.1)

    def peak(**conditions):
        response = frequency_response(hertz, Conditions(**conditions), [2])
        return hertz[1000:][np.abs(response[1000:, 0, 0]).argmax()]

    peaks = [peak(preload_lost=newtons) for newtons in (0, 1000, 1500, 5000)]
    assert peaks[0] > peaks[1] > peaks[2] > peaks[3] > 0.9 * peaks[0]
    assert peak(temperature=40) < peaks[0]


def test_sensors_read_in_their_own_unit(rig):
    metric = rig.changed(channels=[c.changed(unit="m/s²", range=None) for c in rig.channels])
    drive = 0.2 * np.random.default_rng(0).standard_normal(5000)
    ratio = respond(metric, drive).std(axis=0) / respond(rig, drive).std(axis=0)
    np.testing.assert_allclose(ratio, 9.80665, rtol=0.002)
