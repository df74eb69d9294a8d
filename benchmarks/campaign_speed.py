"""The first answers from a large campaign: with every cache deleted, and just after recording.

python -m benchmarks.campaign_speed        (needs 2 GB of temporary disk)
"""

import shutil
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.inspection_speed import LAYOUT, RATE, next_verdict, report, report_command
from shm_desktop.campaign import Campaign
from shm_desktop.inspection.assess import assess_files
from shm_desktop.methods.m2dba.run import run_m2dba
from shm_desktop.methods.spectra.run import state_spectra
from shm_desktop.methods.summarising import summarise
from tests.support.m2dba_campaigns import record_campaign, simulate

LARGE = {"seconds": 17, "repeats": 40, "channels": 11}


def first_answers(folder, file):
    shutil.rmtree(folder / "summaries", ignore_errors=True)
    print(f"{'Seconds':58}{'clock':>8}{'CPU':>8}")
    campaign = Campaign.open(folder)
    report("Summarise every recording, with every cache deleted", summarise, campaign)
    report("Then: open, and the states' spectra", lambda: state_spectra(Campaign.open(folder)))
    report("  the health index", run_m2dba, campaign)
    report("  the first verdict", assess_files, campaign, [file], layout=LAYOUT)
    report_command("  shm m2dba", "m2dba", folder)
    report_command("  shm assess", "assess", folder, file, "--rate", RATE)
    next_verdict(campaign, file, LARGE["seconds"])


def main():
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch) / "unknown.npy"
        np.save(file, simulate(10, seed=1, channels=LARGE["channels"])[2].samples)
        first_answers(record_campaign(Path(scratch) / "large", **LARGE).folder, file)


if __name__ == "__main__":
    main()
