"""Text as instruments and loggers write it, and the layout that the user can correct."""

import numpy as np
import openpyxl
import pytest

from shm_desktop.campaign.layout import Layout
from shm_desktop.exchange.formats import AmbiguousError, FormatError, peek, read_file, read_records

COUNT = 600
VALUES = np.round(np.random.default_rng(4).normal(size=(COUNT, 2)), 4)
TIMES = [f"{n / 200:.3f}" for n in range(COUNT)]
SIGNALS = [[f"{value:.4f}" for value in column] for column in VALUES.T]


def table(*columns, mark=","):
    return "".join(mark.join(map(str, row)) + "\n" for row in zip(*columns, strict=True))


PLAIN, TIMED = table(*SIGNALS), table(TIMES, *SIGNALS)


@pytest.fixture
def save(tmp_path):
    def save(text, encoding="utf-8", name="run.csv"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


def described(record):
    np.testing.assert_array_equal(record.samples, VALUES)
    return record.channels, record.units, record.rate


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ("Gehäuse", "Stütze")),
        ("cp1252", ("a", "b")),
        ("utf-16", ("Brücke", "Pfeiler")),
        ("utf-16-le", ("a", "b")),
        ("utf-8-sig", ("Señal", "橋脚")),
        ("gbk", ("桥面", "桥墩")),
        ("shift_jis", ("上部センサ", "橋脚")),
    ],
)
def test_encodings(save, encoding, names):
    unit = "m/s2" if encoding in ("gbk", "shift_jis") else "m/s²"
    header = f"t (s),{names[0]} ({unit}),{names[1]} (g)\n"
    record = read_file(save((header + TIMED).replace(",", "\t"), encoding))
    assert described(record) == (names, ("m/s²", "g"), 200)


def test_the_user_names_any_other_encoding(save):
    path = save("Время (s),Опора,Пролёт\n" + TIMED, "cp1251")
    assert read_file(path, encoding="cp1251").channels == ("Опора", "Пролёт")
    with pytest.raises(FormatError, match="no encoding klingon"):
        read_file(path, encoding="klingon")


NAMED, UNNAMED = ("deck", "pier"), ("ch1", "ch2")
HEADERS = {
    "descriptions below the units": (
        "Time 1 - default,deck,pier\ns,g,g\nT0 =10:15:00,T0 =10:15:00,T0 =10:15:00\n"
        "dt =5 ms,dt =5 ms,dt =5 ms\nNo filter,Bessel 20 Hz,Butterworth 40 Hz\n"
        "Sensitivity,100.2,99.7\n\n",
        (NAMED, ("g", "g")),
    ),
    "keyed rows": (
        "Name,deck,pier\nSerial,A17,B23\nUnit,g,N\nModel,352C33,208C01\n",
        (NAMED, ("g", "N")),
    ),
    "units above the names": ("Unit,g,g\ntime,deck,pier\n", (NAMED, ("g", "g"))),
    "semicolon comments": (";Title, logger\n;Time,deck,pier\n", (NAMED, ("", ""))),
    "a remark": ("# Bridge 4, north side, Monday\n", (UNNAMED, ("", ""))),
    "settings": ("# gain: 4, range: 2g, mode: fast\n", (UNNAMED, ("", ""))),
}


@pytest.mark.parametrize("form", HEADERS)
def test_the_row_of_names(save, form):
    header, expected = HEADERS[form]
    assert described(read_file(save(header + TIMED))) == (*expected, 200)


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("# t deck pier", NAMED),
        ("# t | deck | pier", NAMED),
        ("% time, deck, pier", NAMED),
        ("# t | gauge |", UNNAMED),
        ("# measured last night", UNNAMED),
        ("Test of bridge", UNNAMED),
    ],
)
def test_words_above_spaced_columns(save, header, names):
    record = read_file(save(f"{header}\n{TIMED.replace(',', ' ')}"))
    assert (record.channels, "--header-row" in record.notices[0]) == (names, names == UNNAMED)


@pytest.mark.parametrize(
    "header",
    [
        "# Config: data_rate = 200.0 Hz, filter = 50 Hz\na,b",
        "baud_rate: 9600\nSampling interval: 5 ms\na,b",
        "Shaft rate: 25 Hz\nFs=0.2kHz\na,b",
        "Rate: 25\nODR 200Hz\na,b",
        "Logged with 200 samples/s\na,b",
        "Abtastrate [Hz];200\na,b",
        "a,b\n200 Hz,200 Hz",
        "a,b,Start,Increment\nV,V,-0.3,5.0e-03",
    ],
)
def test_a_rate_in_the_titles_is_a_guess_that_the_user_can_overrule(save, header):
    path = save(f"{header}\n{PLAIN}")
    assert described(read_file(path))[::2] == (("a", "b"), 200)
    record = read_file(path, rate=1000)
    assert record.rate == 1000
    assert "would be 200 Hz" in record.notices[-1]


