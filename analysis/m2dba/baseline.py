"""A small model of the baseline, against which one unknown recording gets its health index."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from analysis.errors import AnalysisError
from analysis.m2dba import sizes
from analysis.m2dba.kernels import cosine, kernel_matrix, unit_weights
from analysis.m2dba.rank import rank_curves
from analysis.m2dba.segments import longest_segment, segment_count
from analysis.m2dba.settings import Kernel, M2dbaSettings
from analysis.m2dba.subspaces import manifold, subspaces
from analysis.m2dba.svdd import EQUAL_WEIGHTS, svdd_weights
from analysis.progress import Progress, silent
from analysis.recording import Floats, Recording, mismatch, require_comparable

MODEL_SEGMENTS = 60


@dataclass(frozen=True, eq=False)
class BaselineModel:
    """Plain values and arrays, so that it can be stored without the recordings."""

    rate: float
    channels: tuple[str, ...]
    segment: int
    blocks: int
    penalty: float
    kernel: Kernel
    bases: Floats
    """The support vectors: (subspaces, rank, blocks × channels)."""
    weights: Floats
    centre_square: float
    """αᵀKα."""

    @property
    def rank(self) -> int:
        return int(self.bases.shape[1])

    def health_index(self, recording: Recording) -> float:
        """Eq. 19. A recording shorter than the model's segment is taken as one segment."""
        if difference := mismatch(recording, self.rate, self.channels):
            raise AnalysisError(f"{difference} as in the baseline.")
        shortest = sizes.SAMPLES_A_BLOCK * self.blocks
        segment = min(self.segment, max(shortest, longest_segment(recording)))
        layout = sizes.Layout(segment, self.blocks, self.rank)
        count = min(MODEL_SEGMENTS, segment_count(recording, segment))
        bases = subspaces(recording, layout, count, silent)["bases"]
        own = kernel_matrix(bases, bases, self.kernel)
        unknown = unit_weights(svdd_weights(own, self.penalty), own)
        mutual = kernel_matrix(self.bases, bases, self.kernel)
        return float(cosine(self.weights / np.sqrt(self.centre_square), mutual, unknown))


def fit_baseline(
    recordings: Sequence[Recording],
    settings: M2dbaSettings | None = None,
    progress: Progress = silent,
) -> BaselineModel:
    """All of `recordings` are the baseline, whatever their states. C is not searched for."""
    settings = settings or M2dbaSettings()
    require_comparable(recordings)
    recordings = [replace(recording, state="") for recording in recordings]
    layout, short = sizes.choose_layout([recordings], settings)
    recordings = [recording for recording in recordings if recording not in short]
    baseline = manifold(recordings, layout, sizes.MOST_SEGMENTS_A_STATE, progress)
    rank = settings.rank or rank_curves(baseline, recordings).best_rank
    bases = baseline.bases[sizes.spread(MODEL_SEGMENTS, len(baseline.bases)), :rank]
    penalty = settings.penalty or EQUAL_WEIGHTS
    kernel = kernel_matrix(bases, bases, settings.kernel)
    weights = svdd_weights(kernel, penalty)
    return BaselineModel(
        rate=recordings[0].rate,
        channels=recordings[0].responses,
        segment=layout.segment,
        blocks=layout.blocks,
        penalty=penalty,
        kernel=settings.kernel,
        bases=bases[weights > 0],
        weights=weights[weights > 0],
        centre_square=float(weights @ kernel @ weights),
    )
