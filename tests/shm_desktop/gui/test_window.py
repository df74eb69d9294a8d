import numpy as np
import pytest
from numpy.random import default_rng
from pypdf import PdfReader
from PySide6.QtCore import QRect, Qt
from PySide6.QtWidgets import QAbstractButton, QLabel

from shm_desktop.campaign.editing import set_details, set_state
from shm_desktop.campaign.presets import new_campaign
from shm_desktop.charts.theme import DARK
from shm_desktop.gui.window import MainWindow
from shm_desktop.gui.workspace import PAGES
from shm_desktop.report.pdf import write_pdf
from shm_desktop.results import Chart
from shm_desktop.results.document import Conclusion, Document, Section

MARKUP = "<b>Prüf</b> & =1 {x} " + "long" * 30


@pytest.mark.parametrize("recorded", [True, False])
def test_every_page_fits_a_small_screen_and_shows_text_as_text(user, demo, tmp_path, recorded):
    campaign = demo if recorded else new_campaign(tmp_path / "empty", None)
    set_details(campaign, name=MARKUP, specimen=MARKUP)
    set_state(campaign, "BS", name=MARKUP)
    user.window.open_campaign(campaign.folder)
    for number, name in enumerate(PAGES, 1):
        user.press(getattr(Qt.Key, f"Key_{number}"), Qt.KeyboardModifier.ControlModifier)
        assert isinstance(user.window.workspace.page, PAGES[name])
        user.wait_until_idle()
        user.window.grab()
        assert QRect(0, 0, 1366, 700).contains(user.window.rect())
        assert user.bar.stop.visibleRegion().boundingRect() == user.bar.stop.rect()
    assert not user.message
    for label in user.window.findChildren(QLabel):
        assert MARKUP[:8] not in label.text() or label.textFormat() == Qt.TextFormat.PlainText
    for button in user.window.findChildren(QAbstractButton):
        assert not button.text() or button.focusPolicy() & Qt.FocusPolicy.TabFocus


def test_stop_stays_in_view_on_a_screen_with_large_type(user, demo):
    fresh = MainWindow()
    user.qtbot.addWidget(fresh)
    assert fresh.screen().availableGeometry().size().width() >= fresh.width()
    for name in PAGES:
        user.open(demo, name)
        user.window.resize(900, 470)  # What is left of 1366 × 768 at 150 %.
        user.qtbot.wait(20)
        assert user.window.size().toTuple() == (900, 470)
        assert user.bar.stop.visibleRegion().boundingRect() == user.bar.stop.rect()


def test_the_theme_and_the_size_are_remembered(user, demo):
    page = user.open(demo, "Review")
    user.wait_until_idle()
    user.window.menus.actions["Dark"].trigger()
    user.wait(lambda: page.spectra.view.theme == DARK)
    user.window.resize(790, 640)
    user.window.close()
    again = MainWindow()
    user.qtbot.addWidget(again)
    assert again.menus.actions["Dark"].isChecked()
    assert again.height() == user.window.height()


def test_the_manual_opens_offline_and_closes_on_esc(user, demo):
    user.open(demo, "Report")
    user.press(Qt.Key.Key_F1)
    manual = user.dialog
    for row in range(manual.contents.count()):
        manual.contents.setCurrentRow(row)
        assert manual.text.toPlainText().startswith(manual.contents.item(row).text())
    manual.activateWindow()
    user.wait(manual.isActiveWindow)
    user.qtbot.keyClick(manual, Qt.Key.Key_Escape)
    assert not manual.isVisible()


def test_a_lost_manifest_is_rebuilt_on_opening(user, demo):
    for path in demo.folder.glob("campaign.json*"):
        path.unlink()
    user.window.open_campaign(demo.folder)
    user.wait(lambda: user.window.workspace)
    assert len(user.manifest.recordings) == 21
    assert "rebuilt" in user.message


def test_a_folder_that_is_no_campaign_gets_a_message(user, tmp_path):
    user.window.open_campaign(tmp_path)
    assert "not a campaign" in user.message


def test_export_and_a_cancelled_report(user, demo, tmp_path):
    page = user.open(demo, "Report")
    user.click(page.report)
    user.wait(lambda: page.progress.step.text() == "Drawing the report")
    user.click(page.progress.cancel)
    assert not (demo.folder / "reports").exists()
    for name in ("tdms", "png"):
        user.tick(page.formats[name])
    user.will_pick(tmp_path)
    user.click(page.export)
    user.wait_until_idle()
    assert {path.suffix for path in page.made.rglob("*.*")} == {".csv", ".xlsx", ".svg"}


def test_a_folder_of_states_is_imported_and_its_tick_stays_on_that_page(user, tmp_path):
    for seed, state in enumerate(["tight", "loose"]):
        (tmp_path / "files" / state).mkdir(parents=True)
        np.save(tmp_path / "files" / state / "a.npy", default_rng(seed).normal(size=(2000, 2)))
    user.open(new_campaign(tmp_path / "c", None), "Review")
    user.will_pick(tmp_path / "files")
    user.window.menus.actions["Import a folder"].trigger()
    user.qtbot.keyClicks(user.dialog.focusWidget(), "50")
    user.click(user.dialog.confirm)
    user.wait(lambda: "Imported 2" in user.message)
    assert {entry.state for entry in user.manifest.recordings} == {"tight", "loose"}
    user.go_to("Assess")
    assert not user.message


def test_a_change_of_page_never_puts_a_button_under_the_space_bar(user, demo):
    user.open(demo, "Report").export.setFocus()
    user.press(Qt.Key.Key_3, Qt.KeyboardModifier.ControlModifier)
    assert user.window.focusWidget() is user.window.workspace.stages


def test_no_page_of_a_report_ends_on_a_heading_and_its_introduction(qapp, tmp_path):
    chart = Chart(key="c", title="The chart", x_label="x", y_label="y", series=[])
    sections = [
        Section(title="Filler", text=["A line."] * 36),
        Section(title="Spectra", text=["Introduction."], charts=[chart]),
    ]
    document = Document(
        title="T", subject="S", simulated=False, conclusion=Conclusion("F", []), sections=sections
    )
    write_pdf(document, tmp_path / "r.pdf")
    first, second = (page.extract_text() for page in PdfReader(tmp_path / "r.pdf").pages)
    assert "Spectra" not in first
    assert "Spectra" in second
