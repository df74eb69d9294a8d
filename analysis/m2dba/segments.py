"""What a segment is: a stretch of continuous vibration, or the start of one hammer tap.

The lag covariances of a ring-down hold the same poles and shapes as those of a random response.
"""

from collections.abc import Iterator
from dataclasses import replace

from analysis.errors import AnalysisError
from analysis.lengths import longest_span
from analysis.recording import Floats, Recording
from analysis.taps import tap_rows, tap_samples


def longest_segment(recording: Recording) -> int:
    if recording.taps:
        return min(stop - start for start, stop in tap_rows(recording))
    return longest_span(recording)


def segment_count(recording: Recording, segment: int) -> int:
    if recording.taps:
        return len(tap_rows(recording)) if segment <= longest_segment(recording) else 0
    return recording.segment_count(segment)


def segments(recording: Recording, segment: int) -> Iterator[Floats]:
    """Batches of (segments, samples, responses)."""
    if not recording.taps:
        return recording.segments(segment)
    taps = tap_samples(recording)[:, :segment]
    if taps.shape[1] < segment:
        raise AnalysisError(
            f"{recording.name} is too short: its taps have {taps.shape[1]} samples, and one "
            f"segment needs {segment}."
        )
    joined = replace(recording, samples=taps.reshape(-1, taps.shape[2]), taps=(), omit=())
    return joined.segments(segment)
