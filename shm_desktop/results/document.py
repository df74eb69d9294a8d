"""What a report says, with no word on pages or type."""

from dataclasses import dataclass, field

from shm_desktop.results.chart import Chart, Colour
from shm_desktop.results.result import Table


@dataclass(frozen=True)
class Conclusion:
    """The box that a report opens with."""

    heading: str
    lines: list[str]
    colour: Colour = "neutral"


@dataclass(frozen=True)
class Letterhead:
    """Who issues the document."""

    name: str = ""
    logo: bytes = b""
    """The content of a picture file; likewise a section's `photo`."""


@dataclass(frozen=True)
class Gauge:
    """One result with its interval, on a scale with the limit."""

    title: str
    estimate: float
    low: float
    high: float
    limit: float
    passes_above: bool
    scale: tuple[float, float]
    colour: Colour


@dataclass(frozen=True)
class Section:
    title: str
    text: list[str] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    facts: dict[str, str] = field(default_factory=dict)
    """Captions and their values, printed before the text."""
    photo: bytes = b""
    """Beside the facts."""
    gauge: Gauge | None = None


@dataclass(frozen=True)
class Document:
    title: str
    subject: str
    conclusion: Conclusion
    sections: list[Section]
    simulated: bool
    one_page: bool = False
    letterhead: Letterhead = Letterhead()
    signatures: tuple[str, ...] = ("Tested by", "Approved by", "Date")
    sheets: list[Table] = field(default_factory=list)
    """The same as an Excel workbook, where it has that form."""
