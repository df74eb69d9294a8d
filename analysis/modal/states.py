"""Every state's modes, numbered alike, with those that the user has added or rejected."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analysis.modal.averaging import averaged, group_repeats
from analysis.modal.identification import Candidates, Flags, candidate_modes
from analysis.modal.matching import SAME_SHAPE
from analysis.modal.modes import Modes, mac
from analysis.modal.settings import ModalSettings
from analysis.modal.tracking import Tracks, track_modes
from analysis.progress import Progress, silent
from analysis.recording import Recording, require_comparable
from analysis.states import group_by_state
from analysis.workers import for_each

CHOICE_REACH = 0.02
"""A choice means the nearest pole within this part of its frequency."""
ADDED_REACH = 0.05
"""In the other recordings, an added mode is looked for this far, by its shape."""


@dataclass(frozen=True)
class ModeChoice:
    """Adds or rejects, in every state, the mode that has this frequency in this recording."""

    recording: Recording
    frequency: float
    accepted: bool


@dataclass(frozen=True, eq=False)
class RecordingModes:
    recording: Recording
    poles: Modes
    """All that hold over the model orders."""
    pole_numbers: NDArray[np.intp]
    """Each one's mode number: 0 where it is no mode, and negative where it was rejected."""

    @property
    def numbers(self) -> list[int]:
        return sorted(int(number) for number in self.pole_numbers if number > 0)

    @property
    def modes(self) -> Modes:
        return self.poles[[self.pole_numbers.tolist().index(number) for number in self.numbers]]


@dataclass(frozen=True, eq=False)
class StateModes:
    numbers: list[int]
    """Rising, from 1. One number is one mode in every state."""
    modes: Modes
    recordings: list[RecordingModes]


def modes_by_state(
    recordings: Sequence[Recording],
    settings: ModalSettings | None = None,
    *,
    baseline: str | None = None,
    choices: Sequence[ModeChoice] = (),
    progress: Progress = silent,
) -> dict[str, StateModes]:
    """The baseline first. A state has the modes that half of its recordings show, or more."""
    require_comparable(recordings)
    states = group_by_state(recordings, baseline)
    each = for_each(
        lambda r, part: candidate_modes(r, settings, part), recordings, progress, "Modes of"
    )
    found = dict(zip(recordings, each, strict=True))
    added = _added(found, choices)
    means, members, unaided = {}, {}, {}
    for state, repeats in states.items():
        progress(1.0, f"Following the modes into {state}")
        means[state], members[state], unaided[state] = _state_modes(
            [found[r] for r in repeats], [added[r] for r in repeats]
        )
    tracks = track_modes(means, {state: repeats[0] for state, repeats in states.items()})
    numbers = _numbers(tracks, unaided)

    def pole_numbers(recording: Recording) -> NDArray[np.intp]:
        state = recording.state
        poles = members[state][:, states[state].index(recording)]
        numbered = np.zeros(len(found[recording].modes), np.intp)
        numbered[poles[poles >= 0]] = numbers[tracks[state]][poles >= 0]
        return numbered

    for choice in (choice for choice in choices if not choice.accepted):
        if (pole := nearest_pole(found[choice.recording].modes, choice.frequency)) is not None:
            numbers[numbers == abs(pole_numbers(choice.recording)[pole])] *= -1
    result = {}
    for state, repeats in states.items():
        own = numbers[tracks[state]]
        order = np.argsort(own)[np.sum(own < 0) :]
        by_recording = [RecordingModes(r, found[r].modes, pole_numbers(r)) for r in repeats]
        result[state] = StateModes(own[order].tolist(), means[state][order], by_recording)
    return result


def nearest_pole(poles: Modes, frequency: float) -> int | None:
    distances = np.abs(poles.frequency / frequency - 1)
    return int(distances.argmin()) if np.any(distances < CHOICE_REACH) else None


def _added(
    found: dict[Recording, Candidates], choices: Sequence[ModeChoice]
) -> dict[Recording, Flags]:
    """Each accepted pole, and in every other recording the pole that is most like it."""
    added = {recording: np.zeros(len(each.modes), bool) for recording, each in found.items()}
    for choice in (choice for choice in choices if choice.accepted):
        poles = found[choice.recording].modes
        if (pole := nearest_pole(poles, choice.frequency)) is None:
            continue
        for recording, each in found.items():
            shifts = np.abs(each.modes.poles / poles.poles[pole] - 1) / ADDED_REACH
            unlike = (1 - mac(poles.shapes[[pole]], each.modes.shapes)[0]) / (1 - SAME_SHAPE)
            if np.any((distances := np.hypot(shifts, unlike)) < 1):
                added[recording][distances.argmin()] = True
    return added


def _state_modes(
    found: list[Candidates], added: list[Flags]
) -> tuple[Modes, NDArray[np.intp], Flags]:
    """The means; (modes, recordings) of their poles, or −1; and which were found unaided."""
    counted = [np.flatnonzero(each.clear | more) for each, more in zip(found, added, strict=True)]
    groups = group_repeats([each.modes[rows] for each, rows in zip(found, counted, strict=True)])
    poles = np.column_stack([np.r_[r, -1][g] for r, g in zip(counted, groups.T, strict=True)])

    def share(flags: list[Flags]) -> NDArray[np.float64]:
        return np.mean([np.r_[f, False][p] for f, p in zip(flags, poles.T, strict=True)], axis=0)

    unaided = share([each.clear for each in found]) >= 0.5
    kept = np.flatnonzero(unaided | (share(added) > 0))
    means = averaged([each.modes for each in found], poles[kept])
    order = np.argsort(means.frequency)
    return means[order], poles[kept[order]], unaided[kept[order]]


def _numbers(tracks: dict[str, Tracks], unaided: dict[str, Flags]) -> NDArray[np.intp]:
    """Each track's number, in order of its first unaided finding, so that no choice renumbers."""
    first = [track for state in tracks for track in tracks[state][unaided[state]]]
    order = list(dict.fromkeys([*first, *np.concatenate(list(tracks.values()))]))
    return np.argsort(order) + 1
