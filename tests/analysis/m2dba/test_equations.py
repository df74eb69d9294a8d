"""Each step against something independent."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, stats
from sklearn.svm import OneClassSVM

from analysis.m2dba import M2dbaSettings, analyse, compare_indices, index_matrix, segment_map
from analysis.m2dba.comparison import signal_statistics
from analysis.m2dba.hankel import lag_covariances
from analysis.m2dba.kernels import kernel_matrix
from analysis.m2dba.svdd import each_svdd_weights, hypersphere, svdd_weights
from tests.support import m2dba_plain as plain
from tests.support.m2dba_campaigns import simulate

KERNELS = {"binet-cauchy": plain.binet_cauchy, "projection": plain.projection}
seeds = st.integers(0, 1000)


def scattered_bases(seed, count, scatter=0.1, rank=3, size=12):
    random = np.random.default_rng(seed)
    vectors = random.normal(size=(size, rank)) + scatter * random.normal(size=(count, size, rank))
    return np.linalg.qr(vectors)[0].swapaxes(1, 2).copy()


@pytest.fixture(scope="module")
def stack():
    return simulate(20)


@given(seeds, st.integers(40, 9000), st.integers(1, 9), st.integers(3, 39), st.sampled_from("CF"))
def test_lag_covariances_are_those_of_equation_4(seed, length, channels, lags, order):
    segments = np.random.default_rng(seed).normal(5, 1, (2, length, channels)).astype("f4", order)
    z = segments - segments.mean(axis=1, keepdims=True, dtype=float)
    expected = [z[:, : length - k].swapaxes(1, 2) @ z[:, k:] / (length - k) for k in range(lags)]
    assert lag_covariances(segments, lags) == pytest.approx(np.stack(expected, axis=1), abs=1e-12)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(
    ("rank", "penalty"), [(15, 2**-14), (4, 0.13), (12, 1), (30, 0.25), (40, 9)]
)
def test_the_index_equals_the_plain_equations(stack, kernel, rank, penalty):
    result = analyse(stack[:3], M2dbaSettings(rank=rank, penalty=penalty, kernel=kernel))
    manifolds = [plain.subspaces(r.samples, 20480, 10, rank) for r in stack[:3]]
    expected = plain.health_indices(manifolds, [penalty], KERNELS[kernel])[0]
    assert list(result.health_index.values()) == pytest.approx(expected, abs=1e-6)
    between = plain.health_indices(manifolds[1:], [penalty], KERNELS[kernel])[0, 1]
    assert index_matrix(result)[1, 2] == pytest.approx(between, abs=1e-6)


def test_the_search_for_c_equals_the_plain_one(stack):
    result = analyse(stack, M2dbaSettings(segment=8192))
    manifolds = [plain.subspaces(r.samples, 8192, 10, result.rank) for r in stack]
    table = plain.health_indices(manifolds, 2.0 ** np.arange(-15, 16))
    assert result.sweep.indices == pytest.approx(table.T, abs=1e-6)
    assert result.sweep.monotonicity == pytest.approx([*map(plain.monotonicity, table)], abs=1e-6)
    best = max(table, key=plain.monotonicity)
    assert list(result.health_index.values()) == pytest.approx(best, abs=1e-6)


@given(seeds, st.integers(1, 45))
def test_the_kernels_are_the_product_and_mean_of_the_principal_cosines_squared(seed, count):
    bases = scattered_bases(seed, count)
    squares = np.cos([linalg.subspace_angles(basis.T, bases[0].T) for basis in bases]) ** 2
    assert kernel_matrix(bases, bases, "binet-cauchy")[:, 0] == pytest.approx(squares.prod(axis=1))
    assert kernel_matrix(bases, bases, "projection")[:, 0] == pytest.approx(squares.mean(axis=1))


@given(
    seeds, st.integers(2, 80), st.floats(1.01, 100), st.sampled_from([1e-3, 0.1, 10]), st.booleans()
)
def test_svdd_meets_its_optimality_conditions(seed, count, slack, scatter, doubled):
    bases = scattered_bases(seed, count, scatter)
    bases = np.concatenate([bases] * (1 + doubled))
    kernel, penalty = kernel_matrix(bases, bases, "binet-cauchy"), slack / len(bases)
    weights = svdd_weights(kernel, penalty)
    assert weights.sum() == pytest.approx(1)
    assert 0 <= weights.min() <= weights.max() <= penalty + 1e-7
    squares = 1 - 2 * kernel @ weights + weights @ kernel @ weights
    beyond = squares / hypersphere(kernel, weights, penalty).radius ** 2 - 1
    assert np.all(beyond[weights > 1e-5] > -1e-5), "a support vector lies inside the sphere"
    assert np.all(beyond[weights < penalty - 1e-5] < 1e-5), "one with slack to spare lies outside"


def test_svdd_matches_the_one_class_svm_of_scikit_learn():
    bases = scattered_bases(1, 50)
    kernel = kernel_matrix(bases, bases, "binet-cauchy")
    machine = OneClassSVM(kernel="precomputed", nu=1 / (50 * 0.07), tol=1e-9).fit(kernel)
    expected = np.zeros(50)
    expected[machine.support_] = machine.dual_coef_[0] * 0.07
    assert svdd_weights(kernel, 0.07) == pytest.approx(expected, abs=1e-5)


@given(seeds, st.sampled_from(list(KERNELS)))
def test_the_kernels_ignore_a_rotation_of_the_basis(seed, kernel):
    bases = scattered_bases(seed, 5)
    rotated = stats.ortho_group.rvs(3, size=5, random_state=seed) @ bases
    expected = kernel_matrix(bases, bases, kernel)
    assert kernel_matrix(rotated, bases, kernel) == pytest.approx(expected)


@given(
    seeds,
    st.integers(1, 20),
    st.integers(1, 12),
    st.floats(0.01, 2),
    st.floats(-9, 9),
    st.sampled_from(list(KERNELS)),
)
def test_the_index_is_bounded_and_symmetric_and_ignores_scale(
    ringing, seed, severity, rank, penalty, decades, kernel
):
    tight, loose = ringing(0, seed=seed), ringing(severity, seed=seed, samples=4000)
    settings = M2dbaSettings(segment=500, rank=rank, penalty=penalty, kernel=kernel)
    index = analyse([tight, loose], settings).health_index[loose.state]
    assert 0 <= index <= 1
    backwards = analyse([tight, loose], settings, baseline=loose.state)
    assert backwards.health_index[tight.state] == pytest.approx(index, abs=1e-6)
    scaled = analyse([tight, replace(loose, samples=loose.samples * 10**decades)], settings)
    assert scaled.health_index[loose.state] == pytest.approx(index, abs=1e-6)


def test_the_map_keeps_distances_in_the_kernels_space(ringing):
    # Four points, in two tight pairs, lie close to a plane.
    result = analyse([ringing(0), ringing(4)], M2dbaSettings(segment=3000, rank=6))
    first, second = segment_map(result).values()
    distances = np.linalg.norm(first[:, None] - second, axis=-1)
    assert distances == pytest.approx(np.sqrt(2 - 2 * result.states[1].mutual), rel=0.02)


def test_the_other_indices_follow_their_definitions(ringing):
    recordings = [ringing(severity) for severity in range(3)]
    result = analyse(recordings, M2dbaSettings(segment=1000, rank=6, penalty=0.5))
    indices = {index.name: index for index in compare_indices(result)}
    manifolds = [plain.subspaces(r.samples, 1000, 10, 6) for r in recordings]
    expected = plain.health_indices(manifolds, [0.5], plain.projection)[0]
    assert indices["Health index (Projection)"].values == pytest.approx(expected, abs=1e-6)
    distances = [
        np.linalg.norm(a - b * np.sign((a * b).sum(axis=0)))
        for a in manifolds[0]
        for b in manifolds[2]
    ]
    assert indices["Euclidean index"].values[2] == pytest.approx(np.mean(distances))
    assert indices["Health index (Binet–Cauchy)"].monotonicity == pytest.approx(1 / 2)
    assert all(np.ptp(index.normalised) == 1 for index in indices.values())


def test_the_statistics_of_two_equal_sines(ringing):
    seconds = np.arange(8000) / 1000
    sines = 3 + np.sin(2 * np.pi * 100 * seconds) + np.sin(2 * np.pi * 230 * seconds)
    recording = replace(ringing(channels=1), samples=sines)
    assert signal_statistics(recording, 2000, 1000) == pytest.approx([1, 2.25, 65, 165], rel=1e-3)


@pytest.mark.parametrize("rank", [1, 4, 31])
def test_the_kernel_holds_where_elimination_needs_rows_exchanged(rank):
    random = np.random.default_rng(rank)
    tilts = [0, *np.logspace(-12, 0, 40)]
    axes = np.eye(40)[:rank]
    shuffled = [random.permutation(axes) + tilt * random.normal(size=axes.shape) for tilt in tilts]
    bases = np.linalg.qr(np.array([axes, *shuffled]).mT)[0]
    expected = plain.binet_cauchy(bases, bases)
    rows = np.ascontiguousarray(bases.mT)
    np.testing.assert_allclose(kernel_matrix(rows, rows, "binet-cauchy"), expected, atol=1e-9)


@pytest.mark.parametrize("penalty", [0.01, 0.3, 1])
def test_hyperspheres_found_together_are_those_found_alone(penalty):
    random = np.random.default_rng(0)
    points = [random.standard_normal((count, 5)) for count in [1, 2, 9, 4, 7] * 5]
    kernels = [np.ones((3, 3)), *(each @ each.T for each in points)]
    for kernel, weights in zip(kernels, each_svdd_weights(kernels, penalty), strict=True):
        assert weights == pytest.approx(svdd_weights(kernel, penalty), abs=1e-6)
