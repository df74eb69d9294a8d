"""The tables of a classification, and its figures for scripts."""

from typing import Any

from analysis.classification import ClusterCheck, Scores, Validation
from shm_desktop.campaign.manifest import Entry
from shm_desktop.campaign.selection import Selection
from shm_desktop.methods.classification.charts import thinned
from shm_desktop.results.result import Table

Validations = dict[str, Validation]
"""By kind of features, `ar`, `arx` or `spectra`; the one asked for comes first."""


def validation_tables(selection: Selection, validations: Validations) -> list[Table]:
    main = next(iter(validations.values()))
    entries, states = _entries(selection, main), main.states
    runs = [
        ("Spectra" if kind == "spectra" else kind.upper(), name.title(), scores)
        for kind, validation in validations.items()
        for name, scores in validation.scores.items()
    ]
    summary = Table(
        key="accuracy",
        title="Recordings left out",
        columns=[
            *("Features", "Classifier", "Right", "Of", "False positives", "False negatives"),
            *("Windows right (%)", "ROC area"),
        ],
        rows=[
            [
                *(kind, name, scores.correct, len(entries)),
                *(scores.false_positives, scores.false_negatives),
                *(round(100 * scores.window_accuracy, 1), round(scores.roc.area, 4)),
            ]
            for kind, name, scores in runs
        ],
    )

    def answer(scores: Scores, row: int) -> str:
        best = scores.predicted[row]
        wrong = "" if best == main.truth[row] else ", wrong"
        return f"{states[best]} ({scores.probabilities[row, best]:.3f}{wrong})"

    trials = Table(
        key="trials",
        title="Each trial left out in turn: the most probable state",
        columns=["Recording", "State", *(f"{kind} {name}" for kind, name, _ in runs)],
        rows=[
            [entry.id, entry.state, *(answer(scores, row) for _, _, scores in runs)]
            for row, entry in enumerate(entries)
        ],
    )
    probabilities = [
        Table(
            key=f"probabilities-{kind}-{name}".lower(),
            title=f"{kind} {name}: the probability of each state",
            columns=["Recording", "State", *(f"P({state})" for state in states)],
            rows=[
                [entry.id, entry.state, *row]
                for entry, row in zip(entries, scores.probabilities.round(4).tolist(), strict=True)
            ],
        )
        for kind, name, scores in runs
    ]
    return [summary, trials, *probabilities]


def cluster_table(selection: Selection, check: ClusterCheck) -> Table:
    return Table(
        key="clusters",
        title="Cluster check",
        columns=["Recording", "State", "Clusters", "Looks like"],
        rows=[
            [row["id"], row["state"], ", ".join(map(str, row["clusters"])), row["looks_like"]]
            for row in cluster_figures(selection, check)["recordings"]
        ],
    )


def validation_figures(selection: Selection, kind: str, validation: Validation) -> dict[str, Any]:
    states, features = validation.states, validation.features
    return {
        "features": kind,
        "window": features.window,
        "responses": list(features.responses),
        "orders": features.orders and features.orders._asdict(),
        "fold_orders": [orders._asdict() for orders in validation.fold_orders],
        "states": list(states),
        "priors": dict(zip(states, validation.priors.tolist(), strict=True)),
        "optimistic": bool(validation.split_states),
    } | {
        name: _score_figures(_entries(selection, validation), states, scores)
        for name, scores in validation.scores.items()
    }


def cluster_figures(selection: Selection, check: ClusterCheck) -> dict[str, Any]:
    looks_like = {suspect.recording: suspect.resembles for suspect in check.suspects}
    return {
        "agreement": check.agreement,
        "separation": check.separation.tolist(),
        "indistinct": [list(pair) for pair in check.indistinct],
        "mislabelled": [selection.entries[place].id for place in sorted(looks_like)],
        "recordings": [
            {
                "id": entry.id,
                "state": entry.state,
                "clusters": sorted(set((check.clusters[check.recordings == place] + 1).tolist())),
                "looks_like": looks_like.get(place),
            }
            for place, entry in enumerate(selection.entries)
        ],
    }


def _score_figures(entries: list[Entry], states: tuple[str, ...], scores: Scores) -> dict[str, Any]:
    return {
        "recordings": [
            {
                "id": entry.id,
                "state": entry.state,
                "predicted": states[best],
                "probabilities": dict(zip(states, row.tolist(), strict=True)),
            }
            for entry, best, row in zip(
                entries, scores.predicted, scores.probabilities, strict=True
            )
        ],
        "correct": scores.correct,
        "false_positives": scores.false_positives,
        "false_negatives": scores.false_negatives,
        "confusion": scores.confusion.tolist(),
        "window_confusion": scores.window_confusion.tolist(),
        "window_accuracy": scores.window_accuracy,
        "roc": {
            "area": scores.roc.area,
            "false_positive_rate": thinned(scores.roc.false_positive_rate).tolist(),
            "true_positive_rate": thinned(scores.roc.true_positive_rate).tolist(),
        },
    }


def _entries(selection: Selection, validation: Validation) -> list[Entry]:
    return [selection.entries[place] for place in validation.recordings]
