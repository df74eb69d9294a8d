"""The installed command, outside the checkout: from the simulator to a verdict and a report."""

import json
import pkgutil
import subprocess
import sys
from importlib import import_module
from importlib.resources import files
from itertools import pairwise
from pathlib import Path

MANUAL = Path(__file__).parents[1] / "docs"
campaign = sys.argv[1]


def shm(*arguments: str, check: bool = True) -> dict:
    """By way of the PATH, as in a terminal."""
    ended = subprocess.run(["shm", *arguments, "--json"], stdout=subprocess.PIPE, check=check)
    return json.loads(ended.stdout)


for name in ("acquisition", "analysis", "shm_desktop"):
    package = import_module(name)
    assert "site-packages" in package.__path__[0], package.__path__
    for module in pkgutil.walk_packages(package.__path__, f"{name}."):
        foreign = module.name == "shm_desktop.windows" and sys.platform != "win32"
        if not (foreign or module.name.endswith("__main__")):
            import_module(module.name)
for page in [*MANUAL.rglob("*.md"), *MANUAL.rglob("*.png")]:
    assert files("shm_desktop.manual").joinpath(page.relative_to(MANUAL)).is_file(), page

selftest = shm("selftest", check=False)  # It fails for want of NI's driver, and for that alone.
(failed,) = (check for check in selftest["checks"] if not check["passed"])
assert "NI-DAQmx is missing" in failed["detail"], failed
assert "not installed" not in selftest["versions"].values(), selftest["versions"]

shm("demo", campaign)
indices = [state["health_index"] for state in shm("m2dba", campaign)["states"]]
assert len(indices) == 6
assert all(tighter > looser for tighter, looser in pairwise(indices)), indices
assert all(r["predicted"] == r["state"] for r in shm("classify", campaign)["fisher"]["recordings"])
(assessment,) = shm("assess", campaign, "--fast", "--loosen", "1500")["assessments"]
assert assessment["verdict"] == "changed", assessment
shm("report", campaign, f"{campaign}.pdf")
assert b"Inter" in Path(f"{campaign}.pdf").read_bytes(), "the bundled font is missing"
shm("reference", campaign, f"{campaign}.shmref")
assert shm("check", campaign)["sound"]
print("The installed command did its main job.")
