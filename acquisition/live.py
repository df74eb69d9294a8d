"""The latest samples, for plots that poll on a timer and may skip frames."""

import threading

import numpy as np

from acquisition.device import Block


class LiveBuffer:
    def __init__(self, samples: int, channels: int) -> None:
        self._ring = np.zeros((channels, samples), np.float32)
        self._lock = threading.Lock()
        self.total = 0
        """Samples appended so far."""

    def append(self, block: Block) -> None:
        size = self._ring.shape[1]
        kept = block[-size:].T
        with self._lock:
            self.total += len(block)
            start = (self.total - kept.shape[1]) % size
            head = kept[:, : size - start]
            self._ring[:, start : start + head.shape[1]] = head
            self._ring[:, : kept.shape[1] - head.shape[1]] = kept[:, head.shape[1] :]

    def latest(self, samples: int) -> Block:
        """A copy of the last samples (zeros before the first), as (samples, channels)."""
        size = self._ring.shape[1]
        samples = min(samples, size)
        with self._lock:
            end = self.total % size
            wrapped = self._ring[:, size - max(0, samples - end) :]
            return np.concatenate([wrapped, self._ring[:, max(0, end - samples) : end]], axis=1).T
