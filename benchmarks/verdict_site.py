"""The verdict under the conditions of a site, on the simulated stack, with default settings.

python -m benchmarks.verdict_site [--rows "NAME;NAME"] [--designs FIRST LAST] [--trials N]

Every second design has one bolt through all its layers, so that warmth looks like looseness.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from acquisition.backends.simulator import Conditions
from analysis.verdict import assess, build_reference, enrol
from tests.support import simulated as rigs
from tests.support import verdict_trials as campaigns
from tests.support.verdict_trials import in_place, on_site, recorded, remounted


@dataclass(frozen=True)
class Row:
    campaign: Callable
    visit: Callable
    losses: tuple[int, ...]
    rig: object = rigs.SHAKER_RIG
    told: bool | None = None
    """Whether the verdict is told that the sensors were put on again."""
    labels: dict = field(default_factory=dict)
    enrolled: bool = False


def retightened(structure, random):
    return on_site(structure, random).changed(tightening=int(random.integers(1, 1 << 30)))


def any_joint(structure, random):
    return remounted(structure, random).changed(joint=int(random.integers(1, 5)))


def third_joint(structure, random):
    return remounted(structure, random).changed(joint=3)


def other_specimen(structure, random):
    return on_site(structure, random).changed(specimen=int(random.integers(100, 1 << 30)))


def unlabelled(**labels):
    return lambda *arguments: [replace(each, **labels) for each in SITE(*arguments)]


BENCH, SITE, UNNAMED = campaigns.back_to_back, campaigns.twelve_mountings, {"mounting": ""}
NO_LABELS = UNNAMED | {"temperature": None}
ROWS = {
    "in place": Row(BENCH, in_place, (125, 250), labels=UNNAMED),
    "put on again": Row(BENCH, remounted, (250, 500)),
    "put on again, unasked": Row(BENCH, remounted, (250, 500), labels=UNNAMED),
    "site": Row(SITE, on_site, (250, 500)),
    "site, measured input": Row(SITE, on_site, (250, 500), rigs.MEASURED_INPUT_RIG),
    "site, hammer": Row(SITE, on_site, (150, 300), rigs.HAMMER_RIG),
    "site, plain hammer": Row(SITE, on_site, (150, 300), rigs.PLAIN_HAMMER_RIG),
    "site, tap sounds": Row(SITE, on_site, (500, 1000), rigs.TAP_SOUND_RIG),
    "site, no thermometer": Row(SITE, on_site, (1000, 2000), labels={"temperature": None}),
    "site, mountings unnamed": Row(unlabelled(**UNNAMED), on_site, (250, 500), labels=UNNAMED),
    "site, no labels at all": Row(unlabelled(**NO_LABELS), on_site, (1000, 2000), labels=NO_LABELS),
    "site, tightened again": Row(campaigns.tightened_again, retightened, (500, 1000)),
    "20 °C alone": Row(BENCH, on_site, (1000,)),
    "four joints": Row(campaigns.four_joints, any_joint, (2000,)),
    "another joint": Row(campaigns.first_joint, third_joint, (1000, 2000)),
    "enrolled": Row(SITE, other_specimen, (500, 1000), enrolled=True),
    "not enrolled": Row(campaigns.eight_specimens, other_specimen, (1000, 2000)),
}


def trials(row, designs, count):
    """Pairs of conditions and assessment: for each loss, for "any" from 0 to 5000 N, and for the
    loss that the tight measurements "stated" that they would catch."""
    found = defaultdict(list)
    for design in designs:
        through_bolt = design % 2 == 0 and row.visit not in (any_joint, third_joint)
        structure = Conditions(design=design, through_bolt=through_bolt, mounting=design)
        random = np.random.default_rng(design)
        reference = build_reference(row.campaign(structure, random, row.rig))
        for loss in [0] * 3 * count + [*row.losses, "any"] * count + ["stated"] * count:
            newtons = random.uniform(0, 5000) if loss == "any" else loss
            if loss == "stated":
                sizes = [each.detectable for _, each in found[0][-3 * count :] if each.detectable]
                newtons = float(np.median(sizes or 0))
            now, known = row.visit(structure, random), reference
            if row.enrolled:
                known = enrol(reference, [recorded(on_site(now, random), random, row.rig)])
            now = now.changed(preload_lost=newtons)
            measured = recorded(now, random, row.rig, **row.labels)
            found[loss].append((now, assess(known, measured, row.told)))
    return found


def tally(assessments, wanted):
    """How many of them gave the verdict wanted, and what the rest gave."""
    counts = Counter(assessment.verdict for assessment in assessments)
    rest = ", ".join(f"{count} {verdict}" for verdict, count in counts.items() if verdict != wanted)
    return f"{counts[wanted]}/{counts.total()} {wanted}" + f" ({rest})" * bool(rest)


def summary(row, found):
    def of(loss):
        return [assessment for _, assessment in found[loss]]

    every = [pair for pairs in found.values() for pair in pairs]
    sized = [(now.preload_lost, each.severity) for now, each in every if each.severity]
    covered = sum(size.low <= loss <= size.high for loss, size in sized)
    errors = [a.severity.estimate - now.preload_lost for now, a in found["any"] if a.severity]
    stated = [each.detectable for each in of(0) if each.detectable]
    parts = [
        f"tight {tally(of(0), 'healthy')}",
        *(f"{loss} N {tally(of(loss), 'changed')}" for loss in row.losses),
        f"{np.sqrt(np.mean(np.square(errors or np.nan))):.0f} N rms in {len(errors)}/"
        f"{len(found['any'])}",
        f"{covered}/{len(sized)} cover",
        f"states {np.median(stated or np.nan):.0f} N, {tally(of('stated'), 'changed')}",
    ]
    if loose := [(now, each) for now, each in found[row.losses[-1]] if now.joint]:
        parts.append(f"{sum(a.joint == f'J{now.joint}' for now, a in loose)}/{len(loose)} named")
    return " | ".join(parts)


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=lambda names: names.split(";"), default=list(ROWS))
    parser.add_argument("--designs", type=int, nargs=2, default=(501, 506))
    parser.add_argument("--trials", type=int, default=6, help="of each loss, on each design")
    options = parser.parse_args(arguments)
    designs = range(options.designs[0], options.designs[1] + 1)
    for name in options.rows:
        found = trials(ROWS[name], designs, options.trials)
        print(f"{name:26}{summary(ROWS[name], found)}", flush=True)
        bolted = {loss: [p for p in pairs if p[0].through_bolt] for loss, pairs in found.items()}
        if bolted[0]:
            print(f"{'  through bolts alone':26}{summary(ROWS[name], bolted)}", flush=True)


if __name__ == "__main__":
    main()
