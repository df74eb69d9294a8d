"""Simulated recordings of the bolted stack, laid out as in the M²DBA paper's experiment."""

import numpy as np

from acquisition.backends.simulator import Conditions
from analysis import Recording
from shm_desktop.campaign import Campaign
from shm_desktop.campaign.presets import preset_manifest
from shm_desktop.recording.record import prepare_run, record

PRESET = preset_manifest("looseness", "stack")


def runs(seconds=120.0, *, specimen=0, seed=0, repeats=1, channels=6):
    """BS and LS1–LS5, each with the run that records it."""
    sensor = PRESET.rig.channels[0]
    sensors = tuple(sensor.changed(name=f"S{n + 1}", physical=f"ai{n}") for n in range(channels))
    rig = PRESET.rig.changed(channels=sensors)
    plan = [state for state in PRESET.states for _ in range(repeats)]
    for number, state in enumerate(plan, 1000 * seed):
        conditions = Conditions(design=specimen, preload_lost=state.severity)
        yield state, prepare_run(rig, seconds, conditions=conditions, fast=True, seed=number)


def simulate(seconds=120.0, **layout):
    """In memory."""
    recordings = []
    for state, run in runs(seconds, **layout):
        blocks = []
        run.execute(blocks.append)
        samples = np.concatenate(blocks)
        recordings.append(Recording(samples, PRESET.rig.rate, state.name, severity=state.severity))
    return recordings


def record_campaign(folder, seconds=120.0, **layout):
    """On disk."""
    manifest = preset_manifest("looseness", folder.name)
    _, first = next(runs(seconds, **layout))
    manifest.rig = first.rig
    campaign = Campaign.create(folder, manifest)
    for state, run in runs(seconds, **layout):
        record(campaign, run, state.name)
    return campaign
