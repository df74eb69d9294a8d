"""The health index beside the other indices of the paper's section 5."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.lengths import of_usual_length
from analysis.m2dba.health import M2dbaResult
from analysis.m2dba.kernels import cosine, kernel_matrix, unit_weights
from analysis.m2dba.penalty import by_severity, monotonicity
from analysis.m2dba.segments import longest_segment, segments
from analysis.m2dba.settings import KERNEL_NAMES, Kernel
from analysis.m2dba.svdd import svdd_weights
from analysis.progress import Progress, portion, silent
from analysis.recording import Floats, Recording, Summary
from analysis.spectra import Spectra, default_window, mean_power, power_spectra
from analysis.taps import tap_spectra

STATISTICS = ("RMS", "Kurtosis", "Spectral spread (Hz)", "Spectral centroid (Hz)")


@dataclass(frozen=True, eq=False)
class ComparedIndex:
    name: str
    values: Floats
    """One for each state."""
    normalised: Floats
    """From 0 at the least to 1 at the greatest."""
    monotonicity: float | None
    """Eq. 23 on the normalised values, rising or falling; None where states have no order."""


def compare_indices(result: M2dbaResult, progress: Progress = silent) -> list[ComparedIndex]:
    """The health index by each kernel, at the result's rank and C; then the others."""
    columns: dict[str, Floats] = {}
    for kernel, title in KERNEL_NAMES.items():
        health = list(result.health_index.values())
        if kernel != result.kernel:
            health = _with_kernel(result, kernel, portion(progress, 0, 0.2))
        columns[f"Health index ({title})"] = np.array(health)

    distances = [euclidean_indices(result.states[0].bases, state.bases) for state in result.states]
    distances[0] = distances[0][np.triu_indices(len(distances[0]), 1)]
    columns["Euclidean index"] = np.array([pairs.mean() for pairs in distances])

    recordings = [recording for state in result.states for recording in state.recordings]
    usual = min(map(longest_segment, of_usual_length(recordings)))
    window = min(default_window(usual), result.segment)
    statistics = {}
    for done, recording in enumerate(recordings):
        part = portion(progress, *(0.2 + 0.8 * n / len(recordings) for n in (done, done + 1)))
        statistics[recording] = signal_statistics(recording, result.segment, window, part)
    means = [np.mean([statistics[r] for r in state.recordings], axis=0) for state in result.states]
    columns |= dict(zip(STATISTICS, np.transpose(means), strict=True))

    severities = [state.severity for state in result.states]
    return [_compared(name, values, severities) for name, values in columns.items()]


def _with_kernel(result: M2dbaResult, kernel: Kernel, progress: Progress) -> list[float]:
    units: list[Floats] = []
    for state in result.states:
        progress(len(units) / len(result.states) / 2, "Comparing subspaces")
        own = kernel_matrix(state.bases, state.bases, kernel)
        units.append(unit_weights(svdd_weights(own, result.penalty), own))
    health = [1.0]
    for state, unit in zip(result.states[1:], units[1:], strict=True):
        progress((1 + len(health) / len(units)) / 2, "Comparing subspaces")
        mutual = kernel_matrix(result.states[0].bases, state.bases, kernel)
        health.append(float(cosine(units[0], mutual, unit)))
    return health


def euclidean_indices(first: Floats, second: Floats) -> Floats:
    """(m, r, n) and (k, r, n) bases → (m, k): ‖vec Sᵢ − vec Sⱼ‖, signs aligned (eq. 26)."""
    rank = first.shape[1]
    agreement = sum(np.abs(first[:, vector] @ second[:, vector].T) for vector in range(rank))
    return np.sqrt(2 * np.maximum(0, rank - agreement))


def signal_statistics(
    recording: Recording, segment: int, window: int, progress: Progress = silent
) -> Floats:
    """`STATISTICS`, each the mean over the response channels."""

    def central_moments() -> Summary:
        sums, count, total = np.zeros((2, len(recording.responses))), 0, recording.length
        for batch in segments(recording, segment):
            progress(count / total, f"Statistics of {recording.name}")
            samples = np.array(batch.swapaxes(1, 2), np.float64, order="C")
            samples -= samples.mean(axis=2, keepdims=True)
            samples *= samples
            sums += samples.sum(axis=(0, 2)), np.einsum("sct,sct->c", samples, samples)
            count += len(batch) * segment
        return {"moments": sums / count}

    second, fourth = recording.summary(f"central moments {segment}", central_moments)["moments"]
    if recording.taps:
        taps = tap_spectra(recording, segment // 2 + 1)
        spectra = Spectra(taps.hertz, mean_power(taps.transforms))
    else:
        spectra = power_spectra(recording, window)
    power = spectra.power[recording.columns(recording.responses)]
    share = power / power.sum(axis=1, keepdims=True)
    centroid = share @ spectra.hertz
    width = np.sqrt((share * (spectra.hertz - centroid[:, None]) ** 2).sum(axis=1))
    return np.mean([np.sqrt(second), fourth / second**2, width, centroid], axis=1)


def _compared(name: str, values: Floats, severities: Sequence[float | None]) -> ComparedIndex:
    normalised = (values - values.min()) / (np.ptp(values) or 1)
    curve = by_severity(normalised, severities)
    metric = None if curve is None else float(max(monotonicity(curve), monotonicity(-curve)))
    return ComparedIndex(name, values, normalised, metric)
