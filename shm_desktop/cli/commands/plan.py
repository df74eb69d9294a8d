"""A campaign's details, plan and cleansing."""

from pathlib import Path
from typing import Any

import click

from shm_desktop.cli.common import campaign_argument, given, json_option, show


@click.command("set")
@campaign_argument
@click.option("--name")
@click.option("--specimen")
@click.option("--operator")
@click.option("--notes")
@click.option("--baseline", "chosen_baseline", help='The baseline state; "" chooses it by rule.')
@click.option("--seconds", type=float, help="The planned length of each recording.")
@click.option("--severity-unit", help="The unit of the states' severities.")
@click.option("--nominal-preload", type=float, metavar="N", help="That of a tight joint.")
@click.option("--bolt", "bolt_diameter", metavar="SIZE", help="Its diameter in mm, or such as M12.")
@click.option("--nut-factor", type=float, metavar="K", help="Torque = K × diameter × preload.")
@click.option("--acceptance", metavar="X", help='The largest severity that passes; "" for none.')
@click.option("--laboratory", metavar="NAME", help="Printed on certificates.")
@click.option("--job", metavar="NUMBER", help="Printed on certificates.")
@click.option("--logo", metavar="FILE", help='The laboratory\'s, as PNG or JPEG; "" for none.')
@click.option("--photo", metavar="FILE", help='Of the set-up, as PNG or JPEG; "" for none.')
@click.option("--mountings", type=int, help="Planned for the baseline. 1 is a plan for the bench.")
@click.option(
    "--temperatures", metavar="A,B", help='Those that the plan visits, in °C; "" for none.'
)
@json_option
def set_campaign(folder: Path, as_json: bool, **details: Any) -> None:
    """Change a campaign's details or its baseline. CAMPAIGN may be a .shmref file."""
    from shm_desktop.campaign.editing import set_details
    from shm_desktop.inspection.attachments import PICTURES, set_picture
    from shm_desktop.inspection.field import open_for_assessment
    from shm_desktop.report.campaign_tables import campaign_document, details_table

    campaign, details = open_for_assessment(folder), given(details)
    for picture in PICTURES:
        if picture in details:
            set_picture(campaign, picture, details.pop(picture) or None)
    if details.get("acceptance") == "":
        details["acceptance"] = None
    if details:
        set_details(campaign, **details)
    show(as_json, campaign_document(campaign.manifest), details_table(campaign.manifest))


@click.command()
@campaign_argument
@json_option
def plan(folder: Path, as_json: bool) -> None:
    """Say what to do to the structure, and what to record next."""
    from shm_desktop.campaign import Campaign
    from shm_desktop.recording.plan import next_visit, plan_steps
    from shm_desktop.report.campaign_tables import states_table

    manifest = Campaign.open(folder).manifest
    left = sum(step.remaining for step in plan_steps(manifest))
    visit, step, words = next_visit(manifest), None, "Every planned recording is made."
    if visit:
        name, where = visit.state.name, f", {visit.place}" * bool(visit.place)
        keys = ("count", "instruction", "mounting", "temperature")
        step = {"state": name} | {key: getattr(visit, key) for key in keys}
        words = (
            f"Next: {name}{where}. {visit.instruction}\n"
            f"Then run `shm record` with --next, which makes {visit.count} of the {left} "
            "recordings left."
        )
    show(as_json, {"next": step, "remaining": left}, states_table(manifest), "", words)


@click.command()
@campaign_argument
@click.argument("state_name", metavar="NAME")
@click.option("--severity", type=float, help="Its physical size, in the campaign's unit.")
@click.option("--no-severity", is_flag=True, help="It has no known size.")
@click.option("--repeats", type=int, help="How many recordings to plan.")
@click.option("--instruction", help="What the technician does to reach it.")
@click.option("--joint", metavar="NAME", help="Which joint it loosens.")
@click.option("--rename", "name", metavar="NEW")
@click.option("--remove", is_flag=True, help="Take a state with no recordings out of the plan.")
@json_option
def state(
    folder: Path, state_name: str, no_severity: bool, remove: bool, as_json: bool, **fields: Any
) -> None:
    """Add, change or remove a state of the plan."""
    from shm_desktop.campaign import Campaign
    from shm_desktop.campaign.editing import remove_state, set_state
    from shm_desktop.report.campaign_tables import campaign_document, states_table

    campaign = Campaign.open(folder)
    if remove:
        remove_state(campaign, state_name)
    else:
        set_state(
            campaign, state_name, **given(fields) | ({"severity": None} if no_severity else {})
        )
    show(as_json, campaign_document(campaign.manifest), states_table(campaign.manifest))


@click.command()
@campaign_argument
@click.option("--high-pass", "high_pass_hz", type=float, metavar="HZ")
@click.option("--low-pass", "low_pass_hz", type=float, metavar="HZ")
@click.option("--notch", "notch_hz", type=float, metavar="HZ", help="The mains frequency.")
@click.option("--decimate", type=int, metavar="FACTOR")
@click.option("--omit-channel", "omit_channels", multiple=True, help="Repeat it for more channels.")
@click.option("--reset", is_flag=True, help="Start from no cleansing.")
@json_option
def cleanse(folder: Path, reset: bool, as_json: bool, **settings: Any) -> None:
    """Set the filters that analyses apply. The stored samples stay as they are."""
    from analysis.cleansing import Cleansing
    from shm_desktop.campaign import Campaign
    from shm_desktop.campaign.editing import set_details
    from shm_desktop.report.campaign_tables import details_table

    campaign = Campaign.open(folder)
    if reset or given(settings):
        current = {} if reset else campaign.manifest.cleansing.model_dump()
        set_details(campaign, cleansing=Cleansing(**current | given(settings)))
    show(as_json, {"cleansing": campaign.manifest.cleansing}, details_table(campaign.manifest))
