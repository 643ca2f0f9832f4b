"""PDF reports on A4. It loads reportlab and Pillow, so import it inside a task."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from io import BytesIO
from typing import Any, Self
from xml.sax.saxutils import escape

from PIL import Image
from reportlab import rl_config
from reportlab.lib.colors import HexColor
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import CondPageBreak, Flowable, KeepTogether, LongTable, Paragraph, SimpleDocTemplate, Spacer

from relook.platform.i18n import current_language
from relook.platform.typesetting import (
    BOLD,
    REGULAR,
    draw_line,
    is_plain,
    is_right_to_left,
    missing_font_warning,
    printable,
    wrap,
)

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
    """A string with a colour, in bold, or struck through. Only Latin script can be struck."""

    text: str
    tone: Tone = Tone.INK
    bold: bool = False
    struck: bool = False


Cell = str | Text


def paragraph(content: Cell, size_pt: float = BODY_PT) -> Flowable:
    text = content if isinstance(content, Text) else Text(content)
    font = BOLD if text.bold else REGULAR
    shown = printable(text.text)
    if is_plain(shown, font):
        markup = escape(shown).replace("\n", "<br/>")
        return Paragraph(f"<strike>{markup}</strike>" if text.struck else markup, _style(font, size_pt, text.tone))
    return ShapedParagraph(shown, _style(font, size_pt, text.tone))


class ShapedParagraph(Flowable):
    """A paragraph in a script that reportlab cannot set, such as Arabic or Chinese."""

    def __init__(self, text: str, style: ParagraphStyle, right_to_left: bool | None = None) -> None:
        super().__init__()
        self._text, self._style = text, style
        self._right_to_left = is_right_to_left(text) if right_to_left is None else right_to_left
        self._lines: list[str] = []

    def wrap(self, width_pt: float, _height_pt: float) -> tuple[float, float]:
        font, size_pt = self._style.fontName, self._style.fontSize
        self._lines = [line for part in self._text.split("\n") for line in wrap(part, font, size_pt, width_pt) or [""]]
        self.width, self.height = width_pt, len(self._lines) * self._style.leading
        return self.width, self.height

    def split(self, width_pt: float, height_pt: float) -> list[Flowable]:
        self.wrap(width_pt, height_pt)
        fitting = int(height_pt // self._style.leading)
        if fitting < 1:
            return []
        parts = (self._lines[:fitting], self._lines[fitting:])
        return [ShapedParagraph("\n".join(lines), self._style, self._right_to_left) for lines in parts if lines]

    def draw(self) -> None:
        font, size_pt = self._style.fontName, self._style.fontSize
        self.canv.setFillColor(self._style.textColor)
        for number, line in enumerate(self._lines):
            baseline = self.height - size_pt - number * self._style.leading
            draw_line(self.canv, 0, baseline, line, font, size_pt, self._right_to_left)


@cache
def _style(font: str, size_pt: float, tone: Tone) -> ParagraphStyle:
    return ParagraphStyle("", fontName=font, fontSize=size_pt, leading=1.35 * size_pt, textColor=HexColor(tone))


_QUALITY = 65


@dataclass(frozen=True)
class Picture:
    """A small JPEG with its caption."""

    jpeg: bytes
    size_px: tuple[int, int]
    caption: str

    @classmethod
    def of(cls, data: bytes, caption: str = "", longest_px: int = 640) -> Self:
        """The picture, made small and without its metadata. 640 pixels are sharp at half a page's width."""
        with Image.open(BytesIO(data)) as image:
            image.thumbnail((longest_px, longest_px), reducing_gap=1)  # a JPEG is then decoded at a fraction
            small = BytesIO()
            image.convert("RGB").save(small, "JPEG", quality=_QUALITY, optimize=True, comment=b"")
            return cls(small.getvalue(), image.size, caption)


class PlacedPicture(Flowable):
    """A picture on the page. reportlab's own flowable would keep its decoded pixels until the document is done."""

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
_BUILDING = threading.Lock()  # all documents share the fonts, which are not safe for threads


