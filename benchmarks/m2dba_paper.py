"""The M²DBA paper's experiment on the simulator, and the method on measured data."""

from pathlib import Path

import numpy as np

from analysis import Recording
from analysis.m2dba import analyse, compare_indices, repeats
from tests.support.m2dba_campaigns import simulate

SPECIMENS = range(101, 131)
SEEDS = range(1, 21)
# Folder: the states' folders, the rate, and the header's lines.
MEASURED = {
    "frame": (("baseline", "bolt-loosened"), 50, 2),
    "grandstand": (("undamaged", "damaged"), 1024, 0),
}


def numbers(values):
    return " ".join(f"{value:8.4g}" for value in values)


def falls(indices):
    return bool(np.all(np.diff(list(indices)) < 0))


def experiment():
    result = analyse(simulate())
    print(f"The paper's campaign, simulated: rank {result.rank}, C = 2^{np.log2(result.penalty):g}")
    print(f"{'':28}", *(f"{state:>8}" for state in result.health_index), "monotonicity")
    for index in compare_indices(result):
        print(f"{index.name:28}", numbers(index.values), f"{index.monotonicity:8.2f}")
    metric = result.sweep.monotonicity
    print(f"The index falls at every step for {np.sum(metric > 0)} of {len(metric)} values of C")
    lowest = repeats(result)["BS"].indices.min()
    print(f"The baseline's stretches against the rest: {lowest:.4f} or more")


def other_structures():
    """As short as the demo's recordings, with a third as many."""
    trials = {
        "seeds": [{"seed": seed} for seed in SEEDS],
        "specimens": [{"specimen": number, "seed": number} for number in SPECIMENS],
    }
    for title, layouts in trials.items():
        results = [analyse(simulate(20, **layout)) for layout in layouts]
        searched = sum(falls(result.health_index.values()) for result in results)
        equal = sum(falls(result.sweep.indices[:, 0]) for result in results)
        print(
            f"One 20 s recording a state: the index falls at every step for {searched} of "
            f"{len(results)} {title}, and for {equal} with no search for C"
        )


def measured(data):
    for name, (states, rate, header) in MEASURED.items():
        recordings = [
            Recording(np.loadtxt(path, delimiter=",", skiprows=header), rate, state, path.name)
            for state in states
            for path in sorted((data / name / state).glob("*.csv"))
        ]
        result = analyse(recordings)
        print(f"{name}, measured: rank {result.rank}, repeatability {result.repeatability:.2f}")
        for state, found in repeats(result).items():
            print(
                f"  {state}: {result.health_index[state]:.3f} ({found.low:.3f} to "
                f"{found.high:.3f}); its {len(found.indices)} recordings score "
                f"{found.indices.min():.3f} to {found.indices.max():.3f}"
            )


def main(data=None):
    experiment()
    other_structures()
    if data:
        measured(Path(data))
