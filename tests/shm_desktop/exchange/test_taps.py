import numpy as np
import pytest
from scipy.io import savemat, wavfile

from shm_desktop.campaign import Campaign
from shm_desktop.campaign.editing import edit_recordings
from shm_desktop.campaign.layout import Layout
from shm_desktop.campaign.presets import new_campaign
from shm_desktop.campaign.selection import select
from shm_desktop.campaign.taps import accepted_taps
from shm_desktop.errors import UserError
from shm_desktop.exchange.importing import ImportRequest, import_files
from shm_desktop.exchange.writing import RECORDING_FORMATS, export_recordings
from shm_desktop.recording.record import prepare_run, record
from tests.support.tap_sounds import design, room, tapped

RATE = 16000
TIMES = 0.5 + 0.6 * np.arange(5)
BODY = design(np.random.default_rng(3), RATE)


def sound(seed, loosened=0.0, times=TIMES, **options):
    random = np.random.default_rng(seed)
    return tapped(BODY.loosened(loosened), random, RATE, times, **options)


def phone_file(path, seed, loosened=0.0, gain=0.15):
    """16 bits, with one microphone in both channels."""
    samples = sound(seed, loosened, echo=room(np.random.default_rng(0), RATE))
    wavfile.write(path, RATE, np.int16(32767 * (gain * samples).clip(-1, 1)).repeat(2, axis=1))
    return path


def imported(folder, samples, **options):
    np.save(path := folder / "tap.npy", samples)
    request = ImportRequest(path, "tight", taps=True, layout=Layout(rate=RATE), **options)
    return import_files(folder / "campaign", [request])


def test_a_phones_files_go_from_import_to_the_classifiers(shm, tmp_path):
    campaign = tmp_path / "campaign"
    for state, loosened, option in (("tight", 0, ["--taps"]), ("loose", 1, [])):
        files = [
            phone_file(tmp_path / f"{state}{n}.wav", n + 10 * loosened, loosened) for n in range(3)
        ]
        shm.text("import", campaign, *files, "--state", state, *option)
    for entry in Campaign.open(campaign).manifest.recordings:
        starts = [tap.start for tap in accepted_taps(entry)]
        assert starts == pytest.approx(TIMES, abs=0.01)
    found = shm.json("classify", campaign)
    assert (found["features"], found["fisher"]["correct"]) == ("spectra", 6)


def test_a_force_channel_shows_the_double_hit(tmp_path):
    samples = sound(1, force=True, sensors=2, odd={2: {"bounce": 0.02}})
    time = np.arange(len(samples)) / RATE
    columns = dict(zip(["hammer", "acc1", "acc2"], samples.T, strict=True))
    savemat(path := tmp_path / "test.mat", {"test": {"time": time, **columns}})
    request = ImportRequest(path, "tight", input_channel="hammer", taps=True)
    result = import_files(tmp_path / "campaign", [request])
    assert [tap.rejected for tap in result.entries[0].taps] == ["", "", "double", "", ""]
    assert "test.mat: 4 taps accepted, 1 rejected (double)." in result.notices


def test_a_force_that_is_not_named_is_pointed_out(tmp_path):
    path = tmp_path / "test.csv"
    np.savetxt(path, sound(1, force=True), "%.5g", ",", header="F (N),A (g)", comments="")
    request = ImportRequest(path, "tight", taps=True, layout=Layout(rate=RATE))
    result = import_files(tmp_path / "campaign", [request])
    assert len(accepted_taps(result.entries[0])) == 5
    assert any("F is in N, and is used as a response" in each for each in result.notices)


@pytest.mark.parametrize("force", [True, False])
@pytest.mark.parametrize(("before", "seconds"), [(0.1, 0.6), (0.002, 0.3), (0.0003, 0.3)])
def test_a_file_of_one_tap_is_read_with_any_pre_trigger(tmp_path, force, before, seconds):
    first = round((0.2 - before) * RATE)
    samples = sound(2, times=[0.2], force=force)[first : first + round(seconds * RATE)]
    result = imported(tmp_path, samples, input_channel="ch1" if force else None)
    (tap,) = result.entries[0].taps
    assert not tap.rejected
    assert before - 0.007 < tap.start <= before
    assert tap.stop > before + 0.25


