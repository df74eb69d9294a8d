"""Kills the program in the middle of its work, and checks what is left."""

import itertools
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np

from shm_desktop.campaign import Campaign
from shm_desktop.campaign.editing import edit_recordings
from shm_desktop.campaign.presets import new_campaign
from shm_desktop.campaign.repair import check
from shm_desktop.exchange.importing import ImportRequest, import_files
from shm_desktop.recording.record import campaign_rig, prepare_run, record

ACTIVITIES = ("record", "import", "relabel")
RATE = 10240
FILES_AN_IMPORT = 2


def _record(campaign: Campaign, seconds: float, *, fast: bool = True, **options: object) -> None:
    run = prepare_run(campaign_rig(campaign.manifest), seconds, fast=fast)
    record(campaign, run, "BS", **options)


def _noise(number: int) -> np.ndarray:
    return np.random.default_rng(number).standard_normal((RATE, 6), np.float32)


def _victim(folder: str, activity: str) -> None:
    """Works until it is killed, and prints each thing that it has done."""
    campaign, measured = Campaign.open(folder), 0

    def on_block(block: np.ndarray) -> None:
        nonlocal measured
        measured += len(block)
        print(measured, float(block[-1, 0]), flush=True)

    if activity == "record":
        _record(campaign, 60, fast=False, on_block=on_block)
    for step in itertools.count(1):
        if activity == "import":
            numbers = range((step - 1) * FILES_AN_IMPORT, step * FILES_AN_IMPORT)
            paths = [campaign.folder.parent / f"{number}.npy" for number in numbers]
            for number, path in zip(numbers, paths, strict=True):
                np.save(path, _noise(number))
            import_files(campaign, [ImportRequest(path, "LS1", rate=RATE) for path in paths])
        else:
            edit_recordings(campaign, ["r0001"], state=f"LS{1 + step % 5}", notes=str(step))
        print(step, 0, flush=True)


def trial(folder: Path, activity: str, life_seconds: float) -> float:
    """The seconds of measurement that were lost. Any other loss raises AssertionError."""
    campaign = new_campaign(folder / "campaign")
    _record(campaign, 1)
    first = campaign.samples(campaign.manifest.entries[0])[:]
    code = "import sys; from tests.support.kills import _victim; _victim(*sys.argv[1:])"
    command = [sys.executable, "-c", code, str(campaign.folder), activity]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=Path(__file__).parents[2]) as victim:
        lines = [victim.stdout.readline()]
        killer = threading.Timer(life_seconds, victim.kill)
        killer.start()
        lines += victim.stdout.readlines()
        killer.join()
    reports = {int(line.split()[0]): float(line.split()[1]) for line in lines if line[-1:] == b"\n"}
    done, lost = max(reports), 0.0

    campaign = Campaign.open(campaign.folder)
    entries = campaign.manifest.entries
    assert np.array_equal(campaign.samples(entries[0])[:], first)
    if activity == "record":
        samples = campaign.samples(entries[1])[:]
        assert not entries[1].complete
        assert all(
            samples[row - 1, 0] == value for row, value in reports.items() if row <= len(samples)
        )
        lost = max(0, done - len(samples)) / RATE
    elif activity == "import":
        assert len(entries) - 1 in (done * FILES_AN_IMPORT, (done + 1) * FILES_AN_IMPORT)
        for number, entry in enumerate(entries[1:]):
            assert np.array_equal(campaign.samples(entry)[:], _noise(number))
    else:
        step = int(entries[0].notes)
        assert step in (done, done + 1)
        assert entries[0].state == f"LS{1 + step % 5}"
        assert len(campaign.manifest.history) == 2 * step
    assert set(check(campaign.folder).problems) == ({"r0002"} if activity == "record" else set())
    _record(campaign, 1)
    assert campaign.manifest.entries[-1].complete
    return lost
