import shutil

import numpy as np
import pytest

from acquisition.backends.simulator import Conditions
from shm_desktop.campaign import Campaign
from shm_desktop.campaign.editing import set_details
from shm_desktop.inspection.reference import export_reference
from tests.support.simulated import simulated


@pytest.fixture(scope="session")
def _prepared(_demo_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("prepared")
    campaign = Campaign.open(shutil.copytree(_demo_folder, folder / "lab"))
    set_details(campaign, acceptance=1500, nominal_preload=10_000, bolt_diameter=12)
    export_reference(campaign, folder / "site.shmref")
    return folder


@pytest.fixture
def lab(_prepared, tmp_path):
    """The demo with an acceptance limit of 1500 N, and its summaries cached."""
    return Campaign.open(shutil.copytree(_prepared / "lab", tmp_path / "lab"))


@pytest.fixture
def demo(lab):
    """As everywhere, but with its summaries cached."""
    set_details(lab, acceptance=None)
    return lab


@pytest.fixture
def laptop(_prepared, tmp_path):
    """Gives the lab's reference file, on the laptop of that name."""

    def with_reference(name="laptop"):
        (tmp_path / name).mkdir()
        return shutil.copy(_prepared / "site.shmref", tmp_path / name / "site.shmref")

    return with_reference


@pytest.fixture
def file_of(tmp_path):
    """Writes 10 s of the simulated stack under those conditions to a new file."""

    def write(**conditions):
        number = len(list(tmp_path.glob("*.npy")))
        path = tmp_path / f"run{number}.npy"
        np.save(path, simulated(Conditions(**conditions), seed=500 + number).samples)
        return path

    return write