@pytest.mark.parametrize("seconds", [0.02, 0.05])
def test_a_clip_from_within_a_ring_down_is_one_tap(tmp_path, seconds):
    samples = sound(2, times=[0.2])[round(0.201 * RATE) :][: round(seconds * RATE)]
    (entry,) = imported(tmp_path, samples).entries
    assert [(tap.start, tap.stop) for tap in accepted_taps(entry)] == [(0, seconds)]


def test_taps_that_all_clip_are_used_from_where_the_clipping_ends(tmp_path):
    path = phone_file(tmp_path / "loud.wav", 0, gain=4)
    result = import_files(tmp_path / "campaign", [ImportRequest(path, "tight", taps=True)])
    samples, taps = wavfile.read(path)[1], accepted_taps(result.entries[0])
    assert len(taps) == 5
    assert any("Every tap is clipped" in each for each in result.notices)
    for tap in taps:
        assert np.abs(samples[round(tap.start * RATE) : round(tap.stop * RATE)]).max() < 32767


def test_a_file_with_no_good_tap_is_kept_and_left_out(tmp_path):
    samples = sound(1, force=True, odd={n: {"bounce": 0.02} for n in range(5)})
    result = imported(tmp_path, samples, input_channel="ch1")
    assert result.entries[0].excluded
    assert any("no good tap" in each for each in result.notices)


def test_a_recording_whose_taps_are_all_left_out_stops_no_analysis(tmp_path):
    imported(tmp_path, sound(1))
    campaign = imported(tmp_path, sound(2)).campaign
    edit_recordings(campaign, ["r0001"], omit=[(0.1, 3.2)])
    selection = select(campaign)
    assert [entry.id for entry in selection.entries] == ["r0002"]
    assert selection.notices == ["r0001 (tight, tap.npy) is left out: it has no good tap."]


def test_a_rig_for_imported_taps_has_a_hammer(shm, tmp_path):
    campaign = imported(tmp_path, sound(1)).campaign
    assert shm.json("rig", campaign.folder, "device=simulator")["hammer"]["taps"] == 5


@pytest.fixture
def recorded(tmp_path):
    """On the simulator, with the second tap taken back."""
    campaign = new_campaign(tmp_path / "recorded", "hammer")
    run = prepare_run(campaign.manifest.rig, None, fast=True, seed=1)
    run.on_block = lambda: len(run.history) == 3 and run.take_back()
    record(campaign, run, "BS")
    return campaign


@pytest.mark.parametrize("kind", RECORDING_FORMATS)
def test_an_export_comes_back_as_taps_unasked(recorded, tmp_path, kind):
    (path,) = export_recordings(recorded, tmp_path / "out", [kind])
    (entry,) = import_files(tmp_path / "again", [ImportRequest(path, "BS")]).entries
    (original,) = recorded.manifest.recordings
    assert (entry.kind, entry.input_channel) == ("taps", "Force")
    assert "taken back" in [tap.rejected for tap in original.taps]
    if kind == "uff":
        assert [tap.start for tap in entry.taps] == [tap.start for tap in original.taps]
    else:
        assert entry.taps == original.taps


def test_an_export_that_was_trimmed_has_its_taps_found_again(recorded, tmp_path):
    (path,) = export_recordings(recorded, tmp_path / "out", ["csv"])
    lines = path.read_text("utf-8").splitlines(keepends=True)
    first = next(number for number, line in enumerate(lines) if line[0].isdigit())
    path.write_text("".join(lines[:first] + lines[first + 1000 :]), "utf-8")
    (entry,) = import_files(tmp_path / "again", [ImportRequest(path, "BS")]).entries
    (original,) = recorded.manifest.recordings
    lost = original.seconds - entry.seconds
    assert [tap.start + lost for tap in entry.taps] == pytest.approx(
        [tap.start for tap in original.taps], abs=0.001
    )


def test_steady_vibration_is_refused_in_a_campaign_of_taps(tmp_path):
    imported(tmp_path, sound(1))
    np.save(path := tmp_path / "shaken.npy", np.random.default_rng(0).normal(size=2 * RATE))
    with pytest.raises(UserError, match=r"shaken\.npy holds no hammer tap"):
        import_files(tmp_path / "campaign", [ImportRequest(path, "tight", rate=RATE)])
