"""Fits a bundle's runtime out for the test suite under Wine."""

import sys
from importlib.metadata import distributions
from pathlib import Path

from bundle import write_launchers

runtime = Path(sys.argv[1])
site = runtime / "Lib" / "site-packages"
(program,) = distributions(name="shm-desktop", path=[str(site)])
write_launchers(program, runtime / "Scripts", "..", options="")
# Wine 8 lacks CopyFile2, and Python copies files in another way without it.
(site / "wine.pth").write_text("import _winapi; vars(_winapi).pop('CopyFile2', None)\n")
(site / "the_tests.pth").write_text("../../../checkout\n")
