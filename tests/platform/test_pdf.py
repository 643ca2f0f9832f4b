from io import BytesIO
from pathlib import Path

import numpy as np
import pypdfium2
import pytest
from openpyxl import load_workbook
from PIL import Image
from pypdf import PdfReader
from reportlab.pdfgen.canvas import Canvas

from relook.platform import typesetting
from relook.platform.pdf import Document, Picture, Text, Tone
from relook.platform.spreadsheets import as_xlsx
from relook.platform.typesetting import REGULAR, draw_line, printable

CHINESE_FONT = Path("/usr/share/fonts/truetype/wqy/wqy-microhei.ttc")


def pages_of(document):
    return PdfReader(BytesIO(document.to_bytes())).pages


def test_markup_and_other_scripts_stay_text():
    name = '<img src="missing.png"/> &amp; Łódź Щит Δ'
    document = Document(name, name)
    document.heading(name)
    document.facts([("Name", name), ("Left out", "")])
    document.table(["Name"], [[Text(name, Tone.BAD, bold=True)], ["a\x00b \ue123"]])
    text = pages_of(document)[0].extract_text()
    assert text.count(name) == 6  # with the footer
    assert "ab \ufffd" in text
    assert "Left out" not in text
    assert "no font on the server has them: U+E123" in text


def drawn(line, right_to_left=False):
    """The ink of one line, cut to its width."""
    file = BytesIO()
    canvas = Canvas(file, pagesize=(400, 60))
    draw_line(canvas, 10, 20, printable(line), REGULAR, 24, right_to_left)
    canvas.save()
    with pypdfium2.PdfDocument(file.getvalue()) as document:
        ink = np.array(document[0].render(scale=2, grayscale=True).to_pil()) < 128
    return ink[:, : np.flatnonzero(ink.any(axis=0))[-1] + 1]


def as_typed_from_the_left(line):
    """The ink of the same characters as reportlab draws them, which neither orders nor shapes."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(typesetting, "_runs", lambda line, *_: [typesetting._Run(line, None, False)])
        return drawn(line)


@pytest.mark.parametrize(
    ("line", "right_to_left", "presentation_forms"),
    [
        ("مضخة", True, "\ufe94\ufea8\ufec0\ufee3"),
        ("ب\u200cب", True, "\ufe8f\ufe8f"),
        ("مضخة (P-12)", True, "(P-12) \ufe94\ufea8\ufec0\ufee3"),
        ("Tank لا (باب) 3", False, "Tank 3 (\ufe8f\ufe8e\ufe91) \ufefb"),
    ],
)
def test_arabic_is_joined_and_runs_from_right_to_left(line, right_to_left, presentation_forms):
    ink, expected = drawn(line, right_to_left), as_typed_from_the_left(presentation_forms)
    assert ink.shape[1] == pytest.approx(expected.shape[1], abs=2)
    ink, expected = (each[:, : min(ink.shape[1], expected.shape[1])] for each in (ink, expected))
    assert (ink & expected).sum() > 0.75 * (ink | expected).sum()


def test_a_vowel_mark_stays_on_its_letter():
    assert [run.text for run in typesetting._runs("مُضَخَّة 1", REGULAR, True)] == ["1 ", "مُضَخَّة"]


@pytest.fixture
def use_fonts(monkeypatch):
    def forget():
        for cached in (typesetting._font_files, typesetting._font_for, typesetting._style_of, typesetting._runs):
            cached.cache_clear()

    def use(named, folders):
        monkeypatch.setenv("RELOOK_FONTS", named)
        monkeypatch.setattr(typesetting, "FONT_FOLDERS", folders)
        forget()

    yield use
    forget()


@pytest.mark.skipif(not CHINESE_FONT.exists(), reason="needs Debian's fonts-wqy-microhei")
@pytest.mark.parametrize(("named", "folders"), [(str(CHINESE_FONT), ()), ("", ("/none", str(CHINESE_FONT.parent)))])
def test_chinese_comes_from_a_named_font_or_one_on_the_machine(use_fonts, named, folders):
    use_fonts(named, folders)
    assert drawn("一").any(axis=1).sum() < 8 < drawn("一").any(axis=0).sum()  # one flat stroke
    document = Document("Title")
    document.table(["Name"], [["冷却水泵 P-1"], ["水泵\n" * 100 + "漏" * 200]])
    with pypdfium2.PdfDocument(document.to_bytes()) as pdf:
        text = "".join(page.get_textpage().get_text_range() for page in pdf)
    assert "冷却水泵" in text
    assert (text.count("漏"), "no font" in text) == (200, False)


def test_labels_warn_of_characters_that_no_font_has(use_fonts, relook, tmp_path):
    (tmp_path / "broken.ttf").write_text("not a font")
    use_fonts(str(tmp_path / "broken.ttf"), ())
    relook.add_subject(name="泵 مضخة")
    assert "has them: U+6CF5. " in relook.finished(relook.post("/labels", {}))["result"]["warning"]


def test_no_character_makes_a_workbook_unreadable():
    rows = [["a\uffffb\ufffec\x00d\ud800e", "泵 مضخة 🔧"]]
    assert list(load_workbook(BytesIO(as_xlsx(rows, "Sheet"))).active.values) == [("a b c d e", "泵 مضخة 🔧")]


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
