"""From a recording to one feature vector for each of its windows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from analysis.classification.autoregression import Orders, fit_coefficients
from analysis.classification.settings import ClassifySettings
from analysis.classification.tap_features import TapFeatures, tap_window
from analysis.errors import AnalysisError
from analysis.lengths import of_usual_length
from analysis.progress import Progress, silent
from analysis.recording import Floats, Recording, Summary, require_comparable
from analysis.taps import tap_rows, tap_samples

PAPER_WINDOW = 512
SHORTEST_DEFAULT_WINDOW = 32
WINDOWS_A_RECORDING = 5
WINDOWS_A_FEATURE = 4
MOST_FEATURES = 1024
CACHE_VALUES = 1 << 17
"""Every lag passes over a batch, so it should stay in the processor's cache."""


@dataclass(frozen=True)
class Features:
    """How features are made: the coefficients of each response, side by side."""

    window: int
    responses: tuple[str, ...]
    orders: Orders

    def __post_init__(self) -> None:
        if self.window < self.orders.shortest_window:
            raise AnalysisError(
                f"A window of {self.window} samples is too short for {self.orders}, which needs "
                f"{self.orders.shortest_window}. Use a longer window or lower orders."
            )
        if (count := len(self.responses) * self.orders.coefficients) > MOST_FEATURES:
            raise AnalysisError(
                f"{self.orders} on {len(self.responses)} channels gives {count} features; the "
                f"limit is {MOST_FEATURES}. Use fewer channels or lower orders."
            )

    @property
    def name(self) -> str:
        return str(self.orders)

    @property
    def channel_blocks(self) -> int:
        return len(self.responses)

    def of(self, recording: Recording, progress: Progress = silent) -> Floats:
        """(windows, responses × coefficients)."""

        def compute() -> Summary:
            fits = [
                fit_coefficients(outputs, inputs, self.orders)
                for outputs, inputs in self.windows(recording, progress)
            ]
            coefficients = np.concatenate(fits)
            return {"coefficients": coefficients.reshape(len(coefficients), -1)}

        return recording.summary(f"coefficients {self!r}", compute)["coefficients"]

    def windows(
        self, recording: Recording, progress: Progress = silent
    ) -> Iterator[tuple[Floats, Floats | None]]:
        """Batches of (windows, responses, samples), with the input's (windows, 1, samples) for ARX.

        Each has its mean removed, and then a Hamming window applied. A tap is one window, with no
        taper, since it dies away by itself.
        """
        channels = self.responses + ((_input_of(recording),) if self.orders.nb else ())
        if recording.taps:
            taps = tap_samples(recording)[:, : self.window, recording.columns(channels)].mT
            taps = np.ascontiguousarray(taps - np.median(taps, axis=-1, keepdims=True))
            if taps.shape[-1] < self.orders.shortest_window or not taps.any(axis=-1).all():
                raise AnalysisError(
                    f"{recording.name} has a tap that is too short for {self.orders}, or a channel "
                    "that is constant. Leave it out."
                )
            yield (taps[:, :-1], taps[:, -1:]) if self.orders.nb else (taps, None)
            return
        hamming, total, done = np.hamming(self.window), recording.segment_count(self.window), 0
        step = max(1, CACHE_VALUES // (self.window * len(channels)))
        for batch in recording.segments(self.window, channels):
            progress(done / total, f"Fitting {self.orders} to {recording.name}")
            done += len(batch)
            for first in range(0, len(batch), step):
                windows = np.array(batch[first : first + step].mT, np.float64, order="C")
                windows -= windows.mean(axis=-1, keepdims=True)
                windows *= hamming
                yield (windows[:, :-1], windows[:, -1:]) if self.orders.nb else (windows, None)


AnyFeatures = Features | TapFeatures


def window_count(recording: Recording, window: int) -> int:
    return len(tap_rows(recording)) if recording.taps else recording.segment_count(window)


def plan_features(recordings: Sequence[Recording], settings: ClassifySettings) -> AnyFeatures:
    """With the settings' own orders. Only the recordings' lengths are looked at."""
    require_comparable(recordings)
    first = recordings[0]
    responses = first.responses
    if settings.response is not None:
        responses = (first.channels[first.columns([settings.response])[0]],)
        if responses[0] == first.input_channel:
            raise AnalysisError(
                f"{responses[0]} is the input channel. The responses are "
                f"{', '.join(first.responses)}."
            )
    kind, orders = settings.kind_of_features(recordings), Orders(settings.order)
    if kind == "spectra":
        if not first.taps:
            raise AnalysisError(
                f"Spectra are the features of hammer taps, and {first.name} holds continuous "
                "vibration. Use AR or ARX."
            )
        return TapFeatures(settings.window or tap_window(recordings), responses)
    if kind == "arx":
        orders = Orders(settings.na, settings.nb, settings.nk)
        for recording in recordings:
            _input_of(recording)
    count = len(responses) * orders.coefficients
    usual = (
        tap_window(recordings)
        if first.taps
        else _default_window(of_usual_length(recordings), count)
    )
    return Features(settings.window or max(usual, orders.shortest_window), responses, orders)


def _default_window(recordings: Sequence[Recording], features: int) -> int:
    """The paper's window is one second, and also 512 samples: start from the longer.

    In long windows the scatter between recordings outweighs that within them, so the classifiers
    learn to ignore it; but the covariance needs several windows for each feature.
    """
    states = np.unique([recording.state for recording in recordings], return_inverse=True)[1]

    def suits(window: int) -> bool:
        counts = [recording.segment_count(window) for recording in recordings]
        typical = min(np.median(counts), *np.bincount(states, counts))
        covered = window <= PAPER_WINDOW or sum(counts) >= WINDOWS_A_FEATURE * features
        return bool(min(counts) > 0 and typical >= WINDOWS_A_RECORDING and covered)

    # A recording of under a second is usually a transient, which only short windows can follow.
    second = round(recordings[0].rate)
    lasting = np.median([recording.length for recording in recordings]) >= second
    window = max(PAPER_WINDOW, second) if lasting else PAPER_WINDOW
    while window > SHORTEST_DEFAULT_WINDOW and not suits(window):
        window = max(PAPER_WINDOW, window // 2) if window > PAPER_WINDOW else window // 2
    return window


def _input_of(recording: Recording) -> str:
    if recording.input_channel is None:
        raise AnalysisError(
            f"ARX relates a response to the measured excitation, and {recording.name} has no "
            "input channel. Use AR features, or mark the channel that measures the input."
        )
    return recording.input_channel
