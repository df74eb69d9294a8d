"""Binary files as analysers lay them out, and what their headers say of time, scale and size."""

import struct
import zlib
from datetime import UTC, datetime

import h5py
import numpy as np
import pytest
from nptdms import ChannelObject, TdmsWriter
from scipy.io import savemat

from shm_desktop.campaign.layout import Layout
from shm_desktop.exchange.formats import AmbiguousError, FormatError, read_file, read_records

VALUES = np.round(np.random.default_rng(7).normal(size=(300, 2)), 4)
A, B = VALUES.T.copy()
START = np.datetime64("2026-03-05T10:15:00", "us")


def described(record):
    np.testing.assert_allclose(record.samples, VALUES, rtol=1e-12)
    return record.channels, record.units, record.rate


def channel(name, values, seconds=0.0, group="log", **properties):
    start = START + np.timedelta64(round(seconds * 1e6), "us")
    timing = {"wf_increment": 0.001, "wf_start_time": start, "unit_string": "g"}
    return ChannelObject(group, name, values, timing | properties)


def tdms(path, *segments):
    with TdmsWriter(path / "a.tdms") as writer:
        for segment in segments:
            writer.write_segment(segment)
    return path / "a.tdms"


def two_writes(path, **second):
    first = [channel("a", A[:200]), channel("b", B[:200])]
    return tdms(path, first, [channel("a", A[200:], **second), channel("b", B[200:], **second)])


@pytest.mark.parametrize("second", [{}, {"seconds": 0.2}, {"wf_start_offset": 0.2}])
def test_tdms_writes_that_follow_on(tmp_path, second):
    record = read_file(two_writes(tmp_path, **second))
    assert described(record) == (("a", "b"), ("g", "g"), 1000)
    assert record.started == datetime(2026, 3, 5, 10, 15, tzinfo=UTC)


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ({"seconds": 600.2}, "a gap of 600 s in time at sample 201"),
        ({"seconds": 0.201}, "a gap of 0.001 s"),
        ({"wf_increment": 0.002}, "changes from 1000 Hz to 500 Hz at sample 201"),
        ({"unit_string": "V"}, "unit of a changes"),
    ],
)
def test_tdms_writes_that_do_not(tmp_path, second, cause):
    with pytest.raises(FormatError, match=cause):
        read_file(two_writes(tmp_path, **second))


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (channel("b", B, 3), "b starts 3 s after a"),
        (channel("b", B, wf_start_offset=-0.5), "b starts 0.5 s before a"),
        (channel("b", B[:150] * 1j), "b is complex"),
        (channel("b", B, wf_xunit_string="Hz"), "b runs over frequency"),
        (channel("b", B, **{"NI_Scale[0]_Scale_Type": "Spline"}), r"unscaled counts.*\(Spline\)"),
    ],
)
def test_a_faulty_tdms_channel_is_refused_only_if_it_is_chosen(tmp_path, other, cause):
    path = tdms(tmp_path, [channel("a", A), other])
    with pytest.raises(FormatError, match=cause) as refusal:
        read_file(path)
    assert refusal.value.channels == ("a", "b")
    np.testing.assert_array_equal(read_file(path, channels=["a"]).samples[:, 0], A)


@pytest.mark.parametrize(("lost_bytes", "samples"), [(0, 300), (83, 289)])
def test_a_tdms_file_that_a_crash_left_open(tmp_path, lost_bytes, samples):
    content = bytearray((path := two_writes(tmp_path)).read_bytes())
    last = content.rindex(b"TDSm")
    content[last + 12 : last + 20] = b"\xff" * 8
    path.write_bytes(content[: len(content) - lost_bytes])
    record = read_file(path)
    np.testing.assert_array_equal(record.samples, VALUES[:samples])
    assert "did not close" in record.notices[0]


def test_groups_are_joined_only_if_they_are_simultaneous(tmp_path):
    path = tdms(tmp_path, [channel("a", A, group="one"), channel("b", B, group="two")])
    assert described(read_file(path, join=True)) == (("a", "b"), ("g", "g"), 1000)
    path = tdms(tmp_path, [channel("a", A, group="one"), channel("b", B, 60, group="two")])
    with pytest.raises(FormatError, match="b starts 60 s after a"):
        read_file(path, join=True)


