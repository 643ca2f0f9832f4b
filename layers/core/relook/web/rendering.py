"""Filling a template in its reader's language. Everything is escaped, and a name that a page lacks is an error."""

from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from relook.checks.wording import event_text, stage_title
from relook.messages import Message
from relook.platform import limits
from relook.platform.i18n import Language, catalog, current_language
from relook.platform.records.people import Access
from relook.web import navigation
from relook.web.language import preferences_of

TEMPLATES = Path(__file__).parent / "templates"

_MARKS: dict[Language, dict[int, int]] = {"en": {}, "es": str.maketrans(",.", "\u202f,")}
# An imported macro cannot see its page's values, and the link to the next page must keep the list's filters.
_request: ContextVar[Request] = ContextVar("request")


def _query_with(**changes: str) -> str:
    return urlencode({**_request.get().query_params, **changes})


@cache
def environment(language: Language) -> Environment:
    """One for each language, since Jinja keeps what an imported template has worked out."""
    words = catalog(language)
    templates = Environment(
        loader=FileSystemLoader(TEMPLATES),
        extensions=["jinja2.ext.i18n"],
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.policies["ext.i18n.trimmed"] = True
    templates.install_gettext_callables(words.gettext, words.ngettext, newstyle=True)  # type: ignore[attr-defined]

    def number(value: float | None, form: str = ",.10g") -> str:
        return (
            words.translate(Message("not measured"))
            if value is None
            else format(value, form).translate(_MARKS[language])
        )

    def code_words(code: object) -> str:
        return ": ".join(words.gettext(part.replace("_", " ")) for part in str(code).split("."))

    templates.globals.update(
        limits=limits, language=language, query_with=_query_with, stage_told=stage_title, step_told=event_text
    )
    templates.filters.update(translate=words.translate, words=code_words, number=number)
    return templates


def render(request: Request, page: str, /, status_code: int = 200, **values: Any) -> HTMLResponse:
    caller = getattr(request.state, "caller", None)
    may = {role.value: bool(caller and caller.has(role)) for role in Access}
    has_outbox = request.app.state.has_outbox and not (caller and caller.person.site)
    entries = (*navigation.ENTRIES, *[navigation.OUTBOX] * has_outbox)
    return fill(
        request,
        page,
        status_code,
        person=caller.person if caller else None,
        may=may,
        navigation=[entry for entry in entries if may[entry.role]],
        public_url=request.app.state.backend.public_url,
        **values,
    )


def fill(request: Request, page: str, /, status_code: int = 200, **values: Any) -> HTMLResponse:
    """Needs no backend, so a station's own page can use it."""
    template = environment(current_language()).get_template(f"{page}.html")
    frame = {"person": None, "navigation": (), "preferences": preferences_of(request), "path": request.url.path}
    _request.set(request)
    return HTMLResponse(template.render(frame | values), status_code)
