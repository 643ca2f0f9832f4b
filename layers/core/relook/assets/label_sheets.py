"""Sheets of QR labels as a PDF. It loads reportlab, so import it where it is needed."""

import io
from collections.abc import Iterable
from dataclasses import dataclass, replace

import segno
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas
from segno.utils import matrix_to_lines  # type: ignore[attr-defined]  # its stub omits it

from relook.assets.label_stock import Stock
from relook.platform.qr import QUIET_MODULES, label_text
from relook.platform.typesetting import (
    BOLD,
    REGULAR,
    draw_line,
    is_right_to_left,
    printable,
    text_width,
    words_of,
    wrap,
)

_CODE_SHARE = 0.56  # of the label's width at most, so that the name has room
_MARGIN_PT = 2.5 * mm  # printers feed a sheet a millimetre or two out of true
_LEADING = 1.2
_SIZES_PT = (15, 13, 11, 10, 9, 8, 7, 6)


@dataclass(frozen=True)
class Label:
    subject_id: str
    name: str
    tag: str
    site: str


def label_sheets(labels: Iterable[Label], stock: Stock, used: int = 0) -> bytes:
    """The labels as a PDF, with the first `used` places of the first sheet left blank."""
    out = io.BytesIO()
    paper = (stock.paper_mm[0] * mm, stock.paper_mm[1] * mm)
    canvas = Canvas(out, pagesize=paper, pageCompression=True)
    canvas.setTitle("relook")
    canvas.setViewerPreference("PrintScaling", "None")  # "fit to page" would miss the labels
    width, height = (side * mm for side in stock.label_mm)
    for place, label in enumerate(labels, used):
        if place > used and not place % stock.count:
            canvas.showPage()
        left, top = stock.corner_mm(place % stock.count)
        canvas.saveState()
        canvas.translate(left * mm, paper[1] - top * mm - height)
        side = min(height, _CODE_SHARE * width)
        _draw_code(canvas, label.subject_id, side, (height - side) / 2)
        _draw_words(canvas, label, side, width - side - _MARGIN_PT, height)
        canvas.restoreState()
    canvas.save()
    return out.getvalue()


def _draw_code(canvas: Canvas, subject_id: str, side: float, bottom: float) -> None:
    """Draws the subject's QR code. `side` includes its blank border."""
    code = segno.make_qr(label_text(subject_id), error="Q")  # still reads with a quarter of it scratched or dirty
    module = side / code.symbol_size(border=QUIET_MODULES)[0]
    canvas.saveState()
    canvas.transform(module, 0, 0, -module, QUIET_MODULES * module, bottom + side - QUIET_MODULES * module)
    # One filled path, so that no hairline shows between its rows.
    runs = matrix_to_lines(code.matrix, 0, 0)
    canvas.addLiteral(" ".join(f"{left} {row} {right - left} 1 re" for (left, row), (right, _) in runs) + " f")
    canvas.restoreState()


@dataclass(frozen=True)
class _Line:
    text: str
    font: str
    size_pt: float
    right_to_left: bool


def _draw_words(canvas: Canvas, label: Label, left: float, width: float, height: float) -> None:
    """Draws the tag, the name and the site as large as they fit. What does not fit at the smallest size is cut off."""
    room = height - 2 * _MARGIN_PT
    for size_pt in _SIZES_PT:
        texts = _texts(label, size_pt)
        words_fit = all(
            text_width(word.strip(), each.font, each.size_pt) <= width for each in texts for word in words_of(each.text)
        )
        if words_fit and _height(_wrapped(texts, width)) <= room:
            break
    lines = _wrapped(texts, width)
    while _height(lines) > room:
        del lines[-1]
        lines[-1] = replace(lines[-1], text=f"{lines[-1].text[:-2]}…")
    bottom = (height + _height(lines)) / 2
    for line in lines:
        bottom -= _LEADING * line.size_pt
        draw_line(canvas, left, bottom + 0.25 * line.size_pt, line.text, line.font, line.size_pt, line.right_to_left)


def _texts(label: Label, size_pt: float) -> list[_Line]:
    """The label's tag, name and site, each as one unwrapped line."""
    name = "" if label.name == label.tag else label.name
    styled = ((label.tag, BOLD, 1.15), (name, REGULAR if label.tag else BOLD, 1.0), (label.site, REGULAR, 0.8))
    return [
        _Line(printable(text), font, scale * size_pt, is_right_to_left(text)) for text, font, scale in styled if text
    ]


def _wrapped(texts: list[_Line], width: float) -> list[_Line]:
    return [replace(each, text=line) for each in texts for line in wrap(each.text, each.font, each.size_pt, width)]


def _height(lines: list[_Line]) -> float:
    return _LEADING * sum(line.size_pt for line in lines)
