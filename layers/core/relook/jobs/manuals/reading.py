"""A PDF's text, page by page, within limits of size and time."""

import io
import logging
import time
from dataclasses import dataclass

from pypdf import PageObject, PdfReader, apply_configuration

from relook.jobs.manuals.pages import UnusableManual
from relook.jobs.records.manuals import MAX_MANUAL_BYTES

MAX_PAGES = 400
MAX_READING_S = 60
MAX_PAGE_CHARACTERS = 12_000  # three times a dense page
MAX_STREAM_BYTES = 8_000_000  # of one page's drawing commands, unpacked: more takes minutes to parse
PROBED_PAGES = 12
MIN_PAGE_CHARACTERS = 80  # a scanner's stamp or a page number is less

logging.getLogger("pypdf").setLevel(logging.ERROR)  # it reports every flaw that it works around


@dataclass(frozen=True)
class PdfText:
    """A PDF's title, and the text of each page."""

    title: str
    pages: tuple[str, ...]


class _OutOfTime(BaseException):
    """Reading took too long. It is no `Exception`, since pypdf swallows those inside a page's forms."""


def read_pdf(data: bytes, limit_s: float = MAX_READING_S) -> PdfText:
    if len(data) > MAX_MANUAL_BYTES:
        raise UnusableManual("The manual is larger than 40 MB. Send only the pages that the job needs.")
    if b"%PDF-" not in data[:1024]:
        raise UnusableManual("This is not a PDF. Give the manual's own file, and not a page that links to it.")
    try:
        with apply_configuration(zlib_maximum_output_length=MAX_STREAM_BYTES):
            return _read(PdfReader(io.BytesIO(data)), time.monotonic() + limit_s)
    except UnusableManual:
        raise
    except _OutOfTime:
        raise UnusableManual("The manual takes too long to read. Send only the pages that the job needs.") from None
    except Exception as error:  # on a damaged file pypdf raises errors of many kinds
        raise UnusableManual("The PDF is damaged or cut short. Download it again.") from error


def _read(reader: PdfReader, deadline: float) -> PdfText:
    # Makers often lock a manual against editing with an empty password, and those open for anyone.
    if reader.is_encrypted and not reader.decrypt(""):
        raise UnusableManual("The PDF needs a password. Save a copy without one, and send that.")
    count = len(reader.pages)
    if count > MAX_PAGES:
        raise UnusableManual("The manual has more than 400 pages. Send only the pages that the job needs.")
    probed = {at: _text_of(reader.pages[at], deadline) for at in range(0, count, count // PROBED_PAGES + 1)}
    if all(len(text) < MIN_PAGE_CHARACTERS for text in probed.values()):
        raise UnusableManual("The PDF has no text to cite: it seems to be a scan. Send a copy with text in it.")
    pages = tuple(probed[at] if at in probed else _text_of(reader.pages[at], deadline) for at in range(count))
    title = reader.metadata.title if reader.metadata else None
    return PdfText(_printable(title if isinstance(title, str) else "")[:120], pages)


def _text_of(page: PageObject, deadline: float) -> str:
    def watch_the_clock(*_: object) -> None:
        if time.monotonic() > deadline:
            raise _OutOfTime

    watch_the_clock()
    try:
        lines = page.extract_text(visitor_operand_before=watch_the_clock).splitlines()
    except Exception:  # one page of drawings that cannot be read must not cost the rest
        return ""
    return "\n".join(filter(None, map(_printable, lines)))[:MAX_PAGE_CHARACTERS]


def _printable(line: str) -> str:
    return " ".join("".join(filter(str.isprintable, word)) for word in line.split()).strip()
