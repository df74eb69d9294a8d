from pypdf import PdfReader
from PySide6.QtGui import QImage

from shm_desktop.report.pdf import write_pdf
from shm_desktop.results.document import Conclusion, Document, Letterhead, Section


def test_one_page_holds_long_text_in_readable_type_with_its_pictures(qapp, tmp_path):
    image = QImage(3000, 2000, QImage.Format.Format_RGB32)
    image.fill("teal")
    image.save(str(tmp_path / "photo.jpg"))
    photo, long = (tmp_path / "photo.jpg").read_bytes(), "long words " * 2000
    facts = {f"Fact {n}": long for n in range(8)} | {"Unbroken": "x" * 5000, "Last": "the end"}
    sections = [Section("Facts", [long], facts=facts, photo=photo), Section("", photo=b"junk")]
    conclusion = Conclusion(long, [long] * 3)
    issuer = Letterhead(long, photo)
    write_pdf(Document(long, long, conclusion, sections, False, True, issuer), tmp_path / "a.pdf")

    (page,) = PdfReader(tmp_path / "a.pdf").pages
    drawn = {}
    page.extract_text(
        visitor_text=lambda words, matrix, _, __, size: drawn.update(
            {" ".join(words.split()): size * abs(matrix[0])}
        )
    )
    assert {"the end", "Approved by"} <= set(drawn)
    assert drawn["the end"] >= 7  # points
    assert len(page.images) == 2
    assert (tmp_path / "a.pdf").stat().st_size < 200_000
