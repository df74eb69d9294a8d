import numpy as np
import pytest

from analysis import Recording
from analysis.errors import AnalysisError
from analysis.taps import force_window, tap_samples, tap_spectra
from shm_desktop.recording.tap_average import tap_average
from tests.support.simulated import FORCE, MICROPHONE

RATE, LENGTH = 2000, 1000
POLE = 2 * np.pi * 200 * (-0.002 + 1j)
"""It rings far beyond the tap's end."""


def struck(strength, start=10):
    force, response = np.zeros((2, LENGTH))
    force[start] = strength
    response[start:] = strength * np.exp(POLE * np.arange(LENGTH - start) / RATE).imag
    return np.column_stack([force, response])


def recording(*taps, **fields):
    spans = [(n * LENGTH / RATE, (n + 1) * LENGTH / RATE) for n in range(len(taps))]
    return Recording(np.concatenate(taps), RATE, input_channel="ch1", taps=spans, **fields)


def test_the_window_moves_the_pole_by_exactly_its_decay():
    spectra = tap_spectra(recording(struck(1) + 5, struck(2, start=30)))
    turn = np.exp(-2j * np.pi * spectra.hertz / RATE)
    moved = np.exp((POLE - spectra.decay) / RATE)
    exact = (1 / (1 - moved * turn) - 1 / (1 - moved.conjugate() * turn)) / 2j
    for force, response in spectra.transforms.transpose(1, 0, 2):
        assert np.abs(response / force - exact).max() < 0.005 * np.abs(exact).max()


def test_the_force_window_keeps_the_pulse_and_shuts_out_later_noise():
    force = 0.001 * np.random.default_rng(0).normal(size=LENGTH)
    force[10:20] += np.hanning(10)
    window = force_window(force)
    assert (window[:50] == 1).all()
    assert (window[100:] == 0).all()


def test_a_span_that_is_left_out_takes_its_tap_with_it():
    taps = [struck(1), struck(2), struck(3)]
    assert np.array_equal(tap_samples(recording(*taps, omit=[(0.6, 0.7)])), taps[::2])
    with pytest.raises(AnalysisError, match="no accepted tap"):
        tap_samples(recording(*taps, omit=[(0.1, 1.4)]))


def test_the_live_coherence_falls_where_the_taps_disagree():
    noise = np.random.default_rng(0).normal(size=(8, LENGTH, 2)) * [0, 0.3]
    average = tap_average([struck(1) + each for each in noise], RATE, [FORCE, MICROPHONE])
    peak = average.magnitude[0].argmax()
    assert average.hertz[peak] == 200
    assert average.agreement[0, peak] > 0.99
    assert np.median(average.agreement[0, average.hertz > 600]) < 0.3
    assert tap_average([struck(1)], RATE, [FORCE, MICROPHONE]).agreement is None
