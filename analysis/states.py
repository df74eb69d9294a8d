"""Which state is the baseline, and the order in which states are shown."""

from collections.abc import Mapping, Sequence

from analysis.errors import AnalysisError
from analysis.recording import Recording

BASELINE_NAMES = ("bs", "baseline", "healthy", "undamaged")


def baseline_candidates(severities: Mapping[str, float | None]) -> list[str]:
    """Best first: states of severity 0, then those with a baseline's name; else the first."""
    at_zero = [state for state, severity in severities.items() if severity == 0]
    named = [state for state in severities if state.casefold() in BASELINE_NAMES]
    return at_zero + named or list(severities)[:1]


def group_by_state(
    recordings: Sequence[Recording], baseline: str | None = None
) -> dict[str, list[Recording]]:
    """The baseline first, then by severity, then in order of appearance."""
    groups: dict[str, list[Recording]] = {}
    for recording in recordings:
        groups.setdefault(recording.state, []).append(recording)
    severities = {state: members[0].severity for state, members in groups.items()}
    baseline = baseline or next(iter(baseline_candidates(severities)), "")
    if baseline not in groups:
        raise AnalysisError(
            f"The baseline {baseline} has no recordings. Record it, or choose another baseline."
        )
    order = sorted(groups, key=lambda s: (s != baseline, severities[s] is None, severities[s] or 0))
    return {state: groups[state] for state in order}
