"""Everything in a campaign, exported at once: recordings, result tables and plots."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from analysis.errors import AnalysisError
from analysis.progress import Progress, portion, silent
from shm_desktop.campaign import Campaign, Entry
from shm_desktop.campaign.archive import find_entries
from shm_desktop.errors import UserError
from shm_desktop.exchange.writing import (
    RECORDING_FORMATS,
    export_recordings,
    export_tables,
    unused_path,
)
from shm_desktop.inspection.history import read_history, with_details
from shm_desktop.inspection.listings import assessments_table, control_chart
from shm_desktop.inspection.reference import verdict_is_out_of_date
from shm_desktop.inspection.views import assessment_result
from shm_desktop.methods.catalogue import current_results, methods_for
from shm_desktop.methods.summarising import summarise
from shm_desktop.report.campaign_tables import history_table, recordings_table, states_table
from shm_desktop.results import Chart, Result, Table
from shm_desktop.results.result import Cell
from shm_desktop.results.store import latest

EXPORT_FORMATS = {
    "tdms": "TDMS",
    "csv": "CSV",
    "mat": "MATLAB",
    "uff": "UFF 58",
    "xlsx": "Tables, Excel",
    "tables": "Tables, CSV",
    "png": "Plots, PNG",
    "svg": "Plots, SVG",
}
DEFAULT_FORMATS = ("tdms", "xlsx", "tables", "png", "svg")


@dataclass(frozen=True)
class Exported:
    files: list[Path]
    pictures: dict[Path, Chart]
    """Still to be drawn, by `charts.images.chart_steps`."""
    notices: list[str]


def export_campaign(
    campaign: Campaign,
    folder: Path | str,
    formats: Sequence[str] = DEFAULT_FORMATS,
    progress: Progress = silent,
) -> Exported:
    """`csv` brings the tables as CSV too. No existing file is replaced."""
    folder, history = Path(folder), read_history(campaign)
    if unknown := set(formats) - set(EXPORT_FORMATS):
        known = ", ".join(EXPORT_FORMATS)
        raise UserError(f"There is no format {', '.join(sorted(unknown))}. Choose from {known}.")
    if not (campaign.manifest.recordings or history):
        raise UserError("There is nothing to export yet. Record or import something first.")
    of_samples = [name for name in formats if name in RECORDING_FORMATS]
    files = export_recordings(
        campaign, folder, of_samples, portion(progress, 0, 0.6), _exportable(campaign)
    )
    manifest = campaign.manifest
    notices = [f"{e.label}: {e.stop_reason}" for e in _exportable(campaign) if not e.samples]
    files += _methods_files(
        campaign, folder / "results", formats, portion(progress, 0.6, 0.6), notices
    )
    table_formats = {"csv" if f == "tables" else f for f in formats} & {"csv", "xlsx"}
    picture_formats = [name for name in ("png", "svg") if name in formats]
    if not (table_formats or picture_formats):
        return Exported(files, {}, notices)

    summarise(campaign, None, portion(progress, 0.6, 0.8))
    outcomes = current_results(campaign, portion(progress, 0.8, 0.95))
    notices += [f"{m.title}: {why}" for m, why in outcomes.items() if isinstance(why, str)]
    results = [outcome for outcome in outcomes.values() if isinstance(outcome, Result)]
    for method in methods_for(manifest):
        if method.reported or not (kept := latest(campaign, method.kind)):
            continue
        if method.is_out_of_date(kept, manifest):
            notices.append(f"{kept.title}: it is out of date. Run it again to export it.")
        else:
            results.append(kept)
    if history:
        results.append(assessment_result(with_details(campaign, history[-1])))
    recordings = recordings_table(manifest.recordings, annotated=True, states=manifest.states)
    listings = [states_table(manifest), recordings]
    listings += [history_table(manifest), assessments_table(history)]
    tables = {"campaign": [table for table in listings if table.rows]}
    tables |= {result.kind: [*result.tables, _about(campaign, result)] for result in results}
    for name, group in tables.items():
        progress(0.95, "Writing the tables")
        for table_format in sorted(table_formats):
            files += export_tables(group, folder / "results", table_format, name)

    charts = {f"{r.kind}-{c.key}": c.marked(r.simulated) for r in results for c in r.charts}
    if history:
        charts["assessments"] = control_chart(history).marked(any(h.simulated for h in history))
    pictures = {
        unused_path(folder / "results", stem, suffix): chart
        for stem, chart in charts.items()
        for suffix in picture_formats
    }
    return Exported(files, pictures, notices)


def _methods_files(
    campaign: Campaign, folder: Path, formats: Sequence[str], progress: Progress, notices: list[str]
) -> list[Path]:
    """Such as frequency responses as UFF. What cannot be written is added to `notices`."""
    files = []
    for method in methods_for(campaign.manifest):
        for name in method.files.keys() & set(formats):
            try:
                files += method.files[name](campaign, folder, progress)
            except AnalysisError as error:
                notices.append(f"{method.title}, as {EXPORT_FORMATS[name]}: {error}")
    return files


def _exportable(campaign: Campaign) -> list[Entry]:
    """A field campaign has only its assessed measurements to take back to the lab."""
    if campaign.manifest.kind == "field":
        return [entry for entry in find_entries(campaign) if not entry.deleted]
    return campaign.manifest.recordings


def _about(campaign: Campaign, result: Result) -> Table:
    if result.kind == "assessment":
        out_of_date = verdict_is_out_of_date(campaign, read_history(campaign)[-1])
    else:
        out_of_date = result.is_out_of_date(campaign.manifest)
    rows: list[list[Cell]] = [
        ["Finding", result.headline],
        ["Data", "SIMULATED" if result.simulated else "measured"],
        ["Baseline", result.baseline],
        ["Recordings", " ".join(result.recordings)],
        ["Made", f"{result.created:%Y-%m-%d %H:%M}, by SHM Desktop {result.version}"],
        ["Out of date", "yes" if out_of_date else "no"],
    ]
    rows += [
        [name, "default" if value is None else str(value)]
        for name, value in result.parameters.items()
    ]
    rows += [["Note", notice] for notice in result.notices]
    return Table(key="about", title="About", columns=["Item", "Value"], rows=rows)
