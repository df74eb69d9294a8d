"""The verdict's settings, and past verdicts."""

from pathlib import Path

import click

from shm_desktop.cli.common import campaign_argument, given, json_option, show


@click.command()
@campaign_argument
@click.option("--false-alarm-rate", type=float, help="0.01 by default.")
@click.option("--drive-level", "drive_level_db", type=float, metavar="DB")
@click.option("--drive-slope", "drive_slope_db", type=float, metavar="DB")
@click.option("--stiffness", "stiffness_percent", type=float, metavar="PERCENT")
@click.option("--sensor-gain", "sensor_gain_percent", type=float, metavar="PERCENT")
@json_option
def tolerances(folder: Path, as_json: bool, **settings: float | None) -> None:
    """Show or set the false-alarm rate, and how much another day may differ from the baseline's."""
    from analysis.verdict import VerdictSettings
    from shm_desktop.inspection.field import open_for_assessment
    from shm_desktop.inspection.reference import set_verdict_settings
    from shm_desktop.results import Table

    campaign = open_for_assessment(folder)
    set_verdict_settings(campaign, **given(settings))
    current = VerdictSettings(**campaign.manifest.verdict_settings)
    rows = [
        [field.title, getattr(current, name)] for name, field in type(current).model_fields.items()
    ]
    table = Table(
        key="tolerances", title="Verdict settings", columns=["Setting", "Value"], rows=rows
    )
    show(as_json, current.model_dump(), table)


@click.command()
@campaign_argument
@click.option("--specimen", metavar="SERIAL", help="Only this specimen's.")
@click.option("--round", "round_name", metavar="NAME", help="Only this round's.")
@click.option("--find", default="", metavar="TEXT", help="Part of a serial, place, job or note.")
@json_option
def assessments(
    folder: Path, specimen: str | None, round_name: str | None, find: str, as_json: bool
) -> None:
    """List past assessments."""
    from shm_desktop.inspection.field import open_for_assessment
    from shm_desktop.inspection.history import filtered, read_history
    from shm_desktop.inspection.listings import assessments_table
    from shm_desktop.inspection.rounds import find_round
    from shm_desktop.inspection.views import assessment_document

    campaign = open_for_assessment(folder)
    history = read_history(campaign)
    round_id = find_round(campaign, round_name).id if round_name else None
    found = filtered(history, find, specimen=specimen, round=round_id)
    if as_json:
        show(True, {"assessments": [assessment_document(record) for record in found]})
    else:
        show(False, {}, assessments_table(history, only=found))


@click.command()
@campaign_argument
@click.argument("assessment", metavar="ID")
@click.argument("notes", metavar="TEXT")
@json_option
def annotate(folder: Path, assessment: str, notes: str, as_json: bool) -> None:
    """Set the notes of an assessment, named by its id or its number."""
    from shm_desktop.inspection import history
    from shm_desktop.inspection.field import open_for_assessment

    campaign = open_for_assessment(folder)
    record = history.find_assessment(history.read_history(campaign), assessment)
    history.annotate(campaign, record, notes)
    show(as_json, {"id": record.id, "notes": notes.strip()}, f"The notes of {record.id} are set.")
