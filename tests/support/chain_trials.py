"""The Fisher and Bayes paper's experiments, on the simulated chain."""

import numpy as np

from acquisition.backends.simulator import Conditions
from analysis import Recording
from analysis.classification import ClassifySettings, Validation, cross_validate
from analysis.classification.covariance import Moments
from analysis.classification.discriminants import fit_discriminants, posterior
from shm_desktop.campaign.presets import preset_manifest
from shm_desktop.recording.record import campaign_rig, prepare_run

TRIALS = 5
TRIAL_SECONDS = 8


def simulate(
    preset: str, state: str, seconds: float, conditions: Conditions, seed: int
) -> Recording:
    rig, blocks = campaign_rig(preset_manifest(preset, preset)), []
    prepare_run(rig, seconds, conditions=conditions, fast=True, seed=seed).execute(blocks.append)
    return Recording(
        np.concatenate(blocks),
        rig.rate,
        state=state,
        channels=[channel.name for channel in rig.channels],
        input_channel=next((c.name for c in rig.channels if c.role == "input"), None),
    )


def chain_trials(seed: int, *, varied: bool = False, bumper: bool = True) -> list[Recording]:
    """`varied` takes another specimen, and makes each trial on another day."""
    random, trials = np.random.default_rng(seed), []
    for state in ("undamaged", "damaged"):
        for _ in range(TRIALS):
            conditions = Conditions(bumper=bumper and state == "damaged")
            if varied:
                conditions = conditions.changed(design=seed).on_another_day(random, 3)
            trial_seed = int(random.integers(1 << 30))
            trials.append(simulate("damage", state, TRIAL_SECONDS, conditions, trial_seed))
    return trials


def both_features(trials: list[Recording], **settings: object) -> list[Validation]:
    choices = [ClassifySettings.model_validate({"features": f, **settings}) for f in ("ar", "arx")]
    return [cross_validate(trials, choice) for choice in choices]


def across_fishers_direction() -> dict[str, np.ndarray]:
    """The point of the paper's Table 1: P(B) at four points on a line orthogonal to it."""
    random = np.random.default_rng(0)
    a, b = random.normal([0, 0], [1, 0.7], (200, 2)), random.normal([2, 0], [1, 2], (200, 2))
    model = fit_discriminants([Moments.of(a), Moments.of(b)], shrinkage=0)
    across = model["fisher"].projection[::-1, 0] * [1, -1]
    points = [1, 0] + np.arange(4)[:, None] * across / np.linalg.norm(across)
    return {name: posterior(each.log_likelihoods(points))[:, 1] for name, each in model.items()}
