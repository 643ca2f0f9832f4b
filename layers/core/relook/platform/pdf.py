"""PDF reports on A4. It loads reportlab and Pillow, so import it inside a task."""

import threading
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any, Self
from xml.sax.saxutils import escape

from PIL import Image
from reportlab import rl_config
from reportlab.lib.colors import HexColor
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import CondPageBreak, Flowable, KeepTogether, LongTable, Paragraph, SimpleDocTemplate, Spacer

from relook.platform.i18n import current_language

REGULAR, BOLD = "DejaVuSans", "DejaVuSans-Bold"
BODY_PT, SMALL_PT = 9, 7.5


class Tone(StrEnum):
    """The colours of the pages' light theme."""

    INK = "#0f171a"
    QUIET = "#44515a"
    BRAND = "#09605a"
    GOOD = "#0b5a2c"
    WARN = "#703e00"
    BAD = "#9a1a13"


@dataclass(frozen=True)
class Text:
    """For where a plain string is not enough."""

    text: str
    tone: Tone = Tone.INK
    bold: bool = False


def paragraph(content: str | Text, size_pt: float = BODY_PT) -> Paragraph:
    text = content if isinstance(content, Text) else Text(content)
    font = BOLD if text.bold else REGULAR
    return Paragraph(escape(printable(text.text, font)).replace("\n", "<br/>"), _style(font, size_pt, text.tone))


def printable(text: str, font: str = REGULAR) -> str:
    known = _characters(font)
    shown = (each if each == "\n" or each in known else _stand_in(each) for each in unicodedata.normalize("NFC", text))
    return "".join(shown)


def _stand_in(character: str) -> str:
    return " " if character.isspace() else "" if unicodedata.category(character) in ("Cc", "Cf") else "\ufffd"


@cache
def _characters(font: str) -> frozenset[str]:
    return frozenset(chr(code) for code in _FONTS[font].face.charToGlyph if code >= ord(" "))


@cache
def _style(font: str, size_pt: float, tone: Tone) -> ParagraphStyle:
    return ParagraphStyle("", fontName=font, fontSize=size_pt, leading=1.35 * size_pt, textColor=HexColor(tone))


_FONTS = {name: TTFont(name, Path(__file__).parent / f"fonts/{name}.ttf") for name in (REGULAR, BOLD)}
for _font in _FONTS.values():
    pdfmetrics.registerFont(_font)


_QUALITY = 65


@dataclass(frozen=True)
class Picture:
    jpeg: bytes
    size_px: tuple[int, int]
    caption: str

    @classmethod
    def of(cls, data: bytes, caption: str = "", longest_px: int = 640) -> Self:
        """640 is sharp at half a page's width. Metadata is dropped."""
        with Image.open(BytesIO(data)) as image:
            image.thumbnail((longest_px, longest_px), reducing_gap=1)  # a JPEG is then decoded at a fraction
            small = BytesIO()
            image.convert("RGB").save(small, "JPEG", quality=_QUALITY, optimize=True, comment=b"")
            return cls(small.getvalue(), image.size, caption)


class PlacedPicture(Flowable):
    """reportlab's own flowable keeps every picture's decoded pixels until the document is done."""

    def __init__(self, picture: Picture, max_width_pt: float, max_height_pt: float) -> None:
        super().__init__()
        width_px, height_px = picture.size_px
        scale = min(max_width_pt / width_px, max_height_pt / height_px)
        self._jpeg, self.width, self.height = picture.jpeg, scale * width_px, scale * height_px

    def draw(self) -> None:
        self.canv.drawImage(ImageReader(BytesIO(self._jpeg)), 0, 0, self.width, self.height)


rl_config.useA85 = 0  # it makes every picture a quarter larger

_MARGIN_PT, _FRAME_PADDING_PT, _GAP_PT = 40, 6, 8
_WIDTH_PT = A4[0] - 2 * (_MARGIN_PT + _FRAME_PADDING_PT)
_LINE, _WASH = HexColor("#d5dcdd"), HexColor("#ebefef")
_THUMBNAIL_PT = (52, 39)
_TALLEST_PT = 260
_ROWS_AT_ONCE = 500  # reportlab goes over all the rest of a table for each page
_FOOTER_CHARACTERS = 90
_BUILDING = threading.Lock()  # all documents share the fonts, which are not safe for threads

Cell = str | Text