def test_two_rates_or_an_unknown_time_unit_are_asked_about(save):
    with pytest.raises(AmbiguousError, match=r"200 Hz from its fs, and 400 Hz"):
        read_file(save("fs = 200\nSample rate: 400\na,b\n" + PLAIN))
    for name in ("Time (jiffies)", "time [cs]", "time_cs", "Czas (tyk)"):
        path = save(f"{name},a,b\n{TIMED}")
        with pytest.raises(AmbiguousError, match="unit of its time column"):
            read_file(path)
        assert described(read_file(path, time_unit="ms"))[2] == 200_000
        assert read_file(path, rate=77).rate == 77


ROWS, RANDOM = np.arange(COUNT + 1), np.random.default_rng(5)
STAMPS = {
    "jitter": (ROWS + RANDOM.uniform(-0.3, 0.3, COUNT + 1)) * 5,
    "late": (ROWS + 0.8 * (ROWS % 97 == 50)) * 5,
    "loop": np.cumsum(RANDOM.uniform(4.7, 5.3, COUNT + 1)),
    "bursts": ROWS // 5 * 25 + RANDOM.uniform(0, 1, COUNT + 1)[ROWS // 5],
    "16 bits": (64_000 + ROWS * 5) % 65_536,
    "each second": ROWS * 5 % 1000,
}


@pytest.mark.parametrize("form", STAMPS)
def test_uneven_stamps_are_read_unless_a_sample_is_lost(save, form):
    stamps = STAMPS[form].round(3)
    path = save("time (ms),a,b\n" + table(stamps[:-1], *SIGNALS))
    assert described(read_file(path)) == (("a", "b"), ("", ""), 200)
    for lost in (20, 307, 571):
        with pytest.raises(FormatError, match="Samples must be evenly spaced"):
            read_file(save("time (ms),a,b\n" + table(np.delete(stamps, lost), *SIGNALS)))


def test_many_single_losses_among_jitter_are_no_slower_rate(save):
    rows = np.delete(np.arange(COUNT + 25), np.arange(7, COUNT + 25, 25))
    stamps = (rows + np.random.default_rng(6).uniform(-0.1, 0.1, COUNT)).round(3)
    with pytest.raises(FormatError, match=r"steps by .* at line 9"):
        read_file(save("time (ms),a,b\n" + table(stamps, *SIGNALS)))


@pytest.mark.parametrize(("name", "period"), [("counter", 256), ("seq", 100), ("pkt", 16)])
def test_a_wrapping_counter_is_checked_and_is_no_channel(save, name, period):
    counts = (ROWS + 9) % period
    record = read_file(save(f"{name},a,b\n" + table(counts[:-1], *SIGNALS)))
    assert described(record) == (("a", "b"), ("", ""), None)
    with pytest.raises(FormatError, match="line 302"):
        read_file(save(f"{name},a,b\n" + table(np.delete(counts, 300), *SIGNALS)))


def test_times_that_start_again_need_the_users_word(save):
    path = save(table(TIMES[:50] * 12, *SIGNALS))
    with pytest.raises(FormatError, match=r"starts again at line 51.*--rate"):
        read_file(path)
    assert described(read_file(path, rate=200))[0] == UNNAMED


def test_a_clock_in_four_columns(save):
    seconds, micro = np.divmod(990_000 + ROWS[:-1] * 39.0625, 1e6)
    clock = [[9] * COUNT, [30] * COUNT, seconds.astype(int), [f"{value:.5g}" for value in micro]]
    record = read_file(save(table(*clock, *SIGNALS)), rate=25600, channels=["ch4", "ch5"])
    assert described(record)[2] == 25600