def uff(path, label="NONE", metres=None, entity="NONE", between=""):
    text = ""
    if metres:
        factors = "".join(f"{value:25.17E}".replace("E", "D") for value in (metres, 1, 1))
        text = f"    -1\n   164\n         9USER{2:26}\n{factors}\n  2.7315D+02\n    -1\n"
    for node, values in enumerate(VALUES.T, 1):
        rows = ("".join(f"{value:11.4E}" for value in row) for row in values.reshape(-1, 6))
        lines = [
            *("    -1", "    58", "Run 4", "NONE", "05-Mar-26 10:15:00", "NONE", "NONE"),
            f"{1:5}{0:10}{0:5}{0:10} {entity.format(node):10}{node:10}{3:4} {'NONE':10}{0:10}{0:4}",
            f"{2:10}{300:10}{1:10}{0:13.5E}{1 / 1024:13.5E}{0:13.5E}",
            f"{17:10}{0:5}{0:5}{0:5} {'Time':20} s",
            f"{12:10}{1:5}{0:5}{0:5} {'Acceleration':20} {label}",
            *[f"{0:10}{0:5}{0:5}{0:5} {'NONE':20} NONE"] * 2,
        ]
        text += "\n".join([*lines, *rows, "    -1", between])
    (path / "a.unv").write_bytes(text.encode("cp1252"))
    return path / "a.unv"


@pytest.mark.parametrize(
    ("fields", "unit"),
    [
        ({"metres": 1}, "m/s²"),
        ({"metres": 1000}, "mm/s²"),
        ({"metres": 1 / 0.0254}, "in/s²"),
        ({"metres": 1 / 9.80665, "label": "g"}, "g"),
        ({"label": "m/s²", "entity": "{}+Z", "between": "a remark\n"}, "m/s²"),
    ],
)
def test_uff_units_and_names(tmp_path, fields, unit):
    assert described(read_file(uff(tmp_path, **fields))) == (("1+Z", "2+Z"), (unit, unit), 1024)


def test_a_uff_label_that_contradicts_the_system_of_units_is_asked_about(tmp_path):
    path = uff(tmp_path, "g", metres=1)
    with pytest.raises(AmbiguousError, match=r"labelled g, but .* gives m/s²"):
        read_file(path)
    assert read_file(path, unit="m/s2").units == ("m/s²", "m/s²")


def structs(*rows):
    return np.array([tuple(row.values()) for row in rows], [(key, object) for key in rows[0]])


def analyser(values, names, label, factor=1.0):
    shown = {"label": label, "unit_transformation": {"factor": factor}}
    return {
        "x_values": {"start_value": 0.0, "increment": 1 / 2048, "quantity": {"label": "s"}},
        "y_values": {"values": values, "quantity": shown},
        "function_record": {"name": names},
    }


NAMED = ("deck", "pier")
MATLAB = {
    "Testlab": {
        "Signal_0": analyser(A, "deck", "g", 1 / 9.80665),
        "Signal_1": analyser(B, "pier", "m/s2"),
    },
    "Testlab, grouped": {"Signal": analyser(VALUES, np.array(NAMED, object), "m/s2")},
    "PULSE": {
        "File_Header": {"NumberOfChannels": "2", "SampleFrequency": "2048,00"},
        "Channel_1_Header": {"SignalName": "deck", "Unit": "m/s2"},
        "Channel_1_Data": A,
        "Channel_2_Header": {"SignalName": "pier", "Unit": "m/s2"},
        "Channel_2_Data": B,
    },
    "struct array": {
        "ch": structs(
            {"name": "deck", "unit": "m/s2", "fs": 2048, "data": A},
            {"name": "pier", "unit": "m/s2", "fs": 2048, "data": B},
        )
    },
    "with a struct of times": {
        "run": {
            "X": {"Name": "", "Unit": "s", "Data": np.arange(300) / 2048},
            "Y": structs(
                {"Name": "deck", "Unit": "m/s2", "Data": A},
                {"Name": "pier", "Unit": "m/s2", "Data": B},
            ),
        }
    },
    "a shaft's rate": {"rig": {"rate": 25, "deck": A, "pier": B, "sr": 2048, "unit": "m/s2"}},
    "one label": {
        "deck": A,
        "pier": B,
        "label": np.ones(300),
        "info": {"fs": 2048},
        "unit": "m/s2",
    },
}


