import numpy as np
import pytest

from analysis.errors import CancelledError
from shm_desktop.campaign import Campaign
from shm_desktop.campaign.editing import edit_recordings
from shm_desktop.campaign.layout import Layout
from shm_desktop.errors import UserError
from shm_desktop.exchange.conforming import read_conformed
from shm_desktop.exchange.importing import ImportRequest, import_files


def noise(seed, channels=3):
    return np.random.default_rng(seed).normal(size=(300, channels))


@pytest.fixture
def save(tmp_path):
    def save(name, values, header="", fmt="%.18e"):
        if name.endswith(".npy"):
            np.save(tmp_path / name, values)
        else:
            np.savetxt(tmp_path / name, values, fmt, ",", header=header, comments="")
        return tmp_path / name

    return save


@pytest.fixture
def campaign(tmp_path, save):
    path = save("first.csv", noise(0), "Base (g),Top 1 (g),Top 2 (g)")
    request = ImportRequest(path, "BS", 0, 100, input_channel="base")
    return import_files(tmp_path / "c", [request]).campaign


def add(campaign, path, **options):
    request = ImportRequest(path, **{"state": "LS1", "rate": 100} | options)
    (entry,) = import_files(campaign, [request]).entries
    return entry, campaign.samples(entry)[:]


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_first_import_creates_a_campaign_of_its_own_shape(campaign):
    manifest = Campaign.open(campaign.folder).manifest
    (entry,) = manifest.recordings
    assert manifest.rig is None
    assert [(state.name, state.severity) for state in manifest.states] == [("BS", 0)]
    assert (entry.channel_names, entry.input_channel) == (("Base", "Top 1", "Top 2"), "Base")
    assert (entry.complete, entry.samples, entry.source) == (True, 300, "first.csv")
    np.testing.assert_array_equal(campaign.samples(entry)[:], noise(0))


def test_order_case_units_role_and_rate_are_conformed(campaign, save):
    values = noise(1)[:, ::-1] * [9.80665, 1000, 1]
    path = save("b.csv", values, "TOP_2 [m/s^2],top 1 [mg],base")
    entry, samples = add(campaign, path, rate=100.001, state="bs")
    first = campaign.manifest.recordings[0]
    assert (entry.channels, entry.rate, entry.state, entry.repeat) == (first.channels, 100, "BS", 2)
    np.testing.assert_allclose(samples, noise(1), rtol=1e-14)


def test_unnamed_channels_are_taken_by_position(campaign, save):
    entry, samples = add(campaign, save("b.npy", noise(1)))
    assert entry.channel_names == ("Base", "Top 1", "Top 2")
    np.testing.assert_array_equal(samples, noise(1))
    _, samples = add(
        campaign, save("c.npy", noise(2, 5)), layout=Layout(channels=["ch5", "ch1", "ch2"])
    )
    np.testing.assert_array_equal(samples, noise(2, 5)[:, [4, 0, 1]])


@pytest.mark.parametrize(
    ("header", "values", "options", "cause"),
    [
        ("", noise(2), {"rate": None}, "does not state its sampling rate"),
        ("", noise(2), {"rate": 200}, "at 100 Hz, and .* gives 200 Hz"),
        ("", noise(2), {"rate": float("nan")}, "positive"),
        ("", noise(2, 2), {}, "ch1, ch2, but the campaign has Base, Top 1, Top 2"),
        ("Base,Top 1,Top 3", noise(2), {}, "Top 3, but the campaign"),
        ("Base,Top 1,Top 2,Extra", noise(2, 4), {}, "--channels"),
        ("Base,Top 1 (V),Top 2", noise(2), {}, "Top 1 in V, which cannot be converted"),
        ("", noise(2), {"input_channel": "Top 1"}, "recordings have Base"),
        ("", noise(2), {"input_channel": "F"}, "no channel F"),
        ("", noise(2) * [1, 0, 1], {}, "constant in channel Top 1"),
        ("", noise(2), {"state": "BS", "severity": 5}, "severity 0"),
        ("", noise(2), {"state": " "}, "needs a state"),
        ("", noise(0), {}, "same samples as r0001"),
        ("", noise(0).astype("f4"), {}, "same samples as r0001"),
        ("", noise(0).round(5), {}, "same samples as r0001"),
        ("", noise(1), {}, "same samples as .*good.npy, earlier in this import"),
    ],
)
def test_a_refusal_leaves_the_campaign_as_it_was(campaign, save, header, values, options, cause):
    before = files(campaign.folder)
    good = ImportRequest(save("good.npy", noise(1)), "New", rate=100)
    bad = ImportRequest(save("bad.csv", values, header), **{"state": "New", "rate": 100} | options)
    with pytest.raises(UserError, match=cause):
        import_files(campaign, [good, bad])
    assert files(campaign.folder) == before


def test_similar_recordings_are_no_duplicates(campaign, save):
    add(campaign, save("close.npy", noise(0) + noise(1) * 0.002))
    add(campaign, save("same start.npy", np.vstack([noise(0)[:200], noise(2)[:100]])))
    assert len(campaign.manifest.recordings) == 3


def test_a_deleted_recording_may_be_imported_again(campaign, tmp_path):
    with campaign.edit() as manifest:
        manifest.entries[0].deleted = True
    entry, _ = add(campaign, tmp_path / "first.csv", input_channel="Base")
    assert campaign.manifest.recordings == [entry]
    with pytest.raises(UserError, match="second copy"):
        edit_recordings(campaign, ["r0001"], deleted=False)


def test_a_cancelled_first_import_leaves_no_campaign(tmp_path, save):
    requests = [ImportRequest(save(f"{n}.npy", noise(n)), "BS", rate=100) for n in range(2)]
    before = sorted(tmp_path.rglob("*"))

    def cancel(fraction, step):
        if step == "Storing 1.npy":
            raise CancelledError

    for folder in (tmp_path / "new" / "c", tmp_path):
        with pytest.raises(CancelledError):
            import_files(folder, requests, cancel)
        assert sorted(tmp_path.rglob("*")) == before


def test_a_file_to_be_judged_is_conformed_but_not_refused(campaign, save):
    expected = campaign.manifest.recordings[0].channels
    values = noise(1) * [1, 0, 1]
    values[7, 2] = np.nan
    file = read_conformed(save("a.csv", values, "top 2,Top 1,Spare"), expected, Layout(rate=77))
    assert (file.entry.channel_names, file.entry.rate) == (("Top 1", "Top 2"), 77)
    assert file.mismatch is None
    np.testing.assert_array_equal(file.samples, values[:, [1, 0]])
    assert np.isnan(read_conformed(save("b.npy", values), expected, Layout(rate=77)).samples[7, 2])
    other = read_conformed(save("c.csv", values, "x,y,z"), expected, Layout(rate=100))
    assert "x, y, z, but the campaign has" in other.mismatch


def test_the_command(shm, tmp_path, save):
    paths = [save(f"{n}.csv", noise(n), "F,a,b") for n in range(2)]
    options = ["--state", "loose", "--severity", 2, "--channels", "b, F", "--input", "F"]
    assert "--rate" in shm.fails("import", tmp_path / "c", *paths, *options)
    assert not (tmp_path / "c").exists()
    document = shm.json("import", tmp_path / "c", *paths, *options, "--rate", 50)
    found = [(r["id"], r["state"], r["rate"], r["channels"]) for r in document["recordings"]]
    assert found == [(f"r000{n}", "loose", 50, ["b", "F"]) for n in (1, 2)]
