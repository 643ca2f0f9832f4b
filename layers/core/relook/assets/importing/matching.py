"""Which asset each row of a file is of. An asset is known by its site and its tag, or without a tag by its name."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum

from relook.assets.importing.tables import Remark, Row
from relook.assets.register import MAX_NEW_VIEWS
from relook.checks.records.subjects import SubjectEntry, SubjectList
from relook.messages import Message
from relook.platform.inputs import search_form

EVERY_VIEW = ""  # the name under which a row that names no view speaks of them all


class Elsewhere(StrEnum):
    """What a row means whose tag is that of an asset at another site."""

    ASK = "ask"
    MOVE = "move"
    ADD = "add"


@dataclass(frozen=True)
class WantedView:
    name: str
    interval_days: int | None
    thermal: bool | None
    row: int = field(compare=False)


@dataclass
class Wanted:
    """One asset as the file has it, in one row or in several."""

    row: int
    tag: str
    name: str
    site: str
    stored: SubjectEntry | None
    views: dict[str, WantedView] = field(default_factory=dict)


class AtAnotherSite(ValueError):
    pass


class _Fitting:
    """The stored assets that share a tag, or a name."""

    __slots__ = ("by_bare_tag", "in_use", "retired", "untagged")

    def __init__(self) -> None:
        self.in_use: list[SubjectEntry] = []
        self.untagged: list[SubjectEntry] = []
        self.by_bare_tag: dict[str, list[SubjectEntry]] = {}
        self.retired: SubjectEntry | None = None

    def add(self, entry: SubjectEntry) -> None:
        if entry.shelf is SubjectList.RETIRED:
            self.retired = entry
            return
        self.in_use.append(entry)
        (self.by_bare_tag.setdefault(entry.tag.lstrip("0"), []) if entry.tag else self.untagged).append(entry)

    def the_one(self, called: str) -> SubjectEntry | None:
        if len(likeliest := self.untagged or self.in_use) > 1:
            raise ValueError(
                Message(
                    "Several assets go by {called}. Give the row a site and a tag that tell them apart.", called=called
                )
            )
        return likeliest[0] if likeliest else self.retired


_Index = defaultdict[tuple[str | None, str], _Fitting]  # by site and by tag or name, all folded
_ANYWHERE = None


class Matcher:
    """Each row costs the same however many others share its name or its tag."""

    def __init__(self, stored: Iterable[SubjectEntry], rows: list[Row], own_site: str, elsewhere: Elsewhere) -> None:
        """`own_site` is that to which the person is limited, if any."""
        self._own_site, self._elsewhere = own_site, elsewhere
        self._rows = [replace(row, site=own_site) if own_site and not row.site else row for row in rows]
        listed_tags = {(search_form(row.site), search_form(row.tag)) for row in self._rows if row.tag}
        self._listed_names = {(search_form(row.site), search_form(row.name)) for row in self._rows if not row.tag}
        self._sites = {search_form(own_site): own_site}
        self._by_tag: _Index = defaultdict(_Fitting)
        # Only those that the file does not list by their tag: such a one is not also what another row means.
        self._spare_by_tag: _Index = defaultdict(_Fitting)
        self._spare_by_name: _Index = defaultdict(_Fitting)
        for entry in stored:
            site, tag = search_form(entry.site), search_form(entry.tag)
            self._sites.setdefault(site, entry.site)
            for scope in (site, _ANYWHERE):
                self._by_tag[scope, tag].add(entry)
                if (site, tag) not in listed_tags:
                    self._spare_by_tag[scope, tag].add(entry)
                    self._spare_by_name[scope, search_form(entry.name)].add(entry)
        self._claims: dict[str, tuple[str, str]] = {}  # the new site and tag of a stored asset
        self.wanted: dict[tuple[str, ...], Wanted] = {}
        self.remarks: list[Remark] = []
        self.found_elsewhere = False

    def match(self) -> None:
        for row in self._rows:
            try:
                self._take(row)
            except ValueError as error:
                self.found_elsewhere |= isinstance(error, AtAnotherSite)
                self.remarks.append(Remark(row.number, str(error)))

    def _take(self, row: Row) -> None:
        site = self._sites.setdefault(search_form(row.site), row.site)  # north and North are one site
        if self._own_site not in ("", site):
            raise ValueError(Message("You are limited to the site {site}.", site=self._own_site))
        stored = self._tagged(row) if row.tag else self._named(row)
        if stored and stored.shelf is SubjectList.RETIRED:
            self.remarks.append(
                Remark(row.number, Message("{name} is retired, and stays so.", name=stored.name), is_error=False)
            )
            return
        key = (
            (stored.id,)
            if stored
            else (site, "tag", search_form(row.tag))
            if row.tag
            else (site, search_form(row.name))
        )
        wanted = self.wanted.get(key)
        if wanted is None:
            tag = stored.tag if stored and stored.tag else row.tag
            site = stored.site if stored and search_form(site) in ("", search_form(stored.site)) else site
            wanted = Wanted(row.number, tag, row.name, site, stored)
        elif row.name and wanted.name and search_form(row.name) != search_form(wanted.name):
            raise ValueError(
                Message(
                    "Row {row} gives the same tag to {name}. Each asset needs its own.",
                    row=wanted.row,
                    name=wanted.name,
                )
            )
        views = _views_with(wanted, row)
        if views == wanted.views:
            self.remarks.append(Remark(row.number, Message("It repeats row {row}.", row=wanted.row), is_error=False))
        wanted.name, wanted.views = wanted.name or row.name, views
        self.wanted[key] = wanted

    def _tagged(self, row: Row) -> SubjectEntry | None:
        site, tag = search_form(row.site), search_form(row.tag)
        if here := self._by_tag.get((site, tag)) or (None if site else self._spare_by_tag.get((_ANYWHERE, tag))):
            return here.the_one(row.tag)
        return self._claimed(self._moved(row) or self._newly_tagged(row), site, tag)

    def _moved(self, row: Row) -> SubjectEntry | None:
        others = self._spare_by_tag.get((_ANYWHERE, search_form(row.tag)))
        if not (others and others.in_use) or self._elsewhere is Elsewhere.ADD:
            return None
        # At most one of them has no site, and giving that one a site needs no asking.
        if self._elsewhere is Elsewhere.ASK and (site := others.in_use[0].site or others.in_use[-1].site):
            raise AtAnotherSite(
                Message(
                    "The tag {tag} is already in use at {site}. Say whether that asset has moved, or this is another.",
                    tag=row.tag,
                    site=site,
                )
            )
        return others.the_one(row.tag)

    def _newly_tagged(self, row: Row) -> SubjectEntry | None:
        """One of this name that had no tag, or whose tag has since lost its leading zeros to a spreadsheet."""
        called = (search_form(row.site), search_form(row.name))
        if called in self._listed_names or (namesakes := self._spare_by_name.get(called)) is None:
            return None
        alike = namesakes.by_bare_tag.get(row.tag.lstrip("0")) or namesakes.untagged
        return alike[0] if len(alike) == 1 else None

    def _named(self, row: Row) -> SubjectEntry | None:
        site, name = search_form(row.site), search_form(row.name)
        if here := self._spare_by_name.get((site, name)):
            return here.the_one(row.name)
        if not site:
            anywhere = self._spare_by_name.get((_ANYWHERE, name))
            return anywhere.the_one(row.name) if anywhere else None
        if ("", name) in self._listed_names or (siteless := self._spare_by_name.get(("", name))) is None:
            return None
        return self._claimed(siteless.the_one(row.name), site, "")

    def _claimed(self, entry: SubjectEntry | None, site: str, tag: str) -> SubjectEntry | None:
        """Of several rows that would give one asset another site or tag, the first does; the rest are new."""
        return entry if entry and self._claims.setdefault(entry.id, (site, tag)) == (site, tag) else None


def _views_with(wanted: Wanted, row: Row) -> dict[str, WantedView]:
    views = dict(wanted.views)
    for name in row.views or (EVERY_VIEW,):
        view = WantedView(name, row.interval_days, row.thermal, row.number)
        earlier = views.setdefault(search_form(name), view)
        if (earlier.interval_days, earlier.thermal) != (view.interval_days, view.thermal):
            raise ValueError(
                Message(
                    "Row {row} says something else of the same asset and view. Keep one of the two.", row=earlier.row
                )
            )
    if len(views) > MAX_NEW_VIEWS:
        raise ValueError(Message("A file can give an asset at most {most} views.", most=MAX_NEW_VIEWS))
    return views
