import numpy as np
import pytest

from shm_desktop.exchange.formats import FormatError, read_file

VALUES = np.round(np.random.default_rng(2).normal(size=(600, 2)), 6)
OPENING = "LabVIEW Measurement|\nWriter_Version|2\nTime|09:00:00.1\n***End_of_Header***|\n"


def segment(rows, names="F|acc", units="Newtons|m/s^2", steps="0.000977|0.000977", time="09:00:01"):
    return (
        f"|\nChannels|2||\nSamples|300|300|\nTime|{time}|{time}|\nY_Unit_Label|{units}|\n"
        f"X_Dimension|Time|Time|\nX0|0.0E+0|0.0E+0|\nDelta_X|{steps}|\n***End_of_Header***|||\n"
        f"X_Value|{names}|Comment\n" + "".join(f"{row}\n" for row in rows)
    )


def untimed(values):
    return [f"|{a:.6f}|{b:.6f}" for a, b in values]


@pytest.fixture
def read(tmp_path):
    def read(text, separator="\t", decimal="."):
        text = (OPENING + text).replace(".", decimal).replace("|", separator)
        (tmp_path / "run.lvm").write_text(text)
        return read_file(tmp_path / "run.lvm")

    return read


@pytest.mark.parametrize("marks", ["\t.", "\t,", ",."])
def test_a_rounded_step_and_more_rows_than_the_header_says(read, marks):
    record = read(segment(untimed(VALUES)), *marks)
    assert (record.channels, record.units, record.rate) == (("F", "acc"), ("N", "m/s²"), 1024)
    assert "0.000977" in record.notices[0]
    np.testing.assert_array_equal(record.samples, VALUES)


def test_a_time_column_for_each_channel(read):
    rows = [f"{n / 51200:.6f}|{a}|{n / 51200:.6f}|{b}" for n, (a, b) in enumerate(VALUES)]
    record = read(segment(rows, "U|X_Value|acc", "Volts||g", "1.953125E-5||1.953125E-5"))
    assert (record.channels, record.units, record.rate) == (("U", "acc"), ("V", "g"), 51200)
    np.testing.assert_array_equal(record.samples, VALUES)


def test_short_columns_are_left_out_with_a_notice(read):
    rows = [f"{n / 1000}|{a}|{b if n < 5 else ''}" for n, (a, b) in enumerate(VALUES)]
    record = read(segment(rows, "acc|Untitled", "g|", "0.001|1.000000"), ",")
    assert (record.channels, record.rate) == (("acc",), 1000)
    assert "Untitled (5)" in record.notices[0]


def test_segments_are_joined_only_if_they_follow_on(read):
    first, rest = segment(untimed(VALUES[:300])), untimed(VALUES[300:])
    joined = read(first + segment(rest, time="09:00:01.29296875"))
    np.testing.assert_array_equal(joined.samples, VALUES)
    with pytest.raises(FormatError, match="line 324 does not follow on"):
        read(first + segment(rest, time="09:00:02"))


def test_faults_are_refused(read):
    rows = untimed(VALUES)
    with pytest.raises(FormatError, match="spectrum"):
        read(segment(rows).replace("X_Dimension|Time", "X_Dimension|Frequency"))
    with pytest.raises(FormatError, match=r"acc was sampled at 500 Hz, but F at 1000"):
        read(segment(rows, steps="0.001|0.002"))
    for row, fault in ((500, "|0.1|0.2.3"), (100, "||")):
        with pytest.raises(FormatError, match=rf"line {row + 15}\b"):
            read(segment([*rows[:row], fault, *rows[row:]]))
