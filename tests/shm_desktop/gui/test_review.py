import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QDropEvent

from shm_desktop.campaign.presets import new_campaign


@pytest.fixture
def page(user, demo):
    page = user.open(demo, "Review")
    user.wait_until_idle()
    return page


def select(user, page, row):
    user.click(
        page.table.viewport(), pos=page.table.visualRect(page.table.model().index(row, 0)).center()
    )


def test_spectra_by_state_in_either_unit_or_as_a_difference(user, page):
    view = page.spectra.view
    in_g = view.chart.series[0].y[100]
    user.window.menus.actions["Acceleration in m/s²"].trigger()
    assert view.chart.series[0].y[100] == pytest.approx(in_g * 9.80665**2)
    for box in (page.spectra.peaks, page.spectra.log_frequency, page.spectra.cursors):
        user.tick(box)
    assert any(abs(view.chart.series[0].x[line] - 317) < 5 for line in view.peaks)
    assert "LS5" in view.cursors.text()
    user.tick(page.spectra.difference)
    assert set(view.chart.series[0].y) == {0}
    assert np.ptp(view.chart.series[5].y) > 3


def test_zoom_from_the_whole_recording_to_single_samples(user, page, demo):
    select(user, page, 2)
    view, samples = page.traces.view, demo.samples(demo.manifest.entries[2])[:]
    user.wait(lambda: view.traces)
    assert np.array_equal(view.traces[1].max(axis=0), samples.max(axis=0))
    for _ in range(16):
        user.qtbot.keyClick(view, Qt.Key.Key_Plus)
    user.wait(lambda: len(view.traces[0]) < 12)
    seconds, values = view.traces
    assert np.array_equal(values, samples[np.round(seconds * 10240).astype(int)])


def test_a_span_between_the_cursors_can_be_left_out(user, page):
    select(user, page, 0)
    user.tick(page.traces.cursors)
    user.click(page.traces.leave_out)
    assert user.manifest.entries[0].omit[0] == pytest.approx((20 / 3, 40 / 3))


def test_sort_relabel_exclude_and_undo(user, page):
    page.table.sortByColumn(0, Qt.SortOrder.DescendingOrder)
    select(user, page, 0)
    user.click(page.relabel)
    user.dialog.state.setCurrentText("LS4")
    user.type(user.dialog.form.editors["notes"], "<b>wrong tag</b>")
    user.double_click(user.dialog.confirm)
    user.click(page.exclude)
    entry = user.manifest.entry("r0021")
    assert (entry.state, entry.notes, entry.excluded) == ("LS4", "<b>wrong tag</b>", True)
    assert page.history.model().rowCount() == 3
    for _ in range(2):
        user.press(Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    entry = user.manifest.entry("r0021")
    assert (entry.state, entry.notes, entry.excluded) == ("LS5", "", False)


def test_deleting_what_is_being_shown(user, page):
    select(user, page, 0)
    user.double_click(page.delete)
    user.wait_until_idle()
    assert len(user.manifest.recordings) == page.table.model().rowCount() == 20
    assert page.traces.body.empty
    page.table.selectAll()
    user.click(page.delete)
    user.wait_until_idle()
    assert page.spectra.body.empty
    user.double_click(page.undo)
    assert len(user.manifest.recordings) == 21


def test_another_programs_changes_appear(user, page, demo, shm):
    shm.text("delete", demo.folder, "r0001")
    user.wait(lambda: page.table.model().rowCount() == 20)


def test_dropped_folders_are_previewed_labelled_and_imported(user, tmp_path):
    random = np.random.default_rng(0)
    for state in ("tight", "loose"):
        (tmp_path / "data" / state).mkdir(parents=True)
        for number in range(2):
            path = tmp_path / "data" / state / f"{number}.csv"
            np.savetxt(
                path, random.normal(size=(300, 3)), delimiter=";", header="F;top;spare", comments=""
            )
    page = user.open(new_campaign(tmp_path / "c", None), "Review")
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(tmp_path / "data")])
    copy, button = Qt.DropAction.CopyAction, Qt.MouseButton.LeftButton
    user.window.dropEvent(
        QDropEvent(QPoint(9, 9), copy, dropped, button, Qt.KeyboardModifier.NoModifier)
    )
    dialog = user.dialog
    user.wait_until_idle()
    assert "300 samples" in dialog.preview.summary.text()
    user.click(dialog.confirm)
    assert "sample rate" in dialog.problem.text()
    user.type(dialog.preview.rate, "50")
    user.choose(dialog.preview.roles["F"], "input")
    user.choose(dialog.preview.roles["spare"], "leave out")
    dialog.files.select_keys(["3", "4"])
    dialog.state.setCurrentText("healthy")
    user.double_click(dialog.confirm)
    user.wait_until_idle()
    assert [entry.state for entry in user.manifest.recordings] == ["loose"] * 2 + ["healthy"] * 2
    entry = user.manifest.recordings[0]
    assert (entry.rate, entry.channel_names, entry.input_channel) == (50, ("F", "top"), "F")
    assert page.table.model().rowCount() == 4


def test_a_refused_import_stays_open_and_changes_nothing(user, page, tmp_path):
    (tmp_path / "bad.csv").write_text("a,b\n1,2\n3,oops\n5,6\n")
    user.will_pick(tmp_path / "bad.csv")
    user.window.menus.actions["Import recordings"].trigger()
    dialog = user.dialog
    user.wait_until_idle()
    assert "line 3" in dialog.preview.summary.text()
    dialog.state.setCurrentText("BS")
    user.click(dialog.confirm)
    user.wait_until_idle()
    assert "bad.csv" in dialog.problem.text()
    assert len(user.manifest.entries) == 21
    dialog.reject()


@pytest.mark.usefixtures("unpaced")
def test_a_retake_replaces_the_selected_recording(user, page):
    select(user, page, 7)
    user.click(page.retake)
    user.click(user.bar.arm)
    user.click(user.window.workspace.page.record)
    user.wait_until_idle()
    assert [entry.id for entry in user.manifest.recordings if entry.excluded] == ["r0008"]
    assert (len(user.manifest.recordings), user.manifest.recordings[-1].state) == (22, "LS1")
