import numpy as np
import pytest

from acquisition.backends.simulator import Conditions, SimulatedDevice
from acquisition.run import Run


def findings_of(rig, conditions=None, seconds=3.0, spoil=None, **options):
    """`spoil(signal, seconds)` changes the second channel in place."""
    device = SimulatedDevice(rig, conditions, seed=0, paced=False)
    read, run = device.read, Run(device, rig, seconds, seed=0, **options)

    def spoilt(samples):
        block = read(samples)
        spoil(block[:, 1], (run.live.total + np.arange(samples)) / rig.rate)
        return block

    if spoil:
        device.read = spoilt
    outcome = run.execute(lambda block: None)
    return [(found.kind, found.channel, found.failed) for found in outcome.findings], run


@pytest.mark.parametrize("preset", ["rig", "chain_rig"])
@pytest.mark.parametrize(
    "drive",
    [
        {},
        {"level": 0.02},
        {"low_hz": 45, "high_hz": 65},
        {"waveform": "burst", "burst_seconds": 3, "burst_fraction": 0.1},
        {"waveform": "sweep"},
        *({"waveform": "sine", "sine_hz": hertz} for hertz in (5, 50, 60, 128, 190)),
        None,
    ],
    ids=str,
)
def test_a_sound_rig_has_no_findings(request, preset, drive):
    rig = request.getfixturevalue(preset)
    rig = (
        rig.changed(output=None) if drive is None else rig.changed(drive=rig.drive.changed(**drive))
    )
    assert findings_of(rig, Conditions(bumper=True), 5.3)[0] == []


@pytest.mark.parametrize("preset", ["rig", "chain_rig"])
@pytest.mark.parametrize(
    ("fault", "kind"),
    [
        ("flat", "dead"),
        ("fallen off", "dead"),
        ("clipped", "clipped"),
        ("shaker off", "no response"),
    ],
)
def test_a_fault_is_found_before_anything_is_measured(request, preset, fault, kind):
    rig = request.getfixturevalue(preset)
    found, run = findings_of(rig, Conditions(fault=fault, fault_channel=1), stop_if_unfit=True)
    assert found == [(kind, None if fault == "shaker off" else rig.channels[1].name, True)]
    assert run.measured_seconds == 0


@pytest.mark.parametrize("waveform", ["random", "burst", "sweep"])
@pytest.mark.parametrize(("fault", "kind"), [("fallen off", "dead"), ("shaker off", "no response")])
def test_a_fault_is_found_during_a_recording(rig, waveform, fault, kind):
    rig = rig.changed(drive={"waveform": waveform, "sweep_seconds": 2})
    device = SimulatedDevice(rig, seed=0, paced=False)
    run = Run(device, rig, rig.whole_cycles(5), seed=0)
    outcome = run.execute(
        lambda block: (
            device.set_conditions(Conditions(fault=fault)) if run.measured_seconds < 0.5 else None
        )
    )
    assert [found.kind for found in outcome.findings] == [kind]


def hum(hertz, size, since=0):
    return lambda signal, t: np.add(
        signal, size * (t > since) * np.sin(2 * np.pi * hertz * t), out=signal
    )


@pytest.mark.parametrize(
    ("spoil", "expected"),
    [
        (hum(50.05, 4), [("mains hum", "A2", True)]),
        (hum(180, 4), [("mains hum", "A2", True)]),
        (hum(60, 4, since=2), [("mains hum", "A2", False)]),
        (hum(50, 0.1), []),
        (lambda signal, t: np.add(signal, 8 * (t > 3), out=signal), [("unsettled", "A2", True)]),
        (lambda signal, t: np.add(signal, 0.3, out=signal), []),
        (lambda signal, t: np.copyto(signal, np.round(signal, 0)), []),
    ],
)
def test_hum_and_offsets_are_found_only_when_they_matter(rig, spoil, expected):
    assert findings_of(rig, seconds=5, spoil=spoil)[0] == expected


def test_an_offset_that_keeps_drifting_is_unsettled(rig, monkeypatch):
    monkeypatch.setattr("acquisition.loop.SETTLING_TIMEOUT_SECONDS", 2)
    found, _ = findings_of(
        rig, spoil=lambda signal, t: np.add(signal, 20 - t, out=signal), stop_if_unfit=True
    )
    assert found == [("unsettled", "A2", True)]


def test_with_no_drive_a_quiet_channel_is_only_a_warning(rig):
    found, _ = findings_of(
        rig.changed(output=None), Conditions(fault="fallen off", fault_channel=1)
    )
    assert found == [("dead", "A2", False)]


def test_warning_and_clip_lights_latch(rig):
    first, second, *rest = rig.channels
    rig = rig.changed(channels=[first.changed(warning=1), second.changed(range=2), *rest])
    found, run = findings_of(rig)
    assert sorted(found) == [("clipped", "A2", True), ("warning", "A1", False)]
    lights = [(level.warned, level.clipped) for level in run.levels[:3]]
    assert lights == [(True, False), (True, True), (False, False)]
    assert run.levels[0].peak < 0.5
