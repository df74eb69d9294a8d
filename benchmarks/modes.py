"""The modes found with default settings, against the true ones, and the time that it takes.

python -m benchmarks.modes

None of these structures was used to choose a constant. Where pyOMA2 is installed
(`pip install pyOMA-2`), it is timed and scored beside the product.
"""

import time
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
from scipy.optimize import linear_sum_assignment

from acquisition.backends.simulator import Conditions
from acquisition.backends.simulator.stack import natural_modes
from analysis.modal import ModalSettings, Modes, identify_modes, mac, modes_by_state
from analysis.modal.identification import band_subspace, searched_bands
from analysis.modal.measurement import measure
from tests.support import simulated as rigs
from tests.support.modal_systems import ModalSystem, band_limited, errors

DESIGNS = range(901, 909)
LOOSE = 5000
BLOCK_ROWS, TOP_ORDER = 40, 80
SHAKEN, TAPPED = (0.005, 0.2), (0.001, 0.05)


def stack(rig, seconds=120):
    """Each case is a tight and a loose state: its recording, true modes, and others not false."""
    for design in DESIGNS:
        states = []
        for loss in (0, LOOSE):
            conditions = Conditions(design=design, preload_lost=loss, mounting=design + loss)
            true, rocking = natural_modes(conditions), natural_modes(conditions, rocking=True)
            recording = rigs.simulated(conditions, seconds, design + loss, rig)
            others = rocking.frequencies, rocking.damping
            if not loss:
                tight = true
            # Where two modes cross, the shape over the whole stack says which is which.
            same = linear_sum_assignment(mac(tight.shapes, true.shapes), maximize=True)[1]
            states.append((recording, (true.frequencies[same], true.damping[same]), others))
        yield states


def close_pair(record):
    """Eight modes with about 1.5 % damping, of which two are 1 % apart in both states."""
    for seed in DESIGNS:
        tight = ModalSystem.drawn(seed, damping=0.015, pair=0.01)
        factors = np.random.default_rng(seed).uniform(0.94, 1, 8)
        factors[4] = factors[3]
        systems = {0: tight, LOOSE: tight.softened(factors)}
        yield [
            (
                replace(record(system, seed + loss), state=str(loss), severity=loss),
                (system.frequency, system.damping),
                ([], []),
            )
            for loss, system in systems.items()
        ]


def score(title, cases, limits):
    frequency, damping, scores, false, same_number = [], [], [], [], []
    for states in cases:
        found, numbers = modes_by_state([state[0] for state in states]).values(), []
        for state, (_, true, others) in zip(found, states, strict=True):
            shift, excess, index, _ = errors(state.modes, *true)
            frequency.append(np.abs(shift))
            damping.append(np.abs(excess))
            scores += [*(np.abs(shift) * true[0] / state.modes.frequency_error[index])[index >= 0]]
            false.append(
                errors(state.modes, *map(np.concatenate, zip(true, others, strict=True)))[3]
            )
            numbers.append(np.r_[state.numbers, np.nan][index])
        same_number += [*np.equal(*numbers)[np.isfinite(np.add(*numbers))]]
    within = (np.array(frequency) < limits[0]) & (np.array(damping) < limits[1])
    print(
        f"{title:34} {within[::2].mean():6.0%} {within[1::2].mean():6.0%}"
        f" {within.mean(axis=1).min():6.0%} {100 * np.nanmedian(frequency):8.3f}"
        f" {100 * np.nanmedian(damping):8.1f} {sum(false):4}/{max(false)}"
        f" {np.mean(np.less(scores, 2)):8.0%} {np.mean(same_number):7.0%}",
        flush=True,
    )


