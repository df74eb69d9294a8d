import numpy as np
import pytest

from acquisition.backends.simulator import Conditions
from acquisition.opening import open_run
from acquisition.taps import run as tap_run
from tests.support.simulated import HAMMER_RIG, PLAIN_HAMMER_RIG, TAP_SOUND_RIG


def opened(rig, seed=0, **conditions):
    return open_run(rig, 1.0, conditions=Conditions(**conditions), paced=False, seed=seed)


def execute(run):
    blocks = []
    return run.execute(blocks.append), np.concatenate(blocks)


@pytest.mark.parametrize("rig", [HAMMER_RIG, PLAIN_HAMMER_RIG, TAP_SOUND_RIG])
def test_a_run_ends_by_itself_with_its_taps(rig):
    run = opened(rig, double_hits=0)
    outcome, samples = execute(run)
    assert (outcome.ending, outcome.findings) == ("finished", ())
    assert [step.count for step in run.history] == [f"{n} of 5" for n in range(6)]
    for tap, ring_down in zip(run.progress.taps, run.progress.ring_downs, strict=True):
        assert tap.stop - tap.start == round(0.4 * rig.rate)
        assert np.array_equal(samples[tap.start : tap.stop], ring_down)


def test_just_the_taps_that_bounced_are_rejected():
    run = opened(HAMMER_RIG, double_hits=0.5)
    execute(run)
    before = run.live.total / HAMMER_RIG.rate - run.measured_seconds
    struck = [tap for tap in run.device.taps if tap.seconds > before][: len(run.progress.taps)]
    assert any(tap.double for tap in struck)
    assert [tap.rejected for tap in run.progress.taps] == ["double" * tap.double for tap in struck]


@pytest.mark.parametrize("limit", ["range", "abort"])
def test_an_overload_spoils_that_tap_and_not_the_recording(limit):
    *responses, force = HAMMER_RIG.channels
    rig = HAMMER_RIG.changed(channels=[*responses, force.changed(**{limit: 80})])
    run = opened(rig, double_hits=0)
    outcome, samples = execute(run)
    assert (outcome.ending, outcome.findings, run.progress.accepted) == ("finished", (), 5)
    peaks = [np.abs(samples[tap.start : tap.stop, -1]).max() for tap in run.progress.taps]
    assert max(peaks) > 79
    assert [tap.rejected for tap in run.progress.taps] == [
        "overloaded" * bool(peak > 79) for peak in peaks
    ]


def test_a_tap_that_is_taken_back_is_replaced():
    run = opened(HAMMER_RIG, double_hits=0)
    run.on_block = lambda: len(run.history) == 3 and run.take_back()
    execute(run)
    assert [tap.rejected for tap in run.progress.taps] == ["", "taken back", "", "", "", ""]
    assert run.history[3].sentence == "Taken back. Tap again."


@pytest.mark.parametrize("fault", ["flat", "fallen off"])
def test_a_sensor_that_does_not_ring_fails_the_recording(fault):
    outcome, _ = execute(opened(HAMMER_RIG, fault=fault, fault_channel=2))
    assert [(each.kind, each.channel, each.failed) for each in outcome.findings] == [
        ("dead", "A3", True)
    ]


def test_a_run_with_no_good_tap_stops_and_says_why(monkeypatch):
    monkeypatch.setattr(tap_run, "PATIENCE_SECONDS", 4.0)
    outcome, _ = execute(opened(HAMMER_RIG, double_hits=1))
    assert outcome.ending == "stopped"
    assert outcome.reason == "No good tap came for 4 s. The last was rejected: double."
