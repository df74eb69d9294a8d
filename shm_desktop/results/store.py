"""Results kept in a campaign, one JSON file each."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, timedelta
from pathlib import Path

from shm_desktop.campaign import Campaign
from shm_desktop.campaign.files import replace_file
from shm_desktop.errors import UserError, explain
from shm_desktop.results.result import Result

RESULTS = "results"


def result_path(campaign: Campaign, result: Result) -> Path:
    stamp = f"{result.created.astimezone(UTC):%Y%m%dT%H%M%S.%f}"
    return campaign.folder / RESULTS / f"{result.kind}.{stamp}.json"


def keep(campaign: Campaign, result: Result) -> Result:
    """Store the result. Where that fails it is still returned, and says so."""
    try:
        campaign.upgrade()
        while (path := result_path(campaign, result)).exists():  # Windows' clock ticks slowly.
            result = result.model_copy(update={"created": result.created + timedelta(0, 0, 1)})
        path.parent.mkdir(exist_ok=True)
        replace_file(path, result.model_dump_json().encode())
    except (OSError, UserError) as error:
        notice = f"This result is not kept in the campaign. {explain(error)}"
        return result.model_copy(update={"notices": [*result.notices, notice]})
    return result


def kept(campaign: Campaign, kind: str = "*") -> Iterator[Result]:
    """Newest first. An unreadable file does not hide the others."""
    paths = (campaign.folder / RESULTS).glob(f"{kind}.*.json")
    for path in sorted(paths, key=lambda path: path.name.partition(".")[2], reverse=True):
        with suppress(OSError, ValueError):
            yield Result.model_validate_json(path.read_bytes())


def latest(campaign: Campaign, kind: str) -> Result | None:
    return next(kept(campaign, kind), None)
