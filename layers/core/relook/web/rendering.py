"""Renders a page in its reader's language, with the navigation. Everything is escaped, and an unknown name fails."""

from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from relook.admin import disk_watch
from relook.assets import findings
from relook.checks import wording
from relook.messages import Message
from relook.platform import limits
from relook.platform.i18n import Language, catalog, current_language
from relook.platform.records.people import Access
from relook.platform.sites import sites_for
from relook.platform.trades import TRADE_NAMES
from relook.programme import wording as programme_words
from relook.web.language import preferences_of
from relook.web.static_files import VersionedAddresses
from relook.web.times import PageTimes, at_site, page_times

TEMPLATES = Path(__file__).parent / "templates"

_NUMBER_MARKS: dict[Language, dict[int, int]] = {"en": {}, "es": str.maketrans(",.", "\u202f,")}
# An imported macro cannot see its page's values, and the link to the next page must keep the list's filters.
_request: ContextVar[Request] = ContextVar("request")


@dataclass(frozen=True)
class NavigationEntry:
    text: str
    href: str
    icon: str
    group: Literal["tabs", "more", "admin"]  # a phone shows the tabs under the thumb, and the rest behind More
    role: Access = Access.CAPTURE
    also: tuple[str, ...] = ()  # the beginnings of other paths that belong to it

    def holds(self, path: str) -> bool:
        """Whether the page at this path belongs under the entry."""
        return path == self.href or path.startswith((f"{self.href}/", *self.also))


NAVIGATION = (
    NavigationEntry("Round", "/round", "camera", "tabs", also=("/upload",)),
    NavigationEntry("Assets", "/", "box", "tabs", also=("/subjects", "/checks", "/sites", "/due", "/labels")),
    NavigationEntry("Reviews", "/reviews", "eye", "tabs", Access.REVIEW, also=("/first-photos",)),
    NavigationEntry("Findings", "/findings", "flag", "tabs"),
    NavigationEntry("Routes", "/routes", "route", "more"),
    NavigationEntry("Jobs", "/jobs", "list", "more"),
    NavigationEntry("Parts", "/parts", "parts", "more", also=("/lots",)),
    NavigationEntry("Overview", "/overview", "chart", "more", Access.REVIEW),
    NavigationEntry("Conditions", "/conditions", "pair", "more", Access.REVIEW),
    NavigationEntry("Reports", "/reports", "file", "more", Access.REVIEW),
    NavigationEntry("Import", "/import", "upload", "admin", Access.ADMIN, also=("/load",)),
    NavigationEntry("People", "/people", "people", "admin", Access.ADMIN),
    NavigationEntry("Webhooks", "/webhooks", "bolt", "admin", Access.ADMIN),
)
OUTBOX = NavigationEntry("Outbox", "/outbox", "mail", "admin", Access.ADMIN)


def _query_with(**changes: str) -> str:
    """The request's query string with some values changed."""
    return urlencode({**_request.get().query_params, **changes})


@cache
def environment(language: Language) -> Environment:
    """The Jinja environment for a language. They cannot share one, since Jinja caches an imported template's values."""
    words = catalog(language)
    templates = Environment(
        loader=FileSystemLoader(TEMPLATES),
        extensions=["jinja2.ext.i18n", VersionedAddresses],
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
            else format(value, form).translate(_NUMBER_MARKS[language])
        )

    def code_words(code: object) -> str:
        """A code such as `keep.work_changes` as translated words."""
        return ": ".join(words.gettext(part.replace("_", " ")) for part in str(code).split("."))

    templates.globals.update(
        at_site=at_site,
        limits=limits,
        language=language,
        query_with=_query_with,
        wording=wording,
        programme_words=programme_words,
        trade_names=TRADE_NAMES,
        finding_statuses=findings.STATUS_LABELS,
        growth_text=findings.growth_text,
        state_labels={code: (tone, words.translate(text)) for code, (tone, text) in wording.STATE_LABELS.items()},
    )
    templates.filters.update(translate=words.translate, words=code_words, number=number)
    return templates


def render(request: Request, page: str, /, status_code: int = 200, **values: Any) -> HTMLResponse:
    """A page with the navigation that the caller's role allows. `page` names its template."""
    caller = getattr(request.state, "caller", None)
    may = {role.value: bool(caller and caller.has(role)) for role in Access}
    has_outbox = request.app.state.has_outbox and not (caller and caller.person.site)
    entries = (*NAVIGATION, OUTBOX) if has_outbox else NAVIGATION

    @cache
    def site_names() -> list[str]:
        """The sites to choose from. Only a page with such a field reads them."""
        return [site.name for site in sites_for(request.app.state.backend.store, caller)] if caller else []

    backend = request.app.state.backend
    warning = disk_watch.WARNINGS.get(backend.disk_space()) if may[Access.ADMIN] else None
    page_times.set(PageTimes(backend.store, [*values.values(), caller.person if caller else None]))
    return render_bare(
        request,
        page,
        status_code,
        person=caller.person if caller else None,
        may=may,
        site_names=site_names,
        navigation=[entry for entry in entries if may[entry.role]],
        public_url=backend.public_url,
        disk_warning=Message.joined([warning, disk_watch.ADVICE]) if warning else "",
        **values,
    )


def render_bare(request: Request, page: str, /, status_code: int = 200, **values: Any) -> HTMLResponse:
    """A page without navigation. It needs no backend, so a station's own page can use it."""
    template = environment(current_language()).get_template(f"{page}.html")
    frame = {"person": None, "navigation": (), "preferences": preferences_of(request), "path": request.url.path}
    _request.set(request)
    return HTMLResponse(template.render(frame | values), status_code)
