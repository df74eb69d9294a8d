"""Signals in time: devices, the drive, limits and the run loop."""

import logging

logging.getLogger(__name__).addHandler(logging.NullHandler())
