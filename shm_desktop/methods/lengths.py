"""Leaving out the odd short recording, so that it changes no result for the others."""

from dataclasses import replace

from analysis.lengths import too_short, too_short_notices
from shm_desktop.campaign.selection import Selection


def without_short(selection: Selection, window: int) -> Selection:
    short = too_short(selection.recordings, window)
    kept = [index for index, each in enumerate(selection.recordings) if each not in short]
    return replace(
        selection,
        entries=[selection.entries[index] for index in kept],
        recordings=[selection.recordings[index] for index in kept],
        notices=[*too_short_notices(short), *selection.notices],
    )
