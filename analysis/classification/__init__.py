"""Fisher's discriminant and the Bayes classifier, on AR or ARX coefficients or tap spectra."""

from analysis.classification.classifiers import Classifiers
from analysis.classification.clusters import ClusterCheck, check_clusters
from analysis.classification.scores import Scores
from analysis.classification.settings import ClassifySettings
from analysis.classification.training import train
from analysis.classification.validation import Validation, cross_validate

__all__ = [
    "Classifiers",
    "ClassifySettings",
    "ClusterCheck",
    "Scores",
    "Validation",
    "check_clusters",
    "cross_validate",
    "train",
]
