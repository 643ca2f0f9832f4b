"""Draws a line of text in any script on a PDF page. It loads reportlab, so import it inside a task.

reportlab draws what the shipped font has and reads from left to right. Other text is put in order by the Unicode
bidirectional algorithm, shaped by HarfBuzz, and drawn as outlines, which works with every kind of font file.
"""

import os
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, Final

import uharfbuzz as hb
from bidi import get_base_level, get_display
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from relook.platform.i18n import _

REGULAR, BOLD = "DejaVuSans", "DejaVuSans-Bold"
REPLACEMENT = "\ufffd"
FONT_FOLDERS = (
    *("/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts"),
    *("/System/Library/Fonts", "/Library/Fonts", "~/Library/Fonts", "C:/Windows/Fonts"),
    "/opt/fonts",  # where a Lambda's layer has them
)
_SHIPPED = Path(__file__).parent / "fonts"
_JOINERS = "\u200c\u200d"  # they draw nothing, but change the letters beside them
_UNITS_PER_EM = 1000
_INVISIBLE: Final = 3  # PDF's mode for text that is neither filled nor stroked

for _name in (REGULAR, BOLD):
    pdfmetrics.registerFont(TTFont(_name, _SHIPPED / f"{_name}.ttf"))


@dataclass(frozen=True, eq=False)
class _Font:
    name: str
    shaper: Any  # HarfBuzz's font

    def draws(self, character: str) -> bool:
        """Whether it has an outline for the character. A font of coloured bitmaps has none."""
        glyph = self.shaper.get_nominal_glyph(ord(character))
        return bool(glyph and _outline(self, glyph))


@dataclass(frozen=True)
class _Run:
    """A stretch of a line in one font and one direction."""

    text: str  # in reading order
    font: _Font | None  # None if reportlab can draw it
    right_to_left: bool


_Style = tuple[_Font | None, bool]


def printable(text: str) -> str:
    """The text without control characters, and with a replacement mark for each character that no font has."""
    return "".join(map(_printable_character, unicodedata.normalize("NFC", text)))


def missing_font_warning(text: str) -> str:
    """A sentence that names the characters of the text which no font has. Empty if all can be printed."""
    characters = dict.fromkeys(unicodedata.normalize("NFC", text))
    missing = [each for each in characters if each != REPLACEMENT and _printable_character(each) == REPLACEMENT]
    if not missing:
        return ""
    return _(
        "Some characters are printed as {mark}, because no font on the server has them: {codes}. An administrator can "
        "install a font that does, or name one in RELOOK_FONTS.",
        mark=REPLACEMENT,
        codes=", ".join(f"U+{ord(each):04X}" for each in missing[:5]),
    )


def is_plain(text: str, font: str) -> bool:
    """Whether reportlab can set this printable text by itself."""
    return text.isascii() or all(each == "\n" or _style_of(each, font) == (None, False) for each in text)


def is_right_to_left(text: str) -> bool:
    return not text.isascii() and bool(get_base_level(text))


def text_width(line: str, font: str, size_pt: float) -> float:
    """The width of a printable line, in points."""
    return sum(_run_width(run, font, size_pt) for run in _runs(line, font, is_right_to_left(line)))


def draw_line(
    canvas: Canvas, left: float, baseline: float, line: str, font: str, size_pt: float, right_to_left: bool
) -> None:
    """Draws a printable line in the canvas's fill colour. `right_to_left` is the direction of its paragraph."""
    canvas.setFont(font, size_pt)
    for run in _runs(line, font, right_to_left):
        if run.font:
            _draw_outlines(canvas, left, baseline, run, run.font, size_pt)
        else:
            canvas.drawString(left, baseline, run.text)
        left += _run_width(run, font, size_pt)


def words_of(text: str) -> list[str]:
    """The pieces between which a line may break, each with the space after it. A Chinese character is one."""
    words = [""]
    for character in " ".join(text.split()):
        last = words[-1][-1:]
        beside_wide = last and "W" in map(unicodedata.east_asian_width, (last, character))
        if last == " " or (beside_wide and character.isalnum()):
            words.append("")
        words[-1] += character
    return words


