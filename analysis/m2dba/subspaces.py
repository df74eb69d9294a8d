"""A state's Grassmann manifold: one subspace for each segment of its recordings (eq. 7)."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Event

import numpy as np

from analysis.errors import CancelledError
from analysis.m2dba.hankel import hankel_matrices, lag_covariances, singular_vectors
from analysis.m2dba.segments import segment_count, segments
from analysis.m2dba.sizes import Layout, shares, spread
from analysis.progress import Progress, silent
from analysis.recording import BATCH_VALUES, Floats, Recording, Summary
from analysis.workers import gather, workers


@dataclass(frozen=True, eq=False)
class Manifold:
    bases: Floats
    """(segments, vectors, p·d), with orthonormal rows; recording after recording."""
    singular_values: Floats
    """(segments, p·d)."""
    counts: list[int]
    """How many of the segments each recording gave."""


class PendingManifold:
    """Computed by the workers, a recording each, from all segments or `most` evenly spread."""

    def __init__(
        self, recordings: Sequence[Recording], layout: Layout, most: int, pool: Executor, end: Event
    ) -> None:
        self._recordings, self._layout, self._end = recordings, layout, end
        self._counts = shares([segment_count(r, layout.segment) for r in recordings], most)
        self._done = [0.0] * len(recordings)
        self._jobs = [pool.submit(self._summary, index) for index in range(len(recordings))]

    def result(self, progress: Progress = silent) -> Manifold:
        def fraction_done() -> float:
            return sum(self._done) / max(1, sum(self._counts))

        summaries = gather(self._jobs, self._recordings, fraction_done, progress, "Subspaces of")
        self._jobs = []
        bases, values = (np.concatenate([s[key] for s in summaries]) for key in ("bases", "values"))
        return Manifold(bases, values, self._counts)

    def _summary(self, index: int) -> Summary:
        def note(fraction: float, _: str) -> None:
            if self._end.is_set():
                raise CancelledError
            self._done[index] = fraction * self._counts[index]

        summary = subspaces(self._recordings[index], self._layout, self._counts[index], note)
        self._done[index] = self._counts[index]
        return summary


def subspaces(recording: Recording, layout: Layout, count: int, progress: Progress) -> Summary:
    """The `bases` and singular `values` of so many segments, evenly spread."""
    rows, available = (
        len(recording.responses) * layout.blocks,
        segment_count(recording, layout.segment),
    )
    # The count falls as a campaign grows. With every segment kept, that costs no second reading.
    taken = available if 2 * count >= available else count

    def compute() -> Summary:
        found, done = [], 0
        for batch in _chosen_segments(recording, layout.segment, taken, rows):
            progress(done / max(1, taken), "Subspaces")
            if len(batch):
                hankel = hankel_matrices(lag_covariances(batch, 2 * layout.blocks - 1))
                found.append(singular_vectors(hankel, min(layout.vectors, rows - 1)))
                done += len(batch)
        bases, values = map(np.concatenate, zip(*found, strict=True))
        return {"bases": bases, "values": values}

    summary = recording.summary(f"m2dba subspaces {layout} {taken}", compute)
    return {name: values[spread(count, taken)] for name, values in summary.items()}


@contextmanager
def manifolds(
    states: Sequence[Sequence[Recording]], layout: Layout, most: Sequence[int]
) -> Iterator[list[PendingManifold]]:
    """Later states are worked on while the caller uses the earlier ones."""
    end = Event()
    with workers() as pool:
        try:
            yield [
                PendingManifold(recordings, layout, count, pool, end)
                for recordings, count in zip(states, most, strict=True)
            ]
        finally:
            end.set()


def manifold(
    recordings: Sequence[Recording], layout: Layout, most: int, progress: Progress = silent
) -> Manifold:
    with manifolds([recordings], layout, [most]) as (pending,):
        return pending.result(progress)


def _chosen_segments(recording: Recording, segment: int, count: int, rows: int) -> Iterator[Floats]:
    """Segments that are passed over are still read, so that bad samples in them are refused."""
    size = max(1, BATCH_VALUES // rows**2)
    chosen = np.zeros(segment_count(recording, segment), bool)
    chosen[spread(count, len(chosen))] = True
    for batch in segments(recording, segment):
        wanted, chosen = chosen[: len(batch)], chosen[len(batch) :]
        taken = batch if wanted.all() else batch[wanted]
        yield from np.split(taken, range(size, len(taken), size))
