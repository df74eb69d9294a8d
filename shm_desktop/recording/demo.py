"""A finished campaign on the simulator, to try the program with."""

from itertools import count
from pathlib import Path

from analysis.progress import Progress, silent
from shm_desktop.campaign import Campaign
from shm_desktop.campaign.presets import preset_manifest
from shm_desktop.recording.record import campaign_rig, prepare_run, record
from shm_desktop.recording.simulation import state_conditions
from shm_desktop.user_folders import user_folder

DEMO_SECONDS = 20.0


def create_demo(folder: Path | str, seed: int = 0, progress: Progress = silent) -> Campaign:
    """The `looseness` preset's plan for the bench, with shorter recordings."""
    manifest = preset_manifest("looseness", Path(folder).resolve().name)
    manifest.specimen, manifest.seconds = "Simulated five-layer bolted stack", DEMO_SECONDS
    campaign = Campaign.create(folder, manifest)
    plan = [state.name for state in manifest.states for _ in range(state.repeats)]
    for index, state in enumerate(plan):
        progress(index / len(plan), f"Simulating {state}")
        conditions = state_conditions(manifest, state)
        run = prepare_run(
            campaign_rig(manifest),
            DEMO_SECONDS,
            conditions=conditions,
            fast=True,
            seed=seed * len(plan) + index,
        )
        record(campaign, run, state, temperature=conditions.temperature)
    return campaign


def free_demo_folder() -> Path:
    """An earlier demo may hold the user's own work by now, so it is never reused."""
    names = (f"Demo {number}" if number > 1 else "Demo" for number in count(1))
    return next(folder for name in names if not (folder := user_folder() / name).exists())
