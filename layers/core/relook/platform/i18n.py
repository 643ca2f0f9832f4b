"""The product's languages. Code and records hold English; it is translated on its way to a person.

The catalogs are `locale/LANGUAGE/*.po`, read as they are. See docs/architecture.md.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Literal

Language = Literal["en", "es"]
LANGUAGES: dict[Language, str] = {"en": "English", "es": "Español"}
CATALOGS = Path(__file__).parents[1] / "locale"

_BLANK = re.compile(r"\{(\w+)(!t)?\}")
_BETWEEN_SENTENCES = re.compile(r"(?<=[.?!]) ")
_MIN_FIXED_LETTERS = 8  # "{n} photos" would match sentences that have nothing to do with it
_MAX_SENTENCES = 4  # in one entry

_language: ContextVar[Language] = ContextVar("language", default="en")


@contextmanager
def use_language(language: Language) -> Iterator[None]:
    """A request is answered inside this. Mail and reports enter it for their reader."""
    token = _language.set(language)
    try:
        yield
    finally:
        _language.reset(token)


def current_language() -> Language:
    return _language.get()


def _(text: str, /, **values: object) -> str:
    """For text that is made for one reader: `_("Page {n}", n=2)`."""
    return catalog(current_language()).gettext(text).format(**values)


def translate(text: str) -> str:
    """For finished English that was stored or raised. What no entry fits stays as it is."""
    return catalog(current_language()).say(text)


@dataclass(frozen=True)
class _Pattern:
    """An entry with blanks, such as "Found {n} changes."."""

    english: str
    translated: str

    @cached_property
    def _expression(self) -> re.Pattern[str]:
        first, *fixed = (re.escape(part) for part in _BLANK.split(self.english)[::3])
        # Atomic groups keep the time linear, whatever a user's text holds.
        return re.compile(first + "".join(f"(?>(.+?){part})" for part in fixed[:-1]) + f"(.+){fixed[-1]}")

    def values_in(self, text: str) -> dict[str, str] | None:
        match = self._expression.fullmatch(text)
        return dict(zip(_BLANK.split(self.english)[1::3], match.groups(), strict=True)) if match else None


class Catalog:
    def __init__(self, entries: dict[str, str]) -> None:
        self.entries = entries

    def gettext(self, text: str) -> str:
        return self.entries.get(text, text)

    def ngettext(self, one: str, several: str, count: int) -> str:
        return self.gettext(one if count == 1 else several)

    def say(self, text: str) -> str:
        if not self.entries:
            return text
        return "\n".join(" ".join(said or english for english, said in self.pieces(line)) for line in text.split("\n"))

    def pieces(self, line: str) -> Iterator[tuple[str, str | None]]:
        """Each run of sentences that one entry covers, with its translation; None for a sentence without one."""
        sentences = _BETWEEN_SENTENCES.split(line)
        while sentences:
            counts = range(1, min(len(sentences), _MAX_SENTENCES) + 1)
            # A blank holds a full stop ("J. Ruiz") only as a last resort, or it would swallow the next sentence.
            tries = [(count, False) for count in reversed(counts)] + [(count, True) for count in counts[1:]]
            found = ((count, self._whole(" ".join(sentences[:count]), stops)) for count, stops in tries)
            count, said = next(((count, said) for count, said in found if said), (1, None))
            yield " ".join(sentences[:count]), said
            del sentences[:count]

    def _whole(self, text: str, stops_in_blanks: bool) -> str | None:
        if text in self.entries:
            return self.entries[text]
        for longest_part, pattern in self._patterns:
            values = pattern.values_in(text) if longest_part in text else None
            if values and (stops_in_blanks or not any(map(_BETWEEN_SENTENCES.search, values.values()))):
                return self._filled(pattern.translated, values)
        return None

    def _filled(self, translated: str, values: dict[str, str]) -> str:
        """`{name!t}` in a translation has the value translated too; users' text goes in a plain `{name}`."""
        return _BLANK.sub(lambda blank: self._clause(values[blank[1]]) if blank[2] else values[blank[1]], translated)

    def _clause(self, text: str) -> str:
        """It may be a sentence whose full stop went to the one around it."""
        return self._whole(text, stops_in_blanks=False) or self.say(f"{text}.").removesuffix(".")

    @cached_property
    def _patterns(self) -> list[tuple[str, _Pattern]]:
        """The most particular first."""
        letters = {text: sum(map(str.isalpha, _BLANK.sub("", text))) for text in self.entries if _BLANK.search(text)}
        return [
            (max(_BLANK.split(text)[::3], key=len), _Pattern(text, self.entries[text]))
            for text in sorted(letters, key=letters.__getitem__, reverse=True)
            if letters[text] >= _MIN_FIXED_LETTERS or (letters[text] and text.endswith("."))
        ]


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
