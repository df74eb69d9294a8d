"""Are the labelled states really distinct, and does each recording lie with its own?

Each trial becomes one point: its mean features, in units of the scatter of windows within trials.
Ward's method clusters the points with no sight of the labels; `labels` then tests the labels.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from analysis.classification.autoregression import Integers
from analysis.classification.covariance import Moments, pooled_whitener
from analysis.classification.labels import Suspect, check_labels
from analysis.classification.settings import ClassifySettings
from analysis.classification.training import TrainingSet
from analysis.progress import Progress, portion, silent
from analysis.recording import Floats, Recording


@dataclass(frozen=True)
class ClusterCheck:
    states: tuple[str, ...]
    recordings: Integers
    """Each trial's recording; `truth` gives its state, and `clusters` the cluster it fell in."""
    truth: Integers
    clusters: Integers
    positions: Floats
    """(trials, 2), on the points' principal axes."""
    agreement: float
    """The adjusted Rand index of clusters and labels: 1 if they are the same, 0 by chance."""
    separation: Floats
    """(states, states): a held-out t statistic over its limit; above 1, two states are distinct."""
    suspects: tuple[Suspect, ...]

    @property
    def indistinct(self) -> list[tuple[str, str]]:
        pairs = combinations(range(len(self.states)), 2)
        return [(self.states[a], self.states[b]) for a, b in pairs if self.separation[a, b] <= 1]


def check_clusters(
    recordings: Sequence[Recording],
    settings: ClassifySettings | None = None,
    *,
    baseline: str | None = None,
    progress: Progress = silent,
) -> ClusterCheck:
    from scipy.cluster.hierarchy import fcluster, linkage

    settings = settings or ClassifySettings()
    training = TrainingSet(recordings, settings, baseline, portion(progress, 0, 0.5))
    states, points = training.states, _points(training)
    owners, truth = np.array([(trial.recording, trial.state) for trial in training.trials]).T
    clusters = fcluster(linkage(points, "ward"), len(states), "maxclust") - 1
    separation, suspects = check_labels(training, portion(progress, 0.5, 1))
    axes = np.linalg.svd(points, full_matrices=False).Vh[:2]
    positions = np.pad(points @ axes.T, ((0, 0), (0, 2 - len(axes))))
    agreement = adjusted_rand_index(truth, clusters)
    return ClusterCheck(states, owners, truth, clusters, positions, agreement, separation, suspects)


def adjusted_rand_index(first: Integers, second: Integers) -> float:
    table = np.zeros((first.max() + 1, second.max() + 1))
    np.add.at(table, (first, second), 1)
    both, rows, columns, every = (
        np.sum(counts * (counts - 1)) for counts in (table, table.sum(1), table.sum(0), table.sum())
    )
    by_chance = rows * columns / every
    return float((both - by_chance) / ((rows + columns) / 2 - by_chance))


def _points(training: TrainingSet) -> Floats:
    features, means, freedom = training.features, [], 0
    scatter: Floats = np.zeros(())
    for trial in training.trials:
        moments = Moments.of(training.windows(trial, features))
        means.append(moments.mean)
        scatter, freedom = scatter + moments.scatter, freedom + moments.count - 1
    centred = np.array(means) - np.mean(means, axis=0)
    if freedom < len(means):  # Trials of one window have no scatter of their own.
        scatter, freedom = scatter + centred.T @ centred, freedom + len(means) - 1
    return centred @ pooled_whitener(scatter, freedom, features.channel_blocks, None)
