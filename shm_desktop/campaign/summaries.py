"""A cache of what analyses compute from a recording's samples. Safe to delete."""

import hashlib
import json
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np

import analysis
from analysis.recording import Summary, SummaryCache
from shm_desktop.campaign.files import replace_file
from shm_desktop.campaign.manifest import Entry

SUMMARIES = "summaries"


def summary_cache(campaign_folder: Path, entry: Entry, preparation: str) -> SummaryCache:
    """`preparation` names all that was done to the samples before the analysis saw them.

    A summary depends on the samples, their preparation, its parameters and the code that computes
    it. It depends on no label, so relabelling a recording costs no pass over its samples.
    """
    samples = (entry.sha256 or entry.started.isoformat(), entry.samples, entry.rate)
    identity = (samples, entry.channel_names, preparation)

    def cached(key: str, compute: Callable[[], Summary]) -> Summary:
        digest = hashlib.sha256(repr((identity, key)).encode()).hexdigest()[:20]
        path = campaign_folder / SUMMARIES / f"{entry.id}-{code_digest()}-{digest}"
        with suppress(OSError, ValueError):
            return _unpacked(path.read_bytes())
        summary = compute()
        with suppress(OSError):  # A read-only or full disk only makes the next run slower.
            path.parent.mkdir(exist_ok=True)
            replace_file(path, _packed(summary), durable=False)
        return summary

    return cached


def _packed(summary: Summary) -> bytes:
    """A checksum, the arrays' types and shapes, and their bytes. `.npz` is ten times as slow."""
    arrays = {name: np.asarray(values) for name, values in summary.items()}
    header = json.dumps([(name, each.dtype.str, each.shape) for name, each in arrays.items()])
    content = b"".join([header.encode(), b"\n", *(each.tobytes() for each in arrays.values())])
    return b"%08x" % zlib.crc32(content) + content


def _unpacked(content: bytes) -> Summary:
    if content[:8] != b"%08x" % zlib.crc32(memoryview(content)[8:]):
        raise ValueError("The summary is damaged.")
    position, summary = content.index(b"\n") + 1, {}
    for name, dtype, shape in json.loads(content[8:position]):
        summary[name] = np.ndarray(shape, dtype, content, position).copy()
        position += summary[name].nbytes
    return summary


@cache
def code_digest() -> str:
    """Of the source of `analysis`, which computes every summary. No version number can miss it."""
    digest = hashlib.sha256()
    for path in sorted(Path(analysis.__file__).parent.rglob("*.py"), key=Path.as_posix):
        digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:8]


def discard_outdated(campaign_folder: Path) -> None:
    """Remove the summaries that other code computed."""
    for path in (campaign_folder / SUMMARIES).glob("r*"):
        if f"-{code_digest()}-" not in path.name:
            with suppress(OSError):
                path.unlink()
