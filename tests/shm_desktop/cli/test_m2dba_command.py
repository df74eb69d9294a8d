import numpy as np
import pytest

from tests.support import m2dba_plain as plain


def test_the_demos_index_falls_at_every_step(shm, demo):
    states = shm.json("m2dba", demo.folder)["states"]
    assert [state["state"] for state in states] == ["BS", "LS1", "LS2", "LS3", "LS4", "LS5"]
    assert np.all(np.diff([state["health_index"] for state in states]) < 0)
    assert "SIMULATED" in shm.text("m2dba", demo.folder)


def test_the_options_give_the_plain_equations_index(shm, demo):
    options = {"segment": 30000, "blocks": 6, "rank": 8, "penalty": 0.1, "kernel": "projection"}
    found = shm.json("m2dba", demo.folder, *(f"--{name}={v}" for name, v in options.items()))
    assert {name: found[name] for name in options} == options
    manifolds = {}
    for entry in demo.manifest.recordings:
        bases = plain.subspaces(demo.samples(entry)[:], 30000, 6, 8)
        manifolds.setdefault(entry.state, []).extend(bases)
    expected = plain.health_indices([*map(np.array, manifolds.values())], [0.1], plain.projection)
    assert [s["health_index"] for s in found["states"]] == pytest.approx(expected[0], abs=1e-6)


def test_the_comparison(shm, demo):
    indices = shm.json("m2dba", demo.folder, "--compare")["indices"]
    assert [len(index["normalised"]) for index in indices] == [6] * 7


@pytest.mark.parametrize(
    ("option", "cause"), [("--rank=60", "whole space"), ("--penalty=0", "penalty")]
)
def test_a_bad_option_is_explained(shm, demo, option, cause):
    assert cause in shm.fails("m2dba", demo.folder, option)


def test_an_empty_campaign_says_what_to_do(shm, tmp_path):
    shm.text("new", tmp_path / "empty")
    assert "no recordings" in shm.fails("m2dba", tmp_path / "empty")
