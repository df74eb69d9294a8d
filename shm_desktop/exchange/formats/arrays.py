"""An array's axes: which runs over samples, which over channels, and which over recordings."""

from collections.abc import Callable, Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis.progress import Progress
from shm_desktop.exchange.formats.contents import (
    AmbiguousError,
    FormatError,
    require_within_limits,
)

NUMERIC = "biufc"
AXES = ("recordings", "samples", "channels")
_SHORT_NAMES = {"columns": "samples,channels", "rows": "channels,samples"}
_MANY_CHANNELS = 64
_CACHED_VALUES = 1 << 16


def read_interleaved(
    read_into: Callable[[NDArray[Any]], int],
    shape: tuple[int, int],
    dtype: np.dtype[Any],
    progress: Progress,
) -> NDArray[Any]:
    """(samples, channels), each channel in one piece. `read_into` gives the rows that it filled."""
    samples = np.empty(shape, dtype, order="F")
    buffer = np.empty((1 + _CACHED_VALUES // shape[1], shape[1]), dtype)
    for start in range(0, shape[0], len(buffer)):
        progress(start / shape[0], "Reading")
        block = buffer[: shape[0] - start]
        if read_into(block) < len(block):
            raise FormatError("it is shorter than its header says. Copy or save it again.")
        samples[start : start + len(block)] = block
    return samples


def oriented(array: NDArray[Any], orientation: str) -> NDArray[Any]:
    """As (recordings, samples, channels)."""
    axes = _SHORT_NAMES.get(orientation, orientation).replace(" ", "").lower().split(",")
    axes = ["samples"] if array.ndim == 1 else axes
    if len(axes) != array.ndim or "samples" not in axes or len(set(axes) & set(AXES)) < len(axes):
        raise FormatError(
            f"the orientation {orientation} does not fit its array of shape {array.shape}. Name "
            f"each axis in order, from {', '.join(AXES)}."
        )
    missing = [axis for axis in AXES if axis not in axes]
    full = array.reshape(array.shape + (1,) * len(missing))
    turned: NDArray[Any] = full.transpose([(axes + missing).index(axis) for axis in AXES])
    require_within_limits(turned.shape[0] * turned.shape[1], turned.shape[2])
    return turned


def guess_orientation(shape: tuple[int, ...], labels: Collection[int], channels: int) -> str:
    """`labels` are the lengths of the vectors of labels; `channels` is how many are named."""
    if len(shape) == 1:
        return "columns"
    longest = int(np.argmax(shape))
    others = [axis for axis in range(len(shape)) if axis != longest]

    def spelled(recordings: int) -> str:
        roles = {longest: "samples", recordings: "recordings"}
        return ",".join(roles.get(axis, "channels") for axis in range(len(shape)))

    labelled = [axis for axis in others if shape[axis] in labels and shape[axis] != channels]
    if len(shape) == 3:
        unnamed = [axis for axis in others if shape[axis] != channels]
        if len(recordings := labelled or unnamed) == 1:
            return spelled(recordings[0])
        raise _question(shape, [spelled(axis) for axis in others[::-1]])
    plain = ("columns", "rows")[longest]
    if labelled:
        raise _question(shape, [spelled(labelled[0]), plain])
    if min(shape) > _MANY_CHANNELS and min(shape) != channels and max(shape) < 10 * min(shape):
        raise _question(shape, ["columns", "rows"])
    return plain


def _question(shape: tuple[int, ...], choices: list[str]) -> AmbiguousError:
    return AmbiguousError(
        f"its array of shape {shape} can be read in several ways. Say what its axes are "
        f"(--orientation): {' or '.join(choices)}.",
        "orientation",
        choices,
    )
