"""Creating a campaign, and seeing what it holds."""

from pathlib import Path

import click

from shm_desktop.cli.common import campaign_argument, json_option, progress_bar, show


@click.command()
@campaign_argument
@click.option(
    "--seed", default=0, type=click.IntRange(0), help="The same seed gives the same data."
)
@json_option
def demo(folder: Path, seed: int, as_json: bool) -> None:
    """Create a finished looseness campaign on the simulator."""
    from shm_desktop.recording.demo import create_demo
    from shm_desktop.report.campaign_tables import campaign_document, states_table

    with progress_bar() as progress:
        manifest = create_demo(folder, seed, progress).manifest
    created = f"Created {folder}, with SIMULATED recordings."
    show(as_json, campaign_document(manifest), created, states_table(manifest))


@click.command()
@campaign_argument
@click.option("--preset", type=click.Choice(["looseness", "hammer", "damage"]), default="looseness")
@click.option(
    "--plan",
    type=click.Choice(["site", "bench"]),
    default="site",
    help="For a verdict on site, the sensors are put on again and other temperatures visited. "
    "The bench's plan is quicker, and records back to back.",
)
@click.option("--rig", metavar="NAME", help="A saved rig, in place of the preset's simulator.")
@click.option("--specimen", default="", help="What is being tested.")
@click.option("--operator", default="", help="Who is testing it.")
@json_option
def new(
    folder: Path,
    preset: str,
    plan: str,
    rig: str | None,
    specimen: str,
    operator: str,
    as_json: bool,
) -> None:
    """Create an empty campaign."""
    from shm_desktop.campaign.presets import new_campaign
    from shm_desktop.recording.library import saved_rig
    from shm_desktop.report.campaign_tables import campaign_document, states_table

    chosen = saved_rig(rig) if rig else None
    manifest = new_campaign(
        folder, preset, rig=chosen, specimen=specimen, operator=operator, for_site=plan == "site"
    ).manifest
    created = f"Created {folder}. `shm plan` says what to do next."
    show(as_json, campaign_document(manifest), created, states_table(manifest))


@click.command("list")
@campaign_argument
@json_option
def list_campaign(folder: Path, as_json: bool) -> None:
    """List the states and recordings."""
    from shm_desktop.campaign import Campaign
    from shm_desktop.report.campaign_tables import campaign_document, recordings_table, states_table

    manifest = Campaign.open(folder).manifest
    recordings = recordings_table(manifest.recordings, annotated=True, states=manifest.states)
    show(as_json, campaign_document(manifest), manifest.name, states_table(manifest), recordings)
