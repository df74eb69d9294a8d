from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from analysis import AnalysisError, Recording
from analysis.cleansing import Cleansing, cleanse
from analysis.spectra import power_spectra

RATE = 2000
EVERYTHING = Cleansing(high_pass_hz=10, low_pass_hz=300, notch_hz=50, decimate=3)


def noise(rows=150_000):
    samples = np.random.default_rng(0).standard_normal((rows, 3)) + 9.81
    return Recording(samples, RATE, name="r1", channels=["F", "A", "B"], input_channel="F")


@pytest.mark.parametrize(
    ("settings", "kept", "removed"),
    [
        ({"high_pass_hz": 20, "low_pass_hz": 300}, [40, 100, 200], [5, 700]),
        ({"notch_hz": 50}, [5, 40, 60, 900], [50]),
        ({"decimate": 4}, [5, 199], [251, 480, 900]),
    ],
)
def test_tones_are_kept_or_removed(settings, kept, removed):
    tones = np.sin(2 * np.pi * np.outer(np.arange(4 * RATE) / RATE, kept + removed))
    cleansed = cleanse(Recording(tones, RATE), Cleansing(**settings))
    assert cleansed.samples.shape[0] == 4 * cleansed.rate
    gains = np.sqrt(2) * cleansed.samples[round(2 * cleansed.rate) :].std(axis=0)
    assert gains[: len(kept)] == pytest.approx(1, abs=0.01)
    assert gains[len(kept) :].max() < 1e-3


@given(st.integers(0, 50_000), st.integers(0, 20_000))
def test_any_slice_is_a_part_of_the_whole(start, count):
    recording = replace(noise(), omit=[(20.0, 21.5)])
    part = cleanse(recording, EVERYTHING).samples[start : start + count]
    assert np.array_equal(part, cleanse(recording, EVERYTHING).samples[:][start : start + count])


def test_blocks_join_with_no_seam_and_the_samples_are_untouched():
    from scipy.signal import butter, sosfilt

    recording = noise()
    sections = butter(6, 10, "highpass", output="sos", fs=RATE)
    expected = sosfilt(sections, recording.samples - recording.samples[0], axis=0)
    assert np.allclose(cleanse(recording, Cleansing(high_pass_hz=10)).samples[:], expected)
    assert np.array_equal(recording.samples, noise().samples)


def test_samples_are_read_only_when_asked_for_and_a_block_at_a_time():
    class Endless:
        shape = (10**9, 3)

        def __getitem__(self, rows):
            reads.append(rows.stop - rows.start)
            return noise(reads[-1]).samples

    reads = []
    cleansed = cleanse(Recording(Endless(), RATE), EVERYTHING)
    assert reads == []
    assert cleansed.samples[60_000:60_010].shape == (10, 3)
    assert max(reads) < 50_000


def test_a_span_left_out_does_not_ring_into_the_rest():
    recording = replace(noise(20_000), omit=[(4.0, 5.0)])
    recording.samples[4 * RATE : 5 * RATE] = 1e6
    recording.samples[9000] = np.nan
    batches = cleanse(recording, EVERYTHING).segments(100)
    assert max(np.abs(batch).max() for batch in batches) < 5


@pytest.mark.parametrize(
    ("rows", "value", "message"),
    [
        (np.s_[5000], np.nan, "r1 has NaN or infinity in channel B"),
        (np.s_[0], np.inf, "r1 has NaN or infinity in channel B"),
        (np.s_[:], 9.81, "r1 is constant in channel B from 0 s"),
        (np.s_[9000:], 0, "r1 is constant in channel B from 4.6"),
    ],
)
def test_faults_are_still_reported(rows, value, message):
    recording = noise(20_000)
    recording.samples[rows, 2] = value
    with pytest.raises(AnalysisError, match=message):
        list(cleanse(recording, EVERYTHING).segments(256))


def test_channels_are_left_out():
    recording = noise(100)
    cleansed = cleanse(recording, Cleansing(omit_channels=["f", "B"]))
    assert (cleansed.channels, cleansed.input_channel) == (("A",), None)
    assert np.array_equal(cleansed.samples[10:20], recording.samples[10:20, 1:2])


def test_cached_summaries_are_not_shared_between_cleansings():
    kept = {}
    recording = replace(noise(8192), cache=lambda key, compute: kept.setdefault(key, compute()))
    plain = power_spectra(recording).power
    filtered = power_spectra(cleanse(recording, Cleansing(low_pass_hz=100))).power
    assert filtered.sum() < 0.2 * plain.sum()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"low_pass_hz": 1000}, "cannot end at 1000 Hz"),
        ({"high_pass_hz": 100, "decimate": 10}, "cannot start at 100 Hz.* 80 Hz"),
        ({"notch_hz": 5000}, "notch cannot be at 5000 Hz"),
        ({"omit_channels": ["C"]}, "has no channel C"),
        ({"omit_channels": ["A", "B"]}, "no response channel"),
    ],
)
def test_settings_that_do_not_suit_the_recording_are_refused(settings, message):
    with pytest.raises(AnalysisError, match=message):
        cleanse(noise(100), Cleansing(**settings))


def test_a_backward_band_is_refused():
    with pytest.raises(ValidationError, match="must start below"):
        Cleansing(high_pass_hz=100, low_pass_hz=50)
