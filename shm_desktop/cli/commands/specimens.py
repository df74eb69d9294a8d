"""The list of specimens, and one specimen's own history."""

from dataclasses import asdict
from pathlib import Path

import click

from shm_desktop.cli.common import campaign_argument, json_option, show


@click.command()
@campaign_argument
@click.option(
    "--import",
    "listing",
    metavar="FILE",
    type=click.Path(path_type=Path, dir_okay=False),
    help="A spreadsheet or CSV file, with columns headed Serial, Place and Notes.",
)
@json_option
def specimens(folder: Path, listing: Path | None, as_json: bool) -> None:
    """List the specimens with their latest results, or import a list of them."""
    from shm_desktop.inspection.field import open_for_assessment
    from shm_desktop.inspection.listings import specimens_table
    from shm_desktop.inspection.specimen_list import import_specimens
    from shm_desktop.inspection.standing import specimen_results

    campaign = open_for_assessment(folder)
    listed = import_specimens(campaign, listing) if listing else None
    results = specimen_results(campaign)
    documents = [
        asdict(each.specimen)
        | {
            "enrolled": each.enrolment and each.enrolment.time,
            "assessment": each.result and each.result.id,
            "outcome": each.result and each.result.outcome,
        }
        for each in results
    ]
    notices = listed.notices if listed else []
    said = [listed.sentence, *(f"Note: {notice}" for notice in notices)] if listed else []
    show(as_json, {"specimens": documents, "notices": notices}, specimens_table(results), *said)


@click.command()
@campaign_argument
@click.argument("serial")
@click.option("--place", help="Where it is. This adds a specimen that is not listed.")
@click.option("--notes")
@click.option("--remove", is_flag=True, help="Take it off the list. Its assessments stay.")
@json_option
def specimen(
    folder: Path, serial: str, place: str | None, notes: str | None, remove: bool, as_json: bool
) -> None:
    """Show one specimen's history and trend, or change its place and notes."""
    from shm_desktop.inspection import specimens as listed
    from shm_desktop.inspection.field import open_for_assessment
    from shm_desktop.inspection.history import filtered, read_history
    from shm_desktop.inspection.listings import assessments_table
    from shm_desktop.inspection.trend import specimen_trend
    from shm_desktop.inspection.views import assessment_document

    campaign = open_for_assessment(folder)
    if remove:
        listed.remove_specimen(campaign, serial)
        show(as_json, {"removed": serial}, f"{serial} is off the list.")
        return
    if (place, notes) != (None, None):
        listed.set_specimen(campaign, serial, place=place, notes=notes)
    history = read_history(campaign)
    found, own = listed.find_specimen(campaign, serial), filtered(history, specimen=serial)
    if not (found or own):
        raise click.ClickException(f"There is no specimen {serial}. `shm specimens` lists them.")
    found = found or listed.Specimen(own[-1].specimen)
    trend = specimen_trend(history, serial, campaign.manifest.acceptance)
    document = asdict(found) | {
        "assessments": [assessment_document(record) for record in own],
        "trend": {"finding": trend.sentence, "reaches": trend.reaches, "earliest": trend.earliest},
    }
    title = " · ".join(filter(None, [found.serial, found.place, found.notes]))
    show(as_json, document, title, assessments_table(history, only=own), "", trend.sentence)
