"""A bad measurement is invalid, with the channel named; damage never is."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from acquisition.backends.simulator import SENSOR_FAULTS, Conditions
from analysis import Recording
from analysis.verdict import assess, build_reference
from shm_desktop.campaign.presets import preset_manifest
from tests.support.structures import Beam, stack

WORDS = {
    "flat": "flat",
    "fallen off": "fallen off",
    "clipped": "clipped",
    "swapped": "swapped",
    "tenfold gain": "times the baseline's",
    "shaker off": "shaker",
}


def refusal(reference, recording):
    found = assess(reference, recording)
    assert (found.verdict, found.score, found.severity) == ("invalid", None, None)
    return found


@pytest.mark.parametrize("fault", SENSOR_FAULTS)
@pytest.mark.parametrize(("channel", "loss"), [(0, 0), (4, 4600)])
def test_each_fault_is_named(reference, on_site, fault, channel, loss):
    found = refusal(reference, on_site(5, fault=fault, fault_channel=channel, preload_lost=loss))
    names = reference.channels
    expected = {"swapped": names[channel : channel + 2], "shaker off": names}
    assert found.faulty_channels == expected.get(fault, (names[channel],))
    assert WORDS[fault] in found.reasons[0]
    assert names[channel] in found.reasons[0]


@pytest.mark.parametrize(
    ("rows", "value", "words"),
    [
        (slice(777, 778), np.nan, "NaN"),
        (slice(-1, None), np.inf, "NaN"),
        (slice(None), 1.0123, "flat"),
        (slice(20_000, 30_000), 0.0, "flat"),
    ],
)
def test_spoilt_samples(reference, on_site, rows, value, words):
    measured = on_site(5)
    measured.samples[rows, 2] = value
    found = refusal(reference, measured)
    assert found.faulty_channels == ("A3",)
    assert words in found.reasons[0]


@pytest.mark.parametrize(("columns", "faulty"), [(slice(1, 2), 1), (slice(None), 6)])
def test_a_signal_that_is_lost_half_way(reference, on_site, columns, faulty):
    measured = on_site(5)
    measured.samples[25_000:, columns] *= 0.01
    assert len(refusal(reference, measured).faulty_channels) == faulty


@pytest.mark.parametrize("factor", [0.1, 0.5, 2])
def test_other_gain_errors_are_measured(reference, on_site, factor):
    measured = on_site(5)
    measured.samples[:, 1] *= factor
    stated = refusal(reference, measured).reasons[0].split("A2 is ")[1].split()[0]
    assert float(stated) == pytest.approx(factor, rel=0.06)


@pytest.mark.parametrize("decibels", [-12, 10])
def test_a_drive_far_from_the_baselines_is_not_healthy(reference, on_site, decibels):
    assert "shaker" in refusal(reference, on_site(drive_gain_db=decibels)).reasons[0]


def test_another_rate_channel_set_or_too_few_samples(reference, on_site):
    good = on_site(2)
    names = good.channels
    cases = {
        "5120 Hz": replace(good, rate=5120),
        "missing: R3": replace(good, samples=good.samples[:, :5], channels=names[:5]),
        "not in the baseline: X": replace(good, channels=(*names[:5], "X")),
        "too short to trust, at 0 s": replace(good, samples=good.samples[:0]),
        "too short to trust, at 0.75 s": replace(good, samples=good.samples[:7680]),
        "too short to trust, at 0.1 s": replace(good, omit=[(0.1, 2)]),
    }
    for words, recording in cases.items():
        assert words in refusal(reference, recording).reasons[0]


@pytest.mark.parametrize("hum", [0, 2])
def test_noise_against_noise_is_not_healthy(random, hum):
    mains = hum * np.sin(2 * np.pi * 50 * np.arange(8000)[:, None] / 1000)
    *baseline, measured = (Recording(random.normal(mains, 1, (8000, 3)), 1000) for _ in range(5))
    assert "even a large one would not" in refusal(build_reference(baseline), measured).reasons[0]


def test_a_coarse_converter_is_not_clipping(random):
    def coarse(limit=99):
        samples = np.round(Beam().record(10, random).samples / 1.5).clip(-limit, limit)
        return Recording(samples.astype(np.int16), 2048)

    reference = build_reference([coarse() for _ in range(3)])
    assert [assess(reference, coarse()).verdict for _ in range(5)] == ["healthy"] * 5
    assert "clipped" in refusal(reference, coarse(limit=2)).reasons[0]


@pytest.mark.parametrize("damage", [{"joint": 0.2}, {"joint": 0.001}, {"mass": 2.0}])
@pytest.mark.parametrize("channels", [1, 2, 6])
def test_gross_damage_is_no_sensor_fault(random, channels, damage):
    beam = Beam(channels=channels)
    reference = build_reference([beam.record(10, random) for _ in range(3)])
    assert assess(reference, beam.record(10, random, **damage)).verdict == "changed"


def test_the_chain_with_its_input_and_bumper(random):
    rig = preset_manifest("damage", "chain").rig
    reference = build_reference([stack(Conditions(), 8, random, rig=rig) for _ in range(3)])

    def on_site(**changes):
        return stack(Conditions(**changes).on_another_day(random, 3), 8, random, rig=rig)

    assert assess(reference, on_site()).verdict == "healthy"
    assert assess(reference, on_site(bumper=True)).verdict == "changed"
    assert refusal(reference, on_site(fault="shaker off")).faulty_channels == ("Force",)


SIGNALS = {
    "noise": lambda random, shape: random.standard_normal(shape),
    "walk": lambda random, shape: random.standard_normal(shape).cumsum(axis=0),
    "copies": lambda random, shape: random.standard_normal((shape[0], 1)).repeat(shape[1], 1),
    "sine": lambda random, shape: np.sin(np.arange(shape[0]) * np.pi / 4)[:, None] * np.ones(shape),
    "spikes": lambda random, shape: random.standard_cauchy(shape) ** 3,
    "bits": lambda random, shape: random.integers(0, 2, shape),
    "zeros": lambda random, shape: np.zeros(shape),
    "huge": lambda random, shape: 1e25 * random.standard_normal(shape),
    "tiny": lambda random, shape: 1e-25 * random.standard_normal(shape),
}


@given(
    kinds=st.tuples(*[st.sampled_from(list(SIGNALS))] * 3),
    lengths=st.tuples(*[st.sampled_from([1, 70, 128, 300, 3000])] * 2),
    channels=st.integers(1, 4),
)
def test_any_samples_give_a_verdict_and_a_reason(kinds, lengths, channels):
    random = np.random.default_rng(0)

    def recording(kind, length, severity=0):
        samples = SIGNALS[kind](random, (length, channels))
        return Recording(samples, 100, f"at {severity}", severity=severity)

    known = [recording(kinds[0], lengths[0]) for _ in range(3)]
    known += [recording(kinds[1], lengths[0], severity) for severity in (1, 2)]
    found = assess(build_reference(known), recording(kinds[2], lengths[1]))
    assert found.reasons[0].endswith(".")
    assert (found.score is None) == (found.verdict == "invalid")
    assert found.score is None or (found.score > 1) == (found.verdict == "changed")
    assert found.score is None or np.isfinite(found.score)
