"""An M²DBA result's figures: tables for people, and a document for scripts."""

from typing import Any

from analysis.m2dba import M2dbaResult, M2dbaSettings, Repeats
from analysis.recording import Floats
from shm_desktop.methods.m2dba.wording import was_searched
from shm_desktop.results import Table
from shm_desktop.results.result import Cell


def choices(found: M2dbaResult) -> dict[str, Any]:
    """The parameters that were used, whether the user or the data chose them."""
    names = ("rank", "penalty", "segment", "blocks", "kernel")
    return {name: getattr(found, name) for name in names}


def choices_table(found: M2dbaResult) -> Table:
    fields = M2dbaSettings.model_fields
    rows: list[list[Cell]] = [[fields[name].title, used] for name, used in choices(found).items()]
    rows.append(["Baseline's repeatability", found.repeatability])
    return Table(key="parameters", title="Parameters used", columns=["Name", "Value"], rows=rows)


def document(
    found: M2dbaResult,
    scatter: dict[str, Repeats],
    matrix: Floats,
    points: dict[str, Floats],
    settings: M2dbaSettings,
) -> dict[str, Any]:
    sweep, metric = found.sweep, found.sweep.monotonicity
    return choices(found) | {
        "penalty_searched": was_searched(found, settings),
        "repeatability": found.repeatability,
        "states": _states(found, scatter),
        "index_matrix": matrix.tolist(),
        "segment_map": {state: xy.tolist() for state, xy in points.items()},
        "penalty_search": {
            "penalties": sweep.penalties.tolist(),
            "health_indices": sweep.indices.tolist(),
            "monotonicity": None if metric is None else metric.tolist(),
        },
        "rank_search": {
            "singular_values": found.ranks.singular_values.tolist(),
            "repeatability": found.ranks.repeatability.tolist(),
        },
    }


def tables(
    found: M2dbaResult, scatter: dict[str, Repeats], matrix: Floats, severity_unit: str
) -> list[Table]:
    headings = {
        "state": "State",
        "severity": f"Severity ({severity_unit})",
        "health_index": "Health index",
        "low": "95 % from",
        "high": "95 % to",
        "radius": "Radius",
        "support_vectors": "Support vectors",
        "segments": "Segments",
    }
    states, names = _states(found, scatter), list(found.health_index)
    return [
        Table(
            key="health-index",
            title="Health index of each state",
            columns=list(headings.values()),
            rows=[[state[key] for key in headings] for state in states],
        ),
        choices_table(found),
        Table(
            key="repeats",
            title="Each repeat against the baseline (the baseline's against its others)",
            columns=["State", "Repeat", "Health index"],
            rows=[[s["state"], *repeat.values()] for s in states for repeat in s["repeats"]],
        ),
        Table(
            key="index-matrix",
            title="Health index between states",
            columns=["State", *names],
            rows=[[n, *row] for n, row in zip(names, matrix.tolist(), strict=True)],
        ),
    ]


def _states(found: M2dbaResult, scatter: dict[str, Repeats]) -> list[dict[str, Any]]:
    return [
        {
            "state": state.name,
            "severity": state.severity,
            "health_index": index,
            "low": repeats.low,
            "high": repeats.high,
            "radius": sphere.radius,
            "support_vectors": sphere.support_vectors,
            "segments": len(sphere.weights),
            "repeats": [
                {"name": name, "health_index": value}
                for name, value in zip(repeats.names, repeats.indices.tolist(), strict=True)
            ],
        }
        for state, sphere, index, repeats in zip(
            found.states,
            found.spheres.values(),
            found.health_index.values(),
            scatter.values(),
            strict=True,
        )
    ]
