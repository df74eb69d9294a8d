import threading
from dataclasses import replace

import pytest

from shm_desktop.campaign.presets import new_campaign
from shm_desktop.methods import catalogue
from shm_desktop.methods.m2dba.run import M2DBA
from shm_desktop.results.store import latest


@pytest.fixture
def slow_analysis(monkeypatch):
    """Set once M²DBA is under way; it then goes on until it is cancelled."""
    under_way = threading.Event()

    def endless(campaign, settings, progress, on_partial):
        while True:
            progress(0.5, "Halfway")
            under_way.set()
            threading.Event().wait(0.01)

    monkeypatch.setattr(catalogue, "METHODS", [replace(M2DBA, run=endless)])
    return under_way


@pytest.mark.parametrize("name", ["m2dba", "classify", "modes", "comparison"])
def test_every_chart_and_table_can_be_shown(user, demo, name):
    page = user.open(demo, "Analyse")
    page.tabs.setCurrentIndex([method.kind for method in page.methods].index(name))
    panel = page.panel
    user.wait_until_idle()
    view = panel.view
    for row, chart in enumerate(view.result.charts):
        view.charts.setCurrentRow(row)
        assert view.chart.figure.chart == chart
        assert chart.x_label
        assert chart.y_label
        view.chart.grab()
    for index, table in enumerate(view.result.tables):
        view.tables.setCurrentIndex(index)
        assert view.table.model().rowCount() == len(table.rows)


def test_plots_fill_in_before_the_end(user, demo):
    panel = user.open(demo, "Analyse").panels["m2dba"]
    with user.qtbot.waitSignals(
        [panel.task.partial, panel.task.succeeded], order="simple", timeout=60_000
    ):
        pass
    assert panel.view.chart.chart.key == "health-index"


def test_a_result_is_kept_and_shows_as_out_of_date(user, demo):
    panel = user.open(demo, "Analyse").panels["m2dba"]
    user.wait_until_idle()
    user.click(panel.fold)
    user.type(panel.form.editors["rank"], "7")
    assert panel.out_of_date.isVisible()
    user.double_click(panel.run)
    user.wait_until_idle()
    assert not panel.out_of_date.isVisible()
    assert latest(demo, "m2dba").data["rank"] == 7

    panel = user.open(demo, "Analyse").panels["m2dba"]
    assert (panel.task.busy, panel.form.editors["rank"].text()) == (False, "7")
    assert not panel.out_of_date.isVisible()
    user.click(user.go_to("Review").delete)
    user.go_to("Analyse")
    assert panel.out_of_date.isVisible()


def test_a_refusal_replaces_the_result_with_its_reason(user, demo):
    page = user.open(demo, "Analyse")
    page.tabs.setCurrentIndex(1)
    user.wait_until_idle()
    user.click(page.panels["classify"].fold)
    user.choose(page.panels["classify"].form.editors["features"], "arx")
    user.click(page.panels["classify"].run)
    user.wait_until_idle()
    assert page.panels["classify"].body.empty
    assert "input" in page.panels["classify"].body.advice.text()


def test_cancel(user, demo, slow_analysis):
    panel = user.open(demo, "Analyse").panels["m2dba"]
    user.wait(slow_analysis.is_set)
    user.click(panel.progress.cancel)
    assert panel.run.isEnabled()
    assert panel.body.empty


def test_switching_campaigns_during_an_analysis(user, demo, tmp_path, slow_analysis):
    user.open(demo, "Analyse")
    user.wait(slow_analysis.is_set)
    user.will_pick(new_campaign(tmp_path / "other").folder / "campaign.json")
    user.window.menus.actions["Open"].trigger()
    assert user.manifest.name == "other"
    assert latest(demo, "m2dba") is None


def test_closing_during_an_analysis(user, demo, slow_analysis):
    user.open(demo, "Analyse")
    user.wait(slow_analysis.is_set)
    assert user.window.close()
    assert not any(thread.name == "shm-task" for thread in threading.enumerate())
