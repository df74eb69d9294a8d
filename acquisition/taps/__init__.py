"""Finding a hammer's taps in a signal, and judging each, as it streams in or in a whole file."""

from acquisition.taps.finder import TapFinder, find_taps
from acquisition.taps.judging import ADVICE, JudgedTap

__all__ = ["ADVICE", "JudgedTap", "TapFinder", "find_taps"]
