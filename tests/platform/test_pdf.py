from io import BytesIO

from PIL import Image
from pypdf import PdfReader

from relook.platform.pdf import Document, Picture, Text, Tone


def pages_of(document):
    return PdfReader(BytesIO(document.to_bytes())).pages


def test_markup_and_other_scripts_stay_text():
    name = '<img src="missing.png"/> &amp; Łódź Щит Δ'
    document = Document(name, name)
    document.heading(name)
    document.facts([("Name", name), ("Left out", "")])
    document.table(["Name"], [[Text(name, Tone.BAD, bold=True)], ["a\x00b 屋"]])
    text = pages_of(document)[0].extract_text()
    assert text.count(name) == 6  # with the footer
    assert "ab \ufffd" in text
    assert "Left out" not in text


def test_long_tables_and_cells_run_over_pages_under_their_head():
    document = Document("Title")
    with document.together():
        document.table(["Head", "Note"], [["first", "word\n" * 200 + "x" * 500], *([str(n), ""] for n in range(60))])
    pages = pages_of(document)
    assert len(pages) > 3
    assert all("Head" in page.extract_text() for page in pages[1:])


def test_a_picture_is_made_small_and_loses_its_metadata():
    exif, file = Image.Exif(), BytesIO()
    exif[0x010F] = "Camera maker"
    Image.new("RGB", (3000, 2000), "red").save(file, "JPEG", exif=exif)
    document = Document("Title")
    document.pictures([Picture.of(file.getvalue(), "Before")])
    assert b"Camera maker" not in document.to_bytes()
    [image] = pages_of(document)[0].images
    assert image.image.size == (640, 427)
