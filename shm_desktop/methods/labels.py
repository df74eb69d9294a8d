"""Recordings that look like another state than their own. Review and every result name them."""

from collections import Counter
from dataclasses import replace

import numpy as np

from analysis.errors import AnalysisError
from analysis.progress import Progress, portion, silent
from analysis.recording import Summary
from shm_desktop.campaign import Campaign
from shm_desktop.campaign.selection import Selection, inputs_digest, select
from shm_desktop.campaign.summaries import summary_cache

FEWEST_TO_OUTVOTE = 3
"""With fewer recordings of a state, there is no telling which of them is the odd one."""


def checked_selection(campaign: Campaign, progress: Progress = silent) -> Selection:
    """`select`, with a notice for each doubtful label. It takes no share of the progress."""
    selection = select(campaign, progress)
    doubts = doubtful_label_notices(campaign, selection, portion(progress, 0, 0))
    return replace(selection, notices=[*doubts, *selection.notices])


def doubtful_label_notices(
    campaign: Campaign, selection: Selection, progress: Progress = silent
) -> list[str]:
    def compute() -> Summary:
        from analysis.verdict import doubtful_labels  # Slow to import, and rarely needed.

        try:
            found = doubtful_labels(selection.recordings, selection.manifest.baseline, progress)
        except AnalysisError:  # Each analysis says for itself what is wrong with the samples.
            found = []
        return {"notices": np.array([label.notice for label in found], str)}

    counts = Counter(entry.state for entry in selection.entries)
    if len(counts) < 2 or max(counts.values()) < FEWEST_TO_OUTVOTE:
        return []
    cached = summary_cache(campaign.folder, selection.entries[0], inputs_digest(selection.manifest))
    return list(map(str, cached("doubtful labels", compute)["notices"]))
