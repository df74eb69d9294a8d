"""The probability of detection, and the held-out recordings behind it."""

from analysis.verdict import Capability
from analysis.verdict.capability import Detection, HeldOut
from shm_desktop.campaign import Manifest
from shm_desktop.results import Chart, Marker, Series


def charts(found: Capability, manifest: Manifest) -> list[Chart]:
    states: dict[str, list[HeldOut]] = {}
    for each in sorted(found.held_out, key=lambda each: manifest.state_colour(each.state)):
        states.setdefault(each.state, []).append(each)
    graded = []
    if found.detection:
        graded = [_detection_chart(found.detection, manifest), _estimates_chart(states, manifest)]
    return [*graded, _scores_chart(states, manifest)] if states else []


def _quantity(manifest: Manifest) -> str:
    unit = manifest.severity_unit
    return "Preload lost (N)" if unit == "N" else f"Severity ({unit})"


def _detection_chart(detection: Detection, manifest: Manifest) -> Chart:
    sizes = {"a90": detection.a90, "a90/95": detection.a90_95}
    return Chart(
        key="detection",
        title="Probability of detection",
        x_label=_quantity(manifest),
        y_label="Caught (%)",
        series=[Series(x=detection.severities, y=100 * detection.probabilities, colour=0)],
        markers=[Marker(axis="x", value=value, label=name) for name, value in sizes.items()],
        y_range=(0, 105),
    )


def _estimates_chart(states: dict[str, list[HeldOut]], manifest: Manifest) -> Chart:
    sized = {name: own for name, own in states.items() if own[0].severity is not None}
    true = [each.severity or 0 for own in sized.values() for each in own]
    ends = [min(true, default=0), max(true, default=0)]
    points = [
        Series(
            name=name,
            x=[each.severity for each in own],
            y=[each.estimate for each in own],
            style="points",
            colour=manifest.state_colour(name),
        )
        for name, own in sized.items()
    ]
    return Chart(
        key="estimates",
        title="Held-out estimates against the true size",
        x_label=_quantity(manifest),
        y_label=f"Estimate ({manifest.severity_unit})",
        series=[Series(name="No error", x=ends, y=ends, style="dashed"), *points],
    )


def _scores_chart(states: dict[str, list[HeldOut]], manifest: Manifest) -> Chart:
    return Chart(
        key="scores",
        title="Held-out scores against the limit",
        x_label="State",
        y_label="Score",
        series=[
            Series(
                x=[place] * len(own),
                y=[each.score for each in own],
                style="points",
                colour=manifest.state_colour(name),
            )
            for place, (name, own) in enumerate(states.items())
        ],
        markers=[Marker(axis="y", value=1, label="Limit", colour="alarm")],
        x_categories=list(states),
        y_log=True,
    )
