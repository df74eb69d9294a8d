import numpy as np
import pytest
from scipy.signal import lfilter

from analysis import Recording


@pytest.fixture(scope="session")
def ringing():
    """Makes a recording of three modes under noise; severity lowers their frequencies."""

    def make(severity=0, *, samples=6000, channels=3, rate=1000, seed=0, **labels):
        random = np.random.default_rng([seed, int(100 * severity)])
        shapes = np.random.default_rng(channels).normal(size=(3, channels))
        modes = [
            lfilter([1], [1, -1.94 * np.cos(angle), 0.97**2], random.normal(size=samples))
            for angle in np.array([0.5, 1.1, 1.9]) * (1 - 0.03 * severity)
        ]
        measured = (
            np.transpose(modes) @ shapes + 0.1 * random.normal(size=(samples, channels)) + 9.8
        )
        labels = {"state": f"S{severity}", "severity": severity} | labels
        return Recording(measured, rate, **labels)

    return make