def wrap(text: str, font: str, size_pt: float, width_pt: float) -> list[str]:
    """A printable paragraph as lines. It breaks between words, and within a word that is wider than a line."""

    def fits(line: str) -> bool:
        return text_width(line.strip(), font, size_pt) <= width_pt

    lines = [""]
    for word in words_of(text):
        for piece in [word] if fits(word) else word:
            if not fits(lines[-1] + piece) and unicodedata.category(piece[0])[0] != "M":  # a mark stays on its letter
                lines.append("")
            lines[-1] += piece
    return [line.strip() for line in lines if line.strip()]


# Fonts


def _printable_character(character: str) -> str:
    if character == "\n" or character in _JOINERS:
        return character
    if character.isspace():
        return " "
    if unicodedata.category(character) in ("Cc", "Cf") or "\ufe00" <= character <= "\ufe0f":  # or a variation selector
        return ""
    return character if character.isascii() or _font_for(character, REGULAR) else REPLACEMENT


@cache
def _font_for(character: str, shipped: str) -> _Font | None:
    """The first font that has the character: the shipped ones, those in RELOOK_FONTS, and then the machine's."""
    for name in (shipped, REGULAR):
        for font in _fonts_in(_SHIPPED / f"{name}.ttf"):
            if font.draws(character):
                return font
    if unicodedata.category(character) in ("Cs", "Co"):  # each font gives a private character its own meaning
        return None
    return next((font for path in _font_files() for font in _fonts_in(path) if font.draws(character)), None)


def named_font_files() -> list[Path]:
    """The font files that RELOOK_FONTS names, itself or by their folder."""
    return [file for name in os.environ.get("RELOOK_FONTS", "").split(os.pathsep) if name for file in _files_at(name)]


@cache
def _font_files() -> list[Path]:
    installed = (file for folder in FONT_FOLDERS for file in _files_at(folder))
    return [*named_font_files(), *sorted(installed, key=_plainest_first)]


def _files_at(name: str) -> list[Path]:
    """The font file of this name, or those under this folder. Empty if it cannot be read."""
    try:
        path = Path(name).expanduser()
        files = [path] if path.is_file() else sorted(path.rglob("*"))
    except (OSError, RuntimeError):  # the second, if the user has no home
        return []
    return [file for file in files if file.suffix.lower() in (".ttf", ".otf", ".ttc") and "LastResort" not in file.name]


def _plainest_first(file: Path) -> tuple[bool, bool]:
    styled = re.search("bold|italic|oblique|light|thin|black|mono|serif", file.name, re.IGNORECASE)
    return bool(styled), "sans" not in file.name.lower()


@cache
def _fonts_in(file: Path) -> list[_Font]:
    """The file's font, or the first of a collection. Empty if it cannot be read."""
    try:
        shaper = hb.Font(hb.Face(hb.Blob.from_file_path(str(file))))
    except hb.HarfBuzzError:
        return []
    shaper.scale = (_UNITS_PER_EM, _UNITS_PER_EM)
    return [_Font(re.sub(r"[^A-Za-z0-9]", "", file.name), shaper)]


# Order and shape


@cache
def _style_of(character: str, shipped: str) -> _Style:
    """The font that HarfBuzz must shape the character in, or None, and whether it reads from right to left."""
    own = _font_for("a", shipped)
    font = own if character.isspace() or character in _JOINERS else _font_for(character, shipped)
    right_to_left = unicodedata.bidirectional(character) in ("R", "AL")
    if font is own and not right_to_left and character not in _JOINERS:
        return None, False
    return font, right_to_left


@lru_cache(maxsize=4096)
def _runs(line: str, shipped: str, right_to_left: bool) -> tuple[_Run, ...]:
    """The line's runs, from left to right."""
    if is_plain(line, shipped):
        return (_Run(line, None, False),)
    ordered = str(get_display(line, base_dir="R" if right_to_left else "L"))
    runs = []
    for (font, backwards), group in groupby(_styled_letters(ordered, shipped), key=itemgetter(1)):
        letters = [letter for letter, _style in group]
        runs.append(_Run("".join(reversed(letters) if backwards else letters), font, backwards))
    return tuple(runs)


