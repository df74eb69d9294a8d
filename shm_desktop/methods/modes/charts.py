"""How the modes move through the states, and what they look like."""

import numpy as np

from analysis.modal import mac
from analysis.recording import Floats
from shm_desktop.methods.modes.figures import COVERAGE, by_number, frequency_changes
from shm_desktop.methods.modes.identified import CampaignModes
from shm_desktop.results import Chart, Marker, Matrix, Series

SHAPE_WIDTH = 0.42
"""Of the largest entry, where neighbouring modes stand 1 apart."""


def trend_charts(found: CampaignModes) -> list[Chart]:
    """Against severity where each state has its own, and else state by state."""
    severities = [state.recordings[0].recording.severity for state in found.states.values()]
    joints = {state.recordings[0].recording.joint for state in found.states.values()} - {""}
    graded = None not in severities and len(set(severities)) == len(severities) > 1 >= len(joints)
    x = np.array(severities if graded else range(len(severities)), float)
    order = np.argsort(x)

    def chart(key: str, title: str, y_label: str, values: Floats, errors: Floats) -> Chart:
        return Chart(
            key=key,
            title=title,
            x_label=f"Severity ({found.selection.manifest.severity_unit})" if graded else "State",
            y_label=y_label,
            series=[
                Series(
                    name=f"Mode {number}",
                    x=x[order],
                    y=y[order],
                    low=(y - COVERAGE * error)[order],
                    high=(y + COVERAGE * error)[order],
                    style="line and points",
                    colour=number - 1,
                )
                for number, y, error in zip(found.numbers, values, errors, strict=True)
                if np.isfinite(y).any()
            ],
            x_categories=[] if graded else list(found.states),
        )

    frequency = by_number(found, "frequency"), by_number(found, "frequency_error")
    damping = 100 * by_number(found, "damping"), 100 * by_number(found, "damping_error")
    charts = [
        chart("damping", "Damping", "Damping (% of critical)", *damping),
        chart("frequency", "Natural frequencies", "Frequency (Hz)", *frequency),
    ]
    if len(found.states) == 1 or not found.baseline.numbers:
        return charts[::-1]
    title = "Shift of each frequency from the baseline"
    return [chart("shift", title, "Frequency shift (%)", *frequency_changes(found)), *charts]


def shape_charts(found: CampaignModes) -> list[Chart]:
    """None for one sensor, which has no shape."""
    sensors = list(found.selection.recordings[0].responses)
    if len(sensors) < 2:
        return []
    first, *others = (name for name, state in found.states.items() if state.numbers)
    matrices = [_mac_chart(found, first, name) for name in [*others[-1:], first]]
    return [_shapes_chart(found, sensors), *matrices]


def _shapes_chart(found: CampaignModes, sensors: list[str]) -> Chart:
    """Each mode's real part, about an upright line of its own."""
    numbers, series = found.numbers, []
    first_seen: dict[int, Floats] = {}
    for name, state in found.states.items():
        curves = []
        for number, shape in zip(state.numbers, state.modes.shapes.real, strict=True):
            sign = np.copysign(1, shape @ first_seen.setdefault(number, shape))
            across = numbers.index(number) + SHAPE_WIDTH * sign * shape / np.abs(shape).max()
            curves += [np.c_[across, range(len(sensors))], np.full((1, 2), np.nan)]
        if curves:
            x, y = np.concatenate(curves).T
            colour = found.selection.manifest.state_colour(name)
            series.append(Series(name=name, x=x, y=y, style="line and points", colour=colour))
    return Chart(
        key="shapes",
        title="Mode shapes over the sensors",
        x_label="Mode (its dashed line is zero motion)",
        y_label="Sensor",
        series=series,
        markers=[Marker(axis="x", value=place, label="") for place in range(len(numbers))],
        x_categories=list(map(str, numbers)),
        y_categories=sensors,
    )


def _mac_chart(found: CampaignModes, first: str, second: str) -> Chart:
    rows, columns = found.states[first], found.states[second]
    return Chart(
        key="auto-mac" if first == second else "mac",
        title=f"MAC of {first} with {'itself' if first == second else second}",
        x_label=f"Mode of {second}",
        y_label=f"Mode of {first}",
        matrix=Matrix(values=mac(rows.modes.shapes, columns.modes.shapes)),
        x_categories=list(map(str, columns.numbers)),
        y_categories=list(map(str, rows.numbers)),
    )
