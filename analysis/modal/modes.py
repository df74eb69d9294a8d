"""A set of modes, and how alike two shapes are."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from analysis.recording import Floats, Summary
from analysis.spectra import Transforms


@dataclass(frozen=True, eq=False)
class Modes:
    """There may be none. Every error is one standard error."""

    frequency: Floats
    """Undamped natural frequencies, in Hz."""
    damping: Floats
    """Ratios: 0.02 is 2 % of critical."""
    shapes: Transforms
    """(modes, response channels), of length 1, and turned to be as nearly real as they can."""
    frequency_error: Floats
    damping_error: Floats
    shape_error: Floats = field(default_factory=lambda: np.zeros(0))
    """The length of each shape's error: 0.1 leaves a MAC of 0.99 with the truth. NaN: not known."""

    def __post_init__(self) -> None:
        if not len(self.shape_error):
            object.__setattr__(self, "shape_error", np.full(len(self), np.nan))

    @classmethod
    def from_poles(
        cls, poles: Transforms, shapes: Transforms, errors: Floats, shape_errors: Floats
    ) -> Self:
        """A pole is f·(−ζ + i√(1 − ζ²)), in Hz. `errors` are of its real or its imaginary part."""
        frequency = np.abs(poles)
        damping, shapes = -poles.real / frequency, normalised(shapes)
        return cls(frequency, damping, shapes, errors, errors / frequency, shape_errors.clip(0, 1))

    @classmethod
    def none(cls, channels: int) -> Self:
        empty = np.zeros(0)
        return cls(empty, empty, np.zeros((0, channels), complex), empty, empty)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        arrays = (np.concatenate([getattr(part, f.name) for part in parts]) for f in fields(cls))
        return cls(*arrays)

    @property
    def poles(self) -> Transforms:
        return self.frequency * (-self.damping + 1j * np.sqrt(1 - self.damping**2))

    def arrays(self) -> Summary:
        """For storing: `Modes(**modes.arrays())` gives the modes back."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def __len__(self) -> int:
        return len(self.frequency)

    def __getitem__(self, chosen: NDArray[Any] | list[int] | slice) -> Self:
        return type(self)(**{name: array[chosen] for name, array in self.arrays().items()})


def normalised(shapes: Transforms) -> Transforms:
    """Each row with length 1, its real part as large as can be, and its largest entry positive."""
    turned = shapes * np.exp(-0.5j * np.angle(np.sum(shapes**2, axis=1, keepdims=True)))
    largest = np.take_along_axis(turned.real, np.abs(turned.real).argmax(axis=1)[:, None], axis=1)
    return turned * np.sign(largest) / np.linalg.norm(turned, axis=1, keepdims=True).clip(1e-300)


def mac(first: Transforms, second: Transforms) -> Floats:
    """The modal assurance criterion of each row with each: 1 for one shape, 0 for orthogonal."""
    powers = [np.sum(np.abs(shapes) ** 2, axis=1) for shapes in (first, second)]
    return np.abs(first.conj() @ second.T) ** 2 / np.outer(*powers).clip(1e-300)
