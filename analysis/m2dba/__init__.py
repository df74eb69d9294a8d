"""M²DBA: a health index from the distance between two states' sets of signal subspaces."""

from analysis.m2dba.baseline import BaselineModel, fit_baseline
from analysis.m2dba.comparison import ComparedIndex, compare_indices
from analysis.m2dba.health import M2dbaResult, analyse
from analysis.m2dba.scatter import Repeats, repeats
from analysis.m2dba.settings import M2dbaSettings
from analysis.m2dba.views import index_matrix, segment_map

__all__ = [
    "BaselineModel",
    "ComparedIndex",
    "M2dbaResult",
    "M2dbaSettings",
    "Repeats",
    "analyse",
    "compare_indices",
    "fit_baseline",
    "index_matrix",
    "repeats",
    "segment_map",
]
