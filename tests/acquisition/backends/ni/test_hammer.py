"""A hammer rig, which opens no output."""

import pytest

from acquisition.backends.simulator import Conditions
from shm_desktop.campaign import Campaign

SETTLED = 4.0


def tapped_recording(bench, shm_here, *events):
    bench.tapped, bench.conditions = True, Conditions(double_hits=0)
    bench.events = [(SETTLED, bench.start_tapping), *events]
    shm_here("record flange --state BS")
    assert bench.output_rate is None
    campaign = Campaign.open("flange")
    return campaign, campaign.manifest.entries[-1]


def test_an_instrumented_hammer_is_read_in_newtons(bench, shm_here):
    shm_here("rig flange device=cDAQ1")
    shm_here("hammer flange --instrumented taps=3")
    shm_here("channel flange Force sensitivity=2.25")
    campaign, entry = tapped_recording(bench, shm_here)
    assert ([bool(tap.rejected) for tap in entry.taps], entry.findings) == ([False] * 3, ())
    force = [channel.role for channel in entry.channels].index("input")
    strongest = max(tap.newtons for tap in bench.hand.taps[:3])
    assert campaign.samples(entry)[:][:, force].max() == pytest.approx(strongest, rel=0.15)


def test_a_microphone_alone_hears_a_plain_hammer(bench, shm_here):
    for name in ("A2", "A3", "R1", "R2", "R3"):
        shm_here(f"channel flange {name} --remove")
    shm_here("channel flange A1 kind=microphone sensitivity=10 range=none")
    shm_here("hammer flange --plain taps=3")
    shm_here("rig flange device=Dev1")
    bench.sensitivity = 0.01
    _, entry = tapped_recording(bench, shm_here)
    assert (sum(not tap.rejected for tap in entry.taps), entry.excluded) == (3, False)


def test_an_overload_costs_one_tap_and_not_the_recording(bench, shm_here):
    for name in ("R1", "R2", "R3"):
        shm_here(f"channel flange {name} --remove")
    shm_here("hammer flange --instrumented taps=3")
    shm_here("channel flange Force sensitivity=2.25")
    shm_here("rig flange device=Dev1")
    _, entry = tapped_recording(
        bench,
        shm_here,
        (SETTLED + 0.3, lambda: setattr(bench, "sensitivity", 3.0)),
        (SETTLED + 1.35, lambda: setattr(bench, "sensitivity", 0.1)),
    )
    assert [tap.rejected for tap in entry.taps if tap.rejected] == ["overloaded"]
    assert (entry.complete, entry.excluded, len(entry.taps)) == (True, False, 4)
