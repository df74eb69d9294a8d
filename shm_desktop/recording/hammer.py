"""Changing a rig between a shaker and a hammer."""

from typing import Literal, get_args

from acquisition.discovery import Discovery, discover, rig_on_device, simulators
from acquisition.rig import Channel, Hammer, Rig
from shm_desktop.errors import UserError

Excitation = Literal["shaker", "instrumented hammer", "plain hammer"]
EXCITATIONS: tuple[Excitation, ...] = get_args(Excitation)


def excitation(rig: Rig) -> Excitation:
    """`shaker` also stands for a rig that drives nothing."""
    if rig.hammer is None:
        return "shaker"
    measured = any(channel.role == "input" for channel in rig.channels)
    return "instrumented hammer" if measured else "plain hammer"


def with_excitation(rig: Rig, wanted: Excitation) -> Rig:
    """The input channel measured the old excitation, so it goes with it."""
    if wanted == excitation(rig):
        return rig
    responses = [channel for channel in rig.channels if channel.role == "response"]
    if not responses:
        raise UserError("The rig has only an input channel. Add a response first.")
    hammer = rig.hammer or Hammer()
    if wanted == "plain hammer":
        return rig.changed(channels=responses, output=None, hammer=hammer)
    discovery = Discovery(devices=simulators()) if rig.simulated else discover()
    if wanted == "shaker":
        shaken = rig.changed(
            channels=responses, hammer=None, output=Rig.model_fields["output"].default
        )
        return rig_on_device(shaken, rig.device, discovery)
    old = next((channel for channel in rig.channels if channel.role == "input"), None)
    if old and old.kind == "force":
        return rig.changed(output=None, hammer=hammer)
    used = {channel.physical for channel in responses}
    free = [terminal for terminal in discovery.device(rig.device).inputs if terminal not in used]
    if not free:
        raise UserError(
            f"{rig.device} has no free input for the hammer's force. Remove a channel, or use a "
            "plain hammer."
        )
    force = Channel(name="Force", role="input", kind="force", unit="N", physical=free[0])
    return rig.changed(channels=[*responses, force], output=None, hammer=hammer)


def hammer_summary(rig: Rig) -> str:
    """Such as `Plain hammer: 5 taps, followed for 0.4 s each.`"""
    assert rig.hammer
    return f"{excitation(rig).capitalize()}: {rig.hammer.summary}."
