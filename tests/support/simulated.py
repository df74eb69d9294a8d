"""Recordings of the simulated structures under any conditions, without a run's ramps and checks."""

import numpy as np

from acquisition.backends.simulator import Conditions, SimulatedDevice
from acquisition.drive.waveforms import open_loop_source
from acquisition.rig import Channel, Hammer
from analysis import Recording
from shm_desktop.campaign.presets import preset_manifest

SHAKER_RIG = preset_manifest("looseness", "stack").rig
FORCE = Channel(name="Force", physical="ai7", role="input", kind="force", unit="N")
MICROPHONE = Channel(name="Microphone", physical="ai8", kind="microphone", unit="Pa")
TABLE = Channel(name="Table", physical="ai6", role="input")
MEASURED_INPUT_RIG = SHAKER_RIG.changed(channels=(*SHAKER_RIG.channels, TABLE))
PLAIN_HAMMER_RIG = SHAKER_RIG.changed(output=None, hammer=Hammer())
HAMMER_RIG = PLAIN_HAMMER_RIG.changed(channels=(*SHAKER_RIG.channels, FORCE))
TAP_SOUND_RIG = PLAIN_HAMMER_RIG.changed(channels=(MICROPHONE,))

SETTLING_SAMPLES = 4096
PRE_TRIGGER_SECONDS = 0.005


def simulated(conditions=None, seconds=10.0, seed=0, rig=SHAKER_RIG, **labels):
    """One recording, labelled as a technician would. `seed` may be a generator.

    A hammer rig ignores `seconds`, and taps until it has its number without a double hit; those
    stay in the samples, and out of `taps`. `labels` replace any field, as in `temperature=None`.
    """
    conditions, random = conditions or Conditions(), np.random.default_rng(seed)
    device = SimulatedDevice(rig, conditions, seed=int(random.integers(1 << 62)), paced=False)
    samples, taps = _tap(device, rig) if rig.hammer else (_shake(device, rig, seconds, random), ())
    loss, joint = conditions.preload_lost, f"J{conditions.joint}" if conditions.joint else ""
    fields = {
        "state": f"{joint} LS{loss / 1000:g}".strip() if loss else "BS",
        "severity": loss,
        "channels": [channel.name for channel in rig.channels],
        "input_channel": next((c.name for c in rig.channels if c.role == "input"), None),
        "taps": taps,
        "temperature": conditions.measured_temperature,
        "mounting": f"M{conditions.mounting}" if conditions.mounting else "",
        "specimen": f"S{conditions.specimen}" if conditions.specimen else "",
        "joint": joint if loss else "",
    }
    return Recording(samples, rig.rate, **fields | labels)


def _shake(device, rig, seconds, random):
    count = round(seconds * rig.rate)
    source = open_loop_source(rig.drive, rig.rate, random)
    drive = [source.piece()]
    drive += [source.piece() for _ in range((count + SETTLING_SAMPLES) // len(drive[0]))]
    device.start(np.concatenate(drive))
    device.read(SETTLING_SAMPLES)
    return device.read(count)


def _tap(device, rig):
    wanted, ring = rig.hammer.taps, rig.hammer.ring_seconds
    blocks, starts = [], []
    while len(starts) < wanted or sum(map(len, blocks)) < (starts[-1] + ring) * rig.rate + 1:
        blocks.append(device.read(4096))
        starts = [tap.seconds - PRE_TRIGGER_SECONDS for tap in device.taps if not tap.double]
        starts = starts[:wanted]
    return np.concatenate(blocks), tuple((start, start + ring) for start in starts)
