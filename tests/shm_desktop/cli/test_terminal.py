"""What differs between terminals: wildcards, and pipes."""

import numpy as np
import pytest


@pytest.fixture
def imported(shm, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(["run1", "run2", "run[1]"]):
        np.save(f"{name}.npy", np.random.default_rng(seed).standard_normal((500, 2)))
    return lambda *typed: shm.json("import", "c", *typed, "--rate", 50)["recordings"]


@pytest.mark.parametrize("state", ["~5 Nm", "%OS% $PATH", "run*"])
def test_a_file_that_exists_and_all_other_text_stay_as_typed(imported, state):
    (entry,) = imported("run[1].npy", "--state", state)
    assert (entry["source"], entry["state"]) == ("run[1].npy", state)


@pytest.mark.parametrize(
    ("pattern", "names"), [("run?.npy", ["run1.npy", "run2.npy"]), ("*[1].npy", ["run[1].npy"])]
)
def test_a_wildcard_is_expanded_in_a_file_that_does_not_exist(imported, pattern, names):
    assert [entry["source"] for entry in imported(pattern, "--state", "BS")] == names


def test_a_wildcard_that_matches_nothing_is_named(shm, tmp_path):
    assert "none*.npy" in shm.fails("import", tmp_path / "c", "none*.npy", "--state", "BS")


@pytest.mark.parametrize("options", [[], ["--json"], ["--help"]])
def test_a_closed_pipe_ends_a_command_quietly(shm, demo, options):
    with shm.start("list", demo.folder, *options) as process:
        process.stdout.close()
        errors = process.stderr.read()
    assert (process.returncode, errors) == (1, "")
