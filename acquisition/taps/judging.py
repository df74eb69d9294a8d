"""Which impacts are good taps. All are judged again at each new one, so the majority decides."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from acquisition.taps.impact import SECOND_IMPACT, Impact
from acquisition.taps.trigger import ATTACK_FRAMES, Floats, past_peak

DOUBLE, OVERLOADED, WEAK = "double", "overloaded", "too weak"
NARROW, UNLIKE, SHORT = "too little bandwidth", "unlike the others", "cut short"
NO_FORCE, TAKEN_BACK = "no force", "taken back"
ADVICE = {
    DOUBLE: "The hammer struck twice. Hold it loosely, and let it bounce clear.",
    OVERLOADED: "A channel was overloaded. Tap more gently.",
    WEAK: "Tap harder.",
    NARROW: "The blow was too soft-edged. Tap crisply, or fit a harder tip.",
    UNLIKE: "Tap the marked place, in the same direction each time.",
    SHORT: "Let the structure ring down before the next tap.",
    NO_FORCE: "The structure rang, but the hammer gave no force. Check its cable.",
    TAKEN_BACK: "Tap again.",
}
"""For each reason to reject a tap, what the technician should do."""

CLEARANCE = 8.0
"""A tap's loudest moment must be this far (18 dB) above the noise."""
WEAK_SHARE = 0.2
"""Of the usual strength. A hand varies by a factor of two."""
FAINT_SHARE = 0.05
"""Of the usual strength. Anything fainter is the room's noise, and is not listed."""
NARROW_SHARE = 0.6
"""Of the usual bandwidth. A hand varies by 15 %."""
SHORT_SHARE = 0.5
ALIKE_DB = (4.0, 12.0)
"""Spectra nearer than the first are always alike, and further than the second never. Between, it
depends on how well this technician's taps repeat."""
SCATTERS = 3.0
ECHO_SCATTER = 6.0
"""In energy: how much louder than usual an echo may be in one tap."""
RANGE_DB = 30.0
"""Bands this far below a tap's strongest are not compared."""


@dataclass(frozen=True)
class JudgedTap:
    start: int
    """The row just before the impact, by the pre-trigger."""
    stop: int
    rejected: str = ""
    """A key of `ADVICE`; empty for a good tap."""


def spectral_distances(impact: Impact, others: Sequence[Impact]) -> Floats:
    """The rms difference in dB from each other, over the bands in which either is above noise."""
    levels, floors = np.array([o.levels for o in others]), np.array([o.floors for o in others])
    floors = np.maximum(floors, impact.floors) + 6
    louder = np.maximum(levels, impact.levels)
    strongest = np.where(louder > floors, louder, -np.inf).max(axis=2, keepdims=True)
    floors = np.maximum(floors, strongest - RANGE_DB)
    differences = np.maximum(levels, floors) - np.maximum(impact.levels, floors)
    compared = np.count_nonzero(louder > floors, axis=(1, 2))
    return np.sqrt(np.square(differences).sum(axis=(1, 2)) / np.maximum(1, compared))


def doubles(impacts: Sequence[Impact]) -> list[bool]:
    """With no force, a room's echo is told from a second blow by coming in the other taps too."""
    if len(impacts) < 3 or not impacts[0].unpredicted.size:
        return [bool(each.double) for each in impacts]
    envelopes = np.array([each.unpredicted for each in impacts])
    # The loudest within two frames either way, as the blows are not timed to the sample.
    nearby = past_peak(np.pad(envelopes, ((0, 0), (0, 3))), 5, 1)[:, 3:]
    usual = np.quantile(nearby, 0.4, axis=0, method="lower")
    usual = np.maximum(usual, np.median(envelopes, axis=1, keepdims=True))
    rising = envelopes > 2 * past_peak(envelopes, 2 * ATTACK_FRAMES, 2)
    louder = envelopes > np.maximum(SECOND_IMPACT**2, ECHO_SCATTER * usual)
    return list((rising & louder)[:, 2 * ATTACK_FRAMES :].any(axis=1))


