"""The import dialog shows its guess over the file's rows, and the user corrects it there."""

import numpy as np
import pytest

from shm_desktop.campaign import Campaign, Manifest


def write(path, header, *columns, seed=0):
    values = np.random.default_rng(seed).normal(size=(300, 1))
    np.savetxt(
        path, np.c_[np.arange(300) / 100, values, *columns], "%.4f", ";", "\n", header, "", ""
    )
    return path


@pytest.fixture
def offer(user, tmp_path):
    user.open(Campaign.create(tmp_path / "c", Manifest(name="c")), "Review")

    def offer(*paths):
        user.will_pick(*paths)
        user.window.menus.actions["Import recordings"].trigger()
        user.wait_until_idle()
        return user.dialog

    return offer


def finish(user, dialog):
    user.wait_until_idle()
    user.click(dialog.confirm)
    user.wait_until_idle()
    return user.manifest.recordings


def test_a_corrected_layout_is_used_and_remembered(user, offer, tmp_path):
    header = "Bridge 4\nx;deck\ntime;S1"
    dialog = offer(write(tmp_path / "1.csv", header))
    preview = dialog.preview
    guesses = [preview.form.fields[part].lineEdit() for part in ("separator", "header_row")]
    assert [editor.placeholderText() for editor in guesses] == ["semicolon", "3"]
    assert preview.rows.verticalHeaderItem(2).text() == "3  names"
    assert preview.rows.horizontalHeaderItem(0).text() == "1  time"
    preview.rows.setCurrentCell(1, 0)
    preview.rows.actions()[0].trigger()
    user.choose(preview.form.fields["time_unit"], "ms")
    user.wait_until_idle()
    assert (list(preview.roles), preview.rate.placeholderText()) == (["deck"], "100000")
    dialog.state.setCurrentText("BS")
    user.qtbot.keyClicks(dialog.labels["temperature"], "12")
    (entry,) = finish(user, dialog)
    assert (entry.channel_names, entry.rate, entry.temperature) == (("deck",), 100_000, 12)

    preview = offer(write(tmp_path / "2.csv", header, seed=1)).preview
    assert list(preview.roles) == ["deck"]
    user.tick(preview.forget)
    user.wait_until_idle()
    assert list(preview.roles) == ["S1"]
    user.dialog.reject()


def test_a_question_is_answered_in_its_field(user, offer, tmp_path):
    dialog = offer(write(tmp_path / "1.csv", "t;a;label", np.repeat([0, 1], 150)))
    assert "set “States from” to label" in dialog.preview.summary.text()
    user.click(dialog.confirm)
    assert "Answer the question" in dialog.problem.text()
    user.choose(dialog.preview.form.fields["states_from"], "label")
    assert [(entry.state, entry.samples) for entry in finish(user, dialog)] == [
        ("0", 150),
        ("1", 150),
    ]


def test_files_are_joined_and_a_faulty_channel_is_left_out(user, offer, tmp_path):
    gaps = np.where(np.arange(300) == 9, np.nan, np.arange(300) % 7)
    dialog = offer(
        write(tmp_path / "1.csv", "t;a;bad", gaps), write(tmp_path / "2.csv", "t;b", seed=1)
    )
    user.tick(dialog.preview.join)
    user.wait_until_idle()
    assert "bad has a gap" in dialog.preview.summary.text()
    user.choose(dialog.preview.roles["bad"], "leave out")
    dialog.state.setCurrentText("BS")
    (entry,) = finish(user, dialog)
    assert entry.channel_names == ("a", "b")
