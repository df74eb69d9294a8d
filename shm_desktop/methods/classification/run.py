"""Fisher's discriminant and the Bayes classifier on a campaign, with the cluster check."""

from collections.abc import Callable
from dataclasses import replace

from analysis.classification import (
    ClassifySettings,
    ClusterCheck,
    Validation,
    check_clusters,
    cross_validate,
)
from analysis.classification.features import plan_features
from analysis.classification.training import too_short_to_classify
from analysis.errors import AnalysisError
from analysis.lengths import too_short_notices
from analysis.progress import Progress, portion, silent
from analysis.recording import Recording
from analysis.workers import Summariser
from shm_desktop.campaign import Campaign
from shm_desktop.campaign.selection import Selection
from shm_desktop.methods.classification.charts import cluster_charts, validation_charts
from shm_desktop.methods.classification.tables import (
    Validations,
    cluster_figures,
    cluster_table,
    validation_figures,
    validation_tables,
)
from shm_desktop.methods.labels import checked_selection
from shm_desktop.methods.method import Method
from shm_desktop.results import Result
from shm_desktop.results.store import keep

PAIRS_NAMED = 5


def run_classify(
    campaign: Campaign,
    settings: ClassifySettings | None = None,
    progress: Progress = silent,
    on_partial: Callable[[Result], None] | None = None,
) -> Result:
    """With an input channel, AR and ARX stand side by side in the tables, as in the paper."""
    settings = settings or ClassifySettings()
    selection = _long_enough(checked_selection(campaign, progress), settings)
    recordings, baseline = selection.recordings, selection.manifest.baseline
    kind = settings.kind_of_features(recordings)
    both = kind != "spectra" and all(recording.input_channel for recording in recordings)
    share = 0.45 if both else 0.9

    def show(validation: Validation) -> None:
        if on_partial:
            on_partial(_result(selection, settings, {kind: validation}))

    main = cross_validate(
        recordings,
        settings,
        baseline=baseline,
        progress=portion(progress, 0, share),
        on_partial=on_partial and show,
    )
    show(main)
    validations: Validations = {kind: main}
    notices = []
    if both:
        other = "arx" if kind == "ar" else "ar"
        try:
            validations[other] = cross_validate(
                recordings,
                settings.model_copy(update={"features": other}),
                baseline=baseline,
                progress=portion(progress, share, 0.9),
            )
        except AnalysisError as error:
            notices.append(f"{other.upper()} features are not shown beside these. {error}")
    check = check_clusters(
        recordings, settings, baseline=baseline, progress=portion(progress, 0.9, 1)
    )
    progress(1, "Keeping the result")
    return keep(campaign, _result(selection, settings, validations, check, *notices))


def _long_enough(selection: Selection, settings: ClassifySettings) -> Selection:
    short = too_short_to_classify(selection.recordings, settings)
    kept = [place for place, each in enumerate(selection.recordings) if each not in short]
    return replace(
        selection,
        entries=[selection.entries[place] for place in kept],
        recordings=[selection.recordings[place] for place in kept],
        notices=[*selection.notices, *too_short_notices(short)],
    )


def _result(
    selection: Selection,
    settings: ClassifySettings,
    validations: Validations,
    check: ClusterCheck | None = None,
    *more_notices: str,
) -> Result:
    """With no `check`, the work is still going on."""
    main = next(iter(validations.values()))
    charts, tables = validation_charts(selection, main), validation_tables(selection, validations)
    figures, *others = (validation_figures(selection, *each) for each in validations.items())
    figures["comparison"] = others[0] if others else None
    notices = []
    if main.split_states:
        notices.append(
            f"These figures are optimistic: with only one recording of "
            f"{', '.join(main.split_states)}, parts of it were left out in turn. Record repeats."
        )
    if check:
        charts += cluster_charts(selection, check)
        tables.append(cluster_table(selection, check))
        figures["clusters"] = cluster_figures(selection, check)
        notices += _cluster_notices(selection, check)
    return Result.of(
        selection,
        kind="classify",
        title="Fisher and Bayes classification",
        headline=_headline(main, check),
        notices=[*notices, *more_notices],
        charts=charts,
        tables=tables,
        data=figures,
        parameters=settings.model_dump(mode="json"),
    )


def _headline(validation: Validation, check: ClusterCheck | None) -> str:
    count, fisher, bayes = len(validation.recordings), validation.fisher, validation.bayes
    headline = (
        f"{'With' if check else 'So far, with'} {validation.features.name} features, Fisher "
        f"names the right state for {fisher.correct} of {count} recordings, and Bayes for "
        f"{bayes.correct}"
    )
    if check and (suspects := len(check.suspects)):
        return f"{headline}; {suspects} {'looks' if suspects == 1 else 'look'} mislabelled."
    if check and check.indistinct:
        return f"{headline}, but not all the states are clearly distinct."
    return f"{headline}."


def _cluster_notices(selection: Selection, check: ClusterCheck) -> list[str]:
    notices = []
    for suspect in check.suspects:
        doubt = f"{selection.entries[suspect.recording].label} looks like {suspect.resembles}"
        if not any(said.startswith(f"{doubt},") for said in selection.notices):
            notices.append(
                f"{doubt}: it lies {suspect.deviations:.0f} standard deviations from the rest of "
                "its state. Check its label."
            )
    if pairs := [f"{first} from {second}" for first, second in check.indistinct]:
        more = f", and {len(pairs) - PAIRS_NAMED} more" if len(pairs) > PAIRS_NAMED else ""
        notices.append(
            f"These recordings do not clearly tell {', '.join(pairs[:PAIRS_NAMED])}{more}. The "
            "states may not differ, or may need more recordings."
        )
    return notices


def _summariser(recordings: list[Recording], _: str | None) -> Summariser:
    settings = ClassifySettings()
    short = too_short_to_classify(recordings, settings)
    return plan_features([each for each in recordings if each not in short], settings).of


CLASSIFICATION = Method(
    "classify",
    "Fisher and Bayes validation",
    run_classify,
    ClassifySettings,
    "Fisher and Bayes",
    tables_printed=2,
    summariser=_summariser,
)
