import numpy as np
import pytest

from analysis import AnalysisError
from analysis.verdict import LiveAssessment, assess


def follow(reference, recording, blocks=200, seconds=10):
    live = LiveAssessment(reference, seconds)
    looks = [live.add(block) for block in np.array_split(recording.samples, blocks)]
    return live, list(filter(None, looks))


@pytest.mark.parametrize("blocks", [37, 500])
def test_a_sound_structure_takes_the_whole_time_and_agrees_with_assess(reference, on_site, blocks):
    measured = on_site()
    live, looks = follow(reference, measured, blocks)
    assert live.settled
    assert [look.seconds for look in looks] == list(range(1, 11))
    assert {look.verdict for look in looks} == {"healthy"}
    assert live.result().score == pytest.approx(assess(reference, measured).score, rel=1e-6)


def test_a_clear_change_ends_early_with_its_size(reference, on_site):
    live, _ = follow(reference, on_site(preload_lost=2500))
    found = live.result()
    assert (live.settled, found.verdict, found.seconds) == (True, "changed", 3)
    assert found.severity.low < 2500 < found.severity.high


def test_a_fault_ends_early(reference, on_site):
    found = follow(reference, on_site(fault="fallen off"), blocks=1)[0].result()
    assert (found.verdict, found.faulty_channels, found.seconds) == ("invalid", ("A1",), 3)


def test_a_measurement_cut_short(reference, on_site):
    live = LiveAssessment(reference)
    assert "too short" in live.result().reasons[0]
    assert live.add(on_site(0.7).samples) is None
    assert (live.settled, live.result().verdict) == (False, "invalid")


def test_a_block_of_the_wrong_shape_is_refused(reference):
    with pytest.raises(AnalysisError, match="A1, A2"):
        LiveAssessment(reference).add(np.zeros((100, 5)))
