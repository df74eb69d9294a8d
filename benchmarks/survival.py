"""Kill the program at a random moment of recording, importing or relabelling, and count the losses.

python -m benchmarks.survival [TRIALS]
"""

import itertools
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from tests.support.kills import ACTIVITIES, trial

LONGEST_LIFE_SECONDS = 0.4


def main(trials: int = 200) -> None:
    random, losses, failures = np.random.default_rng(0), [], 0
    started = time.monotonic()
    for activity in itertools.islice(itertools.cycle(ACTIVITIES), trials):
        with tempfile.TemporaryDirectory() as folder:
            try:
                losses.append(
                    trial(Path(folder), activity, random.uniform(0, LONGEST_LIFE_SECONDS))
                )
            except AssertionError as error:
                failures += 1
                print(f"A kill during {activity} did harm: {error!r}")
    print(
        f"{trials - failures} of {trials} kills left the campaign whole; the most lost of a "
        f"recording was {max(losses):.2f} s ({time.monotonic() - started:.0f} s in all)."
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
