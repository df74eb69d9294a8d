"""A campaign's rig, channels and drive; saved rigs; and the sensor list."""

from datetime import date
from pathlib import Path

import click

from shm_desktop.cli.common import campaign_argument, json_option, show


def _by_name(_context: object, _parameter: object, pairs: tuple[str, ...]) -> dict[str, str]:
    for pair in pairs:
        if "=" not in pair:
            raise click.BadParameter(f"{pair} has no value. Write SETTING=VALUE.")
    return {name.lower(): text for name, text in (pair.split("=", 1) for pair in pairs)}


settings_argument = click.argument(
    "texts", metavar="[SETTING=VALUE]...", nargs=-1, callback=_by_name
)


@click.command()
@campaign_argument
@settings_argument
@click.option("--load", metavar="NAME", help="Start from a saved rig; see `shm rigs`.")
@click.option("--save", metavar="NAME", help="Save the rig for other campaigns.")
@json_option
def rig(
    folder: Path, texts: dict[str, str], load: str | None, save: str | None, as_json: bool
) -> None:
    """Show the campaign's rig, or set its device, rate and output.

    Setting the device gives each channel one of its terminals. For a rig that does not drive,
    set output=none.
    """
    from acquisition.sensor import calibration_notices
    from shm_desktop.campaign import Campaign
    from shm_desktop.recording import library, rig_tables, setup
    from shm_desktop.recording.hammer import hammer_summary
    from shm_desktop.recording.record import campaign_rig

    campaign = Campaign.open(folder)
    if load:
        current = library.saved_rig(load)
    elif texts and campaign.manifest.rig is None and campaign.manifest.recordings:
        current = setup.rig_like(campaign.manifest.recordings[0])
    else:
        current = campaign_rig(campaign.manifest)
    changes = bool(load or texts)
    current = setup.with_text(current, texts)
    if texts.pop("device", None):
        current = setup.with_text(setup.rig_on_device(current, current.device), texts)
    if changes:
        setup.set_rig(campaign, current)
    if save:
        library.save_rig(save, current)
    drive = f"Drive: {current.drive.summary}." if current.output else "The rig does not drive."
    if current.hammer:
        drive = hammer_summary(current)
    table = rig_tables.settings_table("Rig", current, ["device", "rate", "output"])
    slow = [rig_tables.slow_channels_table(current)] if current.slow_channels else []
    notices = calibration_notices(current.sensors, date.today())
    channels = rig_tables.channels_table(current)
    show(as_json, current.model_dump(), table, channels, *slow, "", drive, *notices)


@click.command()
@campaign_argument
@click.argument("name")
@settings_argument
@click.option("--add", is_flag=True, help="Add the channel, on the first free terminal.")
@click.option("--remove", is_flag=True, help="Remove the channel.")
@click.option("--read-teds", is_flag=True, help="Read its sensitivity and serial number now.")
@click.option("--read", is_flag=True, help="Read a thermometer or a load washer now.")
@json_option
def channel(
    folder: Path,
    name: str,
    texts: dict[str, str],
    add: bool,
    remove: bool,
    read_teds: bool,
    read: bool,
    as_json: bool,
) -> None:
    """Show or set one channel: its terminal, sensor and limits.

    For example: shm channel flange A1 serial=12345 warning=15 abort=30

    Add a slow channel with kind=thermocouple, kind=rtd or kind="load washer". Each recording then
    gets its temperature or its preload.
    """
    from acquisition.opening import read_slow_channels
    from acquisition.rig import Channel
    from acquisition.slow import KIND_FIELDS
    from shm_desktop.campaign import Campaign
    from shm_desktop.recording import rig_tables, setup
    from shm_desktop.recording.record import campaign_rig

    campaign = Campaign.open(folder)
    current = campaign_rig(campaign.manifest)
    if remove:
        current = setup.remove_channel(current, name)
        setup.set_rig(campaign, current)
        show(as_json, current.model_dump(), rig_tables.channels_table(current))
        return
    if add and (kind := texts.get("kind", "").strip()) in KIND_FIELDS:
        current = setup.add_slow_channel(current, name, kind, setup.discover())
    elif add:
        current = setup.add_channel(current, name, setup.discover())
    changed = setup.with_text(setup.find_channel(current, name), texts)
    if read if isinstance(changed, Channel) else read_teds:
        raise click.UsageError("--read is for a slow channel, and --read-teds for the others.")
    if read_teds and isinstance(changed, Channel):
        changed = setup.read_teds(current, changed)
    if add or texts or read_teds:
        setup.set_rig(campaign, setup.change_channel(current, name, changed))
    document, lines = changed.model_dump(), []
    if read:
        readings = read_slow_channels(current.changed(slow_channels=[changed]))
        if readings.findings:
            raise click.ClickException(readings.findings[0].message)
        document |= {"temperature": readings.temperature, "preload": readings.preload}
        lines = ["", *readings.sentences(), *["SIMULATED."] * current.simulated]
    show(as_json, document, rig_tables.channel_table(changed), *lines)


@click.command()
@campaign_argument
@settings_argument
@json_option
def drive(folder: Path, texts: dict[str, str], as_json: bool) -> None:
    """Show or set the drive: its waveform, level, limit and closed loop.

    For example: shm drive flange waveform=sweep low_hz=20 level=0.1
    """
    from shm_desktop.campaign import Campaign
    from shm_desktop.recording import rig_tables, setup
    from shm_desktop.recording.record import campaign_rig

    campaign = Campaign.open(folder)
    current = campaign_rig(campaign.manifest)
    changed = setup.with_text(current.drive, texts)
    if texts:
        setup.set_rig(campaign, current.changed(drive=changed))
    show(
        as_json,
        changed.model_dump(),
        rig_tables.settings_table(f"Drive: {changed.summary}", changed),
    )


@click.command()
@click.option("--delete", metavar="NAME", help="Delete this saved rig.")
@json_option
def rigs(delete: str | None, as_json: bool) -> None:
    """List the saved rigs."""
    from shm_desktop.recording import library, rig_tables

    if delete:
        library.delete_rig(delete)
    saved = library.saved_rigs()
    document = {"rigs": {name: each.model_dump() for name, each in saved.items()}}
    show(as_json, document, rig_tables.rigs_table(saved))


@click.command()
@click.argument("serial", required=False)
@settings_argument
@click.option("--delete", is_flag=True, help="Take the sensor off the list.")
@json_option
def sensors(serial: str | None, texts: dict[str, str], delete: bool, as_json: bool) -> None:
    """List the lab's sensors, or add or change the one with this serial number.

    For example: shm sensors 12345 sensitivity=101.3 calibrated=2026-03-31
    """
    from acquisition.sensor import Sensor, calibration_notices
    from shm_desktop.recording import library, rig_tables, setup

    if (delete and not serial) or "=" in (serial or ""):
        raise click.UsageError("Give the sensor's serial number first.")
    if serial and delete:
        library.delete_sensor(serial)
    elif serial and texts:
        known = library.find_sensor(serial) or Sensor(serial=serial)
        library.save_sensor(setup.with_text(known, texts))
    listed = library.sensor_list()
    show(
        as_json,
        {"sensors": [each.model_dump() for each in listed]},
        rig_tables.sensors_table(listed),
        *calibration_notices(listed, date.today()),
    )
