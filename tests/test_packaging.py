import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_every_package_is_listed_for_the_wheel():
    setuptools = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]
    found = {
        ".".join(path.parent.relative_to(ROOT).parts)
        for top in ("acquisition", "analysis", "shm_desktop")
        for path in (ROOT / top).rglob("*.py")
    }
    assert found | setuptools["package-dir"].keys() == set(setuptools["packages"])
