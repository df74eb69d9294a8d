"""How well simulated taps are judged, and how long finding them takes."""

from collections import Counter

import numpy as np

from acquisition.backends.simulator import Conditions
from acquisition.opening import open_run
from acquisition.taps import find_taps
from benchmarks.timing import timed
from tests.support.simulated import HAMMER_RIG, PLAIN_HAMMER_RIG, TAP_SOUND_RIG
from tests.support.tap_sounds import design, room, tapped

RIGS = {
    "Instrumented hammer": HAMMER_RIG,
    "Plain hammer": PLAIN_HAMMER_RIG,
    "Plain hammer, microphone": TAP_SOUND_RIG,
}
DESIGNS = range(101, 161)
PHONE_RATE = 48000


def judged(rig):
    """Counts of (it bounced, it was accepted), over a run on each design."""
    counts, random = Counter(), np.random.default_rng(101)
    for number in DESIGNS:
        loss = random.uniform(0, 6000)
        conditions = Conditions(design=number, preload_lost=loss, double_hits=0.25).on_site(random)
        run = open_run(rig, None, conditions=conditions, paced=False, seed=number)
        run.execute(lambda block: None)
        begun = run.live.total / rig.rate - run.measured_seconds
        found = {begun + tap.start / rig.rate: tap.rejected for tap in run.progress.taps}
        for tap in run.device.taps:
            if begun < tap.seconds < max(found) + 0.1:
                near = [fault for start, fault in found.items() if abs(start - tap.seconds) < 0.03]
                counts[tap.double, near == [""]] += 1
    return counts


def main():
    print(f"{'SIMULATED':26}{'Good taps accepted':>20}{'Double hits rejected':>22}")
    for name, rig in RIGS.items():
        counts = judged(rig)
        good = f"{counts[False, True]} of {counts[False, True] + counts[False, False]}"
        double = f"{counts[True, False]} of {counts[True, False] + counts[True, True]}"
        print(f"{name:26}{good:>20}{double:>22}")
    random = np.random.default_rng(101)
    times = 0.5 + 0.6 * np.arange(20)
    sound = tapped(
        design(random, PHONE_RATE), random, PHONE_RATE, times, echo=room(random, PHONE_RATE)
    )
    for copies in (1, 10, 50):
        samples = np.tile(sound, (copies, 1)).astype(np.float32)
        seconds, taps = timed(find_taps, samples, PHONE_RATE)
        print(f"{len(taps)} taps in {len(samples) / PHONE_RATE:.0f} s of sound: {seconds:.2f} s")


if __name__ == "__main__":
    main()
