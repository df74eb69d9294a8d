"""How recordings are cut up, and the limits that keep time and memory in bounds."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np
from numpy.typing import NDArray

from analysis.errors import AnalysisError
from analysis.lengths import of_usual_length, too_short
from analysis.m2dba.segments import longest_segment, segment_count
from analysis.m2dba.settings import M2dbaSettings
from analysis.recording import Recording, require_comparable

PAPER_SEGMENT = 20480
PAPER_BLOCKS = 10
HANKEL_ROWS_WANTED = 30
SEGMENTS_WANTED = 5
SAMPLES_A_BLOCK = 10
"""The default segment is at least this many times the number of blocks."""

RANKS_TRIED = 32
MOST_RANK = 64
MOST_HANKEL_ROWS = 640
MOST_SEGMENTS_A_STATE = 360
MOST_SEGMENTS = 1440
MOST_RECORDINGS = MOST_SEGMENTS


@dataclass(frozen=True)
class Layout:
    segment: int
    blocks: int
    vectors: int
    """Singular vectors kept: more than the rank, so that trying another reads no samples."""


def choose_layout(
    states: Collection[Sequence[Recording]], settings: M2dbaSettings
) -> tuple[Layout, list[Recording]]:
    """For each state's recordings, the baseline's first; and the exceptions too short for it.

    Refuses what cannot give a result, before any is read.
    """
    recordings = [recording for state in states for recording in state]
    require_comparable(recordings)
    channels, baseline = len(recordings[0].responses), recordings[0].state
    usual = set(of_usual_length(recordings, baseline))
    deciding = [[each for each in state if each in usual] for state in states]
    segment = settings.segment or min(PAPER_SEGMENT, *map(_longest_segment, filter(None, deciding)))
    blocks = settings.blocks or max(
        PAPER_BLOCKS, min(ceil(HANKEL_ROWS_WANTED / channels), segment // SAMPLES_A_BLOCK)
    )
    if settings.segment is None:
        segment = max(segment, SAMPLES_A_BLOCK * blocks)
    if segment < 2 * blocks:
        raise AnalysisError(
            f"A segment of {segment} samples is too short for {blocks} blocks. "
            f"Use {2 * blocks} samples or more, or fewer blocks."
        )
    _require_within_limits(len(recordings), channels, blocks, settings.rank or 1)
    fewest = 2 if settings.segment or recordings[0].taps else 3
    short = too_short(recordings, segment, fewest, baseline)
    for state in states:
        if kept := [recording for recording in state if recording not in short]:
            _require_segments(kept, segment, fewest)
    vectors = RANKS_TRIED if (settings.rank or 0) <= RANKS_TRIED else MOST_RANK
    return Layout(segment, blocks, vectors), short


def _longest_segment(state: Sequence[Recording]) -> int:
    """Longer segments repeat better, so a state with several recordings has them cut less."""
    pieces = 1 if state[0].taps else ceil(SEGMENTS_WANTED / len(state))
    return min(map(longest_segment, state)) // pieces


def segments_allowed(states: Collection[Sequence[Recording]], layout: Layout) -> list[int]:
    """For each state. The kernel matrix grows as their square, and SVDD as their cube."""
    available = [sum(segment_count(r, layout.segment) for r in state) for state in states]
    return shares([min(count, MOST_SEGMENTS_A_STATE) for count in available], MOST_SEGMENTS)


def _require_segments(state: Sequence[Recording], segment: int, fewest: int) -> None:
    counts = [segment_count(recording, segment) for recording in state]
    if min(counts) == 0 or sum(counts) < fewest:
        shortest = state[counts.index(min(counts))]
        if shortest.taps:
            raise AnalysisError(
                f"{shortest.name} has too few taps of {segment} samples. M²DBA needs one from each "
                f"recording, and {fewest} from each state. Tap again, or use a shorter segment."
            )
        raise AnalysisError(
            f"{shortest.name} is too short: it has {shortest.length} usable samples. M²DBA needs a "
            f"segment of {segment} from each recording, and {fewest} from each state. Record for "
            "longer, use a shorter segment, or leave it out."
        )


def _require_within_limits(recordings: int, channels: int, blocks: int, rank: int) -> None:
    rows = channels * blocks
    shape = f"{channels} channel{'s' * (channels > 1)} × {blocks} blocks"
    if rows > MOST_HANKEL_ROWS:
        raise AnalysisError(
            f"{shape} give a Hankel matrix of {rows} rows, and the limit is {MOST_HANKEL_ROWS}. "
            "Use fewer blocks, or leave out channels."
        )
    if rank >= rows:
        raise AnalysisError(
            f"A rank of {rank} takes the whole space of {shape}, where every health index is 1. "
            f"Use a rank below {rows}, or leave it to be chosen."
        )
    if rank > MOST_RANK:
        raise AnalysisError(f"The rank is {rank}, and the limit is {MOST_RANK}. Use a lower one.")
    if recordings > MOST_RECORDINGS:
        raise AnalysisError(
            f"There are {recordings} recordings, and M²DBA takes up to {MOST_RECORDINGS}. "
            "Leave some out."
        )


def shares(available: Sequence[int], total: int) -> list[int]:
    """At most `total` in all, taken from the largest first; but none is cut to nothing."""
    counts = np.array(available)
    if counts.sum() <= total:
        return list(available)
    caps = np.arange(1, total + 1)
    fitting = np.minimum(counts, caps[:, None]).sum(axis=1) <= total
    return np.minimum(counts, max(1, fitting.sum())).tolist()


def spread(wanted: int, available: int) -> NDArray[np.intp]:
    """Up to `wanted` positions, evenly spread over `available`."""
    wanted = min(wanted, available)
    return (2 * np.arange(wanted) + 1) * available // max(1, 2 * wanted)
