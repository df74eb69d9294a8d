"""The average of the taps accepted so far, and how well they agree."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from acquisition.rig import Channel
from acquisition.taps.impact import FORCE_FALL
from analysis.recording import Floats, Recording
from analysis.spectra import frequency_response, mean_power
from analysis.taps import tap_spectra


@dataclass(frozen=True, eq=False)
class TapAverage:
    hertz: Floats
    responses: tuple[int, ...]
    """The rig's column for each row below."""
    magnitude: Floats
    """(responses, lines): |H₁| with a force channel, and otherwise the rms amplitude spectrum."""
    agreement: Floats | None
    """From 0 to 1: the coherence with the force, or with no force the share of each line's power
    that repeats from tap to tap. None for one tap, which always agrees with itself."""


def tap_average(
    ring_downs: Sequence[Floats], rate: float, channels: Sequence[Channel]
) -> TapAverage:
    """From each tap's (samples, channels)."""
    roles = [channel.role for channel in channels]
    force = roles.index("input") if "input" in roles else None
    edges = np.cumsum([0, *map(len, ring_downs)]) / rate
    spectra = tap_spectra(
        Recording(
            np.concatenate(ring_downs),
            rate,
            channels=[channel.name for channel in channels],
            input_channel=None if force is None else channels[force].name,
            taps=list(pairwise(edges)),
        )
    )
    transforms = spectra.transforms[..., 1:]
    if force is None:
        magnitude = np.sqrt(mean_power(transforms))
        sizes = np.abs(transforms) / np.linalg.norm(transforms, axis=(0, 2), keepdims=True)
        agreement = sizes.mean(axis=1) ** 2 / (np.mean(sizes**2, axis=1) + np.finfo(float).tiny)
    else:
        # Beyond the force's bandwidth, the ratio is that of two noises.
        power = mean_power(transforms)[force]
        reached = np.flatnonzero(power >= FORCE_FALL**2 * power.max())[-1] + 1
        transforms = transforms[..., :reached]
        response, agreement = frequency_response(transforms, force)
        magnitude = np.abs(response)
    rows = [index for index, role in enumerate(roles) if role == "response"]
    return TapAverage(
        spectra.hertz[1 : 1 + transforms.shape[-1]],
        tuple(rows),
        magnitude[rows],
        agreement[rows] if len(ring_downs) > 1 else None,
    )
