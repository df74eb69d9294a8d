"""Damage that lowers every resonance alike, as temperature does."""

import numpy as np
import pytest
from scipy.signal import lfilter

from analysis import Recording
from analysis.verdict import assess, build_reference

RATE = 1000
SHAPES = np.random.default_rng(5).normal(size=(4, 4))


def softened(percent, seed):
    random = np.random.default_rng(seed)
    force = random.normal(size=20 * RATE)
    angles = 2 * np.pi * np.array([0.06, 0.13, 0.22, 0.31]) * (1 - percent / 100)
    poles = [[1, -2 * np.exp(-0.02 * w) * np.cos(w), np.exp(-0.04 * w)] for w in angles]
    motion = np.array([lfilter([0, 1], each, force) for each in poles]).T @ SHAPES
    motion += 0.03 * motion.std() * random.normal(size=motion.shape)
    return Recording(motion, RATE, f"S{percent}", severity=percent)


@pytest.fixture(scope="module")
def reference():
    return build_reference([softened(n, 10 * n + k) for n in range(3) for k in range(4)])


def test_within_the_calibrated_range_the_interval_covers(reference):
    severity = assess(reference, softened(1.5, 77)).severity
    assert severity.low < 1.5 < severity.high


@pytest.mark.parametrize("percent", [2.7, 3, 4])
def test_beyond_it_there_is_no_size(reference, percent):
    found = assess(reference, softened(percent, 77))
    assert (found.verdict, found.severity) == ("changed", None)
    assert "beyond S2" in found.reasons[-1]
