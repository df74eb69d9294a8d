"""What each format's writer gets: one recording, to be read a block at a time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from analysis.progress import Progress
from analysis.recording import BATCH_VALUES, Samples
from shm_desktop.campaign import Entry

SIMULATED_MARK = "SIMULATED data"
INPUT_LABEL = "Input channel:"
TAPS_LABEL = "hammer_taps"
SINGLE_PRECISION = "Precision: float32"


@dataclass(frozen=True)
class Outgoing:
    entry: Entry
    samples: Samples
    labels: dict[str, str | float]
    """The state, severity and other facts, under names that MATLAB accepts."""
    progress: Progress

    def blocks(self) -> Iterator[tuple[int, NDArray[Any]]]:
        """Each block's first row, and its (samples, channels)."""
        length, channels = self.samples.shape
        step = BATCH_VALUES // channels
        for start in range(0, length, step):
            self.progress(start / length, f"Exporting {self.entry.id}")
            yield start, self.samples[start : start + step]


def one_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def as_title(text: str) -> str:
    """One line with no separator, which in a spreadsheet could start a cell, and so a formula."""
    return one_line(re.sub("[,;]", " ", text))