@pytest.mark.parametrize(
    ("ending", "notice"),
    [
        ("3.000,0.12", "line, 602, is cut short"),
        ("3.000,0.1234,-0.5", "line, 602, is cut short"),
        ("3.000,0.1234,-", "line, 602, is cut short"),
        ("3.0\0\0\0\0", "from line 602 on"),
        ("; 21 logging ended\n", "from line 602 on"),
        ("\nMean,0.01,0.02\nSamples,600\n", "from line 603 on"),
    ],
)
def test_a_footer_or_a_cut_row_is_left_out_with_a_notice(save, ending, notice):
    record = read_file(save("t (s),a,b\n" + TIMED + ending))
    assert described(record)[2] == 200
    assert notice in record.notices[0]


@pytest.mark.parametrize("stray", ["E1", "D4", "F300", "A5000", "XFD1048576"])
def test_notes_beside_a_sheets_table(tmp_path, stray):
    book = openpyxl.Workbook()
    book.active.append(["a (g)", "b (g)"])
    for row in VALUES.tolist():
        book.active.append(row)
    book.active["C4"], book.active[stray] = "peak", 0.37
    book.save(tmp_path / "a.xlsx")
    assert described(read_file(tmp_path / "a.xlsx")) == (("a", "b"), ("g", "g"), None)


def test_a_row_for_each_channel_is_asked_about(save):
    rows = [",".join([name, *cells]) for name, cells in zip(NAMED, SIGNALS, strict=True)]
    path = save("\n".join([",".join(["time (s)", *TIMES]), *rows]))
    with pytest.raises(AmbiguousError, match="--orientation"):
        read_file(path)
    assert described(read_file(path, orientation="rows")) == (NAMED, ("", ""), 200)


@pytest.mark.parametrize(
    ("header", "labels", "column"),
    [
        ("t,a,b,label\n", ["0", "1", "0"], "label"),
        ("t,a,b,bolt\n", ["tight", "loose", "tight"], "bolt"),
        ("", ["0.5", "2", "0.5"], "4"),
    ],
)
def test_a_column_of_labels_divides_the_file(save, header, labels, column):
    path = save(header + table(TIMES[:200] * 3, *SIGNALS, np.repeat(labels, 200)))
    with pytest.raises(AmbiguousError, match=f"--states-from to {column}"):
        read_file(path)
    records = read_records([path], Layout(states_from=column))
    assert [(record.state, record.rate) for record in records] == [(text, 200) for text in labels]
    np.testing.assert_array_equal(np.vstack([record.samples for record in records]), VALUES)


def test_one_label_and_a_temperature_are_no_channels(save):
    degrees = np.linspace(68, 71.6, COUNT).round(1)
    path = save("a,b,Temp (°F),class\n" + table(*SIGNALS, degrees, [2] * COUNT))
    record = read_file(path)
    assert (described(record)[0], record.temperature) == (("a", "b"), 21)
    assert read_file(path, channels=["a", "Temp (°F)"]).samples[0, 1] == 68
    assert read_file(save("Temperature: -4.5 °C\na,b\n" + PLAIN)).temperature == -4.5


def test_every_part_of_the_guess_is_shown_and_can_be_corrected(save):
    path = save("x;deck;pier\nt;A;B\n" + TIMED.replace(",", ";").replace(".", ","))
    guessed = {"encoding": "utf-8", "separator": "semicolon", "decimal": ",", "header_row": 2}
    guessed |= {"units_row": 0, "first_row": 3, "orientation": "columns"}
    layout, rows = peek(path, Layout())
    assert (layout.given, rows[0]) == (guessed, ["x", "deck", "pier"])
    assert read_file(path).layout.given == guessed | {"time_column": "t"}
    record = read_file(path, header_row=1, first_row=103, last_row=502, time_unit="ms")
    assert (record.channels, record.rate) == (NAMED, 200_000)
    np.testing.assert_array_equal(record.samples, VALUES[100:500])
    assert read_file(path, header_row=1, first_row=3, time_column="none").channels[0] == "x"
    for wrong in ({"first_row": 9999}, {"time_column": "9"}, {"separator": "7"}, {"last_row": 1}):
        with pytest.raises(FormatError, match=r"^run.csv: (?!it is damaged)"):
            read_file(path, **wrong)


@pytest.mark.parametrize(
    ("name", "kind"), [("tap.m4a", "compressed sound"), ("a.h5", "HDF5"), ("tap.bin", "audio/mp4")]
)
def test_an_unsupported_file_is_named_for_what_it_is(tmp_path, name, kind):
    (tmp_path / name).write_bytes(b"\0\0\0\x20ftypM4A \0\0\0\0" + bytes(range(256)) * 20)
    with pytest.raises(FormatError, match=kind):
        read_file(tmp_path / name)
