import time

from shm_desktop.campaign.presets import new_campaign
from shm_desktop.gui import idle_work
from shm_desktop.methods import summarising


def test_summarising_gives_way_to_the_rig_and_goes_on_afterwards(user, tmp_path, monkeypatch):
    monkeypatch.setattr(summarising, "FEWEST_VALUES", 0)
    campaign, passes, held_up = new_campaign(tmp_path / "campaign"), [], [True]

    def summarise(campaign, ids, progress):
        while held_up:
            progress(0, "Held up")
            time.sleep(0.01)
        summarising.summarise(campaign, ids, progress)
        passes.append(len(campaign.manifest.entries))

    monkeypatch.setattr(idle_work, "summarise", summarise)
    page = user.open(campaign, "Record")
    idle = user.window.workspace.idle_work
    user.wait(lambda: idle.task.busy)
    user.instrument.set_armed(True)
    user.click(page.record)
    assert not idle.task.busy
    user.wait_for_phase("measuring", 1)
    held_up.clear()
    assert not idle.task.busy
    user.instrument.stop()
    user.wait(lambda: passes and not idle.isActive())
    assert passes == [1]
