import json
import shlex

import pytest
from click.testing import CliRunner

from shm_desktop.cli import main


@pytest.fixture
def shm_here(bench, tmp_path, monkeypatch):
    """Runs `shm` in this process, where the stand-in is the driver."""
    monkeypatch.chdir(tmp_path)

    def run(line, *, status=0, answer=None):
        result = CliRunner().invoke(main, [*shlex.split(line), "--json"], input=answer)
        assert result.exit_code == status, result.output
        return result.stderr if status else json.loads(result.stdout)

    run("new flange")
    return run
