import itertools
import json
import os
import shutil
import subprocess
import sysconfig
import threading

import pytest
from hypothesis import settings

from acquisition.opening import open_run
from shm_desktop.campaign import Campaign
from shm_desktop.recording.demo import create_demo
from shm_desktop.resource_files import resource

os.environ["PYTHONUTF8"] = "1"  # Piped output is read as UTF-8, on Windows too.
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# On Windows the offscreen platform knows no system fonts, and warns unless it is given some.
os.environ.setdefault("QT_QPA_FONTDIR", str(resource("fonts")))
settings.register_profile("quick", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("quick")


class Shm:
    """The installed command."""

    path = shutil.which("shm", path=sysconfig.get_path("scripts"))

    def start(self, *arguments, **options):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [self.path, *map(str, arguments)]
        return subprocess.Popen(command, encoding="utf-8", **pipes | options)

    def text(self, *arguments):
        with self.start(*arguments) as process:
            output, errors = process.communicate()
        assert process.returncode == 0, errors
        return output

    def json(self, *arguments):
        return json.loads(self.text(*arguments, "--json"))

    def fails(self, *arguments, **options):
        """The one plain message of a refusal."""
        with self.start(*arguments, **options) as process:
            _, errors = process.communicate()
        assert process.returncode != 0
        assert "Traceback" not in errors
        assert "has a fault" not in errors
        return errors


@pytest.fixture(scope="session")
def shm():
    return Shm()


@pytest.fixture(autouse=True)
def _seeded_runs(monkeypatch):
    """Each run in this process gets the next seed, so that no test passes or fails by luck."""
    seeds = itertools.count(1000)

    def seeded(*arguments, seed, **options):
        return open_run(*arguments, seed=next(seeds) if seed is None else seed, **options)

    monkeypatch.setattr("shm_desktop.recording.record.open_run", seeded)


@pytest.fixture(autouse=True)
def _private_user_folder(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("SHM_DESKTOP_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture(autouse=True)
def _no_leaked_threads():
    yield
    for thread in threading.enumerate():
        if thread.name.startswith("shm-"):
            thread.join(1)
            assert not thread.is_alive(), f"{thread.name} outlived the test"


@pytest.fixture(scope="session")
def _demo_folder(tmp_path_factory):
    return create_demo(tmp_path_factory.mktemp("demo") / "demo").folder


@pytest.fixture
def demo(_demo_folder, tmp_path):
    """A copy of the demo campaign."""
    return Campaign.open(shutil.copytree(_demo_folder, tmp_path / "demo"))
