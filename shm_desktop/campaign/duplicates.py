"""Recognises samples that a campaign already has, whatever format they have been through."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis.recording import BATCH_VALUES, Samples
from shm_desktop.campaign.folder import Campaign
from shm_desktop.campaign.integrity import is_intact
from shm_desktop.campaign.manifest import Entry

ROUNDING = 1e-4
"""The rms difference, as a share of the signal's, that printing as text may leave."""
_HEAD_ROWS = 64


@dataclass
class Known:
    label: str
    shape: tuple[int, ...]
    load: Callable[[], Samples]

    @cached_property
    def head(self) -> NDArray[Any]:
        return self.load()[:_HEAD_ROWS].copy()


class KnownSamples:
    """Compares first rows, and reads a whole recording only when those agree."""

    def __init__(self) -> None:
        self._known: list[Known] = []

    def add(
        self,
        label: str,
        shape: tuple[int, ...],
        load: Callable[[], Samples],
        at_hand: NDArray[Any] | None = None,
    ) -> None:
        self._known.append(Known(label, shape, load))
        if at_hand is not None:
            self._known[-1].head = at_hand[:_HEAD_ROWS].copy()

    def add_stored(self, campaign: Campaign, entry: Entry) -> None:
        """A file that is lost or damaged is nobody's twin."""
        if is_intact(entry, campaign.path(entry)):
            shape = (entry.samples, len(entry.channels))
            self.add(entry.label, shape, partial(campaign.samples, entry))

    def twin_of_stored(self, campaign: Campaign, entry: Entry) -> str | None:
        """Only what came from a file can be a copy."""
        from_file = entry.source and is_intact(entry, campaign.path(entry))
        return self.twin_of(campaign.samples(entry)[:]) if from_file else None

    def twin_of(self, samples: NDArray[Any]) -> str | None:
        """The label of the recording with these samples, if there is one."""
        spread = samples[:: 1 + len(samples) // 4096].astype(np.float64)
        allowed = ROUNDING * spread.std(axis=0) + 1e-7 * np.abs(spread).max(axis=0)

        def agree(stored: NDArray[Any], start: int, slack: float = 1) -> bool:
            difference = stored.astype(np.float64) - samples[start : start + len(stored)]
            return bool((np.sqrt((difference**2).mean(axis=0)) <= slack * allowed).all())

        first, step = samples[0, 0], BATCH_VALUES // samples.shape[1]
        for known in self._known:
            if known.shape != samples.shape or abs(known.head[0, 0] - first) > 100 * allowed[0]:
                continue
            if agree(known.head, 0, slack=10):
                whole = known.load()
                if all(agree(whole[n : n + step], n) for n in range(0, len(samples), step)):
                    return known.label
        return None
