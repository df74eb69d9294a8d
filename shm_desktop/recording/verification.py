"""Keeping and wording the checks of sensors against a calibrator."""

from typing import Any

from acquisition.calibrator import Verification, can_verify
from acquisition.rig import Channel, Rig
from shm_desktop.campaign import Campaign
from shm_desktop.errors import UserError
from shm_desktop.recording import library
from shm_desktop.recording.setup import change_channel, find_channel


def channels_to_verify(rig: Rig, names: tuple[str, ...] = ()) -> list[Channel]:
    """With no names, every accelerometer and microphone."""
    channels = []
    for channel in [find_channel(rig, name) for name in names] or rig.channels:
        if isinstance(channel, Channel) and can_verify(channel):
            channels.append(channel)
        elif names:
            raise UserError(f"{channel.name} is no accelerometer or microphone.")
    if not channels:
        raise UserError("The rig has no accelerometer or microphone for a calibrator to check.")
    return channels


def keep(campaign: Campaign, verification: Verification) -> None:
    """With the rig's channel, and with the sensor in the sensor list, for every other campaign.

    A simulated check is not kept: it must never clear a real sensor.
    """
    if verification.simulated:
        return
    measured = verification.channel
    result = {
        "verified": verification.day,
        "verification": verification.outcome,
        "deviation": verification.deviation,
    }
    with campaign.edit() as manifest:
        assert manifest.rig
        (channel,) = channels_to_verify(manifest.rig, (measured.name,))
        channel = channel.with_serial(measured.serial)
        channel = channel.changed(sensitivity=measured.sensitivity, **result)
        manifest.rig = change_channel(manifest.rig, channel.name, channel)
    if channel.serial:
        listed = library.find_sensor(channel.serial) or channel
        # What is checked is a sensitivity, so the result says nothing of another one.
        if channel.teds or listed.sensitivity == channel.sensitivity:
            library.save_sensor(listed.changed(**result))


def sentences(verification: Verification) -> list[str]:
    channel, calibrator = verification.channel, verification.calibrator
    said = [
        f"{channel.label} {verification.outcome}. It read {verification.rms:.4g} {channel.unit} "
        f"rms, {verification.deviation:+.1f} % from the calibrator's level; "
        f"{calibrator.tolerance:g} % is allowed."
    ]
    if verification.outcome == "failed":
        stated, found = channel.sensitivity, verification.sensitivity
        said += [
            f"That is a sensitivity of {found:.4g}, where {stated:g} is set." if found else "",
            "Check the calibrator's level and unit, the sensitivity, and that the sensor is fixed "
            "firmly. If it fails again, replace the sensor.",
        ]
    if verification.simulated:
        said.append("This was SIMULATED, so it is not kept.")
    return [sentence for sentence in said if sentence]


def document(verification: Verification) -> dict[str, Any]:
    channel = verification.channel
    return {
        "channel": channel.name,
        "serial": channel.serial,
        "outcome": verification.outcome,
        "deviation": verification.deviation,
        "rms": verification.rms,
        "unit": channel.unit,
        "sensitivity": verification.sensitivity,
        "simulated": verification.simulated,
    }