class Document:
    """A PDF that is built from top to bottom. Every string is shown as it is: translate first, and escape nothing."""

    def __init__(self, title: str, subtitle: str = "") -> None:
        self._title = title
        self._characters: set[str] = set()  # all that it shows
        self._story: list[Flowable] = [self._paragraph(Text(title, bold=True), 18), Spacer(0, 2)]
        self.text(Text(subtitle, Tone.QUIET))

    def heading(self, text: str, level: int = 1) -> None:
        size_pt, tone = (12.5, Tone.BRAND) if level == 1 else (10, Tone.INK)
        self._story += [CondPageBreak(110), Spacer(0, size_pt / 2), self._paragraph(Text(text, tone, True), size_pt)]
        self._story.append(Spacer(0, 4))

    def text(self, text: Cell, *, small: bool = False) -> None:
        self._story += [self._paragraph(text, SMALL_PT if small else BODY_PT), Spacer(0, _GAP_PT / 2)]

    def note(self, text: Cell) -> None:
        """Adds text in a shaded box."""
        self._grid([[self._paragraph(text)]], [1], [("BACKGROUND", (0, 0), (-1, -1), _WASH), *_padded(8, 6)])

    def figures(self, figures: Sequence[tuple[str, Cell]]) -> None:
        """Adds a row of large numbers, each over its label."""
        cells = [
            [self._paragraph(value, 17), self._paragraph(Text(label, Tone.QUIET), SMALL_PT)] for label, value in figures
        ]
        self._grid([cells], [1] * len(cells), [("GRID", (0, 0), (-1, -1), 0.5, _LINE), *_padded(8, 6)])

    def facts(self, facts: Iterable[tuple[str, Cell]]) -> None:
        """Adds labels with their values. A label without a value is left out."""
        rows = [[self._paragraph(Text(label, Tone.QUIET)), self._paragraph(value)] for label, value in facts if value]
        self._grid(rows, [1, 3.5], _padded(0, 1))

    def table(
        self,
        head: Sequence[str],
        rows: Iterable[Sequence[Cell | Picture]],
        widths: Sequence[float] = (),
        thumbnail_pt: tuple[float, float] = _THUMBNAIL_PT,
    ) -> None:
        """Adds a table with relative `widths`. Its head repeats on each page, and a picture becomes a thumbnail."""
        cells: list[list[Flowable]] = [[self._paragraph(Text(name, Tone.QUIET, True), SMALL_PT) for name in head]]
        cells += ([self._table_cell(cell, thumbnail_pt) for cell in row] for row in rows)
        style = [("BACKGROUND", (0, 0), (-1, 0), _WASH), ("LINEBELOW", (0, 0), (-1, -1), 0.4, _LINE), *_padded(4, 3)]
        for first in range(1, max(len(cells), 2), _ROWS_AT_ONCE):
            self._grid([cells[0], *cells[first : first + _ROWS_AT_ONCE]], widths or [1] * len(head), style, head_rows=1)

    def pictures(self, pictures: Sequence[Picture], per_row: int = 2) -> None:
        width_pt = _WIDTH_PT / per_row - _GAP_PT
        cells = [
            [
                PlacedPicture(each, width_pt, min(0.8 * width_pt, _TALLEST_PT)),
                Spacer(0, 2),
                self._paragraph(Text(each.caption, Tone.QUIET), SMALL_PT),
            ]
            for each in pictures
        ]
        cells += [[] for _ in range(-len(cells) % per_row)]
        rows = [cells[first : first + per_row] for first in range(0, len(cells), per_row)]
        self._grid(rows, [1] * per_row, _padded(0, 3), whole_rows=True)

    def signatures(self, signers: Sequence[str], blanks: Sequence[str]) -> None:
        """Adds a box for each signer, with room to write under each of the `blanks`."""
        rows: list[list[Any]] = [[self._paragraph(Text(signer, bold=True)) for signer in signers]]
        for blank in blanks:
            rows.append([[self._paragraph(Text(blank, Tone.QUIET), SMALL_PT), Spacer(0, 26)] for _ in signers])
        self._grid(rows, [1] * len(signers), [("GRID", (0, 0), (-1, -1), 0.5, _LINE), *_padded(8, 4)], whole_rows=True)

    @contextmanager
    def together(self) -> Iterator[None]:
        """What is added inside stays on one page, if it fits on one."""
        first = len(self._story)
        yield
        self._story[first:] = [KeepTogether([each for each in self._story[first:] if type(each) is not CondPageBreak])]

    def to_bytes(self) -> bytes:
        """The finished file. It opens with a warning if some character has no font."""
        story = list(self._story)
        if warning := missing_font_warning("".join(sorted(self._characters))):
            story[:0] = [paragraph(Text(warning, Tone.WARN), SMALL_PT), Spacer(0, _GAP_PT)]
        file = BytesIO()
        margins: dict[str, Any] = {f"{side}Margin": _MARGIN_PT for side in ("left", "right", "top", "bottom")}
        about: dict[str, Any] = {"title": self._title, "author": "", "subject": "", "creator": "relook"}
        template = SimpleDocTemplate(
            file, pagesize=A4, lang=current_language(), initialFontName=REGULAR, **about, **margins
        )
        with _BUILDING:
            template.build(story, onFirstPage=self._footer, onLaterPages=self._footer)
        return file.getvalue()

    def _paragraph(self, content: Cell, size_pt: float = BODY_PT) -> Flowable:
        self._characters.update(content.text if isinstance(content, Text) else content)
        return paragraph(content, size_pt)

    def _table_cell(self, cell: Cell | Picture, thumbnail_pt: tuple[float, float]) -> Flowable:
        return PlacedPicture(cell, *thumbnail_pt) if isinstance(cell, Picture) else self._paragraph(cell, SMALL_PT)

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
        title = printable(self._title)
        for line in wrap(title, REGULAR, SMALL_PT, _WIDTH_PT - 72)[:1]:
            draw_line(canvas, left_pt + 36, y_pt, line, REGULAR, SMALL_PT, is_right_to_left(title))
        canvas.setFont(REGULAR, SMALL_PT)
        canvas.drawRightString(left_pt + _WIDTH_PT, y_pt, str(canvas.getPageNumber()))


def _padded(sideways_pt: float, upright_pt: float) -> list[Any]:
    sides = {"LEFT": sideways_pt, "RIGHT": sideways_pt, "TOP": upright_pt, "BOTTOM": upright_pt}
    return [(f"{side}PADDING", (0, 0), (-1, -1), size_pt) for side, size_pt in sides.items()]
