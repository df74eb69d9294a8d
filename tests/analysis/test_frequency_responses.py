import numpy as np
import pytest
from scipy.signal import coherence, csd, welch

from analysis import AnalysisError
from analysis.frequency_responses import frequency_responses
from analysis.spectra import power_spectra
from analysis.taps import tap_samples
from tests.support.modal_systems import ModalSystem

SYSTEM = ModalSystem.drawn(0, modes=4, channels=2)


def test_the_estimators_are_scipys():
    recording = SYSTEM.shaken(1, force=True, noise=0.3)
    found = frequency_responses([recording], 512)
    responses, force = recording.samples.T[:-1], recording.samples[:, -1]
    cross = csd(force, responses, nperseg=512)[1]
    lines = np.s_[:, 1:-1]
    assert found.h1[lines] == pytest.approx((cross / welch(force, nperseg=512)[1])[lines])
    assert found.h2[lines] == pytest.approx(
        (welch(responses, nperseg=512)[1] / cross.conj())[lines]
    )
    assert found.coherence[lines] == pytest.approx(
        coherence(force, responses, nperseg=512)[1][lines]
    )


@pytest.mark.parametrize(("damping", "windowed"), [(0.02, False), (0.001, True)])
def test_taps_get_a_window_only_where_they_still_ring(damping, windowed):
    system = ModalSystem.drawn(0, modes=4, channels=2, damping=damping, band=(300, 900))
    found = frequency_responses([system.tapped(seed=seed, ring=0.5, noise=1e-4) for seed in (0, 1)])
    assert bool(found.decay) == windowed
    true = system.response(found.hertz - 1j * found.decay / (2 * np.pi))[:, :, 0].T
    assert np.abs(found.h1 - true)[:, 50:500].max() < 0.05 * np.abs(true).max()


def test_a_recording_without_an_input_is_refused():
    with pytest.raises(AnalysisError, match="no input channel"):
        frequency_responses([SYSTEM.shaken(1)])


def test_the_spectrum_of_taps_holds_their_power_and_nothing_from_between_them():
    recording = SYSTEM.tapped(ring=0.5)
    expected = tap_samples(recording).var(axis=1).mean(axis=0)
    between = round(recording.taps[0][1] * recording.rate) + 10
    recording.samples[between : between + 100] += 1000
    spectra = power_spectra(recording)
    assert spectra.power.sum(axis=1) * spectra.hertz[1] == pytest.approx(expected, rel=0.01)
