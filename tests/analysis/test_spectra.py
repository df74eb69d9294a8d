import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from analysis import Recording
from analysis.envelope import trace
from analysis.spectra import frequency_response, power_spectra, windowed_transforms

RATE = 500
NOISE = np.random.default_rng(0).standard_normal((40_000, 2))


def test_power_equals_scipys_welch():
    spectra = power_spectra(Recording(NOISE[:2048] + 5, RATE), 256)
    hertz, power = signal.welch(NOISE[:2048].T, RATE, nperseg=256)
    assert np.array_equal(spectra.hertz, hertz)
    assert spectra.power[:, 1:-1] == pytest.approx(power[:, 1:-1])


def test_response_and_coherence_equal_scipys():
    force, motion = NOISE[:, 0], signal.lfilter([1], [1, -0.8], NOISE[:, 0]) + NOISE[:, 1]
    transforms = windowed_transforms(np.column_stack([motion, force]), 256, RATE)
    response, coherence = frequency_response(transforms, 1)
    h1 = signal.csd(force, motion, nperseg=256)[1] / signal.welch(force, nperseg=256)[1]
    assert response[0] == pytest.approx(h1)
    assert coherence[0] == pytest.approx(signal.coherence(force, motion, nperseg=256)[1])


@given(st.integers(0, len(NOISE) - 1), st.floats(0, 80), st.floats(0, 80), st.integers(10, 200))
def test_a_trace_keeps_a_one_sample_peak_in_its_place(row, before, after, bins):
    samples = NOISE.copy()
    samples[row] = 50, -50
    seconds, values = trace(Recording(samples, RATE), row / RATE - before, row / RATE + after, bins)
    assert (values[:, 0].max(), values[:, 1].min()) == (50, -50)
    assert len(values) <= 2 * bins
    assert seconds[values[:, 0].argmax()] == pytest.approx(
        row / RATE, abs=2 * (before + after) / bins + 1 / RATE
    )
