"""Campaigns, visits and trials of the verdict that the tests and the benchmarks share."""

from dataclasses import replace

import numpy as np

from acquisition.backends.simulator import SENSOR_FAULTS, Conditions
from analysis.verdict import assess, build_reference
from tests.support.simulated import SHAKER_RIG, simulated
from tests.support.structures import Gearbox, spoil

LOADS = (0.0, 0.3, 0.6, 0.9)
LOSSES = (1000, 2000, 3000, 4000, 5000)


def recorded(conditions, random, rig=SHAKER_RIG, seconds=10, **labels):
    return simulated(conditions, seconds, int(random.integers(1 << 62)), rig, **labels)


def in_place(structure, random):
    return structure.on_another_day(random, 6)


def remounted(structure, random):
    return structure.on_site(random, (20, 20))


def on_site(structure, random):
    return structure.on_site(random)


def back_to_back(structure, random, rig=SHAKER_RIG, seconds=20):
    return _campaign([structure] * 6, [structure], random, rig, seconds)


def twelve_mountings(structure, random, rig=SHAKER_RIG, seconds=20):
    """From 10 to 30 °C. The states follow in the lab, at one more mounting."""
    visits = _visits(structure, random)
    return _campaign(visits, [remounted(structure, random)], random, rig, seconds)


def tightened_again(structure, random, rig=SHAKER_RIG, seconds=20):
    visits = [each.changed(tightening=1 + n) for n, each in enumerate(_visits(structure, random))]
    return _campaign(visits, [remounted(structure, random)], random, rig, seconds)


def first_joint(structure, random, rig=SHAKER_RIG, seconds=20):
    return _campaign([structure] * 6, [structure.changed(joint=1)], random, rig, seconds)


def four_joints(structure, random, rig=SHAKER_RIG, seconds=20):
    joints = [structure.changed(joint=joint) for joint in (1, 2, 3, 4)]
    return _campaign([structure] * 6, joints, random, rig, seconds, (1000, 3000, 5000))


def eight_specimens(structure, random, rig=SHAKER_RIG, seconds=20):
    others = [on_site(structure.changed(specimen=number), random) for number in range(1, 8)]
    visits = _visits(structure, random) + others
    return _campaign(visits, [remounted(structure, random)], random, rig, seconds)


def _visits(structure, random):
    return [structure.on_site(random, (t, t)) for t in random.permutation(np.linspace(10, 30, 12))]


def _campaign(tight, loosened, random, rig, seconds, losses=LOSSES):
    """Each state is recorded twice."""
    states = [each.changed(preload_lost=loss) for each in loosened for loss in sorted(2 * losses)]
    return [recorded(each, random, rig, seconds) for each in (*tight, *states)]


def other_trials(structure, baselines, baseline_seconds, seconds, trials, random):
    """Assessments of it sound, mildly and grossly damaged, and with faults."""
    is_machine = isinstance(structure, Gearbox)
    plan = [replace(structure, load=load) for load in LOADS] if is_machine else [structure]
    reference = build_reference(
        [plan[index % len(plan)].record(baseline_seconds, random) for index in range(baselines)]
    )

    def measure(fault=None, tooth=False, **damage):
        now = structure
        if is_machine:
            now = replace(structure, load=random.uniform(LOADS[0], LOADS[-1]), broken_tooth=tooth)
        day = Conditions(fault=fault).on_another_day(random, structure.channels)
        recording = now.record(seconds, random, day, **damage)
        return assess(
            reference, spoil(recording, fault, random.integers(structure.channels), random)
        )

    gross = [{"joint": 0.2}, {"joint": 0.01}, {"mass": 0.2}] + [{"tooth": True}] * is_machine
    # One channel cannot be swapped, and a shaker among other sources is not missed.
    unseen = {"swapped"} if structure.channels == 1 else set()
    unseen |= {"shaker off"} if len(structure.sources) > 1 and not is_machine else set()
    return (
        [measure() for _ in range(3 * trials)],
        [measure(joint=0.8) for _ in range(trials // 2)],
        [measure(**damage) for damage in gross * 2],
        [measure(fault) for fault in SENSOR_FAULTS * 2 if fault not in unseen],
    )