def _styled_letters(ordered: str, shipped: str) -> list[tuple[str, _Style]]:
    """Each letter, together with the marks on it, and its style. A joiner takes the style of the letter before it."""
    letters: list[tuple[str, _Style]] = []
    for character in ordered:
        if letters and unicodedata.category(character).startswith("M"):
            letter, style = letters.pop()
            letters.append((letter + character, style))
        elif letters and character in _JOINERS:
            letters.append((character, letters[-1][1]))
        else:
            letters.append((character, _style_of(character, shipped)))
    return letters


@lru_cache(maxsize=4096)
def _shaped(run: _Run, font: _Font) -> tuple[list[tuple[int, int, int]], int]:
    """The run's glyphs, each with its x and y, and the run's width. All are in thousandths of the font's size."""
    buffer = hb.Buffer()
    buffer.add_str(run.text)
    buffer.direction = "rtl" if run.right_to_left else "ltr"
    buffer.guess_segment_properties()
    hb.shape(font.shaper, buffer)
    glyphs, x = [], 0
    for glyph, position in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
        glyphs.append((glyph.codepoint, x + position.x_offset, position.y_offset))
        x += position.x_advance
    return glyphs, x


def _run_width(run: _Run, shipped: str, size_pt: float) -> float:
    if run.font is None:
        return pdfmetrics.stringWidth(run.text, shipped, size_pt)
    return _shaped(run, run.font)[1] * size_pt / _UNITS_PER_EM


# Outlines


@lru_cache(maxsize=8192)
def _outline(font: _Font, glyph: int) -> str:
    """The glyph as the operators of a PDF path."""
    operators: list[str] = []
    draw = hb.DrawFuncs()  # with no function for quadratic curves, HarfBuzz gives cubic ones

    def writer(operator: str) -> Callable[..., None]:
        return lambda *points: operators.append(" ".join([*(f"{each:.0f}" for each in points[:-1]), operator]))

    draw.set_move_to_func(writer("m"))
    draw.set_line_to_func(writer("l"))
    draw.set_cubic_to_func(writer("c"))
    draw.set_close_path_func(writer("h"))
    font.shaper.draw_glyph(glyph, draw, operators)
    return " ".join(operators)


def _draw_outlines(canvas: Canvas, left: float, baseline: float, run: _Run, font: _Font, size_pt: float) -> None:
    """Draws a shaped run. Each glyph is stored once in the file, as a form."""
    glyphs, width = _shaped(run, font)
    scale = size_pt / _UNITS_PER_EM
    for glyph, x, y in glyphs:
        name = f"{font.name}Glyph{glyph}"
        if not canvas.hasForm(name):
            canvas.beginForm(name, -2 * _UNITS_PER_EM, -2 * _UNITS_PER_EM, 4 * _UNITS_PER_EM, 2 * _UNITS_PER_EM)
            canvas.addLiteral(f"{_outline(font, glyph)} f")
            canvas.endForm()
        canvas.saveState()
        canvas.transform(scale, 0, 0, scale, left + scale * x, baseline + scale * y)
        canvas.doForm(name)
        canvas.restoreState()

    # An invisible letter over the run stands for its text, so that the text can be searched and copied.
    canvas.saveState()
    canvas.addLiteral(f"/Span <</ActualText <FEFF{run.text.encode('utf-16-be').hex()}>>> BDC")
    letter = canvas.beginText(left, baseline)
    letter.setFont(REGULAR, size_pt)
    letter.setTextRenderMode(_INVISIBLE)
    letter.setHorizScale(100 * scale * width / pdfmetrics.stringWidth("x", REGULAR, size_pt))
    letter.textOut("x")
    canvas.drawText(letter)
    canvas.addLiteral("EMC")
    canvas.restoreState()
