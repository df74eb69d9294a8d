"""The states' spectra."""
