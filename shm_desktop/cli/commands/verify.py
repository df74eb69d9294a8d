"""Checking sensors against a hand-held calibrator."""

from pathlib import Path
from typing import Any

import click

from shm_desktop.cli.common import campaign_argument, given, json_option, show
from shm_desktop.cli.driving import device_option, fast_option

UNITS = ("g rms", "g peak", "m/s2 rms", "m/s2 peak", "dB")


@click.command()
@campaign_argument
@click.argument("names", metavar="[CHANNEL]...", nargs=-1)
@click.option("--level", type=float, help="The calibrator's level: 1, or 94 for a microphone.")
@click.option(
    "--unit", type=click.Choice(UNITS), help="Of the level: g rms, or dB for a microphone."
)
@click.option("--frequency", type=float, metavar="HZ", help="159.2, or 1000 for a microphone.")
@click.option("--tolerance", type=float, metavar="PERCENT", help="How far it may be off: 5.")
@device_option
@fast_option
@json_option
def verify(
    folder: Path,
    names: tuple[str, ...],
    device: str | None,
    fast: bool,
    as_json: bool,
    **stated: Any,
) -> None:
    """Check sensors against a hand-held calibrator. No shaker moves.

    It names each sensor in turn, and listens for a minute until the calibrator's tone is steady.
    With no CHANNEL, it checks every accelerometer and microphone.
    """
    from acquisition.calibrator import CalibratorCheck, instruction, usual_calibrator
    from acquisition.errors import AcquisitionError
    from shm_desktop.inspection.field import open_for_assessment
    from shm_desktop.recording import verification
    from shm_desktop.recording.record import campaign_rig

    campaign = open_for_assessment(folder)
    rig = campaign_rig(campaign.manifest, device)
    stated["unit"] = stated["unit"] and stated["unit"].replace("s2", "s²")
    plan = [
        (channel, usual_calibrator(channel).changed(**given(stated)))
        for channel in verification.channels_to_verify(rig, names)
    ]
    for channel, calibrator in plan:
        calibrator.rms(channel)  # A level that does not suit is refused before any sensor is moved.
    done, unchecked = [], []
    for channel, calibrator in plan:
        check = CalibratorCheck(rig, channel, calibrator, paced=not fast)
        click.echo(instruction(channel), err=True)
        try:
            result = check.listen()
        except AcquisitionError as error:
            unchecked.append(channel.name)
            click.echo(error, err=True)
            continue
        verification.keep(campaign, result)
        done.append(verification.document(result))
        click.echo(" ".join(verification.sentences(result)), err=as_json)
    show(as_json, {"verifications": done, "unchecked": unchecked})
    if unchecked:
        raise click.ClickException(f"Not checked: {', '.join(unchecked)}.")
