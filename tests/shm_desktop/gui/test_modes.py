import numpy as np
import pytest
from PySide6.QtCore import QPointF

from tests.support.modal_campaigns import LOOSE, TIGHT, WELCH_BIAS, shaken_campaign


@pytest.fixture
def campaign(tmp_path):
    return shaken_campaign(tmp_path)


def modes_tab(user, campaign):
    page = user.open(campaign, "Analyse")
    page.tabs.setCurrentIndex([method.kind for method in page.methods].index("modes"))
    user.wait_until_idle()
    return page.panels["modes"]


def click_on(user, diagram, frequency):
    place = diagram.mapFromScene(diagram.plot.view.mapViewToScene(QPointF(frequency, 10)))
    user.click(diagram.viewport(), pos=place)


def numbers(panel):
    return [[m["mode"] for m in state["modes"]] for state in panel.view.result.data["states"]]


def test_a_mode_is_rejected_and_added_on_the_stabilisation_diagram(user, campaign):
    panel = modes_tab(user, campaign)
    chooser = panel.chooser
    user.click(panel.choose)
    user.wait_until_idle()
    assert not chooser.reject.isEnabled()
    click_on(user, chooser.diagram, TIGHT.frequency[1])
    user.double_click(chooser.reject)
    user.wait_until_idle()
    assert numbers(panel) == [[1, 3, 4]] * 2
    assert [marker.label for marker in chooser.diagram.chart.markers] == ["1", "×", "3", "4"]

    panel = modes_tab(user, campaign)
    chooser = panel.chooser
    assert numbers(panel) == [[1, 3, 4]] * 2
    user.click(panel.choose)
    user.wait_until_idle()
    chooser.recording.setCurrentIndex(3)
    user.wait_until_idle()
    click_on(user, chooser.diagram, LOOSE.frequency[1])
    user.click(chooser.add)
    user.wait_until_idle()
    assert numbers(panel) == [[1, 2, 3, 4]] * 2
    assert not user.manifest.chosen_modes
    user.choose(chooser.show_what, "Fit at ch2")
    assert [series.name for series in chooser.diagram.chart.series] == ["Measured", "Fitted"]
    user.click(panel.choose)
    assert panel.view.isVisible()
    assert not panel.out_of_date.isVisible()


def test_a_pole_can_be_added_where_no_mode_was_found(user, campaign):
    panel = modes_tab(user, campaign)
    user.click(panel.fold)
    user.type(panel.form.editors["most_damping"], "0.001")
    user.click(panel.run)
    user.wait_until_idle()
    assert "No modes were found" in panel.body.advice.text()
    user.click(panel.choose)
    user.wait_until_idle()
    click_on(user, panel.chooser.diagram, TIGHT.frequency[3])
    user.click(panel.chooser.add)
    user.wait_until_idle()
    assert numbers(panel) == [[1]] * 2


def test_review_overlays_the_states_frequency_responses(user, campaign):
    spectra = user.open(campaign, "Review").spectra
    user.wait_until_idle()
    user.choose(spectra.sensor, "ch2")
    user.choose(spectra.quantity, "Frequency response, H₁")
    for series, system in zip(spectra.view.chart.series, [TIGHT, LOOSE], strict=True):
        true = np.abs(system.response(np.array(series.x))[:, 1, 0])
        assert np.abs(series.y - true).max() < WELCH_BIAS * true.max()
    user.tick(spectra.peaks)
    for text, label in [("Frequency response, H₂", "|H₂|"), ("Phase",) * 2, ("Coherence",) * 2]:
        user.choose(spectra.quantity, text)
        assert spectra.view.figure.chart.y_label.startswith(label)
