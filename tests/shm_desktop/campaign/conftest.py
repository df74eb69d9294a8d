import numpy as np
import pytest

from acquisition.rig import Channel
from shm_desktop.campaign import Campaign, Entry, Manifest
from shm_desktop.campaign.adding import streaming

RATE = 400


@pytest.fixture
def samples():
    return np.random.default_rng(0).standard_normal((3, 12 * RATE, 2)).astype(np.float32)


@pytest.fixture
def campaign(tmp_path, samples):
    """Two tight recordings and a loose one, streamed in quarter seconds."""
    campaign = Campaign.create(tmp_path / "flange", Manifest(name="Flange", operator="Shift A"))
    channels = (Channel(name="top", serial="41"), Channel(name="it's / base", unit="m/s²"))
    for (state, severity), data in zip([("BS", 0), ("BS", 0), ("LS1", 1000)], samples, strict=True):
        entry = Entry(state=state, rate=RATE, channels=channels, notes="dry", simulated=True)
        with campaign.writing(), streaming(campaign, entry, severity) as writer:
            for block in np.split(data, 48):
                writer.append(block)
            entry.complete, entry.stop_reason = True, ""
    return campaign
