"""Failures that a user can remedy, and their plain wording."""

import errno

from pydantic import ValidationError

from acquisition.errors import AcquisitionError
from analysis.errors import AnalysisError

_REMEDIES = {
    errno.ENOSPC: "The disk is full. Free some space and try again",
    errno.EDQUOT: "The disk quota is used up. Free some space and try again",
    errno.EFBIG: "The file is larger than this disk allows. Use another disk",
    errno.EROFS: "The folder is read-only. Copy it to a folder that you can write to",
    errno.EACCES: "Permission is denied. Close the file elsewhere, or use a writable folder",
    errno.ENOENT: "There is no such file or folder",
}


class UserError(Exception):
    """Its message names the cause and the remedy, and is shown as it is."""


def explain(error: BaseException) -> str | None:
    """One plain message for an expected failure; None for a fault in the program."""
    if isinstance(error, UserError | AcquisitionError | AnalysisError):
        return str(error)
    if isinstance(error, ValidationError):
        problems = []
        for problem in error.errors():
            field = " ".join(str(part) for part in problem["loc"]).replace("_", " ")
            message = problem["msg"].removeprefix("Value error, ").rstrip(".")
            problems.append(f"{field}: {message}." if field else f"{message}.")
        return " ".join(problems)
    if isinstance(error, OSError):
        cause = _REMEDIES.get(error.errno or 0, error.strerror or str(error))
        return f"{cause} ({error.filename})." if error.filename else f"{cause}."
    return None
