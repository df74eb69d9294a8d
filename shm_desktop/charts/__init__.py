"""Draws a `results.Chart` with pyqtgraph, alike for the window, the PDF and image files."""
