import pytest
from openpyxl import Workbook

from shm_desktop.campaign import Campaign
from shm_desktop.errors import UserError
from shm_desktop.inspection.specimen_list import import_specimens
from shm_desktop.inspection.specimens import Specimen, find_specimen, set_specimen, specimens_by_key
from tests.support.assessments import LIMITED

LISTED = [Specimen("00417", "Süd-Tür", "Left, upper"), Specimen("F-2", "Bay 3")]
CLEAN = 'Serial,Place,Notes\n00417,Süd-Tür,"Left, upper"\nF-2,Bay 3,\n'


def read_specimens(campaign):
    return list(specimens_by_key(campaign).values())


@pytest.fixture
def campaign(tmp_path):
    return Campaign.create(tmp_path / "flanges", LIMITED)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("cp1252"),
        "S/N\tLocation\tRemarks\n00417\tSüd-Tür\tLeft, upper\nF-2\tBay 3\n".encode("utf-16"),
        "Plant 2\n\nNOTES;Serial no.;place\nLeft, upper;00417;Süd-Tür\n;;\n;F-2;Bay 3".encode(),
        CLEAN.replace("ü", "u\u0308").replace("Bay 3", "Bay\xa03\0").encode(),
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(campaign, tmp_path, content):
    (tmp_path / "list.csv").write_bytes(content)
    import_specimens(campaign, tmp_path / "list.csv")
    assert read_specimens(campaign) == LISTED


def test_a_workbook_adds_to_what_is_known(shm, campaign, tmp_path):
    set_specimen(campaign, "1001", notes="Painted")
    workbook = Workbook()
    for row in (["Plant 2"], [], ["Serial", "Place"], [1001, "Roof"], ["F-2", "=Bay"], [None, "?"]):
        workbook.active.append(row)
    workbook.active["B5"].data_type = "s"
    workbook.save(tmp_path / "list.xlsx")
    document = shm.json("specimens", campaign.folder, "--import", tmp_path / "list.xlsx")
    assert document["notices"] == ["Rows with no serial number are left out: 6."]
    assert read_specimens(campaign) == [
        Specimen("1001", "Roof", "Painted"),
        Specimen("F-2", "=Bay"),
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "Name,Place\nA,B\n", "no column of serial numbers"),
        ("a.csv", "Serial,Place\n", "no specimens under it"),
        ("a.csv", "Serial,Place\nA,Roof\na,Cellar\n", "Row 3 of a.csv lists a again"),
        ("a.csv", "Serial,Place\nA,Roof\nB,Left, upper\n", "Row 3 of a.csv has more cells"),
        ("a.csv", "Serial\nA\n4.00638E+12\n", "a spreadsheet has rounded"),
        ("a.csv", "Serial\n" + "A" * 300, "too long"),
        ("a.xlsx", "Serial\nA\n", "not a spreadsheet"),
    ],
)
def test_a_doubtful_list_is_refused_whole(campaign, tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(UserError, match=message):
        import_specimens(campaign, tmp_path / name)
    assert not read_specimens(campaign)


def test_a_scanned_serial_finds_the_typed_one(campaign):
    set_specimen(campaign, "F-2", place="Roof")
    assert find_specimen(campaign, "\x02f-2 \r\n") == Specimen("F-2", "Roof")
