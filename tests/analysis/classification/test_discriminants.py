import numpy as np
import pytest
from scipy.stats import gaussian_kde
from sklearn.covariance import oas
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.metrics import adjusted_rand_score, roc_auc_score, roc_curve

from analysis.classification.clusters import adjusted_rand_index
from analysis.classification.covariance import Moments, oracle_shrinkage
from analysis.classification.discriminants import fit_discriminants, posterior
from analysis.classification.scores import Roc
from tests.support.chain_trials import across_fishers_direction


def gaussian_classes(counts, size):
    random = np.random.default_rng(0)
    return [
        random.standard_normal((count, size)) @ random.normal(size=(size, size))
        + random.normal(size=size)
        for count in counts
    ]


def fitted(classes, *, kernels=False):
    return fit_discriminants([Moments.of(x) for x in classes], 1, 0, classes if kernels else None)


def scikit_bayes(x, y, priors):
    """With the unbiased covariances, whichever divisor this version of scikit-learn uses."""
    model = QuadraticDiscriminantAnalysis(priors=priors).fit(x, y)
    for state, scalings in enumerate(model.scalings_):
        scalings *= x[y == state].var(axis=0, ddof=1).sum() / scalings.sum()
    return model.predict_proba(x)


@pytest.mark.parametrize("counts", [(32, 32), (40, 25, 60, 33)])
def test_fisher_and_bayes_match_scikit_learn(counts):
    classes = gaussian_classes(counts, 7)
    x, y = np.vstack(classes), np.repeat(np.arange(len(counts)), counts)
    priors = np.arange(1, len(counts) + 1) / np.arange(len(counts) + 1).sum()
    found = {
        name: posterior(densities.log_likelihoods(x) + np.log(priors))
        for name, densities in fitted(classes).items()
    }
    projected = LinearDiscriminantAnalysis().fit(x, y).transform(x)
    assert found["bayes"] == pytest.approx(scikit_bayes(x, y, priors), abs=1e-8)
    assert found["fisher"] == pytest.approx(scikit_bayes(projected, y, priors), abs=1e-8)
    for ours, theirs in zip((x @ fitted(classes)["fisher"].projection).T, projected.T, strict=True):
        assert abs(np.corrcoef(ours, theirs)[0, 1]) == pytest.approx(1)


def test_points_across_fishers_direction_get_one_probability_from_fisher_but_not_from_bayes():
    fisher, bayes = across_fishers_direction().values()
    assert np.ptp(fisher) < 1e-12
    assert 0.4 < fisher[0] < 0.6
    assert np.all(np.diff(bayes) > 0)
    assert bayes[0] < 0.35
    assert bayes[-1] > 0.99


def test_kernel_densities_match_scipy():
    classes = gaussian_classes((50, 80), 3)
    x, expected = np.vstack(classes), []
    for windows in classes:
        width, mean = len(windows) ** (-1 / 7), windows.mean(axis=0)
        drawn_in = np.sqrt(1 - width**2)
        kernels = mean + drawn_in * (windows - mean)
        expected.append(gaussian_kde(kernels.T, width / drawn_in).logpdf(x.T))
    found = fitted(classes, kernels=True)["bayes"].log_likelihoods(x)
    assert posterior(found) == pytest.approx(posterior(np.transpose(expected)), abs=1e-9)


def test_kernels_tell_apart_states_that_have_one_mean_and_covariance():
    random = np.random.default_rng(0)

    def classes():
        two_humps = random.choice([-1, 1], (250, 1)) + random.normal(0, 0.1, (250, 1))
        return [random.standard_normal((250, 1)), two_humps]

    training, test = classes(), np.vstack(classes())

    def accuracy(kernels):
        scores = fitted(training, kernels=kernels)["bayes"].log_likelihoods(test)
        return np.mean(scores.argmax(axis=1) == np.repeat([0, 1], 250))

    assert accuracy(True) > 0.72 > 0.65 > accuracy(False)


def test_the_shrinkage_is_scikit_learns_oas():
    (x,) = gaussian_classes([30], 12)
    assert oracle_shrinkage(np.cov(x.T), 30) == pytest.approx(oas(x)[1])


def test_moments_join_and_come_apart():
    first, second = gaussian_classes((9, 3000), 4)
    both = Moments.of(first) + Moments.of(second)
    assert both.scatter / 3008 == pytest.approx(np.cov(np.vstack([first, second]).T))
    rest = both - Moments.of(second)
    assert rest.count == 9
    assert rest.mean == pytest.approx(first.mean(axis=0))
    assert rest.scatter / 8 == pytest.approx(np.cov(first.T))


def test_roc_and_rand_index_match_scikit_learn():
    random = np.random.default_rng(0)
    truth = random.integers(0, 3, 200)
    scores = (truth + random.standard_normal(200)).round(1)
    roc = Roc.of(scores, truth > 0)
    false, true, _ = roc_curve(truth > 0, scores, drop_intermediate=False)
    assert roc.false_positive_rate == pytest.approx(false)
    assert roc.true_positive_rate == pytest.approx(true)
    assert roc.area == pytest.approx(roc_auc_score(truth > 0, scores))
    clusters = scores.clip(0, 3).astype(int)
    assert adjusted_rand_index(truth, clusters) == pytest.approx(
        adjusted_rand_score(truth, clusters)
    )
