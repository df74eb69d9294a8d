import csv
from datetime import date
from xml.etree import ElementTree

import openpyxl
from pypdf import PdfReader

from shm_desktop.campaign import Campaign
from shm_desktop.campaign.editing import edit_recordings, set_details, set_state

MARKUP = "<b>Prüf</b> & =1"


def text_of(path):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split("\n"))


def test_the_report_leads_with_the_verdict_and_holds_every_part(shm, demo, tmp_path):
    set_details(demo, specimen=MARKUP)
    set_state(demo, "LS5", name="../x")
    edit_recordings(demo, ["r0007"], excluded=True, notes="word " * 3000)
    rig = demo.manifest.rig
    calibrated = rig.channels[0].changed(serial="LW123", calibrated=date(2026, 3, 31))
    set_details(demo, rig=rig.changed(channels=[calibrated, *rig.channels[1:]]))
    shm.text("record", demo.folder, "--state", "BS", "--fast")
    shm.text("m2dba", demo.folder, "--rank", 9)
    shm.text("assess", demo.folder, "--fast", "--loosen", 1500)
    edit_recordings(demo, ["r0008"], excluded=True)
    shm.text("report", demo.folder, tmp_path / "new" / "report.pdf")
    text = text_of(tmp_path / "new" / "report.pdf")
    parts = [
        *(
            "SIMULATED DATA",
            "Changed: about",
            "has changed since this verdict",
            "Specimen and states",
        ),
        *(
            "../x",
            "Rig and sensors",
            "LW123 2026-03-31",
            "Recordings and their checks",
            "Audit trail",
        ),
        *(
            "Spectra at R3",
            "Health index of each state",
            "r0008 (LS1) is left out",
            "confusion matrix",
        ),
        *("Change from the baseline", "Parameters and version", "rank = 9;", "Approved by"),
    ]
    position = 0
    for part in parts:
        position = text.index(part, position)
    assert MARKUP in text


def test_the_certificate_is_one_page(shm, demo, tmp_path):
    assert "no assessment" in shm.fails("report", demo.folder, tmp_path / "a.pdf", "--assessment")
    set_details(demo, specimen="long " * 400)
    shm.text("assess", demo.folder, "--fast", "--fault", "flat")
    shm.text("assess", demo.folder, "--fast", "--loosen", 900)
    shm.text("report", demo.folder, tmp_path / "a.pdf", "--assessment", 1)
    assert len(PdfReader(tmp_path / "a.pdf").pages) == 1
    assert "Invalid" in text_of(tmp_path / "a.pdf")


def test_a_report_says_why_an_analysis_is_missing_and_replaces_only_a_pdf(shm, tmp_path):
    folder = tmp_path / "c"
    shm.text("new", folder)
    assert "nothing to report" in shm.fails("report", folder, tmp_path / "r.pdf")
    shm.text("record", folder, "--state", "BS", "--seconds", 4, "--fast")
    assert ".pdf" in shm.fails("report", folder, folder / "campaign.json")
    assert len(Campaign.open(folder).manifest.recordings) == 1
    shm.text("report", folder, tmp_path / "r.pdf")
    assert "Not available. Classification needs recordings of two states" in text_of(
        tmp_path / "r.pdf"
    )


def test_export_writes_every_table_and_plot_with_text_as_text(shm, demo, tmp_path):
    set_state(demo, "LS1", name="=1+1")
    set_state(demo, "LS2", name=MARKUP)
    files = shm.json("export", demo.folder, tmp_path / "out")["files"]
    results = tmp_path / "out" / "results"
    assert sum(name.endswith(".tdms") for name in files) == 21
    assert {path.stem for path in results.glob("*.png")} == {
        path.stem for path in results.glob("*.svg")
    }
    assert (results / "m2dba-health-index.png").read_bytes().startswith(b"\x89PNG")
    drawing = "".join(ElementTree.parse(results / "m2dba-health-index.svg").getroot().itertext())
    assert MARKUP in drawing
    assert "SIMULATED" in drawing
    cell = openpyxl.load_workbook(results / "m2dba.xlsx").worksheets[0]["A3"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")
    with (results / "m2dba-about.csv").open(encoding="utf-8-sig") as file:
        assert ["Data", "SIMULATED"] in list(csv.reader(file))

    again = shm.json("export", demo.folder, tmp_path / "out", "--format", "SVG")["files"]
    assert not set(again) & set(files)
    assert "no format pdf" in shm.fails("export", demo.folder, tmp_path / "out", "--format", "pdf")
