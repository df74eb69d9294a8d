"""Optional cleansing before an analysis. The stored samples are never altered."""

from dataclasses import replace
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from analysis.errors import AnalysisError
from analysis.filtering import FilteredSamples, SelectedSamples
from analysis.recording import Floats, Recording, Samples
from analysis.settings import AnalysisSettings

BUTTERWORTH_ORDER = 6
NOTCH_QUALITY = 25
"""2 Hz wide at 50 Hz, which covers the mains' wander and settles in half a second."""
KEPT_BY_DECIMATION = 0.4
"""Of the new rate. Everything above half of it is 80 dB down."""


class Cleansing(AnalysisSettings):
    high_pass_hz: float | None = Field(
        None, gt=0, title="Band-pass from (Hz)", description="Vibration below this is removed."
    )
    low_pass_hz: float | None = Field(
        None, gt=0, title="Band-pass to (Hz)", description="Vibration above this is removed."
    )
    notch_hz: float | None = Field(
        None, gt=0, title="Mains notch (Hz)", description="Removes mains hum: 50 or 60."
    )
    decimate: int = Field(
        1,
        ge=1,
        le=1000,
        title="Decimate by",
        description="Keeps one sample in this many, after filtering.",
    )
    omit_channels: tuple[str, ...] = Field(
        (), title="Leave out channels", description="These channels take no part in any analysis."
    )

    @model_validator(mode="after")
    def _band_is_ordered(self) -> Self:
        if (self.high_pass_hz or 0) >= (self.low_pass_hz or np.inf):
            raise ValueError("The band-pass must start below the frequency at which it ends")
        return self


def cleanse(recording: Recording, cleansing: Cleansing) -> Recording:
    """The recording as the analyses should see it. No sample is read until it is asked for."""
    if cleansing == Cleansing():
        return recording
    omitted = recording.columns(cleansing.omit_channels)
    columns = [column for column in range(len(recording.channels)) if column not in omitted]
    channels = [recording.channels[column] for column in columns]
    if not set(channels) & set(recording.responses):
        raise AnalysisError(
            f"Leaving out {', '.join(cleansing.omit_channels)} leaves {recording.name} with no "
            "response channel. Keep at least one."
        )
    samples: Samples = SelectedSamples(recording.samples, columns) if omitted else recording.samples
    if cleansing.model_copy(update={"omit_channels": ()}) != Cleansing():
        restarts = [start for start, _ in recording.spans]
        samples = FilteredSamples(
            samples, _sections(recording, cleansing), cleansing.decimate, restarts
        )
    cache = recording.cache
    return replace(
        recording,
        samples=samples,
        rate=recording.rate / cleansing.decimate,
        channels=channels,
        input_channel=recording.input_channel if recording.input_channel in channels else None,
        cache=cache and (lambda key, compute: cache(f"{key} after {cleansing!r}", compute)),
    )


def _sections(recording: Recording, cleansing: Cleansing) -> Floats:
    """All the filters, as second-order sections."""
    from scipy import signal

    _refuse_impossible(recording, cleansing)
    rate, sections = recording.rate, []
    if hertz := cleansing.high_pass_hz:
        sections.append(signal.butter(BUTTERWORTH_ORDER, hertz, "highpass", output="sos", fs=rate))
    if hertz := cleansing.low_pass_hz:
        sections.append(signal.butter(BUTTERWORTH_ORDER, hertz, "lowpass", output="sos", fs=rate))
    if hertz := cleansing.notch_hz:
        sections.append(np.concatenate(signal.iirnotch(hertz, NOTCH_QUALITY, fs=rate))[None])
    if cleansing.decimate > 1:
        kept = KEPT_BY_DECIMATION * rate / cleansing.decimate
        sections.append(signal.ellip(11, 0.01, 80, kept, output="sos", fs=rate))
    return np.concatenate(sections)


def _refuse_impossible(recording: Recording, cleansing: Cleansing) -> None:
    rate, decimate = recording.rate, cleansing.decimate
    highest = KEPT_BY_DECIMATION * rate / decimate if decimate > 1 else rate / 2
    for what, hertz, limit in (
        ("band-pass cannot start", cleansing.high_pass_hz, highest),
        ("band-pass cannot end", cleansing.low_pass_hz, rate / 2),
        ("mains notch cannot be", cleansing.notch_hz, rate / 2),
    ):
        if hertz and not rate * 1e-6 <= hertz < limit:
            raise AnalysisError(
                f"The {what} at {hertz:g} Hz: for {recording.name} it must lie between "
                f"{rate * 1e-6:g} and {limit:g} Hz. Change the cleansing."
            )
