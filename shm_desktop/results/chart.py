"""What a chart shows, with no word on how it is drawn. All text is plain, never markup."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict


def _as_floats(values: Any) -> Any:
    return np.asarray(values, float).tolist()


Numbers = Annotated[Any, BeforeValidator(_as_floats)]
"""Takes any array, and holds lists. None and NaN are gaps."""

Colour = int | Literal["neutral", "good", "warning", "alarm"]
"""A number is a place in the palette: `Manifest.state_colour`, or a channel's position."""


class Described(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Series(Described):
    name: str = ""
    """Shown in the legend, unless empty."""
    x: Numbers
    y: Numbers
    style: Literal["line", "dashed", "points", "line and points", "bars"] = "line"
    colour: Colour = "neutral"
    low: Numbers | None = None
    """With `high`: an interval on each point, or the edges of a band."""
    high: Numbers | None = None


class Marker(Described):
    """A labelled line across the chart: a limit, or a chosen value."""

    axis: Literal["x", "y"]
    value: float
    label: str
    colour: Colour = "neutral"


class Span(Described):
    """A shaded stretch of the x axis."""

    start: float
    end: float
    colour: Colour = "warning"


class Matrix(Described):
    """A grid of shaded, numbered cells. Its rows and columns are the chart's categories."""

    values: Numbers
    number_format: str = ".2f"


class Chart(Described):
    key: str
    """Unique in its result, and safe as a file name: `health-index`."""
    title: str
    x_label: str
    """The quantity and its unit: `Frequency (Hz)`."""
    y_label: str
    series: list[Series] = []
    markers: list[Marker] = []
    spans: list[Span] = []
    matrix: Matrix | None = None
    x_categories: list[str] = []
    """Names for x = 0, 1, 2, …"""
    y_categories: list[str] = []
    x_log: bool = False
    y_log: bool = False
    y_range: tuple[float, float] | None = None

    def marked(self, simulated: bool) -> Self:
        """For a picture that will be seen apart from its result."""
        return self.model_copy(update={"title": "SIMULATED · " * simulated + self.title})
