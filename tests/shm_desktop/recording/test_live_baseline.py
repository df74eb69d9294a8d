import pytest

from acquisition.backends.simulator import Conditions
from shm_desktop.campaign.presets import new_campaign
from shm_desktop.recording.live_baseline import live_baseline
from shm_desktop.recording.record import prepare_run, record
from tests.support.simulated import simulated


def recorded(folder, preset, state, count, seed, rig=None):
    campaign = new_campaign(folder, preset, rig=rig)
    for number in range(count):
        run = prepare_run(campaign.manifest.rig, 8, fast=True, seed=10 * seed + number)
        record(campaign, run, state)
    return campaign


@pytest.mark.parametrize("seed", range(4))
def test_a_sound_repeat_of_the_damage_preset_never_reads_zero(tmp_path, seed):
    campaign = recorded(tmp_path / "c", "damage", "undamaged", 6, seed)
    rig, baseline = campaign.manifest.rig, live_baseline(campaign)

    def looks(conditions):
        samples = simulated(conditions, 20, seed, rig).samples
        ends = range(512, len(samples), 512)
        return [baseline.health_index(rig, 512, samples[:end][-2048:]) for end in ends]

    sound = looks(Conditions())
    assert sound[:3] == [None] * 3
    assert min(sound[3:]) > 0.6
    assert max(looks(Conditions(bumper=True))[3:]) < sum(sound[3:]) / len(sound[3:])


def test_too_little_baseline_gives_no_index(tmp_path):
    baseline = live_baseline(recorded(tmp_path / "c", "damage", "undamaged", 1, 0))
    assert baseline.model is None
