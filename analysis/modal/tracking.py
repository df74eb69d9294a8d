"""Which mode of each state is which mode of the states before it."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from analysis.modal.matching import IN_PLACE, pair_modes
from analysis.modal.modes import Modes
from analysis.recording import Floats, Recording

Tracks = NDArray[np.intp]


def preceding_states(labels: Mapping[str, Recording]) -> dict[str, str]:
    """For each state after the first: the last less severe one of its joint, else the baseline."""
    baseline, *others = labels
    latest: dict[str, str] = {}
    preceding = dict.fromkeys(others, baseline)
    for state in others:
        if (labels[state].severity or 0) > (labels[baseline].severity or 0):
            joint = labels[state].joint.casefold()
            preceding[state], latest[joint] = latest.get(joint, baseline), state
    return preceding


def track_modes(states: Mapping[str, Modes], labels: Mapping[str, Recording]) -> dict[str, Tracks]:
    """For each state's modes, a whole number that is the same for the same mode in every state.

    The states come as `group_by_state` orders them, and `labels` has a recording of each.
    """
    baseline, *others = states
    preceding = preceding_states(labels)
    tracks = {baseline: np.arange(len(states[baseline]))}
    # Every mode known so far, as it is in that state or, where it was missed, as it should be.
    expected, first_seen = {baseline: states[baseline]}, states[baseline]
    for state in others:
        modes, before = states[state], preceding[state]
        known = Modes.joined([expected[before], first_seen[len(expected[before]) :]])
        if before in preceding:
            chain = (preceding[before], before, state)
            severities = [labels[name].severity or 0 for name in chain]
            known = _continued(known, expected[chain[0]].frequency, severities)
        matched = _paired(modes, known, tracks[before])
        found, new = matched >= 0, np.setdiff1d(np.arange(len(modes)), matched)
        tracks[state] = np.empty(len(modes), np.intp)
        tracks[state][matched[found]] = np.flatnonzero(found)
        tracks[state][new] = len(known) + np.arange(len(new))
        shifts = modes.frequency[matched[found]] / known.frequency[found]
        moved = replace(known, frequency=known.frequency * np.median(shifts if found.any() else 1))
        rows = np.where(found, matched, len(modes) + np.arange(len(known)))
        expected[state] = Modes.joined([modes, moved])[np.r_[rows, new]]
        first_seen = Modes.joined([first_seen, modes[new]])
    return tracks


def _paired(modes: Modes, known: Modes, just_seen: Tracks) -> Tracks:
    """Where a mode could be either, it is the one just seen, and not one that had gone missing."""
    matched = pair_modes(modes, known)
    for track, mode in zip(just_seen, pair_modes(modes, known[just_seen]), strict=True):
        lost = matched[track] < 0 <= mode and mode not in matched[just_seen]
        if lost and abs(modes.frequency[mode] / known.frequency[track] - 1) < IN_PLACE:
            matched[matched == mode] = -1
            matched[track] = mode
    return matched


def _continued(known: Modes, earlier: Floats, severities: list[float]) -> Modes:
    """Each frequency carries on as it moved in the last step, for at most two such steps.

    That tells two crossing modes apart even where their shapes cannot, as with one sensor.
    """
    last, coming = np.diff(severities)
    trend = np.ones(len(known))
    trend[: len(earlier)] = known.frequency[: len(earlier)] / earlier
    steps = min(2, coming / last) if last > 0 else 0
    return replace(known, frequency=known.frequency * trend**steps)
