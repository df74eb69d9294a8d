"""One run of one analysis, with all that is needed to show it and to repeat it."""

from datetime import datetime
from typing import Any, Self

from pydantic import Field

from shm_desktop import __version__
from shm_desktop.campaign.manifest import Manifest, now
from shm_desktop.campaign.selection import Selection, inputs_digest
from shm_desktop.results.chart import Chart, Described

Cell = str | int | float | None


def cell_text(cell: Cell) -> str:
    if isinstance(cell, float):
        return f"{cell:.0f}" if 1000 <= abs(cell) < 1e9 else f"{cell:.4g}"
    return "" if cell is None else str(cell)


class Table(Described):
    key: str
    """Unique in its result, and safe as a file name."""
    title: str
    columns: list[str]
    rows: list[list[Cell]]


class Result(Described):
    kind: str
    """`m2dba`, `classify`, `assessment`, …: safe as a file name."""
    title: str
    headline: str
    """The finding, in one plain sentence."""
    notices: list[str] = []
    charts: list[Chart] = []
    """The most important first; likewise `tables`."""
    tables: list[Table] = []
    data: dict[str, Any] = {}
    """The figures, as `--json` prints them."""

    parameters: dict[str, Any] = {}
    """The settings asked for; None where the data chose."""
    recordings: list[str] = []
    baseline: str | None = None
    simulated: bool = False
    inputs: str = ""
    version: str = __version__
    created: datetime = Field(default_factory=now)

    @classmethod
    def of(cls, selection: Selection, **content: Any) -> Self:
        """A result that says which recordings it came from."""
        content["notices"] = [*content.get("notices", []), *selection.notices]
        provenance = {
            "recordings": [entry.id for entry in selection.entries],
            "baseline": selection.manifest.baseline,
            "simulated": any(entry.simulated for entry in selection.entries),
            "inputs": inputs_digest(selection.manifest),
        }
        return cls(**provenance | content)

    def is_out_of_date(self, manifest: Manifest) -> bool:
        return self.inputs != inputs_digest(manifest) or self.version != __version__

    def document(self) -> dict[str, Any]:
        """For scripts."""
        provenance = self.model_dump(mode="json", exclude={"charts", "tables", "data", "inputs"})
        return provenance | self.data
