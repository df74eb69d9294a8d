"""The baseline that a run in progress is shown against."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from acquisition.device import Block
from acquisition.rig import Rig
from analysis.cleansing import Cleansing, cleanse
from analysis.errors import AnalysisError
from analysis.lengths import longest_span, of_usual_length
from analysis.m2dba import BaselineModel, M2dbaSettings, fit_baseline
from analysis.m2dba.sizes import PAPER_SEGMENT
from analysis.progress import Progress, portion, silent
from analysis.recording import Floats, Recording
from shm_desktop.campaign import Campaign
from shm_desktop.methods.spectra.run import StateSpectra, state_spectra

LOOK_SECONDS = 4.0
"""The live index is that of the last so many seconds."""
FEWEST_SEGMENTS = 12
"""Among fewer, a subspace that swaps with its neighbour can seem to repeat by chance."""


@dataclass(frozen=True)
class LiveBaseline:
    spectra: StateSpectra
    model: BaselineModel | None
    cleansing: Cleansing

    def health_index(self, rig: Rig, rate: float, samples: Block) -> float | None:
        """None where these samples cannot give one: they are too few, or a channel is dead."""
        enough = min(int(LOOK_SECONDS * rate), PAPER_SEGMENT * self.cleansing.decimate)
        return self._index(rig, rate, samples) if len(samples) >= enough else None

    def taps_index(self, rig: Rig, rate: float, taps: Sequence[Floats]) -> float | None:
        """Of the taps accepted so far, each (samples, channels)."""
        ends = [end / rate for end in accumulate(map(len, taps), initial=0)]
        return self._index(rig, rate, np.concatenate(taps), [*pairwise(ends)]) if taps else None

    def _index(
        self, rig: Rig, rate: float, samples: Floats, taps: Sequence[tuple[float, float]] = ()
    ) -> float | None:
        names = [channel.name for channel in rig.channels]
        excitation = next((c.name for c in rig.channels if c.role == "input"), None)
        with suppress(AnalysisError):
            recording = Recording(
                samples, rate, channels=names, input_channel=excitation, taps=taps
            )
            if self.model:
                return self.model.health_index(cleanse(recording, self.cleansing))
        return None


def live_baseline(campaign: Campaign, progress: Progress = silent) -> LiveBaseline | None:
    """None until the baseline has a usable recording."""
    name, model = campaign.manifest.baseline, None
    try:
        spectra = state_spectra(campaign, portion(progress, 0, 0.5), only=name)
    except AnalysisError:
        return None
    recordings = [each for each in spectra.selection.recordings if each.state == name]
    with suppress(AnalysisError):
        model = _live_model(recordings, portion(progress, 0.5, 1))
    return LiveBaseline(spectra, model, campaign.manifest.cleansing)


def _live_model(recordings: list[Recording], progress: Progress) -> BaselineModel | None:
    """Its rank must repeat in segments as short as a look's, or a sound structure reads 0."""
    if recordings[0].taps:
        return fit_baseline(recordings, progress=progress)
    half_a_look = int(LOOK_SECONDS * recordings[0].rate) // 2
    segment = min(PAPER_SEGMENT, half_a_look, *map(longest_span, of_usual_length(recordings)))
    if segment < 8 or sum(each.segment_count(segment) for each in recordings) < FEWEST_SEGMENTS:
        return None
    return fit_baseline(recordings, M2dbaSettings(segment=segment), progress)
