"""One module or package for each stage of the work."""