class Document:
    """Every string is shown as it is: translate before, and escape nothing."""

    def __init__(self, title: str, subtitle: str = "") -> None:
        self._title = title
        self._story: list[Flowable] = [paragraph(Text(title, bold=True), 18), Spacer(0, 2)]
        self.text(Text(subtitle, Tone.QUIET))

    def heading(self, text: str, level: int = 1) -> None:
        size_pt, tone = (12.5, Tone.BRAND) if level == 1 else (10, Tone.INK)
        self._story += [CondPageBreak(110), Spacer(0, size_pt / 2), paragraph(Text(text, tone, True), size_pt)]
        self._story.append(Spacer(0, 4))

    def text(self, text: Cell, *, small: bool = False) -> None:
        self._story += [paragraph(text, SMALL_PT if small else BODY_PT), Spacer(0, _GAP_PT / 2)]

    def note(self, text: Cell) -> None:
        """In a shaded box."""
        self._grid([[paragraph(text)]], [1], [("BACKGROUND", (0, 0), (-1, -1), _WASH), *_padded(8, 6)])

    def figures(self, figures: Sequence[tuple[str, Cell]]) -> None:
        """A row of large numbers, each over its label."""
        cells = [[paragraph(value, 17), paragraph(Text(label, Tone.QUIET), SMALL_PT)] for label, value in figures]
        self._grid([cells], [1] * len(cells), [("GRID", (0, 0), (-1, -1), 0.5, _LINE), *_padded(8, 6)])

    def facts(self, facts: Iterable[tuple[str, Cell]]) -> None:
        """Labels and values. One without a value is left out."""
        rows = [[paragraph(Text(label, Tone.QUIET)), paragraph(value)] for label, value in facts if value]
        self._grid(rows, [1, 3.5], _padded(0, 1))

    def table(
        self, head: Sequence[str], rows: Iterable[Sequence[Cell | Picture]], widths: Sequence[float] = ()
    ) -> None:
        """`widths` are relative. The head is repeated on every page, and a picture is shown as a thumbnail."""
        cells: list[list[Flowable]] = [[paragraph(Text(name, Tone.QUIET, True), SMALL_PT) for name in head]]
        cells += ([_in_table(cell) for cell in row] for row in rows)
        style = [("BACKGROUND", (0, 0), (-1, 0), _WASH), ("LINEBELOW", (0, 0), (-1, -1), 0.4, _LINE), *_padded(4, 3)]
        for first in range(1, max(len(cells), 2), _ROWS_AT_ONCE):
            self._grid([cells[0], *cells[first : first + _ROWS_AT_ONCE]], widths or [1] * len(head), style, head_rows=1)

    def pictures(self, pictures: Sequence[Picture], per_row: int = 2) -> None:
        width_pt = _WIDTH_PT / per_row - _GAP_PT
        cells = [
            [
                PlacedPicture(each, width_pt, min(0.8 * width_pt, _TALLEST_PT)),
                Spacer(0, 2),
                paragraph(Text(each.caption, Tone.QUIET), SMALL_PT),
            ]
            for each in pictures
        ]
        cells += [[] for _ in range(-len(cells) % per_row)]
        rows = [cells[first : first + per_row] for first in range(0, len(cells), per_row)]
        self._grid(rows, [1] * per_row, _padded(0, 3), whole_rows=True)

    @contextmanager
    def together(self) -> Iterator[None]:
        """What is added inside stays on one page, if it fits on one."""
        first = len(self._story)
        yield
        self._story[first:] = [KeepTogether([each for each in self._story[first:] if type(each) is not CondPageBreak])]

    def to_bytes(self) -> bytes:
        file = BytesIO()
        margins: dict[str, Any] = {f"{side}Margin": _MARGIN_PT for side in ("left", "right", "top", "bottom")}
        about: dict[str, Any] = {"title": self._title, "author": "", "subject": "", "creator": "relook"}
        template = SimpleDocTemplate(
            file, pagesize=A4, lang=current_language(), initialFontName=REGULAR, **about, **margins
        )
        with _BUILDING:
            template.build(list(self._story), onFirstPage=self._footer, onLaterPages=self._footer)
        return file.getvalue()

    def _grid(
        self,
        rows: Sequence[list[Any]],
        widths: Sequence[float],
        style: Sequence[Any],
        head_rows: int = 0,
        whole_rows: bool = False,
    ) -> None:
        if rows:
            widths_pt = [_WIDTH_PT * width / sum(widths) for width in widths]
            style = [("VALIGN", (0, 0), (-1, -1), "TOP"), ("FONTNAME", (0, 0), (-1, -1), REGULAR), *style]
            grid = LongTable(rows, widths_pt, style=style, repeatRows=head_rows, splitInRow=0 if whole_rows else 100)
            self._story += [grid, Spacer(0, _GAP_PT)]

    def _footer(self, canvas: Canvas, template: SimpleDocTemplate) -> None:
        left_pt, y_pt = _MARGIN_PT + _FRAME_PADDING_PT, _MARGIN_PT - 14
        canvas.setFillColor(HexColor(Tone.BRAND))
        canvas.setFont(BOLD, SMALL_PT)
        canvas.drawString(left_pt, y_pt, "relook")
        canvas.setFillColor(HexColor(Tone.QUIET))
        canvas.setFont(REGULAR, SMALL_PT)
        canvas.drawString(left_pt + 36, y_pt, printable(" ".join(self._title.split())[:_FOOTER_CHARACTERS]))
        canvas.drawRightString(left_pt + _WIDTH_PT, y_pt, str(canvas.getPageNumber()))


def _in_table(cell: Cell | Picture) -> Flowable:
    return PlacedPicture(cell, *_THUMBNAIL_PT) if isinstance(cell, Picture) else paragraph(cell, SMALL_PT)


def _padded(sideways_pt: float, upright_pt: float) -> list[Any]:
    sides = {"LEFT": sideways_pt, "RIGHT": sideways_pt, "TOP": upright_pt, "BOTTOM": upright_pt}
    return [(f"{side}PADDING", (0, 0), (-1, -1), size_pt) for side, size_pt in sides.items()]


__all__ = ["Document", "Picture", "Text", "Tone"]
