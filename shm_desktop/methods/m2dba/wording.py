"""What an M²DBA result says in words."""

import numpy as np

from analysis.lengths import too_short_notices
from analysis.m2dba import M2dbaResult, M2dbaSettings, Repeats
from analysis.m2dba.penalty import by_severity, monotonicity
from analysis.m2dba.segments import longest_segment, segment_count
from analysis.m2dba.sizes import MOST_SEGMENTS, MOST_SEGMENTS_A_STATE, PAPER_SEGMENT
from analysis.recording import Floats

POORLY_REPEATABLE = 0.9
SATURATED = 0.02


def so_far(found: M2dbaResult) -> str:
    return f"Provisional, as far as {found.states[-1].name}."


def headline(found: M2dbaResult, scatter: dict[str, Repeats]) -> str:
    index = found.health_index
    baseline, *others = index
    own = scatter[baseline].indices
    if not others:
        return (
            f"Only the baseline, {baseline}, is recorded; its repeats score {own.min():.3f} or "
            "more against each other."
        )
    lowest = min(others, key=index.__getitem__)
    curve = _curve(found)
    # A repeat scores lower than its whole state, so repeats are set against repeats. To stand
    # clear is to fall twice as far, on a log scale, as the baseline's worst.
    if all(np.median(scatter[state].indices) >= own.min() ** 2 for state in others):
        return (
            f"The lowest health index is {index[lowest]:.3f}, for {lowest}; but no state stands "
            f"clear of {baseline}'s own repeats, which score down to {own.min():.3f}."
        )
    if curve is not None and monotonicity(curve) > 0:
        return (
            f"The health index falls at every step, from 1 for {baseline} to "
            f"{index[lowest]:.3f} for {lowest}."
        )
    if curve is not None:
        return (
            f"The health index is lowest for {lowest}, at {index[lowest]:.3f}, but it does not "
            "fall at every step of severity."
        )
    which = "lowest health index" if len(others) > 1 else "health index"
    return (
        f"The {which} is {index[lowest]:.3f}, for {lowest}, where {baseline}'s own repeats score "
        f"{own.min():.3f} or more."
    )


def notices(found: M2dbaResult, settings: M2dbaSettings) -> list[str]:
    said = []
    if found.repeatability < POORLY_REPEATABLE:
        said.append(
            f"The baseline's subspace repeats poorly at rank {found.rank} "
            f"({found.repeatability:.2f}, where 1 is exactly), so the indices are noisy. "
            + ("Leave the rank to be chosen." if settings.rank else _steadier(found))
        )
    if was_searched(found, settings):
        said.append(
            "C was chosen to give these same states the steepest fall, which flatters the curve."
        )
    at_zero = sum(index < SATURATED for index in found.health_index.values())
    if found.kernel == "binet-cauchy" and at_zero > 1:
        said.append(
            "Several states are at 0, the end of the Binet–Cauchy kernel's range. The projection "
            "kernel can tell them apart."
        )
    single = [state.name for state in found.states if len(state.recordings) == 1]
    if single:
        said.append(
            f"There is one recording of {', '.join(single)}. Its parts stand in for repeats, "
            "so the intervals are optimistic."
        )
    return said + _size_notices(found, settings)


def _steadier(found: M2dbaResult) -> str:
    baseline = found.states[0].recordings
    if len({recording.mounting for recording in baseline}) > 1:
        return "The index also sees the sensors being put on again; the verdict allows for that."
    return "Tap alike, and on the mark." if baseline[0].taps else "Longer recordings help."


def was_searched(found: M2dbaResult, settings: M2dbaSettings) -> bool:
    return settings.penalty is None and _curve(found) is not None


def _curve(found: M2dbaResult) -> Floats | None:
    indices = np.array(list(found.health_index.values()))
    return by_severity(indices, [state.severity for state in found.states])


def _size_notices(found: M2dbaResult, settings: M2dbaSettings) -> list[str]:
    said = too_short_notices(found.too_short)
    recordings = [recording for state in found.states for recording in state.recordings]
    shortest, *_, longest = sorted(recordings * 2, key=longest_segment)
    chosen_short = settings.segment is None and found.segment < PAPER_SEGMENT
    if chosen_short and longest_segment(longest) > 4 * longest_segment(shortest):
        said.append(
            f"Segments have only {found.segment} samples because recordings such as "
            f"{shortest.name} are short. Leave those out for a steadier index."
        )
    available = sum(segment_count(recording, found.segment) for recording in recordings)
    used = sum(len(state.bases) for state in found.states)
    if used < available:
        said.append(
            f"{used} of the {available} segments are used, evenly spread: the limits "
            f"are {MOST_SEGMENTS_A_STATE} a state and {MOST_SEGMENTS} in all. A longer segment "
            "uses more of the samples."
        )
    return said
