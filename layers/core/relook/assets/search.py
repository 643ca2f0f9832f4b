"""Finding subjects by their words and sites, and views by when they are due. Only list entries are read."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

from relook.assets.round import overdue_among
from relook.checks.lookup import due_items
from relook.checks.records.subjects import DUE, DueEntry, SiteEntry, SubjectEntry, SubjectList
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.inputs import search_form
from relook.platform.paging import sort_key_in
from relook.platform.records import items_under, parse_item, scan
from relook.platform.records.people import Access
from relook.platform.records.sites import Site
from relook.platform.sites import site_to_show, sites_for


@dataclass(frozen=True)
class Search:
    text: str = ""  # each of its words must be part of the name, the tag, the site or a field
    site: str | None = None  # None for every site, and empty for what has none
    shelf: SubjectList = SubjectList.ASSET


@dataclass(frozen=True)
class DueSearch:
    site: str | None = None
    overdue: bool = False
    within_days: int = 0  # also what falls due this soon


@dataclass(frozen=True)
class SiteTally:
    id: str
    name: str
    time_zone: str
    assets: int
    due: int  # views, the overdue ones among them
    overdue: int


MAX_SEARCH_LENGTH = 200
EVERY_ASSET = Search()
DUE_NOW = DueSearch()


def search_subjects(backend: Backend, caller: Caller, search: Search, cursor: str = "") -> Iterator[SubjectEntry]:
    """The list entries of the subjects that match, by name."""
    site = _site_to_show(backend, caller, search.site)
    kind = SubjectEntry if site is None else SiteEntry
    under = SubjectEntry.all(search.shelf) if site is None else SiteEntry.of_site(search.shelf, site)
    terms = search_form(search.text).split()
    unescaped = [piece for term in terms for piece in re.findall(r'[^"\\\x00-\x1f]+', term)]
    entries = scan(backend.store, kind, under, after=sort_key_in(cursor, under), holding=unescaped)
    return (entry for entry in entries if all(term in entry.words for term in terms))


def due_entries(backend: Backend, caller: Caller, which: DueSearch, cursor: str = "") -> Iterator[DueEntry]:
    """The list entries of the views that are due, the longest due first."""
    site, now = _site_to_show(backend, caller, which.site), backend.now()
    by = now + timedelta(days=0 if which.overdue else which.within_days)
    entries = (parse_item(DueEntry, item) for item in due_items(backend.store, by, site, sort_key_in(cursor, DUE)))
    return overdue_among(backend.store, entries, now) if which.overdue else entries


def count_due(backend: Backend, caller: Caller) -> int:
    return sum(1 for _item in due_items(backend.store, backend.now(), _site_to_show(backend, caller, None)))


def list_sites(backend: Backend, caller: Caller) -> list[SiteTally]:
    """The sites that the caller may see, by name, with their counts. Assets with no site count under an empty name."""
    under = SiteEntry.of_site(SubjectList.ASSET, _site_to_show(backend, caller, None))
    assets = Counter(SiteEntry.site_in(item.key) for item in items_under(backend.store, under))
    now, entries = backend.now(), list(due_entries(backend, caller, DUE_NOW))
    due = Counter(entry.site for entry in entries)
    overdue = Counter(entry.site for entry in overdue_among(backend.store, entries, now))
    known = {site.name: site for site in sites_for(backend.store, caller)}
    names = sorted(known.keys() | assets.keys(), key=lambda name: (search_form(name), name))
    sites = (known.get(name) or Site(id="", name=name) for name in names)
    return [SiteTally(at.id, at.name, at.time_zone, assets[at.name], due[at.name], overdue[at.name]) for at in sites]


def _site_to_show(backend: Backend, caller: Caller, typed: str | None) -> str | None:
    caller.require(Access.CAPTURE)
    return site_to_show(backend.store, caller, typed)
