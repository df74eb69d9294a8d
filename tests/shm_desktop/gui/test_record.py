import time

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from shm_desktop.campaign import Campaign
from shm_desktop.campaign.editing import set_details, set_state
from shm_desktop.campaign.presets import new_campaign


@pytest.fixture
def campaign(tmp_path):
    return new_campaign(tmp_path / "c")


def start_recording(user, campaign):
    page = user.open(campaign, "Record")
    user.click(user.bar.arm)
    user.double_click(page.record)
    return page


def with_channel(campaign, index, **changes):
    channels = list(campaign.manifest.rig.channels)
    channels[index] = channels[index].changed(**changes)
    set_details(campaign, rig=campaign.manifest.rig.changed(channels=channels))


def test_nothing_drives_until_it_is_armed(user, campaign):
    page = user.open(campaign, "Record")
    user.double_click(page.record)
    user.double_click(page.preview)
    user.press(Qt.Key.Key_F5)
    assert user.instrument.run is None
    assert user.instrument.activity is None


def test_esc_stops_keeps_the_recording_and_offers_a_retake(user, campaign):
    page = start_recording(user, campaign)
    user.wait_for_phase("measuring", 0.5)
    user.wait(lambda: "left" in user.bar.timing.text() and page.live.frames_drawn > 3)
    assert "RECORDING" in user.bar.activity.text()
    assert "GB free" in user.bar.timing.text()
    assert not user.window.menus.actions["Open"].isEnabled()
    user.press(Qt.Key.Key_Escape)
    user.wait_until_idle()
    (entry,) = user.manifest.entries
    assert not entry.complete
    assert entry.seconds >= 0.5
    assert "Stopped by the operator" in user.message
    assert not user.bar.arm.isChecked()
    assert page.record.text().startswith("Retake")


def test_esc_is_heard_while_a_menu_is_open(user, campaign):
    start_recording(user, campaign)
    user.wait_for_phase("measuring")
    menu = user.window.menuBar().actions()[0].menu()
    menu.show()
    user.wait(QApplication.focusWindow)
    QTest.keyClick(QApplication.focusWindow(), Qt.Key.Key_Escape)
    user.wait_until_idle()
    assert not user.manifest.entries[0].complete


@pytest.mark.parametrize("phase", [None, "ramping"])
def test_stop_at_once_or_during_the_ramp_records_nothing(user, campaign, phase):
    start_recording(user, campaign)
    if phase:
        user.wait_for_phase(phase)
    user.double_click(user.bar.stop)
    user.wait_until_idle()
    assert [entry.samples for entry in user.manifest.entries] in ([], [0])
    assert not user.instrument.armed


def test_closing_during_a_recording_asks_first(user, campaign):
    start_recording(user, campaign)
    user.wait_for_phase("measuring", 0.3)
    run = user.instrument.run
    assert not user.window.close()
    assert run.phase == "measuring"
    user.click(next(button for button in user.dialog.buttons() if "Stop" in button.text()))
    assert (run.phase, run.drive_volts, user.window.isVisible()) == ("ended", 0, False)
    (entry,) = Campaign.open(campaign.folder).manifest.entries
    assert entry.stop_reason == "The window was closed."
    assert entry.seconds >= 0.3


def test_an_abort_cuts_the_drive_while_the_window_is_frozen(user, campaign):
    with_channel(campaign, 2, abort=1.0)
    page = start_recording(user, campaign)
    deadline = time.monotonic() + 30
    while not (user.instrument.run and user.instrument.run.phase == "ended"):
        assert time.monotonic() < deadline
    user.wait_until_idle()
    assert "A3" in user.message
    assert "abort level" in user.message
    assert page.live.meters.lights == {2: "HIGH"}
    assert not user.instrument.armed


def test_an_unexpected_error_stops_the_drive_and_keeps_the_data(user, campaign):
    start_recording(user, campaign)
    user.wait_for_phase("measuring", 0.3)
    QTimer.singleShot(0, lambda: user.window.failed.emit(ZeroDivisionError("in a slot")))
    user.wait(lambda: user.message)
    user.wait_until_idle()
    assert user.manifest.entries[0].seconds >= 0.3
    assert user.manifest.entries[0].stop_reason == "Aborted after an error in the program."
    assert "Something went wrong" in user.message
    user.click(user.window.banner.copy)
    assert "ZeroDivisionError: in a slot" in QApplication.clipboard().text()


def test_a_preview_keeps_nothing_and_shows_every_view(user, demo):
    rig = demo.manifest.rig
    table = rig.channels[0].changed(name="Table", physical="ai6", role="input")
    drive = rig.drive.changed(control_channel="Table", target_rms=0.3)
    set_details(demo, rig=rig.changed(channels=[*rig.channels, table], drive=drive))
    page = user.open(demo, "Record")
    user.click(user.bar.arm)
    user.click(page.preview)
    user.wait(lambda: user.instrument.run and user.instrument.run.control)
    for tab in range(page.live.tabs.count()):
        assert page.live.tabs.isTabVisible(tab)
        page.live.tabs.setCurrentIndex(tab)
        drawn = page.live.frames_drawn
        user.wait(lambda drawn=drawn: page.live.frames_drawn > drawn + 4)
    user.click(page.preview)
    user.wait_until_idle()
    assert len(user.manifest.entries) == 21
    assert user.instrument.armed


def test_record_follows_a_preview_with_its_labels_and_a_live_index(user, demo):
    set_details(demo, seconds=3)
    set_state(demo, "LS5", repeats=4)
    page = user.open(demo, "Record")
    user.wait_until_idle()
    assert "Loosen the nut to 5000 N below baseline" in page.instruction.text()
    user.type(page.labels.editors["torque"], "12.5")
    user.type(page.labels.editors["notes"], "greased")
    user.click(user.bar.arm)
    user.click(page.preview)
    user.click(page.record)
    user.wait(lambda: page.live.health.points)
    assert 0.5 < page.live.health.points[-1][1] < 0.9
    user.wait(lambda: user.manifest.entries[-1].repeat == 4 and not user.instrument.activity)
    entry = user.manifest.entries[-1]
    assert (entry.state, entry.torque, entry.notes, entry.complete) == (
        "LS5",
        12.5,
        "greased",
        True,
    )
