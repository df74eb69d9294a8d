import numpy as np
import pytest

from shm_desktop.campaign.editing import edit_recordings, set_details, set_state
from shm_desktop.inspection.reference import export_reference, set_verdict_settings
from shm_desktop.methods.capability.run import CAPABILITY, run_capability
from shm_desktop.report.contents import campaign_report


def test_the_command_reads_a_campaign_or_its_reference_file(shm, demo, tmp_path):
    found = shm.json("capability", demo.folder)
    assert 0 < found["detectable_in_place"] < found["detectable"] < found["a90_95"] < 5000
    caught = [point for point in found["detection"] if point["probability"] >= 0.9]
    assert caught[0]["severity"] == pytest.approx(found["detectable"], rel=0.1)
    assert (found["tight"], found["mountings"]) == (6, 1)
    errors = [trial["estimate"] - trial["severity"] for trial in found["held_out"]]
    assert found["error"] == pytest.approx(np.sqrt(np.mean(np.square(errors))))
    assert "assumed here, and not shown" in " ".join(found["notices"])
    export_reference(demo, tmp_path / "site.shmref")
    on_site = shm.json("capability", tmp_path / "site.shmref")
    assert on_site["detectable"] == pytest.approx(found["detectable"], rel=0.01)


def test_it_follows_the_verdicts_settings_and_is_in_the_report(demo):
    strict = run_capability(demo)
    assert CAPABILITY.current(demo).created == strict.created
    set_verdict_settings(demo, false_alarm_rate=0.1)
    set_details(demo, acceptance=10)
    lax = CAPABILITY.current(demo)
    assert lax.data["detectable"] < strict.data["detectable"]
    assert any("often be inconclusive" in notice for notice in lax.notices)
    (section,) = (s for s in campaign_report(demo).sections if s.title == CAPABILITY.title)
    assert [chart.key for chart in section.charts] == ["detection", "estimates", "scores"]


def test_it_gives_no_size_without_severities_and_nothing_without_a_baseline(demo):
    for state in demo.manifest.states[1:]:
        set_state(demo, state.name, severity=None)
    unsized = run_capability(demo)
    assert unsized.data["detectable"] is None
    assert [chart.key for chart in unsized.charts] == ["scores"]
    edit_recordings(demo, [f"r000{number}" for number in range(1, 6)], excluded=True)
    refused = run_capability(demo)
    assert "needs at least 3" in refused.headline
    assert (refused.data["detectable"], refused.charts) == (None, [])
