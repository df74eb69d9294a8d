from dataclasses import replace

import numpy as np
import pytest

from analysis import AnalysisError, CancelledError
from analysis.verdict import LiveAssessment, assess, build_reference


@pytest.mark.parametrize("count", [0, 1, 2])
def test_too_few_baselines_say_what_to_record(stack_recordings, count):
    reference = build_reference(stack_recordings[:count] + stack_recordings[4:], baseline="BS")
    for found in assess(reference, stack_recordings[0]), LiveAssessment(reference, 10).result():
        assert found.verdict == "invalid"
        assert f"Record {3 - count} more" in found.reasons[0]


@pytest.mark.parametrize("fault", ["flat", "fallen off", "clipped", "tenfold gain", "shaker off"])
def test_a_faulty_baseline_recording_is_left_out(stack_recordings, on_site, fault):
    faulty, measured = replace(on_site(fault=fault), name="BS 4"), on_site(preload_lost=250)
    reference = build_reference([*stack_recordings[:3], faulty])
    assert reference.notices[0].startswith("BS 4 is left out")
    expected = assess(build_reference(stack_recordings[:3]), measured).score
    assert assess(reference, measured).score == expected
    assert "Record 1 more" in build_reference([*stack_recordings[:2], faulty]).problem


def test_a_mislabelled_baseline_recording_is_pointed_out(stack_recordings, reference, on_site):
    loose = replace(on_site(preload_lost=1000), name="BS 5")
    (notice,) = build_reference([*stack_recordings[:4], loose]).notices
    assert notice.startswith("BS 5 is unlike the other")
    assert reference.notices == ()
    assert len(reference.baseline_scores) == 4
    assert max(reference.baseline_scores) < 1


def test_another_rate_stops_the_baseline_but_not_other_states(stack_recordings):
    baseline, slow = stack_recordings[:3], replace(stack_recordings[4], rate=5120)
    (notice,) = build_reference([*baseline, slow]).notices
    assert notice.startswith("LS1 is left out of the reference. The sample rate is 5120 Hz")
    with pytest.raises(AnalysisError, match="5120 Hz"):
        build_reference([*baseline, replace(slow, state="BS")])


def test_cached_summaries_need_no_samples(stack_recordings, reference, on_site):
    def cached(recording):
        store = {}
        return replace(
            recording,
            cache=lambda key, compute: store.get(key) or store.setdefault(key, compute()),
        )

    recordings = [cached(recording) for recording in stack_recordings]
    build_reference(recordings)
    blanks = [replace(r, samples=np.broadcast_to(0.0, r.samples.shape)) for r in recordings]
    measured = on_site(preload_lost=1500)
    assert (
        assess(build_reference(blanks), measured).severity == assess(reference, measured).severity
    )


def test_progress_rises_and_cancels(stack_recordings):
    fractions = []
    build_reference(stack_recordings[:3], progress=lambda done, step: fractions.append(done))
    assert fractions == sorted(fractions)
    assert (fractions[0], fractions[-1]) == (0, 1)

    def cancel(done, step):
        raise CancelledError

    with pytest.raises(CancelledError):
        build_reference(stack_recordings, progress=cancel)