def accuracy():
    print(
        "Within the limits: tight, loose, worst state. Median errors in %. False: all/worst state."
    )
    print(f"{'':34}  tight  loose  worst     freq  damping  false  covered  number")
    hummed = {"drive": band_limited(30, 1600), "hum": 0.1}
    score("Stack, responses alone, 120 s", stack(rigs.SHAKER_RIG), SHAKEN)
    score(
        "Close pair, the same, with hum",
        close_pair(lambda s, n: s.shaken(120, n, **hummed)),
        SHAKEN,
    )
    score("Stack, responses alone, 10 s", stack(rigs.SHAKER_RIG, 10), SHAKEN)
    score("Stack, measured input, 10 s", stack(rigs.MEASURED_INPUT_RIG, 10), TAPPED)
    score("Stack, five taps with force", stack(rigs.HAMMER_RIG), TAPPED)
    score("Close pair, five taps with force", close_pair(lambda s, n: s.tapped(seed=n)), TAPPED)
    score("Stack, five taps, plain hammer", stack(rigs.PLAIN_HAMMER_RIG), TAPPED)
    score("Stack, five taps, one microphone", stack(rigs.TAP_SOUND_RIG), SHAKEN)


def cpu_seconds(work, repeats=3):
    times = []
    for _ in range(repeats):
        start, answer = time.process_time(), work()
        times.append(time.process_time() - start)
    return min(times), answer


def every_order(recording):
    """As `pyoma2`, for a like comparison. The product's own search needs only eight orders."""
    settings = ModalSettings(block_rows=BLOCK_ROWS, max_order=TOP_ORDER)
    measurement = measure(recording, settings)
    subspace = band_subspace(measurement, searched_bands(measurement, settings)[0], settings)
    poles = np.full((TOP_ORDER, TOP_ORDER + 1), np.nan, complex)
    for order in range(2, TOP_ORDER + 1):
        values = subspace.poles(order).values
        poles[: len(values), order] = values
    return np.abs(poles), -poles.real / np.abs(poles)


def pyoma2(recording):
    """SSI-cov's poles, (poles, orders) of frequency and of damping."""
    from pyoma2.algorithms.ssi import SSI
    from pyoma2.setup.single import SingleSetup

    setup = SingleSetup(np.asarray(recording.samples, float), fs=recording.rate)
    algorithm = SSI(name="SSI", method="cov", br=BLOCK_ROWS, ordmax=TOP_ORDER)
    setup.add_algorithms(algorithm)
    setup.run_all()
    return algorithm.result.Fn_poles, algorithm.result.Xi_poles


def picked(poles, true):
    """With the answers known: the median, over the upper orders, of the pole nearest to each."""
    frequency, damping = (np.nan_to_num(values[:, TOP_ORDER // 2 :]) for values in poles)
    nearest = np.abs(frequency - true[:, None, None]).argmin(axis=1)
    medians = [np.median(np.take_along_axis(v, nearest, 0), axis=1) for v in (frequency, damping)]
    return Modes(*medians, np.ones((len(true), 1)), *np.zeros((2, len(true))))


def speed():
    recording, true, _ = next(stack(rigs.SHAKER_RIG))[0]
    like = ModalSettings(block_rows=BLOCK_ROWS, max_order=TOP_ORDER)
    rows = {
        "Default settings": cpu_seconds(lambda: identify_modes(recording)),
        "40 block rows, top order 80": cpu_seconds(lambda: identify_modes(recording, like)),
        "The same, solving every order": cpu_seconds(
            lambda: picked(every_order(recording), true[0])
        ),
    }
    peer = None
    if find_spec("pyoma2"):
        peer, poles = cpu_seconds(lambda: pyoma2(recording), 2)
        rows["pyOMA2's SSI-cov, 40 and 80"] = peer, picked(poles, true[0])
    print(f"\n{'120 s of six channels':34}  CPU (s)  faster  within")
    for title, (seconds, modes) in rows.items():
        frequency, damping = np.abs(errors(modes, *true)[:2])
        within = np.sum((frequency < SHAKEN[0]) & (damping < SHAKEN[1]))
        ratio = f"{peer / seconds:6.0f}×" if peer else f"{'':7}"
        print(f"{title:34} {seconds:8.2f} {ratio}  {within} of {len(frequency)}")


if __name__ == "__main__":
    accuracy()
    speed()
