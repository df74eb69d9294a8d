"""M²DBA on a campaign: the health index of each state."""

from collections.abc import Callable
from functools import partial

from analysis.m2dba import M2dbaResult, M2dbaSettings, analyse, index_matrix, repeats, segment_map
from analysis.m2dba.health import subspace_summariser
from analysis.progress import Progress, portion, silent
from shm_desktop.campaign import Campaign
from shm_desktop.methods.labels import checked_selection
from shm_desktop.methods.m2dba import figures, wording
from shm_desktop.methods.m2dba.charts import health_chart, map_chart, matrix_chart, method_charts
from shm_desktop.methods.method import Method
from shm_desktop.results import Result
from shm_desktop.results.store import keep


def run_m2dba(
    campaign: Campaign,
    settings: M2dbaSettings | None = None,
    progress: Progress = silent,
    on_partial: Callable[[Result], None] | None = None,
) -> Result:
    """`on_partial` gets a provisional result as each state is added. Only the last is kept."""
    settings = settings or M2dbaSettings()
    selection = checked_selection(campaign, progress)
    colours = {s.name: selection.manifest.state_colour(s.name) for s in selection.manifest.states}
    described = partial(
        Result.of,
        selection,
        kind="m2dba",
        title="Health index (M²DBA)",
        parameters=settings.model_dump(),
    )

    def show(so_far: M2dbaResult) -> None:
        assert on_partial is not None
        charts = [health_chart(so_far, {}, colours), *method_charts(so_far, colours)]
        on_partial(described(headline=wording.so_far(so_far), charts=charts))

    found = analyse(
        selection.recordings,
        settings,
        baseline=selection.manifest.baseline,
        progress=portion(progress, 0, 0.85),
        on_state=show if on_partial else None,
    )
    scatter = repeats(found, portion(progress, 0.85, 0.9))
    matrix, points = index_matrix(found, portion(progress, 0.9, 1)), segment_map(found)
    result = described(
        headline=wording.headline(found, scatter),
        notices=wording.notices(found, settings),
        charts=[
            health_chart(found, scatter, colours),
            matrix_chart(found, matrix),
            map_chart(points, colours),
            *method_charts(found, colours),
        ],
        tables=figures.tables(found, scatter, matrix, selection.manifest.severity_unit),
        data=figures.document(found, scatter, matrix, points, settings),
    )
    progress(1, "Keeping the result")
    return keep(campaign, result)


M2DBA = Method(
    "m2dba",
    "Health index (M²DBA)",
    run_m2dba,
    M2dbaSettings,
    "Health index (M²DBA)",
    summariser=subspace_summariser,
)
