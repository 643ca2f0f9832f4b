"""The product's languages. Code and records hold English; it is translated on its way to a person.

The catalogs are `locale/LANGUAGE/*.po`, read as they are. See docs/internals/extending.md.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Literal

from relook.messages import Message, fill

Language = Literal["en", "es"]
LANGUAGES: dict[Language, str] = {"en": "English", "es": "Español"}
CATALOGS = Path(__file__).parents[1] / "locale"

_language: ContextVar[Language] = ContextVar("language", default="en")


@contextmanager
def use_language(language: Language) -> Iterator[None]:
    """Sets the reader's language for the length of a request, a mail or a report."""
    token = _language.set(language)
    try:
        yield
    finally:
        _language.reset(token)


def current_language() -> Language:
    return _language.get()


def _(text: str, /, **values: object) -> str:
    """The text in the reader's language, now: `_("Page {n}", n=2)`. What is stored or raised is a `Message` instead."""
    return catalog(current_language()).gettext(text).format(**values)


def translate(text: str) -> str:
    """A `Message` in the reader's language. Any other string is looked up whole, and stays if no entry has it."""
    return catalog(current_language()).translate(text)


class Catalog:
    """One language's translations, by their English."""

    def __init__(self, entries: dict[str, str]) -> None:
        self.entries = entries

    def gettext(self, text: str) -> str:
        return self.entries.get(text, text)

    def ngettext(self, one: str, several: str, count: int) -> str:
        return self.gettext(one if count == 1 else several)

    def translate(self, text: str) -> str:
        if not isinstance(text, Message):
            return self.gettext(str(text))
        values = {
            name: self.translate(value) if isinstance(value, Message) else value for name, value in text.values.items()
        }
        return fill(self.gettext(text.template), values)


@cache
def catalog(language: Language) -> Catalog:
    return Catalog({text: said for path in sorted((CATALOGS / language).glob("*.po")) for text, said in read(path)})


def read(path: Path) -> Iterator[tuple[str, str]]:
    """A catalog's entries. A plural gives two."""
    from babel.messages.pofile import read_po  # English needs none of Babel

    with path.open(encoding="utf-8") as file:
        messages = read_po(file)
    for message in messages:
        pairs = zip(message.id, message.string or (), strict=False) if message.pluralizable else None
        yield from ((str(text), str(said)) for text, said in pairs or [(message.id, message.string)] if text and said)
