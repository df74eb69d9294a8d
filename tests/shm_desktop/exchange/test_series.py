"""A series of files through the command: layouts remembered, joined, labelled and checked."""

from datetime import UTC, datetime

import numpy as np
import psutil
import pytest

from shm_desktop.campaign import Campaign
from shm_desktop.exchange.formats import FormatError, read_file


def noise(seed, channels=2, length=400):
    return np.round(np.random.default_rng(seed).normal(size=(length, channels)), 5)


@pytest.fixture
def save(tmp_path):
    def save(name, values, header, rate=100, start=0):
        times = start + np.arange(len(values)) / rate
        np.savetxt(tmp_path / name, np.c_[times, values], "%.9g", ",", header=header, comments="")
        return tmp_path / name

    return save


@pytest.fixture
def add(shm, tmp_path):
    def add(*arguments, state="BS"):
        notices = shm.json("import", tmp_path / "c", "--state", state, *arguments)["notices"]
        campaign = Campaign.open(tmp_path / "c")
        entry = campaign.manifest.recordings[-1]
        return entry, campaign.samples(entry)[:], " ".join(notices)

    return add


def test_the_campaign_remembers_a_layout_for_files_of_that_kind(shm, tmp_path, save, add):
    header = "x,deck,pier\nTime (ticks),S1,S2"
    options = ["--header-row", 1, "--first-row", 13, "--time-unit", "s", "--last-row", 300]
    assert add(save("1.csv", noise(1), header), *options)[0].samples == 288
    entry, samples, notices = add(save("2.csv", noise(2), header))
    assert (entry.channel_names, entry.rate) == (("deck", "pier"), 100)
    np.testing.assert_array_equal(samples, noise(2)[10:])
    assert "remembers for such files: --header-row 1 --first-row 13 --time-unit s." in notices
    assert add(save("other kind.csv", noise(3), "t (s),deck,pier"))[0].samples == 400
    third = save("3.csv", noise(4), header)
    assert "ticks" in shm.fails("import", tmp_path / "c", third, "--state", "BS", "--forget-layout")
    assert add(third, "--forget-layout", "--header-row", 1, "--rate", 100)[0].samples == 400
    (layout,) = Campaign.open(tmp_path / "c").manifest.layouts.values()
    assert layout.given == {"header_row": 1}


def test_by_position_is_remembered_but_names_that_fit_still_count(shm, tmp_path, save, add):
    add(save("1.csv", noise(1), "t (s),X1_DE,X1_FE"))
    second = save("2.csv", noise(2), "t (s),X2_DE,X2_FE")
    assert "--by-position" in shm.fails("import", tmp_path / "c", second, "--state", "BS")
    assert add(second, "--by-position")[0].channel_names == ("X1_DE", "X1_FE")
    np.testing.assert_array_equal(add(save("3.csv", noise(3), "t (s),X3_DE,X3_FE"))[1], noise(3))
    swapped = save("4.csv", noise(4), "t (s),X1_FE,X1_DE")
    np.testing.assert_array_equal(add(swapped)[1], noise(4)[:, ::-1])


def test_one_files_order_of_channels_is_not_taken_over(tmp_path, add):
    for number in range(3):
        np.save(tmp_path / f"{number}.npy", noise(number))
    add(tmp_path / "0.npy", "--rate", 100)
    add(tmp_path / "1.npy", "--rate", 100, "--channels", "ch2,ch1")
    np.testing.assert_array_equal(add(tmp_path / "2.npy", "--rate", 100)[1], noise(2))


def test_a_file_for_each_channel(shm, tmp_path, save, add):
    first = save("a.csv", noise(1)[:, :1], "t (s),a (g)")
    for other, cause in (
        (save("late.csv", noise(2, 1), "t (s),b", start=3), "b starts 3 s after a"),
        (save("slow.csv", noise(2, 1), "t (s),b", rate=50), "b was sampled at 50 Hz"),
        (save("short.csv", noise(2, 1, 300), "t (s),b"), "b has no value from sample 301"),
    ):
        assert cause in shm.fails("import", tmp_path / "c", first, other, "--join", "--state", "BS")
    entry, samples, _ = add(first, save("b.csv", noise(1)[:, 1:], "t (s),b (g)"), "--join")
    assert (entry.channel_names, entry.source) == (("a", "b"), "a.csv + b.csv")
    np.testing.assert_array_equal(samples, noise(1))


def test_several_states_in_one_file(shm, tmp_path, save):
    path = save("a.csv", np.c_[noise(1), np.repeat([0, 1, 0, 2], 100)], "t (s),a,b,label")
    found = shm.json("import", tmp_path / "c", path, "--states-from", "label", "--state", "LS")
    states = [(entry["state"], entry["repeat"]) for entry in found["recordings"]]
    assert states == [("LS 0", 1), ("LS 1", 1), ("LS 0", 2), ("LS 2", 1)]


def test_rates_that_nearly_agree_name_one_that_would_do(shm, tmp_path, save, add):
    paths = [save(f"{n}.csv", noise(n), "t (s),a,b", rate) for n, rate in enumerate((99.85, 100.1))]
    assert "--rate 100 " in shm.fails("import", tmp_path / "c", *paths, "--state", "BS")
    assert add(*paths, "--rate", 100)[0].rate == 100


def test_labels_from_the_file_and_from_the_user(tmp_path, save, add):
    header = "started: 2026-03-05T10:15:00+00:00\nt (s),a,b,temperature (°C)"
    entry, *_ = add(save("1.csv", np.c_[noise(1), [12.5] * 400], header))
    assert (entry.temperature, entry.channel_names) == (12.5, ("a", "b"))
    assert (entry.start_known, entry.started) == (True, datetime(2026, 3, 5, 10, 15, tzinfo=UTC))
    second = save("2.csv", np.c_[noise(2), [12.5] * 400], header)
    assert add(second, "--temperature", -3, "--joint", "top", state="LS1")[0].temperature == -3
    assert Campaign.open(tmp_path / "c").manifest.state("LS1").joint == "top"
    assert not add(save("3.csv", noise(3), "t (s),a,b"))[0].start_known


def test_imported_signals_are_checked(save, add):
    values = noise(1, 6, 2000)
    values[:, 0] = values[:, 0].clip(max=1.5)
    values[700:1800, 1] = 0
    values[:, 2] += 3 * np.sin(2 * np.pi * 50 * np.arange(2000) / 500)
    values[:, 3] /= 100
    header = "t (s)," + ",".join(f"{name} (g)" for name in "abcdef")
    entry, _, notices = add(save("1.csv", values, header, 500))
    found = [(each.channel, each.kind) for each in entry.findings]
    assert found == [("a", "clipped"), ("b", "dead"), ("c", "mains hum"), ("d", "dead")]
    assert "a is clipped" in notices
    entry, *_ = add(save("2.csv", noise(2, 6, 2000).round(1), header, 500))
    assert (entry.findings, entry.is_checked) == ((), True)


def test_a_npy_file_is_let_go_even_while_its_refusal_is_shown(tmp_path):
    values = np.c_[np.arange(400) / 100, noise(1)]
    np.save(tmp_path / "held.npy", values)
    record = read_file(tmp_path / "held.npy")
    with pytest.raises(FormatError) as refusal:
        read_file(tmp_path / "held.npy", channels=["x"])
    process = psutil.Process()
    held = [each.path for each in (*process.open_files(), *process.memory_maps())]
    assert not [path for path in held if path.endswith("held.npy")]
    assert (record.rate, refusal.value.channels) == (100, ("ch1", "ch2"))
