"""The first release's history: a short line for each verdict, and a result file beside it."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from shm_desktop.campaign import Campaign
from shm_desktop.campaign.tdms_reader import read_properties
from shm_desktop.inspection.record import AssessmentRecord, Details, Spectrum
from shm_desktop.inspection.site_reference import identity
from shm_desktop.results.store import RESULTS


def begins(path: Path) -> bool:
    """Its lines start with the time, where later ones start with the id."""
    with suppress(FileNotFoundError), path.open("rb") as file:
        return file.read(20).lstrip().startswith(b'{"time"')
    return False


def records(campaign: Campaign, content: bytes) -> list[AssessmentRecord]:
    found = []
    for text in content.splitlines():
        with suppress(ValueError, KeyError):  # Torn, or of a later format.
            found.append(_record(campaign, json.loads(text)))
    return found


def _record(campaign: Campaign, line: dict[str, Any]) -> AssessmentRecord:
    # The same line gives the same id on every laptop that has a copy.
    digest = hashlib.sha256(repr((line["result"], line["source"], line["score"])).encode())
    fields = line | {
        "id": f"A{digest.hexdigest()[:12].upper()}",
        "reasons": [line["reason"]],
        "severity_unit": campaign.manifest.severity_unit,
        "reference_name": campaign.manifest.name,
        "version": "1.0.0",
        "stopped": line["verdict"] == "invalid" and line["reason"].startswith("Stopped "),
    }
    if line["estimate"] is not None:  # Its interval went with its result file.
        fields["severity"] = {"estimate": line["estimate"], "low": -np.inf, "high": np.inf}
    entry = next((e for e in campaign.manifest.entries if e.id == line["recording"]), None)
    if entry:
        fields["operator"] = entry.operator
        with suppress(Exception):  # npTDMS raises many kinds on a damaged file.
            fields["specimen"] = read_properties(campaign.path(entry))["specimen"]
    with suppress(OSError, ValueError):
        result = json.loads((campaign.folder / RESULTS / Path(line["result"]).name).read_bytes())
        fields |= result["data"] | {"baseline": result["baseline"], "version": result["version"]}
        fields["reference"] = identity(result["inputs"], result["parameters"])
        channels = {"channels": entry.channels if entry else ()}
        fields["details"] = Details.model_validate(
            result | result["data"] | channels | _spectra(result["charts"])
        )
    return AssessmentRecord.model_validate(fields)


def _spectra(charts: list[dict[str, Any]]) -> dict[str, Any]:
    drawn = [chart for chart in charts if chart["key"].startswith("spectrum-")]
    spectra = [
        Spectrum.of(
            chart["title"].rpartition(" over the baseline")[0],
            *(np.array(series["y"], float) for series in chart["series"]),
        )
        for chart in drawn
    ]
    return {"hertz": drawn[0]["series"][0]["x"] if drawn else [], "spectra": spectra}
