"""H₁, H₂ and the coherence of each response against the measured input."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.errors import AnalysisError
from analysis.progress import Progress, silent
from analysis.recording import Floats, Recording, Summary, require_comparable
from analysis.spectra import Transforms, common_window, mean_power, transform_batches
from analysis.taps import END_WEIGHT, tap_samples, tap_spectra
from analysis.workers import for_each


@dataclass(frozen=True, eq=False)
class FrequencyResponses:
    """Each array is (responses, lines), in the response's unit over the input's."""

    hertz: Floats
    h1: Transforms
    """Unbiased by noise on the response."""
    h2: Transforms
    """Unbiased by noise on the input. Its phase is that of H₁."""
    coherence: Floats
    input_power: Floats
    """(lines,)."""
    decay: float
    """That of the taps' exponential window, in 1/s, or 0. It widens each peak by decay/π Hz."""


def frequency_responses(
    recordings: Sequence[Recording],
    window: int | None = None,
    end_weight: float | None = None,
    progress: Progress = silent,
) -> FrequencyResponses:
    """Averaged over all windows, or taps, of the recordings.

    `end_weight` is the last value of the taps' exponential window. By default it is mild.
    """
    require_comparable(recordings)
    if lacking := next((r for r in recordings if not r.input_channel), None):
        raise AnalysisError(
            f"{lacking.name} has no input channel, so it has no frequency response."
        )
    size, rate = window or common_window(recordings), recordings[0].rate
    weight = end_weight or mildest_end_weight(recordings[0])
    sums = for_each(
        lambda r, part: _sums(r, size, weight, part), recordings, progress, "Frequency responses of"
    )
    count = sum(each["count"] for each in sums)
    cross, power = (np.sum([s[key] for s in sums], axis=0) / count for key in ("cross", "power"))
    drive, outputs = power[0], power[1:]
    # A dead channel has no H₂ or coherence, and shows as a gap.
    with np.errstate(divide="ignore", invalid="ignore"):
        h1, h2 = cross / drive, outputs / cross.conj()
        coherence = np.minimum(np.abs(h1) * np.abs(cross) / outputs, 1)
    decay = float(np.log(1 / weight) * rate / size)
    return FrequencyResponses(np.fft.rfftfreq(size, 1 / rate), h1, h2, coherence, drive, decay)


def mildest_end_weight(recording: Recording) -> float:
    """A window lowers the peaks, so taps get only what their own decay leaves to be done."""
    if not recording.taps:
        return 1.0

    def compute() -> Summary:
        taps = tap_samples(recording)[:, :, recording.columns(recording.responses)]
        tenth = max(2, taps.shape[1] // 10)
        first, last = (part.var(axis=1).sum(axis=0) for part in (taps[:, :tenth], taps[:, -tenth:]))
        return {"left": np.sqrt(np.median(last / first.clip(1e-150)))}

    left = float(recording.summary(f"ring-down left {recording.responses}", compute)["left"])
    return END_WEIGHT / min(max(left, END_WEIGHT), 1)


def _sums(recording: Recording, window: int, end_weight: float, progress: Progress) -> Summary:
    """Over its windows: the power of the input and then each response, and their cross spectra."""
    names = [str(recording.input_channel), *recording.responses]

    def compute() -> Summary:
        if recording.taps:
            transforms = tap_spectra(recording, window // 2 + 1, end_weight).transforms
            batches = iter([transforms[None, recording.columns(names)]])
        else:
            batches = transform_batches(recording, window, names, progress)
        parts = []
        for batch in batches:
            count = batch.shape[0] * batch.shape[2]
            cross = np.sum(batch[:, 1:] * batch[:, :1].conj(), axis=(0, 2), dtype=complex)
            parts.append((count, cross, count * mean_power(batch).mean(axis=0, dtype=float)))
        totals = (np.sum(values, axis=0) for values in zip(*parts, strict=True))
        return dict(zip(("count", "cross", "power"), totals, strict=True))

    return recording.summary(f"frequency responses {window} {end_weight} {names}", compute)
