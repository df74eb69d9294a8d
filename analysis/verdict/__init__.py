"""Healthy, changed or invalid: one unknown measurement against a baseline from another day."""

from analysis.verdict.assessment import Assessment, MovedBand, SensorShare, Severity, Verdict
from analysis.verdict.building import build_reference, doubtful_labels, enrol
from analysis.verdict.capability import Capability, capability
from analysis.verdict.judging import assess
from analysis.verdict.live import LiveAssessment
from analysis.verdict.reference import Reference
from analysis.verdict.settings import VerdictSettings

__all__ = [
    "Assessment",
    "Capability",
    "LiveAssessment",
    "MovedBand",
    "Reference",
    "SensorShare",
    "Severity",
    "Verdict",
    "VerdictSettings",
    "assess",
    "build_reference",
    "capability",
    "doubtful_labels",
    "enrol",
]
