"""Views of a run in progress. They poll its ring buffer, and may skip frames."""
