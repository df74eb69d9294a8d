"""WAV. Its channels have no names or units, and whole-number samples are shares of full scale."""

import re
from pathlib import Path

import numpy as np
import soundfile

from analysis.progress import Progress
from shm_desktop.campaign.layout import Layout
from shm_desktop.exchange.formats.arrays import read_interleaved
from shm_desktop.exchange.formats.contents import (
    Column,
    Contents,
    FormatError,
    require_within_limits,
)

_LOSSLESS = ("PCM", "FLOAT", "DOUBLE")


def read(path: Path, layout: Layout, progress: Progress) -> Contents:
    with soundfile.SoundFile(path) as sound:
        require_within_limits(sound.frames, sound.channels)
        if not sound.subtype.startswith(_LOSSLESS):
            raise FormatError(f"it is compressed ({sound.subtype}). Save it as PCM or float.")
        # Recorders that stream leave 0, or the largest size, in the header.
        declared = re.search(r"^data : (\d+) \(should be", sound.extra_info, re.MULTILINE)
        if declared and 0 < int(declared[1]) < 0x7FFF0000:
            raise FormatError("it is shorter than its header says. Copy or save it again.")
        wide = sound.subtype in ("PCM_32", "DOUBLE")
        samples = read_interleaved(
            lambda block: len(sound.read(out=block)),
            (sound.frames, sound.channels),
            np.dtype("f8" if wide else "f4"),
            progress,
        )
        contents = Contents(
            [Column("", values, rate=float(sound.samplerate)) for values in samples.T], layout
        )
        if sound.subtype.startswith("PCM"):
            contents.notices.append("Its samples are shares of full scale, with no calibration.")
    return contents
