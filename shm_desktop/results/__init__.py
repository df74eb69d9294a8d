"""A result is a sentence, charts and tables, described once for every view and export."""

from shm_desktop.results.chart import Chart, Marker, Matrix, Series, Span
from shm_desktop.results.result import Result, Table

__all__ = ["Chart", "Marker", "Matrix", "Result", "Series", "Span", "Table"]
