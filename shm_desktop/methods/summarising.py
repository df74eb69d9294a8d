"""Computing ahead, in one pass over each file, what the analyses will ask of its samples."""

import logging
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from analysis.errors import AnalysisError, CancelledError
from analysis.progress import Progress, portion, silent
from analysis.recording import Recording
from analysis.workers import Summariser, for_each
from shm_desktop.campaign import Campaign, Manifest
from shm_desktop.campaign.selection import analysis_input, usable
from shm_desktop.errors import explain

FEWEST_VALUES = 4_000_000
"""A smaller campaign is summarised in less time than the analyses take to load."""

_log = logging.getLogger(__name__)


def is_worth_summarising(manifest: Manifest) -> bool:
    return sum(entry.samples * len(entry.channels) for entry in usable(manifest)) >= FEWEST_VALUES


def summarise(
    campaign: Campaign, recording_ids: Collection[str] | None = None, progress: Progress = silent
) -> None:
    """Those recordings, or all. It only saves time later, so nothing but a cancel raises."""
    if not is_worth_summarising(campaign.manifest):
        return
    from shm_desktop.methods.catalogue import methods_for  # Slow to import.

    with _passing_over_failure():
        campaign.verify(campaign.manifest.recordings, portion(progress, 0, 0))
        manifest = campaign.manifest
        inputs = {}
        for entry in usable(manifest):
            samples = campaign.samples(entry)
            inputs[analysis_input(campaign, entry, samples)] = entry.id, samples
        summarisers: list[Summariser] = []
        for method in methods_for(manifest):
            if method.summariser:
                with _passing_over_failure():
                    summarisers.append(method.summariser([*inputs], manifest.baseline))

        def one(recording: Recording, part: Progress) -> None:
            with inputs[recording][1].held():
                for done, summariser in enumerate(summarisers):
                    share = portion(part, done / len(summarisers), (done + 1) / len(summarisers))
                    with _passing_over_failure():
                        summariser(recording, share)

        wanted = [r for r in inputs if recording_ids is None or inputs[r][0] in recording_ids]
        for_each(one, wanted, progress, "Summarising")


@contextmanager
def _passing_over_failure() -> Iterator[None]:
    """The analysis that needs the summary meets the same fault later, and explains it."""
    try:
        yield
    except CancelledError:
        raise
    except Exception as error:
        if not isinstance(error, AnalysisError) and explain(error) is None:
            _log.exception("A summary failed.")