def own_fault(impact: Impact, double: bool, force: int | None, bandwidth: float | None) -> str:
    """What is wrong with an impact whatever the others are like."""
    responses = impact.clearance if force is None else np.delete(impact.clearance, force)
    faults = {
        OVERLOADED: impact.clipped,
        WEAK: responses.max() < CLEARANCE,
        NO_FORCE: force is not None and impact.clearance[force] < CLEARANCE,
        DOUBLE: double,
        NARROW: force is not None and impact.bandwidth < (bandwidth or 0),
    }
    return next((fault for fault, found in faults.items() if found), "")


def judge(
    impacts: Sequence[Impact],
    distances: Floats,
    force: int | None,
    bandwidth: float | None = None,
    taken_back: Collection[int] = (),
) -> list[JudgedTap]:
    """`distances` holds every pair's `spectral_distances`; `taken_back` holds starts."""
    faults = [
        TAKEN_BACK if each.start in taken_back else own_fault(each, double, force, bandwidth)
        for each, double in zip(impacts, doubles(impacts), strict=True)
    ]
    strength, width, length = np.reshape(
        [(each.strength, each.bandwidth, each.stop - each.start) for each in impacts], (-1, 3)
    ).T
    sound = np.array([not fault for fault in faults], bool)
    # With no force, a clipped tap still shows what a tap sounds like, where all else is noise.
    voters = sound | np.array([force is None and f == OVERLOADED for f in faults], bool)
    if not voters.any():
        return [JudgedTap(i.start, i.stop, fault) for i, fault in zip(impacts, faults, strict=True)]
    # Strong impacts outvote a room's many faint ones, but not one hard blow several good taps.
    votes = np.sqrt(strength) * voters
    alike = _majority(distances, votes)
    usual = votes * (alike & sound if (alike & sound).any() else alike)
    usual_strength, usual_width = _median(strength, usual), _median(width, usual)
    compared = {
        WEAK: strength < WEAK_SHARE * usual_strength,
        SHORT: (length < SHORT_SHARE * _median(length, usual))
        & np.array([each.interrupted for each in impacts]),
        # The responses' mean frequency also moves with the place that is struck.
        NARROW: (width < NARROW_SHARE * usual_width) & (~alike | (force is not None)),
        UNLIKE: ~alike,
    }
    taps = []
    for index, (each, fault) in enumerate(zip(impacts, faults, strict=True)):
        against_others = next((name for name, found in compared.items() if found[index]), "")
        if fault == DOUBLE and force is None and against_others == UNLIKE:
            fault = UNLIKE
        if each.strength >= FAINT_SHARE * usual_strength or fault in (NO_FORCE, TAKEN_BACK):
            taps.append(JudgedTap(each.start, each.stop, fault or against_others))
    return taps


def _majority(distances: Floats, votes: Floats) -> NDArray[np.bool_]:
    """The impacts that are like the most typical one; all, while there is no telling which."""
    voters = np.flatnonzero(votes)
    if len(voters) < 3:
        return np.ones(len(votes), bool)
    among = distances[np.ix_(voters, voters)]
    nearest = np.sort(among, axis=1)[:, 1]
    # To the third of the others that are nearest, since the rest may be noises.
    near = np.sort(among, axis=1)[:, max(1, len(voters) // 3)]
    limit = np.clip(SCATTERS * _median(near, votes[voters]), *ALIKE_DB)
    support = np.maximum(0, 1 - (among / limit) ** 2) @ votes[voters]
    typical = (support + votes.sum() * (nearest < limit)).argmax()
    return distances[voters[typical]] < limit


def _median(values: Floats, weights: Floats) -> float:
    order = np.argsort(values)
    running = np.cumsum(weights[order])
    return float(values[order][np.searchsorted(running, running[-1] / 2)])
