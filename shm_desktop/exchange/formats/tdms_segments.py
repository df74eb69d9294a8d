"""What a TDMS file's segments say of time. Each write may restate a channel's start and step."""

from collections import defaultdict
from datetime import UTC, datetime
from itertools import pairwise
from typing import Any, BinaryIO

import numpy as np
from nptdms.reader import TdmsReader

from analysis.recording import RATE_TOLERANCE
from shm_desktop.exchange.formats.contents import FormatError

_TIMING = ("wf_start_time", "wf_start_offset", "wf_increment", "unit_string")
_UNKNOWN_LENGTH = b"\xff" * 8
_STAMP_RESOLUTION = 2e-6
_EARLIEST = np.datetime64("1980")
"""LabVIEW counts from 1904 where the times are relative."""


class Segments(TdmsReader):
    """npTDMS keeps only a property's last value, so this listens as it reads each segment."""

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file)
        self._timing: dict[str, dict[int, dict[str, Any]]] = defaultdict(dict)
        """For each channel, the properties in force from each sample at which they changed."""
        self.read_metadata()
        file.seek(self._segments[-1].position + 12 if self._segments else 0)
        self.left_open = file.read(8) == _UNKNOWN_LENGTH
        """As LabVIEW leaves a file when it crashes, and unlike a copy that was cut."""

    def _read_segment_metadata(self, *arguments: Any) -> Any:
        segment, properties = super()._read_segment_metadata(*arguments)
        for path, pairs in (properties or {}).items():
            if stated := {name: value for name, value in pairs if name in _TIMING}:
                history, known = self._timing[path], self.object_metadata.get(path)
                before = next(reversed(history.values()), {})
                history[known.num_values if known else 0] = before | stated
        return segment, properties

    def first(self, path: str) -> dict[str, Any]:
        return next(iter(self._timing[path].values()), {})

    def fault(self, path: str, name: str, length: int) -> FormatError | None:
        writes = [write for write in self._timing[path].items() if write[0] < length]
        stamped_at = writes[0][0] if writes else 0
        for (_, before), (row, after) in pairwise(writes):
            step, new_step = before.get("wf_increment"), after.get("wf_increment")
            where = f"at sample {row + 1}. Save each part as a file of its own."
            if before.get("unit_string", after.get("unit_string")) != after.get("unit_string"):
                return FormatError(f"the unit of {name} changes {where}")
            if step and new_step and abs(new_step / step - 1) > RATE_TOLERANCE:
                rates = f"from {1 / step:g} Hz to {1 / new_step:g} Hz"
                return FormatError(f"the rate of {name} changes {rates} {where}")
            # A start that is merely repeated says nothing. Some writers advance both its parts.
            advances = _advances(before, after)
            if step and any(advances):
                expected = (row - stamped_at) * step
                gap = min((sum(advances) - expected, *(a - expected for a in advances)), key=abs)
                if abs(gap) > step / 2 + _STAMP_RESOLUTION:
                    gap = sum(advances) - expected
                    kind = "a gap" if gap > 0 else "an overlap"
                    return FormatError(f"{name} has {kind} of {abs(gap):.6g} s in time {where}")
                stamped_at = row
        return None


def moment(stamp: Any) -> datetime | None:
    if stamp is None or not _EARLIEST < (exact := _as_datetime64(stamp)) < np.datetime64("3000"):
        return None
    found: datetime = exact.astype("datetime64[us]").item()
    return found.replace(tzinfo=UTC).astimezone()


def _advances(before: dict[str, Any], after: dict[str, Any]) -> tuple[float, float]:
    """In seconds: of the start time, and of the offset from it."""
    offset = float(after.get("wf_start_offset", 0)) - float(before.get("wf_start_offset", 0))
    if "wf_start_time" not in before:
        return 0.0, offset
    old, new = (_as_datetime64(each["wf_start_time"]) for each in (before, after))
    return float((new - old) / np.timedelta64(1, "s")), offset


def _as_datetime64(stamp: Any) -> Any:
    return stamp.as_datetime64() if hasattr(stamp, "as_datetime64") else np.datetime64(stamp, "us")
