"""A new analysis needs its own code and one line in the list. Nothing else knows of it."""

import pytest
from pydantic import Field

from analysis.settings import AnalysisSettings
from shm_desktop.campaign.selection import select
from shm_desktop.methods import catalogue
from shm_desktop.methods.method import Method
from shm_desktop.report.contents import campaign_report
from shm_desktop.report.export import export_campaign
from shm_desktop.results import Chart, Result, Series, Table
from shm_desktop.results.store import keep


class PeakSettings(AnalysisSettings):
    samples: int = Field(100, title="Samples", description="How many are looked at.")


def run_peaks(campaign, settings, progress, on_partial=None):
    selection = select(campaign, progress)
    peaks = [float(abs(r.samples[: settings.samples]).max()) for r in selection.recordings]
    series = [Series(x=range(len(peaks)), y=peaks)]
    result = Result.of(
        selection,
        kind="largest",
        title="Largest values",
        headline=f"{settings.samples} samples were looked at.",
        charts=[Chart(key="all", title="Peaks", x_label="Number", y_label="g", series=series)],
        tables=[Table(key="all", title="Peaks", columns=["Peak"], rows=[[p] for p in peaks])],
        parameters=settings.model_dump(),
    )
    return keep(campaign, result)


@pytest.fixture(autouse=True)
def _listed(monkeypatch):
    method = Method("largest", "Largest values", run_peaks, PeakSettings, "Largest")
    monkeypatch.setattr(catalogue, "METHODS", (method,))


def test_it_reaches_the_window_the_report_and_the_export(user, demo, tmp_path):
    page = user.open(demo, "Analyse")
    user.wait_until_idle()
    panel = page.panels["largest"]
    assert page.tabs.tabText(0) == "Largest"
    user.click(panel.fold)
    user.type(panel.form.editors["samples"], "50")
    user.click(panel.run)
    user.wait_until_idle()
    assert panel.view.headline.text() == "50 samples were looked at."

    report = campaign_report(demo)
    (section,) = (section for section in report.sections if section.title == "Largest values")
    assert section.text[0] == report.conclusion.heading == "50 samples were looked at."
    assert (len(section.charts), len(section.tables)) == (1, 1)

    exported = export_campaign(demo, tmp_path / "out", ["tables", "png"])
    names = {path.name for path in [*exported.files, *exported.pictures]}
    assert {"largest-all.csv", "largest-all.png"} <= names
