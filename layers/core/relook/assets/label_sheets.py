"""Sheets of QR labels as a PDF. It loads reportlab, so import it where it is needed."""

import io
from collections.abc import Iterable
from dataclasses import dataclass

import segno
from reportlab.lib.units import mm
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas
from segno.utils import matrix_to_lines  # type: ignore[attr-defined]  # its stub omits it

from relook.assets.label_stock import Stock
from relook.platform.pdf import BOLD, REGULAR, printable
from relook.platform.qr import QUIET_MODULES, label_text

_CODE_SHARE = 0.56  # of the label's width at most, so that the name has room
_MARGIN_PT = 2.5 * mm  # printers feed a sheet a millimetre or two out of true
_LEADING = 1.2


@dataclass(frozen=True)
class Label:
    subject_id: str
    name: str
    tag: str
    site: str


def label_sheets(labels: Iterable[Label], stock: Stock, used: int = 0) -> bytes:
    """The first `used` places of the first sheet are left blank."""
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
    """`side` includes the blank border."""
    code = segno.make_qr(label_text(subject_id), error="Q")  # still reads with a quarter of it scratched or dirty
    module = side / code.symbol_size(border=QUIET_MODULES)[0]
    canvas.saveState()
    canvas.transform(module, 0, 0, -module, QUIET_MODULES * module, bottom + side - QUIET_MODULES * module)
    # One filled path, so that no hairline shows between its rows.
    runs = matrix_to_lines(code.matrix, 0, 0)
    canvas.addLiteral(" ".join(f"{left} {row} {right - left} 1 re" for (left, row), (right, _) in runs) + " f")
    canvas.restoreState()


def _draw_words(canvas: Canvas, label: Label, left: float, width: float, height: float) -> None:
    """As large as they fit."""
    texts = [(label.tag, BOLD, 1.15), (label.name, REGULAR if label.tag else BOLD, 1.0), (label.site, REGULAR, 0.8)]
    texts = [(printable(text, font), font, scale) for text, font, scale in texts if text]
    if label.tag == label.name:
        del texts[1]
    room = height - 2 * _MARGIN_PT
    for size in (15, 13, 11, 10, 9, 8, 7, 6):
        if any(stringWidth(word, font, size * scale) > width for text, font, scale in texts for word in text.split()):
            continue
        if _height(_lines(texts, size, width)) <= room:
            break
    lines = _lines(texts, size, width)
    while _height(lines) > room:
        del lines[-1]
        lines[-1] = (f"{lines[-1][0][:-2]}…", *lines[-1][1:])
    baseline = (height + _height(lines)) / 2
    for text, font, line_size in lines:
        baseline -= _LEADING * line_size
        canvas.setFont(font, line_size)
        canvas.drawString(left, baseline + 0.25 * line_size, text)


def _lines(texts: list[tuple[str, str, float]], size: float, width: float) -> list[tuple[str, str, float]]:
    return [
        (line, font, size * scale) for text, font, scale in texts for line in _wrapped(text, font, size * scale, width)
    ]


def _wrapped(text: str, font: str, size: float, width: float) -> list[str]:
    """Between words where it can be, and within one that is wider than the label."""
    lines = [""]
    for word in text.split():
        if lines[-1] and stringWidth(f"{lines[-1]} {word}", font, size) <= width:
            lines[-1] += f" {word}"
        elif stringWidth(word, font, size) <= width:
            lines.append(word)
        else:
            lines.append("")
            for character in word:
                if stringWidth(lines[-1] + character, font, size) > width:
                    lines.append("")
                lines[-1] += character
    return [line for line in lines if line]


def _height(lines: list[tuple[str, str, float]]) -> float:
    return _LEADING * sum(size for _, _, size in lines)
