"""A manual's stored pages: keeping them, choosing those that bear on a question, and checking citations."""

import hashlib
import json
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from relook.jobs.records.manuals import Manual, Provenance
from relook.messages import Message
from relook.platform.backends import Backend
from relook.platform.backends.store import Conflict
from relook.platform.errors import Invalid
from relook.platform.records import save


class UnusableManual(Invalid):
    """The file could not be fetched, or its text could not be read."""


class NoManualFound(Invalid):
    """The search worked, and none of its results is this model's manual."""


class SearchUnavailable(Invalid):
    """The search did not work, which says nothing about whether there is a manual."""


def store_manual(
    backend: Backend, pages: tuple[str, ...], title: str, provenance: Provenance, url: str = "", site: str = ""
) -> Manual:
    """Stores a manual. Its id is a hash of all that it holds, so the same manual given twice is stored once."""
    text = json.dumps(pages).encode()
    manual = Manual(
        id=hashlib.sha256(json.dumps([title, provenance, url, site]).encode() + text).hexdigest()[:24],
        title=title,
        url=url,
        provenance=provenance,
        pages=len(pages),
        site=site,
        read_at=backend.now(),
    )
    backend.blobs.put(manual.text_key, text)
    with suppress(Conflict):
        save(backend.store, manual)
    return manual


def pages_of(backend: Backend, manual: Manual) -> tuple[str, ...]:
    return tuple(json.loads(backend.blobs.get(manual.text_key).data))


STEM_LETTERS = 5  # "replace" finds "replacement" and "replacing"
SATURATION = 1.5  # a word's tenth use on a page adds little


def letters_of(text: str) -> str:
    """The text's letters and digits in lower case. Spaces, punctuation and ligatures seldom survive in a PDF's text."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def relevant_pages(pages: Sequence[str], question: str, most_characters: int) -> list[int]:
    """The numbers, from 1, of the pages that best match the question and fit the budget. A short manual fits whole."""
    counts = [Counter(_stems(page)) for page in pages]
    rarity = {
        stem: math.log(1 + len(pages) / (1 + sum(stem in count for count in counts))) for stem in set(_stems(question))
    }
    scores = [
        sum(weight * count[stem] / (count[stem] + SATURATION) for stem, weight in rarity.items()) for count in counts
    ]
    chosen: set[int] = set()
    for best in sorted(range(len(pages)), key=lambda at: -scores[at]):
        for at in range(best, min(best + 2, len(pages))):  # a procedure runs on over the page
            if at not in chosen and pages[at] and len(pages[at]) <= most_characters:
                chosen.add(at)
                most_characters -= len(pages[at])
    return sorted(at + 1 for at in chosen)


def _stems(text: str) -> list[str]:
    return [word[:STEM_LETTERS] for word in re.findall(r"\w{2,}", unicodedata.normalize("NFKC", text).casefold())]


MIN_QUOTE_LETTERS = 15  # about three words: fewer could be found on any page


@dataclass(frozen=True)
class Citation:
    """A step's words, with the page and the quote that it cites."""

    instruction: str
    page: int | None  # counted from the file's first page, as a PDF viewer counts
    quote: str


def faults_in(citations: Sequence[Citation], pages: Sequence[str]) -> Iterator[str]:
    """A sentence for each false citation: its quote or a figure is not on the page, or it is out of order."""
    reached = (0, 0)
    for number, citation in enumerate(citations, 1):
        page, quote = citation.page, letters_of(citation.quote)
        if page is None or not 1 <= page <= len(pages):
            yield Message("Step {number} cites no page of the manual.", number=number)
            continue
        letters = letters_of(pages[page - 1])
        if len(quote) < MIN_QUOTE_LETTERS:
            yield Message("Step {number}'s quote is too short to check.", number=number)
        elif quote not in letters or _figures(citation.quote) - _figures(pages[page - 1]):
            yield Message("Step {number}'s quote is not on page {page}.", number=number, page=page)
        elif invented := _figures(citation.instruction) - _figures(pages[page - 1]):
            yield Message(
                "Step {number} gives the figure {figure}, which is not on page {page}.",
                number=number,
                figure=min(invented),
                page=page,
            )
        elif page < reached[0] or (at := letters.find(quote, reached[1] if page == reached[0] else 0)) < 0:
            yield Message("Step {number} is out of the manual's order.", number=number)
        else:
            reached = (page, at)


def _figures(text: str) -> set[str]:
    return {figure.replace(",", ".") for figure in re.findall(r"\d+(?:[.,]\d+)?", text)}
