import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter
from statsmodels.tsa.ar_model import AutoReg, ar_select_order
from statsmodels.tsa.ardl import ARDL

from analysis import Recording
from analysis.classification import ClassifySettings
from analysis.classification.autoregression import Orders, fit_coefficients
from analysis.classification.features import Features, plan_features
from analysis.classification.orders import HIGHEST_NA, OrderSearch

A = [1.2, -0.9, 0.4, -0.2]
B = [0.5, -0.3, 0.2]


def known_system(samples, *, noise=1.0, drive=1.0, delay=7):
    u, e = np.random.default_rng(1).standard_normal((2, samples))
    poles = [1, *np.negative(A)]
    y = lfilter([0] * delay + B, poles, drive * u) + lfilter([1], poles, noise * e)
    return Recording(np.column_stack([u, y]), 512, channels=["u", "y"], input_channel="u")


def tapered(window):
    return (window - window.mean()) * np.hamming(len(window))


def test_ar_features_match_statsmodels_for_every_channel_and_window():
    samples = known_system(1100).samples.astype(np.float32) + 3
    features = Features(512, ("ch1", "ch2"), Orders(8)).of(Recording(samples, 512))
    windows = samples[:1024].astype(float).reshape(2, 512, 2)
    expected = [
        np.concatenate([AutoReg(tapered(x), 8, trend="n").fit().params for x in window.T])
        for window in windows
    ]
    assert features == pytest.approx(np.array(expected), abs=1e-9)


def test_arx_features_match_statsmodels():
    recording = known_system(512)
    u, y = map(tapered, recording.samples.T)
    expected = ARDL(y, 4, u[:, None], {0: [7, 8, 9]}, trend="n", hold_back=9).fit().params
    assert Features(512, ("y",), Orders(4, 3, 7)).of(recording)[0] == pytest.approx(expected)


def test_a_known_system_is_recovered():
    arx = Features(8192, ("y",), Orders(4, 3, 7)).of(known_system(8192, noise=1e-3))
    assert arx[0] == pytest.approx(A + B, abs=2e-3)
    ar = Features(8192, ("y",), Orders(4)).of(known_system(16 * 8192, drive=0))
    assert ar.mean(axis=0) == pytest.approx(A, abs=0.02)


@given(st.integers(1, 9), st.integers(0, 5), st.integers(0, 9), st.integers(0, 40))
def test_any_orders_give_the_plain_least_squares_fit(na, nb, nk, spare):
    orders = Orders(na, nb, nk if nb else 0)
    u, y = np.random.default_rng(spare).standard_normal((2, orders.shortest_window + spare))
    times = np.arange(orders.longest_lag, len(y))[:, None]
    design = np.hstack([y[times - np.arange(1, na + 1)], u[times - nk - np.arange(nb)]])
    expected = np.linalg.lstsq(design, y[times[:, 0]])[0]
    assert fit_coefficients(y, u if nb else None, orders) == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("criterion", ["aic", "bic"])
def test_criteria_match_statsmodels(criterion):
    recording = known_system(512, drive=0)
    search = OrderSearch(Features(512, ("y",), Orders(8)), criterion)
    found = search.criteria(recording)[1][0]
    fits = ar_select_order(tapered(recording.samples[:, 1]), HIGHEST_NA, criterion, trend="n")
    expected = np.array([getattr(fits, criterion)[tuple(range(1, n + 1))] for n in range(1, 21)])
    assert found - found[0] == pytest.approx(expected - expected[0], abs=1e-6)


@pytest.mark.parametrize(("drive", "orders"), [(0, Orders(4)), (3, Orders(4, 3, 5))])
def test_bic_finds_a_known_systems_orders(drive, orders):
    search = OrderSearch(Features(2048, ("y",), Orders(1, bool(drive))), "bic")
    criteria = search.criteria(known_system(20 * 2048, drive=drive, delay=5))[1]
    assert search.best(criteria.sum(axis=0)).orders == orders


@pytest.mark.parametrize(
    ("rate", "channels", "lengths", "window"),
    [
        (512, 2, [4096] * 10, 512),
        (10240, 6, [204800] * 12, 10240),
        (10240, 6, [20480] * 6, 640),
        (50, 6, [2499] * 40, 256),
        (1024, 1, [1024] * 58, 128),
        (200000, 1, [20000] * 10, 512),
        (512, 1, [4096] * 9 + [300], 512),
    ],
)
def test_the_default_window_follows_the_data(rate, channels, lengths, window):
    recordings = [
        Recording(np.broadcast_to(0.0, (length, channels)), rate, state="ab"[index % 2])
        for index, length in enumerate(lengths)
    ]
    assert plan_features(recordings, ClassifySettings()).window == window
