"""Finds text that would reach a Spanish reader in English. Run it to print the missing entries:

python -m tests.support.untranslated [FILE ...]
"""

import ast
import io
import json
import re
import sys
from html.parser import HTMLParser
from pathlib import Path

from babel.messages.extract import extract
from jinja2.ext import extract_from_ast

from relook.platform import i18n
from relook.web.rendering import environment

PACKAGE = Path(i18n.__file__).parents[1]
# What these are given is shown to a person.
SPOKEN = {
    "Invalid",
    "Forbidden",
    "TooLate",
    "NotSignedIn",
    "NotFound",
    "Refusal",
    "UnreadablePhoto",
    "Entry",
    "translate",
}
NOT_FOR_PAGES = {"vendor", "cli", "mcp.py", "evaluation", "backends"}
NAMES = re.compile(r"\b(relook|[A-Z][A-Z0-9_]+s?|xlsx|px|ms|mm|kB)\b")


def sources():
    found = [path for suffix in ("py", "html", "js") for path in PACKAGE.rglob(f"*.{suffix}")]
    return sorted(path for path in found if NOT_FOR_PAGES.isdisjoint(path.relative_to(PACKAGE).parts))


def missing(path):
    """The entries that the Spanish catalogs lack for one file."""
    source, spanish = path.read_text(encoding="utf-8"), i18n.catalog("es")
    if path.suffix == ".html":
        found = [texts for _, _, texts in extract_from_ast(environment("en").parse(source))]
    elif path.suffix == ".js":
        calls = extract("javascript", io.BytesIO(source.encode()), {"t": None}, options={"parse_template_string": True})
        found = [texts for _, texts, *_ in calls]
    else:
        found = [text for name, text in _texts_in_calls(source) if name == "_"]
        for name, text in _texts_in_calls(source):
            if name in SPOKEN:
                # One that ends in a blank is finished by another constant, so it cannot be judged from here.
                unsaid = (part for part, said in spanish.pieces(text) if not said and not part.endswith("}"))
                found += filter(_has_words, unsaid)
    texts = (text for each in found for text in (each if isinstance(each, tuple) else [each]))
    return list(dict.fromkeys(text for text in texts if text and text not in spanish.entries))


def unmarked(path):
    """A template's text that is not marked for translation at all."""
    source = re.sub(r"{%-?\s*trans\b.*?endtrans\s*-?%}", " ", path.read_text(encoding="utf-8"), flags=re.DOTALL)
    reader = _Reader()
    reader.feed("".join(text if kind == "data" else " " for _, kind, text in environment("en").lex(source)))
    reader.close()
    return [" ".join(text.split()) for text in reader.texts if _has_words(text)]


def _has_words(text):
    return bool(re.search(r"[A-Za-z]{2}", NAMES.sub("", re.sub(r"\{\w+\}|\S*[/=]\S*", "", text))))


def _texts_in_calls(source):
    for call in ast.walk(ast.parse(source)):
        if isinstance(call, ast.Call) and isinstance(call.func, ast.Name) and call.args:
            argument = call.args[-1 if call.func.id == "Refusal" else 0]
            if isinstance(argument, ast.Constant) and isinstance(argument.value, str):
                yield call.func.id, argument.value
            elif isinstance(argument, ast.JoinedStr):
                yield call.func.id, "".join(_as_entry(part) for part in argument.values)


def _as_entry(part):
    return part.value if isinstance(part, ast.Constant) else "{" + re.findall(r"\w+", ast.unparse(part.value))[-1] + "}"


class _Reader(HTMLParser):
    def __init__(self):
        super().__init__()
        self.texts, self._verbatim = [], False

    def handle_starttag(self, tag, attrs):
        self._verbatim = tag in ("code", "kbd", "pre", "script") or ("translate", "no") in attrs
        shown = ("alt", "title", "placeholder", "aria-label", "data-confirm")
        self.texts += [value for name, value in attrs if name in shown and value and not self._verbatim]

    def handle_endtag(self, tag):
        self._verbatim = False

    def handle_data(self, data):
        if not self._verbatim:
            self.texts.append(data)


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:] or sources()):
        for text in unmarked(path) if path.suffix == ".html" else ():
            print(f"# {path.name} has unmarked text: {text}")
        for number, text in enumerate(missing(path)):
            print(f'{"" if number else f"# {path.name}"}\nmsgid {json.dumps(text, ensure_ascii=False)}\nmsgstr ""')
