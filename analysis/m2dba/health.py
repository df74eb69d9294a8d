"""The whole method: recordings in, the health index of each state out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from analysis.m2dba import sizes
from analysis.m2dba.kernels import cosine, kernel_matrix, unit_weights
from analysis.m2dba.penalty import PENALTIES, PenaltySweep, weights_for_each_penalty
from analysis.m2dba.rank import RankCurves, rank_curves
from analysis.m2dba.segments import segment_count
from analysis.m2dba.settings import Kernel, M2dbaSettings
from analysis.m2dba.subspaces import manifolds, subspaces
from analysis.m2dba.svdd import Hypersphere, hypersphere, svdd_weights
from analysis.progress import Progress, portion, silent
from analysis.recording import Floats, Recording, require_comparable
from analysis.states import group_by_state
from analysis.workers import Summariser


@dataclass(frozen=True, eq=False)
class StateSegments:
    name: str
    severity: float | None
    recordings: Sequence[Recording]
    counts: list[int]
    """The segments used from each recording."""
    bases: Floats
    """(segments, rank, blocks × channels)."""
    own: Floats
    """The kernel matrix of its segments; `mutual` is that of the baseline's against them."""
    mutual: Floats
    swept: Floats
    """α for each of `PENALTIES`."""

    def weights(self, penalty: float) -> Floats:
        tried = np.flatnonzero(penalty == PENALTIES)
        return self.swept[tried[0]] if len(tried) else svdd_weights(self.own, penalty)


@dataclass(frozen=True, eq=False)
class M2dbaResult:
    """States are in one order throughout: the baseline first, then by severity."""

    health_index: dict[str, float]
    spheres: dict[str, Hypersphere]
    segment: int
    blocks: int
    rank: int
    penalty: float
    kernel: Kernel
    ranks: RankCurves
    sweep: PenaltySweep
    states: list[StateSegments]
    too_short: list[Recording]
    """Left out, so that the others keep their segments' length."""

    @property
    def repeatability(self) -> float:
        """The mean kernel value between two different segments of the baseline."""
        own = self.states[0].own
        return float(own[np.triu_indices(len(own), 1)].mean())


def analyse(
    recordings: Sequence[Recording],
    settings: M2dbaSettings | None = None,
    *,
    baseline: str | None = None,
    progress: Progress = silent,
    on_state: Callable[[M2dbaResult], None] | None = None,
) -> M2dbaResult:
    """`on_state` gets the result for the states so far, as each is added."""
    settings = settings or M2dbaSettings()
    groups, layout, short = _plan(recordings, settings, baseline)
    most = sizes.segments_allowed(groups.values(), layout)
    stages = pairwise(done / sum(most) for done in accumulate(most, initial=0))

    states: list[StateSegments] = []
    with manifolds(list(groups.values()), layout, most) as pending:
        for (name, group), manifold, stage in zip(groups.items(), pending, stages, strict=True):
            part = portion(progress, *stage)
            found = manifold.result(portion(part, 0, 0.6))
            if not states:
                ranks = rank_curves(found, group)
            bases = found.bases[:, : settings.rank or ranks.best_rank].copy()
            mutual = own = kernel_matrix(bases, bases, settings.kernel, portion(part, 0.6, 0.7))
            if states:
                reference = states[0].bases
                mutual = kernel_matrix(reference, bases, settings.kernel, portion(part, 0.7, 0.9))
            swept = weights_for_each_penalty(own, portion(part, 0.9, 1))
            labels = name, group[0].severity, group, found.counts
            states.append(StateSegments(*labels, bases, own, mutual, swept))
            if on_state:
                on_state(_result(states, layout, ranks, settings, short))
    return _result(states, layout, ranks, settings, short)


def subspace_summariser(recordings: Sequence[Recording], baseline: str | None) -> Summariser:
    """For the default settings."""
    groups, layout, _ = _plan(recordings, M2dbaSettings(), baseline)
    counts: dict[Recording, int] = {}
    for group, most in zip(
        groups.values(), sizes.segments_allowed(groups.values(), layout), strict=True
    ):
        available = [segment_count(recording, layout.segment) for recording in group]
        counts |= zip(group, sizes.shares(available, most), strict=True)
    return lambda each, progress: each in counts and subspaces(each, layout, counts[each], progress)


def _plan(
    recordings: Sequence[Recording], settings: M2dbaSettings, baseline: str | None
) -> tuple[dict[str, list[Recording]], sizes.Layout, list[Recording]]:
    """Each state's recordings, how they are cut up, and those that are too short for that."""
    require_comparable(recordings)
    groups = group_by_state(recordings, baseline)
    layout, short = sizes.choose_layout(groups.values(), settings)
    groups = group_by_state([r for r in recordings if r not in short], next(iter(groups)))
    return groups, layout, short


def _result(
    states: list[StateSegments],
    layout: sizes.Layout,
    ranks: RankCurves,
    settings: M2dbaSettings,
    too_short: list[Recording],
) -> M2dbaResult:
    def indices(weights: list[Floats]) -> Floats:
        units = [unit_weights(a, state.own) for a, state in zip(weights, states, strict=True)]
        found = np.array(
            [cosine(units[0], s.mutual, u) for s, u in zip(states, units, strict=True)]
        )
        found[0] = 1  # Exactly, whatever the rounding.
        return found

    sweep = PenaltySweep.of(indices([s.swept for s in states]), [s.severity for s in states])
    penalty = settings.penalty or sweep.best_penalty
    spheres = {s.name: hypersphere(s.own, s.weights(penalty), penalty) for s in states}
    health = indices([sphere.weights for sphere in spheres.values()])
    return M2dbaResult(
        health_index=dict(zip(spheres, health.tolist(), strict=True)),
        spheres=spheres,
        segment=layout.segment,
        blocks=layout.blocks,
        rank=states[0].bases.shape[1],
        penalty=penalty,
        kernel=settings.kernel,
        ranks=ranks,
        sweep=sweep,
        states=list(states),
        too_short=too_short,
    )
