"""From the trigger's onsets to judged taps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from acquisition.rig import Hammer
from acquisition.taps.impact import (
    SECOND_IMPACT,
    SECOND_PULSE,
    Impact,
    Ringing,
    blows_in_force,
    clipped_until,
    describe_spectrum,
    noise_energy,
)
from acquisition.taps.judging import CLEARANCE, JudgedTap, judge, spectral_distances
from acquisition.taps.trigger import (
    ATTACK_FRAMES,
    CHUNK_FRAMES,
    ORDER,
    PAST_FRAMES,
    RISE,
    Floats,
    Trigger,
    frame_energy,
    frame_length,
)

PRE_TRIGGER_FRAMES = 5
BOUNCE_SECONDS = 0.15
"""A second blow within this time is the hammer's bounce: no hand taps that fast."""
LONGEST_RING_SECONDS = 60.0


@dataclass(frozen=True, eq=False)
class _Blow:
    """The start of an impact, from which its end is found."""

    row: int
    offsets: Floats
    weights: Floats
    """For each channel: the inverse of its noise, or zero for the force."""
    ringing: Ringing
    force_peak: float
    """Zero where no force stands above the noise."""
    double: int


class TapFinder:
    """Give it (samples, channels) in blocks of any size, and read `taps`."""

    def __init__(
        self,
        rate: float,
        force: int | None = None,
        hammer: Hammer | None = None,
        limits: Sequence[float] | None = None,
    ) -> None:
        """`force` is the hammer's column, and `limits` are the magnitudes that overload.

        With no `hammer`, each tap is followed for as long as it rings.
        """
        self._rate, self._force, self._hammer = rate, force, hammer
        self._limits = np.array(limits or [np.inf])
        self._frame, self._trigger = frame_length(rate), Trigger(rate)
        self._bounce = max(round(BOUNCE_SECONDS * rate), 2 * PAST_FRAMES * self._frame)
        seconds = hammer.ring_seconds if hammer else LONGEST_RING_SECONDS
        self._ring = max(round(seconds * rate), 2 * PAST_FRAMES * self._frame)
        self._samples: Floats = np.zeros((0, 0))
        self._first_row = self._end = self._free_from = 0
        self._noise: Floats = np.zeros(0)
        self._onsets: list[int] = []
        self._taken_back: set[int] = set()
        self._distances = np.zeros((0, 0))
        self.impacts: list[Impact] = []
        self.taps: list[JudgedTap] = []
        """Every tap so far. A later one may change how an earlier one is judged."""

    def feed(self, block: Floats, *, last: bool = False) -> bool:
        """Whether a tap has ended. With `last`, one that is still ringing ends here."""
        self._onsets += self._trigger.feed(block)
        if last and not self._end and self._starts_struck(block):
            self._onsets.insert(0, 0)
        self._samples = np.concatenate([self._samples, block]) if len(self._samples) else block
        self._end += len(block)
        known = len(self.impacts)
        while self._onsets and self._take_next(last):
            pass
        keep = min([self._end, *self._onsets[:1]]) - 2 * CHUNK_FRAMES * self._frame
        if keep > self._first_row:
            self._samples, self._first_row = self._samples[keep - self._first_row :], keep
        if len(self.impacts) > known:
            self._judge()
        return len(self.impacts) > known

    def take_back(self) -> None:
        """Reject the last tap that is accepted."""
        self._taken_back.update([tap.start for tap in self.taps if not tap.rejected][-1:])
        self._judge()

    def _rows(self, start: int, stop: int) -> Floats:
        """(channels, samples), of what is still held: at least the tap that is being followed."""
        first = self._first_row
        held = self._samples[max(0, start - first) : max(0, stop - first)]
        return np.ascontiguousarray(held.T, float)

    def _judge(self) -> None:
        known, count = len(self._distances), len(self.impacts)
        self._distances = np.pad(self._distances, (0, count - known))
        for index in range(max(1, known), count):
            row = spectral_distances(self.impacts[index], self.impacts[:index])
            self._distances[index, :index] = self._distances[:index, index] = row
        bandwidth = self._hammer.bandwidth_hz if self._hammer else None
        self.taps = judge(self.impacts, self._distances, self._force, bandwidth, self._taken_back)

    def _starts_struck(self, samples: Floats) -> bool:
        """Whether a file was cut right at an impact: it starts loud, and dies away."""
        later = [onset for onset in self._onsets if onset > self._bounce]
        stretch = samples[: min([self._ring, *later[:1]])].T.astype(float)
        span = min(PAST_FRAMES * self._frame, stretch.shape[1] // 8)
        if span < self._frame:
            return False
        energy = frame_energy(stretch - np.median(stretch, axis=1, keepdims=True), span)
        end = np.quantile(energy[:, -(energy.shape[1] // 4) :], 0.75, axis=1)
        loudest = energy[:, 0] > 0.5 * energy[:, : energy.shape[1] // 2].max(axis=1)
        return bool((loudest & (energy[:, 0] > 4 * end)).any())

    def _take_next(self, last: bool) -> bool:
        """Deal with the oldest onset; False where that needs samples that are still to come."""
        onset, frame = self._onsets[0], self._frame
        if not last and self._end < onset + min(self._ring, self._bounce) + 2 * PAST_FRAMES * frame:
            return False
        blow = self._blow(onset) if onset >= self._free_from else None
        if blow:
            start = max(0, blow.row - PRE_TRIGGER_FRAMES * frame)
            if not last and self._end < start + self._ring + ATTACK_FRAMES * frame:
                return False
            end = self._next_blow(blow, min(start + self._ring, self._end))
            stop = end if self._hammer else self._rung_down(blow, start, end)
            self._free_from = max(stop - frame, (blow.double or blow.row) + PAST_FRAMES * frame)
            if impact := self._measure(blow, start, stop, stop == end < start + self._ring):
                self.impacts.append(impact)
            else:
                self._free_from = 0
        del self._onsets[0]
        return True

    def _blow(self, onset: int) -> _Blow | None:
        """None where the onset only leads up to a far stronger one, or goes on as a voice does."""
        frame, force = self._frame, self._force
        first = max(0, onset - ATTACK_FRAMES * frame)
        before = self._rows(first - CHUNK_FRAMES * frame, first)
        head = self._rows(first, onset + min(self._ring, self._bounce))
        if head.shape[1] < 2 * ORDER + 2 * frame:
            return None
        offsets = np.median(head, axis=1, keepdims=True)
        head = head - offsets
        noise = np.sqrt(noise_energy(before, head, frame))
        weights = 1 / np.maximum(noise, 1e-3 * np.abs(head).max(axis=1))[:, None]
        force_peak = 0.0
        if force is not None:
            force_peak, weights[force] = float(np.abs(head[force]).max()), 0.0
            force_peak *= force_peak > 2 * CLEARANCE * noise[force]
        if force is not None and force_peak:
            size, share = np.abs(head[force]), SECOND_PULSE
        else:
            size, share = np.linalg.norm(head * weights, axis=0), SECOND_IMPACT
        # What rings on from an earlier tap is not this one's start.
        earliest = max(0, onset - first - frame)
        blow = earliest + int(np.argmax(size[earliest:] >= share * size[earliest:].max()))
        later = [row - first for row in self._onsets[1:] if row - first > onset - first + frame]
        if blow > onset - first + PAST_FRAMES * frame or (later and later[0] <= blow - frame):
            return None
        ringing = Ringing(head[:, max(0, blow - frame) :] * weights, frame)
        if force is not None and force_peak:
            further = blows_in_force(head[force])[1:]
        else:
            further = [blow - frame + row for row in ringing.further_blows()]
            if ringing.is_driven():
                return None
        double = first + further[-1] if further else 0
        return _Blow(first + blow, offsets, weights, ringing, force_peak, double)

    def _next_blow(self, blow: _Blow, stop: int) -> int:
        """Where the next tap starts, if that is before `stop`."""
        frame = self._frame
        for onset in self._onsets:
            if blow.row + self._bounce - ATTACK_FRAMES * frame < onset < stop:
                near = self._rows(onset - ORDER - frame, onset + ATTACK_FRAMES * frame)
                near = near - blow.offsets
                if self._force is not None and blow.force_peak:
                    struck = np.abs(near[self._force]).max() > SECOND_PULSE * blow.force_peak
                else:
                    struck = blow.ringing.is_struck(near * blow.weights)
                if struck:
                    return onset - PRE_TRIGGER_FRAMES * frame
        return stop

    def _rung_down(self, blow: _Blow, start: int, stop: int) -> int:
        """The default ring-down time, doubled for as long as the responses go on falling."""
        length = max(round(Hammer().ring_seconds * self._rate), 4 * PAST_FRAMES * self._frame)
        while start + length < stop:
            energies = [
                np.median(frame_energy((rows - blow.offsets) * blow.weights, self._frame).sum(0))
                for first in (start + 3 * length // 4, min(start + 2 * length, stop) - length // 4)
                for rows in [self._rows(first, first + length // 4)]
            ]
            before = self._rows(start - CHUNK_FRAMES * self._frame, start) * blow.weights
            noise = before.var(axis=1).sum() if before.size else 0.0
            if energies[0] < max(RISE * noise, energies[1]):
                break
            length *= 2
        return min(start + length, stop)

    def _measure(self, blow: _Blow, start: int, stop: int, interrupted: bool) -> Impact | None:
        """None for a spike with no ring-down, which is electrical."""
        frame, force = self._frame, self._force
        raw = self._rows(start, stop)
        tap, before = raw - blow.offsets, self._rows(start - CHUNK_FRAMES * frame, start)
        # The steps from sample to sample are free of a room's rumble.
        views = [(before, tap), (np.diff(before), np.diff(tap))]
        noise = np.array([noise_energy(*view, frame) for view in views])
        if self.impacts:
            noise = np.minimum(noise, self._noise)  # The last tap's ringing is not noise.
        self._noise = noise
        loudest = np.array([frame_energy(view, frame).max(axis=1) for _, view in views])
        clearance = np.sqrt(loudest / noise).max(axis=0)
        size = np.abs(tap[clearance >= min(CLEARANCE, clearance.max())])
        lasting = np.count_nonzero(size > 0.3 * size.max(axis=1, keepdims=True), axis=1)
        if lasting.max() < 3:
            return None
        clipped = clipped_until(raw, self._limits)
        bandwidth, levels, floors = describe_spectrum(tap, before, force, self._rate)
        return Impact(
            start=start,
            stop=stop,
            samples=self._samples[start - self._first_row : stop - self._first_row],
            strength=float(
                np.sqrt(loudest[0].sum()) if force is None else np.abs(tap[force]).max()
            ),
            clearance=clearance,
            double=blow.double,
            unpredicted=blow.ringing.envelope(0 if force is not None else self._bounce // frame),
            interrupted=interrupted,
            clipped=clipped and start + clipped,
            bandwidth=bandwidth,
            levels=levels,
            floors=floors,
        )


def find_taps(
    samples: Floats, rate: float, force: int | None = None, hammer: Hammer | None = None
) -> list[JudgedTap]:
    """Every tap in a whole signal of (samples, channels)."""
    finder = TapFinder(rate, force, hammer)
    finder.feed(samples, last=True)
    return finder.taps
