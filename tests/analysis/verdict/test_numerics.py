"""The pieces against independent calculations."""

import numpy as np
import pytest
from numpy.polynomial import Polynomial
from scipy.linalg import block_diag
from scipy.signal import welch

from analysis import Recording
from analysis.verdict.band_spectra import band_spectra
from analysis.verdict.curves import spline_basis
from analysis.verdict.gaussian import Covariance, Whitener
from tests.support.structures import Beam


def test_spectra_equal_welchs_and_skip_omitted_spans(random):
    samples = random.standard_normal((300_000, 2)) + 5
    found = band_spectra(Recording(samples, 1000), 512).power
    assert found[:, 1:-1] == pytest.approx(welch(samples.T, 1000, nperseg=512)[1][:, 1:-1])
    samples[100_000:101_000] = np.nan
    gapped = band_spectra(Recording(samples, 1000, omit=[(100, 101)]), 512)
    assert not gapped.not_finite.any()
    assert gapped.power[0, 2:-1] == pytest.approx(2 / 1000, rel=0.2)


def test_scatter_predicts_that_between_recordings(random):
    beam = Beam(channels=2, damping=0.03, noise=0.5)
    measured = [band_spectra(beam.record(4, random), 256) for _ in range(120)]
    logs = np.array([each.log_power for each in measured])
    predicted = np.mean([each.scatter / each.windows for each in measured], axis=0)
    for mix in np.array([1, 1]), np.array([1, -1]):
        ratio = np.var(logs @ mix, axis=0) / (mix @ predicted @ mix)
        assert 0.7 < np.median(ratio) < 1.1
        assert np.quantile(ratio, 0.95) < 1.5


def test_whitening_equals_the_dense_inverse(random):
    roots = random.standard_normal((7, 3, 3))
    directions, changes = random.standard_normal((2, 4, 7, 3))
    rows, flat = directions.reshape(4, -1), changes.reshape(4, -1)
    precision = np.linalg.inv(block_diag(*(roots @ roots.mT)) + rows.T @ rows)
    whitener = Whitener(Covariance(roots @ roots.mT, directions))
    vectors = whitener(changes)
    assert vectors @ vectors.T == pytest.approx(flat @ precision @ flat.T)
    assert vectors[0, whitener.size :] == pytest.approx(rows @ precision @ flat[0])


def test_a_curve_is_the_cubic_through_its_nearest_knots(random):
    knots, values = (0.0, 1.0, 2.5, 3.0, 5.0), np.array([0, *random.standard_normal(4)])
    found = spline_basis(knots, np.array([1.7, 4.2])) @ values[1:]
    first, last = (Polynomial.fit(knots[n : n + 4], values[n : n + 4], 3) for n in (0, 1))
    assert found == pytest.approx([first(1.7), last(4.2)])
