"""Relabelling, deleting and restoring recordings."""

from pathlib import Path
from typing import Any

import click

from shm_desktop.cli.common import campaign_argument, given, json_option, show

recordings_argument = click.argument("recording_ids", metavar="ID...", nargs=-1, required=True)


@click.command()
@campaign_argument
@recordings_argument
@click.option("--state", help="Move them to this state. An assessed measurement can join one too.")
@click.option("--notes")
@click.option("--operator")
@click.option("--torque", type=float, help="As measured, in N m.")
@click.option("--preload", type=float, help="As measured, in N.")
@click.option("--temperature", type=float, help="In degrees Celsius.")
@click.option("--mounting", metavar="NAME", help="One name for sensors that were left untouched.")
@click.option(
    "--specimen", metavar="NAME", help='Which one of a series; "" is the campaign\'s own.'
)
@click.option("--joint", metavar="NAME", help="Which joint their state loosens.")
@click.option("--exclude/--include", "excluded", default=None, help="In the analyses.")
@click.option(
    "--omit",
    type=(float, float),
    multiple=True,
    metavar="FROM TO",
    help="Leave these seconds out of the analyses. Repeat it for more spans.",
)
@click.option("--clear", type=click.Choice(["torque", "preload", "temperature"]), multiple=True)
@click.option("--omit-nothing", is_flag=True, help="Use the whole recording again.")
@json_option
def edit(
    folder: Path,
    recording_ids: tuple[str, ...],
    clear: tuple[str, ...],
    omit_nothing: bool,
    as_json: bool,
    **labels: Any,
) -> None:
    """Relabel, annotate or exclude recordings."""
    emptied: dict[str, Any] = dict.fromkeys(clear) | ({"omit": ()} if omit_nothing else {})
    _edit(folder, recording_ids, as_json, given(labels) | emptied)


@click.command()
@campaign_argument
@recordings_argument
@json_option
def delete(folder: Path, recording_ids: tuple[str, ...], as_json: bool) -> None:
    """Delete recordings; `shm restore` brings them back."""
    _edit(folder, recording_ids, as_json, {"deleted": True})


@click.command()
@campaign_argument
@recordings_argument
@json_option
def restore(folder: Path, recording_ids: tuple[str, ...], as_json: bool) -> None:
    """Bring back deleted recordings."""
    _edit(folder, recording_ids, as_json, {"deleted": False})


@click.command()
@campaign_argument
@json_option
def history(folder: Path, as_json: bool) -> None:
    """Show the audit trail of changes to recordings."""
    from shm_desktop.campaign import Campaign
    from shm_desktop.report.campaign_tables import history_table

    manifest = Campaign.open(folder).manifest
    show(as_json, {"history": manifest.history}, history_table(manifest))


def _edit(
    folder: Path, recording_ids: tuple[str, ...], as_json: bool, labels: dict[str, Any]
) -> None:
    from shm_desktop.campaign import Campaign
    from shm_desktop.campaign.editing import edit_recordings
    from shm_desktop.report.campaign_tables import recordings_table

    if not labels:
        raise click.UsageError("Say what to change, such as --state or --notes.")
    campaign = Campaign.open(folder)
    changes = edit_recordings(campaign, recording_ids, **labels)
    entries = [campaign.manifest.entry(recording_id) for recording_id in recording_ids]
    table = recordings_table(entries, annotated=True, states=campaign.manifest.states)
    show(as_json, {"changes": changes}, table)
