"""Numbers as this user writes them."""

import math

from PySide6.QtCore import QLocale

from shm_desktop.errors import UserError


def parse_number(text: str, what: str) -> float | None:
    """None when empty. Group separators are refused, since `1.000` could be either number."""
    if not text.strip():
        return None
    value, parsed = _locale().toDouble(text.strip())
    if not (parsed and math.isfinite(value)):
        example = number_text(2.5)
        raise UserError(f"{what}: “{text}” is not a number. Type it like {example}, with no unit.")
    return value


def number_text(value: float | None) -> str:
    return "" if value is None else _locale().toString(float(value), "g", 10)


def localised(figures: str) -> str:
    """A formatted number, with this user's decimal sign."""
    return figures.replace(".", QLocale().decimalPoint())


def clock_text(seconds: float) -> str:
    minutes, rest = divmod(math.ceil(max(0, seconds)), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
    )


def _locale() -> QLocale:
    locale, option = QLocale(), QLocale.NumberOption
    locale.setNumberOptions(option.OmitGroupSeparator | option.RejectGroupSeparator)
    return locale
