"""What a hurried person does: slips, double clicks, and keys pressed in mid-word."""

import sys

import pytest
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QContextMenuEvent, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from shm_desktop.campaign import Campaign
from shm_desktop.campaign.editing import set_details
from shm_desktop.campaign.presets import new_campaign
from shm_desktop.gui.stop_listener import StopListener
from shm_desktop.recording.library import saved_rigs, sensor_list

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def campaign(tmp_path):
    return new_campaign(tmp_path / "c")


@pytest.fixture
def recording(user, campaign):
    page = user.open(campaign, "Record")
    user.click(user.bar.arm)
    user.click(page.record)
    user.wait_for_phase("measuring", 0.2)
    return page


def send_mouse(receiver, kind, *, over):
    place = over.mapToGlobal(over.rect().center()).toPointF()
    keys = Qt.KeyboardModifier.NoModifier
    event = QMouseEvent(kind, receiver.mapFromGlobal(place), place, LEFT, LEFT, keys)
    QApplication.sendEvent(receiver, event)


def double_click_at(user, widget):
    """On the window, so that the second click lands on whatever is there by then."""
    place = widget.mapTo(user.window, widget.rect().center())
    QTest.mouseDClick(user.window.windowHandle(), LEFT, pos=place, delay=20)


def test_stop_acts_when_it_is_pressed_not_when_it_is_released(user, recording):
    QTest.mousePress(user.bar.stop, LEFT)
    assert user.instrument.stopping.is_set()
    QTest.mouseRelease(user.bar.stop, LEFT, pos=QPoint(-50, -50))


def test_one_click_on_stop_is_enough_while_a_list_is_open(user, recording):
    recording.live.channel.showPopup()
    user.wait(QApplication.activePopupWidget)
    with user.qtbot.waitSignal(user.window.findChild(StopListener).findChild(QTimer).timeout):
        pass  # Qt does not announce a list that opens, so the listener looks for one.
    popup = QApplication.activePopupWidget()
    send_mouse(popup.windowHandle(), QMouseEvent.Type.MouseButtonPress, over=user.bar.stop)
    assert user.instrument.stopping.is_set()


def test_a_double_click_never_arms_again_or_starts_what_moves_under_it(user, campaign):
    page = user.open(campaign, "Record")
    user.click(user.bar.arm)
    double_click_at(user, user.bar.arm)
    assert not user.instrument.armed
    user.click(user.bar.arm)
    send_mouse(page.record, QMouseEvent.Type.MouseButtonDblClick, over=page.record)
    QTest.mouseRelease(page.record, LEFT)
    assert user.instrument.activity is None


def test_no_chart_offers_a_dialog_that_would_block_stop(user, demo):
    page = user.open(demo, "Record")
    user.click(user.bar.arm)
    user.click(page.preview)
    view = user.go_to("Review").spectra.view
    user.wait(lambda: view.chart)
    view.contextMenuEvent(QContextMenuEvent(QContextMenuEvent.Reason.Mouse, QPoint(), QPoint()))
    menu = QApplication.activePopupWidget()
    assert [action.text() for action in menu.actions() if action.isEnabled()] == ["Show all"]
    menu.close()


def test_a_demo_that_is_still_being_made_never_ends_a_recording(user, campaign):
    page = user.open(campaign, "Record")
    user.window.menus.actions["Try the demo"].trigger()
    user.click(user.bar.arm)
    user.click(page.record)
    user.wait(lambda: not user.window.task.busy)
    assert user.instrument.activity == "recording"


def test_closing_twice_asks_once_and_only_while_it_matters(user, recording):
    assert not user.window.close()
    assert not user.window.close()
    assert "Stop and close?" in user.dialog.text()
    user.click(user.bar.stop)
    user.wait_until_idle()
    assert not any(dialog.isVisible() for dialog in user.window.findChildren(QDialog))


@pytest.mark.skipif(sys.platform == "win32", reason="Wine, like Windows, moves no open file")
def test_moving_the_folder_stops_the_drive_and_keeps_the_samples(user, recording, campaign):
    moved = campaign.folder.rename(campaign.folder.with_name("moved"))
    user.wait_until_idle()
    assert not user.instrument.armed
    assert "was moved" in user.message
    assert (moved / "recordings" / "r0001.tdms").stat().st_size > 0.2 * 10240 * 6 * 4


def test_f5_takes_what_is_being_typed_or_does_nothing(user, demo):
    panel = user.open(demo, "Analyse").panels["m2dba"]
    user.wait_until_idle()
    user.click(panel.fold)
    notch = next(editor for name, editor in panel.cleansing.editors.items() if "notch" in name)
    user.start_typing(notch, "fifty")
    user.press(Qt.Key.Key_F5)
    assert not panel.task.busy
    user.start_typing(notch, "50")
    user.press(Qt.Key.Key_F5)
    assert panel.task.busy
    assert 50 in dict(user.manifest.cleansing).values()


def test_what_is_being_typed_survives_a_change_from_outside_and_closing(user, campaign):
    editors = user.open(campaign, "Set up").plan.details.editors
    user.start_typing(editors["specimen"], "Flange")
    set_details(campaign, name="Renamed")
    user.wait(lambda: user.window.windowTitle().startswith("Renamed"))
    user.press(Qt.Key.Key_W, Qt.KeyboardModifier.ControlModifier)
    assert Campaign.open(campaign.folder).manifest.specimen == "Flange"


def test_a_cell_that_is_being_typed_is_stored_before_arming(user, campaign):
    page = user.open(campaign, "Set up")
    page.tabs.setCurrentWidget(page.channels)
    user.wait_until_idle()
    table = page.channels.table
    table.editItem(table.item(0, table.names.index("abort")))
    user.start_typing(table.indexWidget(table.model().index(0, table.names.index("abort"))), "20")
    user.press(Qt.Key.Key_F4)
    assert (user.manifest.rig.channels[0].abort, user.instrument.armed) == (20, True)


def test_leaving_a_drive_that_was_refused_says_so(user, campaign):
    page = user.open(campaign, "Set up")
    page.tabs.setCurrentWidget(page.drive)
    user.start_typing(page.drive.form.editors["limit"], "0.5 V")
    user.press(Qt.Key.Key_2, Qt.KeyboardModifier.ControlModifier)
    assert "Not saved" in user.message


@pytest.mark.parametrize(
    ("opener", "field", "stored"),
    [("rigs", "name", saved_rigs), ("sensors", "serial", sensor_list)],
)
def test_enter_stores_what_was_typed_into_a_library(user, campaign, opener, field, stored):
    page = user.open(campaign, "Set up")
    page.tabs.setCurrentWidget(page.channels)
    user.click(getattr(page.channels, opener))
    editor = getattr(user.dialog, field)
    user.start_typing(editor, "LW7")
    user.qtbot.keyClick(editor, Qt.Key.Key_Return)
    assert len(stored()) == 1
    user.dialog.reject()
