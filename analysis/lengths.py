"""Which recordings are long enough to decide how the others are cut up."""

from collections.abc import Sequence

from analysis.recording import Recording

ALIKE = 0.9
"""Recordings that were meant to be equally long may still differ by this ratio."""


def usual_length(lengths: Sequence[float]) -> float:
    """Anything shorter is an exception: one recording, or at most a quarter of them."""
    if len(lengths) < 3:
        return min(lengths, default=0)
    return ALIKE * sorted(lengths)[max(1, len(lengths) // 4)]


def longest_span(recording: Recording) -> int:
    return max((stop - start for start, stop in recording.spans), default=0)


def of_usual_length(
    recordings: Sequence[Recording], baseline: str | None = None
) -> list[Recording]:
    """Those that a default window or segment is chosen for.

    Otherwise one short recording would shorten it for all, and change every result. Nothing can be
    done without the `baseline`, so its longest recording is never an exception.
    """
    if any(recording.taps for recording in recordings):
        return list(recordings)
    usual = usual_length([longest_span(recording) for recording in recordings])
    if lengths := [longest_span(each) for each in recordings if each.state == baseline]:
        usual = min(usual, ALIKE * max(lengths))
    return [recording for recording in recordings if longest_span(recording) >= usual]


def too_short(
    recordings: Sequence[Recording],
    segment: int,
    fewest_a_state: int = 1,
    baseline: str | None = None,
) -> list[Recording]:
    """The exceptions to leave out: they lack a segment, or their state has too few."""
    usual = set(of_usual_length(recordings, baseline))
    counts = dict.fromkeys((recording.state for recording in recordings), 0)
    for recording in recordings:
        counts[recording.state] += recording.segment_count(segment)
    return [
        recording
        for recording in recordings
        if recording not in usual
        and (not recording.segment_count(segment) or counts[recording.state] < fewest_a_state)
    ]


def too_short_notices(recordings: Sequence[Recording]) -> list[str]:
    return [
        f"{recording.name} is left out: at {recording.length / recording.rate:.3g} s, it is too "
        "short beside the others."
        for recording in recordings
    ]
