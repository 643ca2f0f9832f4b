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

from relook.messages import BLANK
from relook.platform import i18n
from relook.web.rendering import environment

PACKAGE = Path(i18n.__file__).parents[1]
# A string that is given to one of these is shown to a person, and so is looked up in the catalogs.
SHOWN = {
    *("_", "translate", "Message", "Refusal", "NavigationEntry"),
    *("Invalid", "Forbidden", "TooLate", "TooLarge", "NotSignedIn", "LinkAlreadyUsed", "NotFound"),
    *(
        "NoFreeSandbox",
        "UnreadablePhoto",
        "Unclear",
        "AtAnotherSite",
        "UnusableManual",
        "SearchUnavailable",
        "NoManualFound",
    ),
    *("FetchFailed", "RefusedAddress", "TimedOut", "ReplyTooLarge", "CameraFault", "EndOfVideo", "Outage", "Gone"),
}
NOT_FOR_PAGES = {"vendor", "cli", "mcp.py", "evaluation", "backends", "doctor", "timeline"}
CODES = "codes.po"  # words that are looked up by a value, such as a kind or a metric, so that no search can find them
NAMES = re.compile(r"\b(relook|[A-Z][A-Z0-9_]+s?|xlsx|px|ms|mm|kB)\b")


def sources():
    found = [path for suffix in ("py", "html", "js") for path in PACKAGE.rglob(f"*.{suffix}")]
    return sorted(path for path in found if NOT_FOR_PAGES.isdisjoint(path.relative_to(PACKAGE).parts))


def templates_in(path):
    """Every text that one file looks up in the catalogs. A plural is a pair."""
    source = path.read_text(encoding="utf-8")
    if path.suffix == ".html":
        found = [texts for _, _, texts in extract_from_ast(environment("en").parse(source))]
        found = [tuple(filter(None, each)) if isinstance(each, tuple) else each for each in found]
    elif path.suffix == ".js":
        calls = extract("javascript", io.BytesIO(source.encode()), {"t": None}, options={"parse_template_string": True})
        found = [texts for _, texts, *_ in calls]
    else:
        shown = _shown_arguments(source)
        found = [tuple(each.value for each in texts) for texts in shown if isinstance(texts[0], ast.Constant)]
    found = [each[0] if isinstance(each, tuple) and len(each) == 1 else each for each in found]
    return list(dict.fromkeys(filter(None, found)))


def texts_in(path):
    return [text for each in templates_in(path) for text in (each if isinstance(each, tuple) else [each])]


def missing(path):
    """The entries that the Spanish catalogs lack for one file."""
    lacking = (text for text in texts_in(path) if text not in i18n.catalog("es").entries)
    return [text for text in lacking if re.search("[a-z]", BLANK.sub("", text))]


def unused():
    """The entries that no file uses."""
    used = {text for path in sources() for text in texts_in(path)}
    for path in PACKAGE.rglob("*.py"):  # a sentence without blanks needs no `Message` to be looked up
        nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        used |= {node.value for node in nodes if isinstance(node, ast.Constant)}
    catalogs = [path for path in (i18n.CATALOGS / "es").glob("*.po") if path.name != CODES]
    return [english for path in catalogs for english, _ in i18n.read(path) if english not in used]


def put_together(path):
    """The sentences of a module that are formatted or joined in English, and so could never be looked up."""
    shown = _shown_arguments(path.read_text(encoding="utf-8"))
    return [ast.unparse(texts[0]) for texts in shown if isinstance(texts[0], ast.JoinedStr | ast.BinOp)]


def unmarked(path):
    """A template's text that is not marked for translation at all."""
    source = re.sub(r"{%-?\s*trans\b.*?endtrans\s*-?%}", " ", path.read_text(encoding="utf-8"), flags=re.DOTALL)
    reader = _Reader()
    reader.feed("".join(text if kind == "data" else " " for _, kind, text in environment("en").lex(source)))
    reader.close()
    return [" ".join(text.split()) for text in reader.texts if _has_words(text)]


def _has_words(text):
    return bool(re.search(r"[A-Za-z]{2}", NAMES.sub("", re.sub(r"\{\w+\}|\S*[/=]\S*", "", text))))


def _shown_arguments(source):
    for call in ast.walk(ast.parse(source)):
        if isinstance(call, ast.Call) and call.args:
            name = ast.unparse(call.func)
            if name == "Message.plural":
                yield call.args[:2]
            elif name in SHOWN:
                yield [call.args[1 if name == "Refusal" else 0]]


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
        for text in put_together(path) if path.suffix == ".py" else ():
            print(f"# {path.name} needs a Message for: {text}")
        for number, text in enumerate(missing(path)):
            print(f'{"" if number else f"# {path.name}"}\nmsgid {json.dumps(text, ensure_ascii=False)}\nmsgstr ""')
