"""Campaigns imported from a structure whose modes are known."""

from dataclasses import replace
from uuid import uuid4

import numpy as np
from click.testing import CliRunner

from shm_desktop.campaign import Campaign
from shm_desktop.cli.commands.importing import import_recordings
from tests.support.modal_systems import ModalSystem

TIGHT = replace(
    ModalSystem.drawn(0, modes=4, channels=3), damping=np.array([0.02, 0.01, 0.04, 0.015])
)
LOOSE = TIGHT.softened([0.99, 0.97, 0.98, 1.0])
WELCH_BIAS = 0.08
"""A window rounds off the narrowest of these peaks, which is six lines wide, by about 5 %."""


def imported(folder, states, *, force=False):
    """Adds each state's arrays to the campaign in that folder. A force is their last column."""
    for state, arrays in states.items():
        paths = [folder / f"{uuid4().hex}.npy" for _ in arrays]
        for path, samples in zip(paths, arrays, strict=True):
            np.save(path, samples)
        options = ["--state", state, "--rate", TIGHT.rate, *["--input", "ch4"] * force]
        arguments = [*map(str, [folder / "campaign", *paths, *options])]
        assert (
            CliRunner().invoke(import_recordings, arguments, catch_exceptions=False).exit_code == 0
        )
    return Campaign.open(folder / "campaign")


def shaken_campaign(folder):
    states = {
        state: [system.shaken(10, seed, force=True).samples for seed in seeds]
        for state, system, seeds in [("BS", TIGHT, [0, 1]), ("LS1", LOOSE, [2, 3])]
    }
    return imported(folder, states, force=True)
