"""A capability's figures: tables for people, and a document for scripts."""

from dataclasses import asdict
from typing import Any

from analysis.verdict import Capability
from shm_desktop.methods.capability.wording import degrees, size
from shm_desktop.results import Table


def document(found: Capability) -> dict[str, Any]:
    detection = found.detection
    curve = zip(detection.severities, detection.probabilities, strict=True) if detection else ()
    return {
        "detectable": found.detectable,
        "a90_95": detection and detection.a90_95,
        "detectable_in_place": detection and detection.in_place,
        "joint": (detection and detection.joint) or None,
        "detection": [{"severity": float(x), "probability": float(y)} for x, y in curve],
        "false_alarms": found.false_alarms,
        "tight": found.tight,
        "error": found.error,
        "mountings": found.mountings,
        "specimens": found.specimens,
        "temperatures": found.temperatures,
        "temperatures_served": found.served,
        "next_recording": found.next_recording,
        "problem": found.problem,
        "held_out": [asdict(each) for each in found.held_out],
    }


def tables(found: Capability, unit: str) -> list[Table]:
    if found.problem:
        return []
    rows: dict[str, str] = {}
    if detection := found.detection:
        rows["Caught nine times in ten (a90)"] = size(detection.a90, unit)
        rows["The same, with 95 % confidence (a90/95)"] = size(detection.a90_95, unit)
        if detection.in_place is not None:
            rows["a90 with the sensors left in place"] = size(detection.in_place, unit)
        if detection.joint:
            rows["These are for the hardest joint"] = detection.joint
    if found.error is not None:
        rows["Error of the held-out estimates, rms"] = size(found.error, unit)
    rows["False alarms"] = f"{found.false_alarms} of {found.tight} held-out baseline recordings"
    rows["Mountings of the baseline"] = str(found.mountings)
    rows["Specimens recorded while sound"] = str(found.specimens)
    rows["Temperatures of the baseline"] = "not known"
    if found.temperatures and found.served:
        served = f"; verdicts are given from {degrees(found.served)}"
        rows["Temperatures of the baseline"] = degrees(found.temperatures) + served
    trials = sorted(found.held_out, key=lambda each: each.name)
    return [
        Table(
            key="capability",
            title="Capability",
            columns=["Item", "Value"],
            rows=[[*row] for row in rows.items()],
        ),
        Table(
            key="held-out",
            title="Each trial on a held-out recording; a score over 1 is a change",
            columns=["Recording", f"Severity ({unit})", f"Estimate ({unit})", "Score"],
            rows=[[each.name, each.severity, each.estimate, each.score] for each in trials],
        ),
    ]
