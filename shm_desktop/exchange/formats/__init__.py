"""Other programs' files, in and out. Each format's library is imported when it is used."""

from shm_desktop.exchange.formats.contents import AmbiguousError, FormatError
from shm_desktop.exchange.formats.reading import SUFFIXES, peek, read_file, read_records
from shm_desktop.exchange.formats.record import TimeRecord

__all__ = [
    "SUFFIXES",
    "AmbiguousError",
    "FormatError",
    "TimeRecord",
    "peek",
    "read_file",
    "read_records",
]
