"""Colours and the font. The palettes follow Okabe and Ito's, which colour-blind eyes tell apart."""

from dataclasses import dataclass
from functools import cache

from PySide6.QtGui import QColor, QFont, QFontDatabase

from shm_desktop.resource_files import resource
from shm_desktop.results.chart import Colour

FONT_FAMILY = "Inter SHM"
SYMBOLS = ("o", "s", "t1", "d", "t", "star", "p", "+", "x")


@dataclass(frozen=True)
class Theme:
    window: str
    surface: str
    border: str
    text: str
    muted: str
    accent: str
    on_accent: str
    good: str
    warning: str
    alarm: str
    palette: tuple[str, ...]

    def colour(self, colour: Colour, opacity: float = 1.0) -> QColor:
        if isinstance(colour, int):
            chosen = QColor(self.palette[colour % len(self.palette)])
        else:
            chosen = QColor(self.muted if colour == "neutral" else getattr(self, colour))
        chosen.setAlphaF(opacity)
        return chosen

    def tint(self, colour: str, strength: float) -> QColor:
        """The surface, shaded toward a colour."""
        surface, toward = QColor(self.surface), QColor(colour)
        pairs = (
            (surface.red(), toward.red()),
            (surface.green(), toward.green()),
            (surface.blue(), toward.blue()),
        )
        red, green, blue = (round(a + strength * (b - a)) for a, b in pairs)
        return QColor(red, green, blue)


LIGHT = Theme(
    window="#f2f4f7",
    surface="#ffffff",
    border="#d5dae1",
    text="#1b2430",
    muted="#5b6675",
    accent="#0b63b5",
    on_accent="#ffffff",
    good="#00785a",
    warning="#9a5b00",
    alarm="#c62817",
    palette=(
        "#0072b2",
        "#e69f00",
        "#009e73",
        "#cc79a7",
        "#45a9e3",
        "#d55e00",
        "#5d3a9b",
        "#7a7a00",
    ),
)
DARK = Theme(
    window="#14181e",
    surface="#1e242d",
    border="#38414e",
    text="#e7ebf0",
    muted="#9aa6b5",
    accent="#5aa9f0",
    on_accent="#0c1117",
    good="#3cc79b",
    warning="#f0b040",
    alarm="#ff7563",
    palette=(
        "#4595e6",
        "#f0ad22",
        "#22bd90",
        "#e08fbe",
        "#8fd6ff",
        "#f47b2b",
        "#b398f0",
        "#e6dc55",
    ),
)


def symbol(colour: Colour) -> str:
    """Each colour has a shape too, so that colour never carries a meaning alone."""
    if isinstance(colour, int):
        return SYMBOLS[colour % len(SYMBOLS)]
    return {"alarm": "t1", "warning": "d"}.get(colour, "o")


@cache
def load_font() -> None:
    """Without a bundled font, a PDF made on a bare machine has no text."""
    for path in resource("fonts").glob("*.otf"):
        QFontDatabase.addApplicationFont(str(path))


def font(pixels: int, *, bold: bool = False) -> QFont:
    chosen = QFont(FONT_FAMILY)
    chosen.setPixelSize(pixels)
    chosen.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    chosen.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    # Its contextual forms would redraw users' text: `->` as an arrow, `2x3` with a times sign.
    chosen.setFeature(QFont.Tag("calt"), 0)
    return chosen
