"""Modal analysis of a campaign."""

from collections.abc import Callable

from analysis.errors import AnalysisError
from analysis.modal import ModalSettings
from analysis.modal.identification import why_no_modes
from analysis.progress import Progress, portion, silent
from shm_desktop.campaign import Campaign, Manifest
from shm_desktop.methods.method import Method
from shm_desktop.methods.modes import figures, wording
from shm_desktop.methods.modes.charts import shape_charts, trend_charts
from shm_desktop.methods.modes.identified import campaign_modes
from shm_desktop.methods.modes.recording_charts import fit_charts, stabilisation_chart
from shm_desktop.results import Result
from shm_desktop.results.store import keep

TITLE = "Natural frequencies and damping"


def run_modes(
    campaign: Campaign,
    settings: ModalSettings | None = None,
    progress: Progress = silent,
    on_partial: Callable[[Result], None] | None = None,
) -> Result:
    """There is no partial result, since a mode's number rests on every state."""
    found = campaign_modes(campaign, settings, portion(progress, 0, 0.9))
    if any(each.pole_numbers.any() for each in found.recordings.values()) and not found.numbers:
        raise AnalysisError("Every mode has been rejected. Add one again, or forget the choices.")
    if not found.numbers:
        raise AnalysisError(why_no_modes(found.selection.recordings))
    shown = next(each for each in found.recordings.values() if each.numbers)
    trends, shapes = trend_charts(found), shape_charts(found)
    fit = fit_charts(found, shown, portion(progress, 0.9, 0.95))[0]
    diagram = stabilisation_chart(found, shown, portion(progress, 0.95, 1))
    result = Result.of(
        found.selection,
        kind="modes",
        title=TITLE,
        headline=wording.headline(found),
        notices=wording.notices(found),
        charts=[*trends[:2], *shapes[:2], fit, diagram, *trends[2:], *shapes[2:]],
        tables=figures.tables(found),
        data=figures.document(found) | {"choices": _choices(found.selection.manifest)},
        parameters=found.settings.model_dump(),
    )
    progress(1, "Keeping the result")
    return keep(campaign, result)


def _choices(manifest: Manifest) -> list[dict[str, object]]:
    return [chosen.model_dump() for chosen in manifest.chosen_modes]


MODES = Method(
    "modes", TITLE, run_modes, ModalSettings, "Modes", charts_printed=6, choices=_choices
)
