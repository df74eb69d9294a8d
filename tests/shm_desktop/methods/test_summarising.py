import shutil

import numpy as np
import pytest

from analysis.errors import CancelledError
from shm_desktop.campaign.tdms_reader import StoredSamples
from shm_desktop.inspection.reference import site_reference
from shm_desktop.methods import summarising
from shm_desktop.methods.m2dba.run import run_m2dba
from shm_desktop.methods.modes.identified import campaign_modes
from shm_desktop.methods.spectra import run as spectra
from shm_desktop.methods.summarising import summarise
from tests.support.m2dba_campaigns import record_campaign


@pytest.fixture
def campaign(tmp_path, monkeypatch):
    monkeypatch.setattr(summarising, "FEWEST_VALUES", 0)
    return record_campaign(tmp_path / "campaign", 2, repeats=3, channels=2)


@pytest.fixture
def reads(monkeypatch):
    files, read = [], StoredSamples._read
    monkeypatch.setattr(
        StoredSamples, "_read", lambda self, rows: files.append(self._path) or read(self, rows)
    )
    return files


def answers(campaign):
    return (
        spectra.state_spectra(campaign).power["LS3"].tolist(),
        run_m2dba(campaign).data["states"],
        campaign_modes(campaign).numbers,
        site_reference(campaign).verdict.baseline_scores,
    )


def test_one_reading_of_each_file_serves_every_analysis(campaign, reads):
    summarise(campaign)
    assert sorted(reads) == list(map(campaign.path, campaign.manifest.entries))
    reads.clear()
    summarise(campaign)
    ahead = answers(campaign)
    assert not reads
    shutil.rmtree(campaign.folder / "summaries")
    assert answers(campaign) == ahead


def test_a_summary_that_fails_costs_only_time(campaign, reads, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(spectra, "power_spectra", lambda *_: 1 / 0)
        summarise(campaign)
    reads.clear()
    run_m2dba(campaign)
    assert not reads
    assert len(spectra.state_spectra(campaign).power) == 6


def test_it_can_be_cancelled(campaign):
    def cancel(fraction, step):
        if step.startswith("Summarising"):
            raise CancelledError

    with pytest.raises(CancelledError):
        summarise(campaign, progress=cancel)


def test_the_commands_summarise_what_they_add(demo, reads, shm, tmp_path):
    np.save(tmp_path / "new.npy", 2 * demo.samples(demo.manifest.entries[0])[:])
    shm.text("import", demo.folder, tmp_path / "new.npy", "--state", "BS", "--rate", 10240)
    shm.text("record", demo.folder, "--state", "LS1", "--fast")
    demo.reload()
    spectra.state_spectra(demo)
    assert set(reads) == set(map(demo.path, demo.manifest.entries[:-2]))
