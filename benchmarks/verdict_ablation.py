"""Takes each part out of the verdict's model in turn, and prints what gets worse.

python -m benchmarks.verdict_ablation [--parts "NAME;NAME"] [--data FOLDER]
"""

import argparse
from collections import Counter, defaultdict
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np

from acquisition.backends.simulator import Conditions
from analysis.verdict import assess, build_reference
from analysis.verdict.band_features import BandFeatures
from analysis.verdict.baseline_scatter import learn_scatter
from analysis.verdict.gaussian import Covariance
from benchmarks import verdict_measured
from benchmarks.verdict_others import OTHERS
from benchmarks.verdict_site import ROWS
from tests.support.structures import Gearbox
from tests.support.verdict_trials import LOADS, recorded

DESIGNS = (601, 602)
STACK_ROWS = (
    "in place",
    "put on again, unasked",
    "site",
    "site, plain hammer",
    "site, no thermometer",
)
chance = BandFeatures._chance


def nothing_learnt(*arguments):
    found = learn_scatter(*arguments)
    return Covariance(0 * found.blocks, found.directions[:0])


def peers_chance(features, own, peers):
    return chance(features, replace(own, scatter=peers[0].scatter), peers)


PARTS = {
    "modes": {"mode_features.FEWEST_MODES": 999},
    "tests along the curves": {"model.Test.score": property(lambda test: test.novelty)},
    "alignment": {"alignment.MOST_STEPS": 0},
    "tilt and pickup": {"band_allowances.REMOUNT_TILT": 0.0},
    "recognising a remounting": {"judging.only_sensors_explain": lambda *_: False},
    "telling it from damage": {"judging.only_sensors_explain": lambda *_: True},
    "the worst band's pickup": {"band_features.WORST_PICKUP": 1.0},
    "learnt covariance": {"regression.learn_scatter": nothing_learnt},
    "held-out novelty limit": {"model.novelty_limit": lambda *_: 1.0},
    "reweighting": {"comparison.REWEIGHTINGS": 1, "regression.REWEIGHTINGS": 1},
    "stray modes": {"mode_features.STRAY_SHARE": 0.0, "mode_features.KEPT_SHARE": 1.0},
    "chance in the knots": {"placement.Whitener.mean_square": lambda *_: 0.0},
    "a mounting's mark on a curve": {"band_features.BandFeatures.curve_error": lambda *_, **__: 0},
    "error of linear effects": {"band_features.MODEL_ERROR": 1e-3},
    "balance of sources": {"band_allowances.SOURCE_BALANCE": 0.0},
    "shape of the drive": {"band_allowances.DRIVE_SHAPES": 10_000},
    "damping": {"mode_features.DAMPING_ERROR": 10.0},
    "a measurement's own scatter": {"band_features.BandFeatures._chance": peers_chance},
}


def cached(recording):
    store = {}
    return replace(
        recording, cache=lambda key, make: store.get(key) or store.setdefault(key, make())
    )


def stack_cases():
    """Each case: its name, a campaign, and measurements with their severity or None."""
    for name in STACK_ROWS:
        for design in DESIGNS:
            row, random = ROWS[name], np.random.default_rng(design)
            structure = Conditions(design=design, through_bolt=design % 2 == 0, mounting=design)
            campaign = row.campaign(structure, random, row.rig)
            losses = [0] * 8 + [row.losses[-1]] * 4 + [*random.uniform(1000, 5000, 4)]
            visits = [row.visit(structure, random).changed(preload_lost=loss) for loss in losses]
            yield (
                name,
                campaign,
                [(recorded(v, random, row.rig, **row.labels), v.preload_lost) for v in visits],
            )


def other_cases():
    random = np.random.default_rng(6)
    for name, (structure, baselines, baseline_seconds, seconds) in OTHERS.items():
        if structure.channels > 4 or structure.rate > 20_000:  # Slow, and like the others.
            continue
        is_machine = isinstance(structure, Gearbox)
        plan = [replace(structure, load=load) for load in LOADS] if is_machine else [structure]
        campaign = [plan[n % len(plan)].record(baseline_seconds, random) for n in range(baselines)]
        measured = []
        for joint in [1.0] * 10 + [0.8] * 3 + [0.2] * 2:
            day = Conditions().on_another_day(random, structure.channels)
            now = replace(structure, load=random.uniform(0, 0.9)) if is_machine else structure
            measured.append(
                (now.record(seconds, random, day, joint=joint), None if joint < 1 else 0)
            )
        yield name, campaign, measured


def measured_cases(folder):
    for name, sound, damaged in verdict_measured.time_records(folder):
        third = len(sound) // 3
        yield name, sound[third:], [(r, 0) for r in sound[:third]] + [(r, None) for r in damaged]
    sound, *damaged = verdict_measured.beam_recordings(folder, np.random.default_rng(0))
    measured = [(r, 0) for r in sound[20:]] + [(r, None) for each in damaged for r in each[:10]]
    yield "measured beam", sound[:20], measured


def faults(cases):
    """For each case's name and kind of fault, how many there were; and the error, rms."""
    counts, errors = Counter(), defaultdict(list)
    for name, campaign, measured in cases:
        reference = build_reference(campaign)
        for recording, loss in measured:
            found = assess(reference, recording)
            counts[name, "false alarms"] += loss == 0 and found.verdict != "healthy"
            counts[name, "missed"] += loss != 0 and found.verdict != "changed"
            if loss and loss >= 1000:
                size = found.severity
                counts[name, "not covered"] += not (size and size.low <= loss <= size.high)
                errors[name] += [size.estimate - loss] if size else []
    for name, each in errors.items():
        counts[name, "N rms"] = round(np.sqrt(np.mean(np.square(each or 0))))
    return counts


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", type=lambda names: names.split(";"), default=list(PARTS))
    parser.add_argument("--data", type=Path)
    options = parser.parse_args(arguments)
    found = [
        *stack_cases(),
        *other_cases(),
        *(measured_cases(options.data) if options.data else ()),
    ]
    cases = [
        (name, list(map(cached, campaign)), [(cached(r), loss) for r, loss in measured])
        for name, campaign, measured in found
    ]
    whole = faults(cases)
    print("Whole:", "; ".join(f"{' '.join(key)} {n}" for key, n in whole.items() if n), flush=True)
    for part in options.parts:
        with ExitStack() as patches:
            for name, value in PARTS[part].items():
                patches.enter_context(patch(f"analysis.verdict.{name}", value))
            without = faults(cases)
        changes = (
            f"{' '.join(key)} {whole[key]} → {n}"
            for key, n in without.items()
            if abs(n - whole[key]) > 0.15 * whole[key] * (key[1] == "N rms")
        )
        print(f"Without {part}:", "; ".join(changes) or "no change", flush=True)


if __name__ == "__main__":
    main()
