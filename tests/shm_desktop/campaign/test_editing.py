import pytest

from shm_desktop.campaign import Campaign, Manifest, State
from shm_desktop.campaign.editing import edit_recordings, remove_state, set_state, undo
from shm_desktop.errors import UserError
from shm_desktop.recording.plan import next_visit


def states_of(shm, campaign):
    return [recording["state"] for recording in shm.json("list", campaign.folder)["recordings"]]


def test_relabelling_leaves_an_audit_trail_and_the_file_alone(campaign, shm):
    path = campaign.path(campaign.manifest.entries[1])
    content = path.read_bytes()
    shm.text("edit", campaign.folder, "r0002", "--state", "ls1", "--omit", 1, 2)
    assert states_of(shm, campaign) == ["BS", "LS1", "LS1"]
    change = shm.json("history", campaign.folder)["history"][0]
    expected = {"recording": "r0002", "before": "BS", "after": "LS1", "operator": "Shift A"}
    assert expected.items() <= change.items()
    assert path.read_bytes() == content


def test_deleting_can_be_undone_even_after_its_state_is_removed(campaign, shm):
    shm.text("delete", campaign.folder, "r0003")
    shm.text("state", campaign.folder, "LS1", "--remove")
    assert states_of(shm, campaign) == ["BS", "BS"]
    shm.text("restore", campaign.folder, "r0003")
    assert states_of(shm, campaign) == ["BS", "BS", "LS1"]


def test_undo_and_redo(campaign):
    changes = edit_recordings(campaign, ["r0001", "r0003"], notes="wet", excluded=True)
    undone = undo(campaign, changes)
    assert {(e.notes, e.excluded) for e in campaign.manifest.entries} == {("dry", False)}
    undo(campaign, undone)
    assert [entry.notes for entry in campaign.manifest.entries] == ["wet", "dry", "wet"]


def test_undoing_a_relabel_gives_back_the_repeat_number(campaign, shm):
    undo(campaign, edit_recordings(campaign, ["r0001"], state="LS1", torque=5))
    assert [entry.repeat for entry in campaign.manifest.entries] == [1, 2, 1]
    edit_recordings(campaign, ["r0001"], torque=5)
    assert (
        shm.json("edit", campaign.folder, "r0001", "--clear", "torque")["changes"][0]["after"]
        is None
    )


def test_a_bad_edit_changes_nothing(campaign, shm):
    assert "no recording r9" in shm.fails("edit", campaign.folder, "r0001", "r9", "--notes", "x")
    assert "before its end" in shm.fails("edit", campaign.folder, "r0001", "--omit", 3, 2)
    assert "no state LS9" in shm.fails("set", campaign.folder, "--baseline", "LS9")
    assert "no channel" in shm.fails("cleanse", campaign.folder, "--omit-channel", "side")
    assert Campaign.open(campaign.folder).manifest == campaign.manifest


def test_renaming_a_state_takes_its_recordings_and_the_baseline_along(campaign, shm):
    shm.text("set", campaign.folder, "--baseline", "ls1")
    shm.text("state", campaign.folder, "LS1", "--rename", "../x")
    assert states_of(shm, campaign) == ["BS", "BS", "../x"]
    assert shm.json("list", campaign.folder)["baseline"] == "../x"
    with pytest.raises(UserError, match="already a state"):
        set_state(campaign, "../x", name="bs")
    with pytest.raises(UserError, match="has recordings"):
        remove_state(campaign, "BS")


@pytest.mark.parametrize(
    ("states", "baseline"),
    [
        ({"healthy": None, "tight": 0}, "tight"),
        ({"loose": 5, "HEALTHY": None}, "HEALTHY"),
        ({"first": 5, "second": 1}, "first"),
    ],
)
def test_the_baseline_rule(states, baseline):
    listed = [State(name=name, severity=severity) for name, severity in states.items()]
    assert Manifest(name="", states=listed).baseline == baseline


def test_the_plan_resumes_where_it_stopped(campaign):
    set_state(campaign, "BS", repeats=3)
    set_state(campaign, "LS1", repeats=2)
    step = next_visit(campaign.manifest)
    assert (step.state.name, step.count) == ("LS1", 1)
    assert step.instruction == "Loosen the nut to 1000 N below baseline."
    set_state(campaign, "LS1", repeats=1)
    assert next_visit(campaign.manifest).state.name == "BS"
