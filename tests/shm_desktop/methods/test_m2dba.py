import numpy as np
import pytest

from analysis import CancelledError
from analysis.m2dba import M2dbaSettings
from shm_desktop.campaign.tdms_reader import StoredSamples
from shm_desktop.methods.m2dba.run import run_m2dba
from shm_desktop.methods.other_indices.run import run_comparison
from shm_desktop.results.store import kept, latest

STATES = ["BS", "LS1", "LS2", "LS3", "LS4", "LS5"]


def test_the_result_fills_in_state_by_state_and_is_kept(demo):
    partial = []
    result = run_m2dba(demo, on_partial=partial.append)
    assert [p.charts[0].x_categories for p in partial] == [STATES[: n + 1] for n in range(6)]
    assert list(kept(demo, "m2dba")) == [result]
    assert result.simulated
    assert "falls at every step" in result.headline
    assert any("flatters" in notice for notice in result.notices)

    charts = {chart.key: chart for chart in result.charts}
    line, *points = charts["health-index"].series
    assert line.y == [state["health_index"] for state in result.data["states"]]
    assert np.all(np.array(line.low) < line.y)
    assert [len(series.y) for series in points] == [6, 3, 3, 3, 3, 3]
    assert charts["index-matrix"].matrix.values[0] == line.y
    assert [series.name for series in charts["segment-map"].series] == STATES
    for key in ("singular-values", "repeatability"):
        assert charts[key].markers[0].value == result.data["rank"]
    for key in ("penalty", "monotonicity"):
        assert 2 ** charts[key].markers[0].value == result.data["penalty"]


def test_a_new_rank_reads_no_samples(demo, monkeypatch):
    run_m2dba(demo)
    monkeypatch.delattr(StoredSamples, "__getitem__")
    assert run_m2dba(demo, M2dbaSettings(rank=12)).data["rank"] == 12


def test_a_baseline_alone_gets_its_repeatability(demo):
    with demo.edit() as manifest:
        for entry in manifest.recordings[1:]:
            entry.excluded = True
    result = run_m2dba(demo)
    assert result.headline.startswith("Only the baseline")
    assert len(result.data["states"][0]["repeats"]) == 5
    assert any("optimistic" in notice for notice in result.notices)
    assert "cannot be ranked" in run_comparison(demo).headline


def test_a_state_like_the_baseline_is_not_called_different(demo):
    with demo.edit() as manifest:
        manifest.use_state("later")
        for position, entry in enumerate(manifest.recordings):
            entry.excluded = entry.state != "BS"
            if position in (4, 5):
                entry.state = "later"
    assert "no state stands clear" in run_m2dba(demo).headline


def test_states_out_of_order_are_not_called_monotonic(demo):
    with demo.edit() as manifest:
        manifest.state("LS1").severity = 9000
    assert "does not fall at every step" in run_m2dba(demo).headline


@pytest.mark.parametrize("run", [run_m2dba, run_comparison])
def test_a_cancelled_run_keeps_nothing(demo, run):
    def cancel(done, step):
        if done > 0.9:
            raise CancelledError

    with pytest.raises(CancelledError):
        run(demo, progress=cancel)
    assert not list(kept(demo))


def test_the_comparison_ranks_every_index(demo):
    partial = []
    result = run_comparison(demo, on_partial=partial.append)
    assert len(partial) == 6
    assert latest(demo, "comparison") == result
    metric = {index["name"]: index["monotonicity"] for index in result.data["indices"]}
    assert metric["Health index (Binet–Cauchy)"] == pytest.approx(0.2)
    assert metric["Kurtosis"] < 0
    assert {series.name for chart in result.charts for series in chart.series} == set(metric)
