"""A measurement, prepared as the reference's own recordings were."""

from collections.abc import Callable, Sequence
from typing import Any

from numpy.typing import NDArray

from analysis.cleansing import cleanse
from analysis.recording import Recording, Summary, SummaryCache
from shm_desktop.campaign import Campaign, Entry
from shm_desktop.campaign.summaries import summary_cache
from shm_desktop.inspection.site_reference import SiteReference


def prepared(
    reference: SiteReference,
    entry: Entry,
    samples: NDArray[Any] | Campaign,
    without: Sequence[str] = (),
) -> Recording:
    """Given a campaign, the samples are those that it stores, and their summaries are cached."""
    taps = tuple((tap.start, tap.stop) for tap in entry.taps if not tap.rejected)
    omitted = {name.casefold() for name in (*reference.campaign.cleansing.omit_channels, *without)}
    present = tuple(name for name in entry.channel_names if name.casefold() in omitted)
    cleansing = reference.campaign.cleansing.model_copy(update={"omit_channels": present})
    cache = _memory_cache()
    if isinstance(samples, Campaign):
        preparation = repr((cleansing.model_dump(), entry.omit, entry.input_channel, taps))
        cache = summary_cache(samples.folder, entry, preparation)
    recording = Recording(
        samples.samples(entry) if isinstance(samples, Campaign) else samples,
        entry.rate,
        name=entry.source or "The measurement",
        channels=entry.channel_names,
        input_channel=entry.input_channel,
        omit=entry.omit,
        cache=cache,
        taps=taps,
        temperature=entry.temperature,
        mounting=entry.mounting,
    )
    return cleanse(recording, cleansing)


def _memory_cache() -> SummaryCache:
    """An enrolment asks for the same summaries again when it is checked."""
    kept: dict[str, Summary] = {}

    def cached(key: str, compute: Callable[[], Summary]) -> Summary:
        if key not in kept:
            kept[key] = compute()
        return kept[key]

    return cached
