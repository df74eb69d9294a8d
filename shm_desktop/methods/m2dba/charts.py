"""An M²DBA result's charts."""

import numpy as np

from analysis.m2dba import M2dbaResult, Repeats
from analysis.m2dba.rank import REPEATABLE, ROUNDING
from analysis.recording import Floats
from shm_desktop.results import Chart, Marker, Matrix, Series

Colours = dict[str, int]


def method_charts(found: M2dbaResult, colours: Colours) -> list[Chart]:
    """The hyperspheres, and how the rank and C were chosen."""
    return [_radii(found, colours), *_rank_charts(found), *_penalty_charts(found, colours)]


def health_chart(found: M2dbaResult, scatter: dict[str, Repeats], colours: Colours) -> Chart:
    index = found.health_index
    series = [
        Series(
            name="State, with its 95 % interval" if scatter else "State",
            x=range(len(index)),
            y=list(index.values()),
            style="line and points",
            low=[repeats.low for repeats in scatter.values()] or None,
            high=[repeats.high for repeats in scatter.values()] or None,
        )
    ]
    for position, (state, repeats) in enumerate(scatter.items()):
        # Beside the interval, so that neither hides the other.
        x = position + np.linspace(0.06, 0.2, len(repeats.indices))
        series.append(Series(x=x, y=repeats.indices, style="points", colour=colours[state]))
    return Chart(
        key="health-index",
        title="Health index of each state" + (", and of its repeats" if scatter else ""),
        x_label="State",
        y_label="Health index",
        series=series,
        x_categories=list(index),
    )


def matrix_chart(found: M2dbaResult, matrix: Floats) -> Chart:
    return Chart(
        key="index-matrix",
        title="Health index between states",
        x_label="State",
        y_label="State",
        matrix=Matrix(values=matrix, number_format=".3f"),
        x_categories=list(found.health_index),
        y_categories=list(found.health_index),
    )


def map_chart(points: dict[str, Floats], colours: Colours) -> Chart:
    return Chart(
        key="segment-map",
        title="Map of the segments",
        x_label="First principal axis of the kernel",
        y_label="Second principal axis",
        series=[
            Series(name=state, x=xy[:, 0], y=xy[:, 1], style="points", colour=colours[state])
            for state, xy in points.items()
        ],
    )


def _radii(found: M2dbaResult, colours: Colours) -> Chart:
    spheres = found.spheres.items()
    return Chart(
        key="hyperspheres",
        title="Radius of each state's hypersphere",
        x_label="State",
        y_label="Radius",
        series=[
            Series(x=[position], y=[sphere.radius], style="bars", colour=colours[state])
            for position, (state, sphere) in enumerate(spheres)
        ],
        x_categories=list(found.spheres),
    )


def _rank_charts(found: M2dbaResult) -> list[Chart]:
    chosen = Marker(axis="x", value=found.rank, label=f"Rank {found.rank}")

    def against_rank(values: Floats) -> list[Series]:
        return [Series(x=range(1, len(values) + 1), y=values, style="line and points")]

    return [
        Chart(
            key="singular-values",
            title="Singular values of the baseline's Hankel matrix",
            x_label="Rank",
            y_label="Singular value / largest",
            series=against_rank(np.maximum(found.ranks.singular_values, ROUNDING)),
            markers=[chosen],
            y_log=True,
        ),
        Chart(
            key="repeatability",
            title="Repeatability of the baseline's subspace",
            x_label="Rank",
            y_label="Mean kernel between segments",
            series=against_rank(found.ranks.repeatability),
            markers=[chosen, Marker(axis="y", value=REPEATABLE, label="Repeatable", colour="good")],
        ),
    ]


def _penalty_charts(found: M2dbaResult, colours: Colours) -> list[Chart]:
    def against_penalty(key: str, title: str, y_label: str, series: list[Series]) -> Chart:
        chosen = Marker(axis="x", value=np.log2(found.penalty), label=f"C = {found.penalty:.3g}")
        return Chart(
            key=key,
            title=title,
            x_label="Penalty, log₂ C",
            y_label=y_label,
            series=series,
            markers=[chosen],
        )

    sweep = found.sweep
    powers = np.log2(sweep.penalties)
    indices = [
        Series(name=state, x=powers, y=values, colour=colours[state])
        for state, values in zip(found.health_index, sweep.indices, strict=True)
    ]
    charts = [against_penalty("penalty", "Health index for each C", "Health index", indices)]
    if sweep.monotonicity is not None:
        metric = [Series(x=powers, y=sweep.monotonicity, style="line and points")]
        title = "Monotonicity for each C"
        charts.append(against_penalty("monotonicity", title, "Monotonicity metric", metric))
    return charts