@pytest.mark.parametrize("form", MATLAB)
def test_matlab_layouts(tmp_path, form):
    savemat(tmp_path / "a.mat", MATLAB[form])
    assert described(read_file(tmp_path / "a.mat")) == (NAMED, ("m/s²", "m/s²"), 2048)


def test_a_given_rate_wins_over_a_variable(tmp_path):
    savemat(tmp_path / "a.mat", {"x": VALUES, "rate": 25})
    assert "taken from its rate: 25 Hz" in read_file(tmp_path / "a.mat").notices[0]
    assert read_file(tmp_path / "a.mat", rate=48828).rate == 48828


def test_a_struct_array_of_trials_is_no_set_of_channels(tmp_path):
    trials = structs({"name": "tight", "x": A}, {"name": "loose", "x": B})
    savemat(tmp_path / "a.mat", {"trial": trials})
    with pytest.raises(AmbiguousError, match=r"trial\(2\).x"):
        read_file(tmp_path / "a.mat")


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 2, 0), (0, 2, 1)])
@pytest.mark.parametrize("labels", [[1, 1, 2], np.array(["tight", "tight", "loose"], object)])
def test_a_3d_array_with_labels(tmp_path, order, labels):
    tests = VALUES.reshape(3, 100, 2)
    savemat(tmp_path / "a.mat", {"data": tests.transpose(order), "states": labels})
    with pytest.raises(AmbiguousError, match="--states-from to states"):
        read_file(tmp_path / "a.mat")
    records = read_records([tmp_path / "a.mat"], Layout(states_from="states"))
    assert [record.state for record in records] == list(map(str, labels))
    np.testing.assert_array_equal([record.samples for record in records], tests)


def test_labelled_rows_are_not_taken_for_channels(tmp_path):
    np.savez(tmp_path / "a.npz", X=A.reshape(4, 75), y=[0, 0, 1, 1])
    with pytest.raises(AmbiguousError, match="recordings,samples or rows"):
        read_file(tmp_path / "a.npz")
    layout = Layout(orientation="recordings,samples", states_from="y")
    assert [r.state for r in read_records([tmp_path / "a.npz"], layout)] == ["0", "0", "1", "1"]


def matlab_7_3(path, **datasets):
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, (kind, details) in datasets.items():
            file.create_dataset(name, **details).attrs["MATLAB_class"] = np.bytes_(kind)
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")
    return path


def test_a_timetables_handle_is_no_signal(tmp_path):
    handle = np.array([[0xDD000000, 2, 1, 1, 1, 2]], "u4")
    with pytest.raises(FormatError, match="timetable"):
        read_file(matlab_7_3(tmp_path / "a.mat", run=("timetable", {"data": handle})))


def test_sizes_are_checked_before_loading(tmp_path):
    """None of these holds the values that it declares, so loading would fail otherwise."""
    vast = {"shape": (6, 200_000_000), "dtype": "f4", "chunks": True}
    paths = [matlab_7_3(tmp_path / "a.mat", x=("single", vast)), tmp_path / "b.mat"]
    packed = zlib.compress(
        struct.pack("<10I", 14, 1_200_000_056, 6, 8, 2, 0, 5, 8, 1, 1) + bytes(8)
    )
    header = b"MATLAB 5.0 MAT-file".ljust(124) + b"\x00\x01IM"
    paths[1].write_bytes(header + struct.pack("<2I", 15, len(packed)) + packed)
    paths.append(tmp_path / "c.npy")
    with paths[2].open("wb") as file:
        declared = {"descr": "<f4", "fortran_order": False, "shape": (200_000_000, 6)}
        np.lib.format.write_array_header_1_0(file, declared)
    for path in paths:
        with pytest.raises(FormatError, match="limit of 1,000,000,000 values"):
            read_file(path)
