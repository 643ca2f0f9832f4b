"""Matching each row of a file to a stored asset, by its site and its tag or, if it has no tag, by its site and name."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Literal

from relook.assets.importing.tables import FieldCell, Remark, Row
from relook.assets.register import MAX_NEW_VIEWS
from relook.checks.records.subjects import SubjectEntry, SubjectList
from relook.messages import Message
from relook.platform.inputs import search_form
from relook.platform.records.sites import Site
from relook.platform.sites import match_site

EVERY_VIEW = ""  # the view's name in a row that names none, and so applies to them all
_ANY_SITE = None


class Elsewhere(StrEnum):
    """What a row means whose tag is that of an asset at another site."""

    ASK = "ask"
    MOVE = "move"
    ADD = "add"


class NewTag(StrEnum):
    """What a row means whose tag is new, but whose name is that of an asset which the file does not list."""

    ASK = "ask"
    RETAG = "retag"
    ADD = "add"


@dataclass(frozen=True)
class ListedView:
    name: str
    interval_days: int | None
    thermal: bool | None
    row: int = field(compare=False)
    other_cells: int = field(compare=False)


@dataclass
class ListedAsset:
    """One asset as the file lists it, in one row or in several. `stored` is None if it is new."""

    row: int
    tag: str
    name: str
    site: str
    stored: SubjectEntry | None
    views: dict[str, ListedView] = field(default_factory=dict)
    fields: dict[str, FieldCell] = field(default_factory=dict)
    not_kept: list[FieldCell] = field(default_factory=list)

    def add_fields(self, cells: Iterable[FieldCell]) -> None:
        for cell in cells:
            if cell.fault:
                self.not_kept.append(cell)
            elif self.fields.setdefault(cell.name, cell).value != cell.value:
                why = Message("An earlier row gives the same asset another value, which stands.")
                self.not_kept.append(cell._replace(fault=why))


class NeedsChoice(ValueError):
    """A row can mean two things. `option` names the import's option that says which."""

    def __init__(self, message: str, option: Literal["elsewhere", "new_tag"]) -> None:
        super().__init__(message)
        self.option = option


class SiteNames:
    """Finds the site that each row means, with no further reads. A new site is named as its first row spells it."""

    def __init__(self, sites: Iterable[Site], own_site: str) -> None:
        """`own_site` is the one to which the person is limited, if any."""
        self._own_site = own_site
        self._by_spelling: defaultdict[str, list[Site]] = defaultdict(list)
        for site in sites:
            self._spelled_like(site.name).append(site)
        self.new: set[str] = set()

    def of(self, typed: str) -> str:
        """Raises ValueError with a sentence for the person."""
        if typed in ("", self._own_site):
            return self._own_site
        site = match_site(typed, self._spelled_like, self._own_site)
        if self._own_site and (site is None or site.name != self._own_site):
            raise ValueError(Message("You are limited to the site {site}.", site=self._own_site))
        if site is None:
            self._spelled_like(typed).append(site := Site.named(" ".join(typed.split())))
            self.new.add(site.name)
        return site.name

    def _spelled_like(self, name: str) -> list[Site]:
        return self._by_spelling[search_form(name)]


class _Candidates:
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
        if entry.tag:
            self.by_bare_tag.setdefault(_bare(entry.tag), []).append(entry)
        else:
            self.untagged.append(entry)

    def only_one(self, called: str) -> SubjectEntry | None:
        """The untagged one, else the one in use, else a retired one. Raises ValueError if there are several."""
        if len(likeliest := self.untagged or self.in_use) > 1:
            raise ValueError(
                Message(
                    "Several assets go by {called}. Give the row a site and a tag that tell them apart.", called=called
                )
            )
        return likeliest[0] if likeliest else self.retired


_Index = defaultdict[tuple[str | None, str], _Candidates]  # by site, and by the search form of a tag or a name


class Matcher:
    """Groups a file's rows into `assets`, and notes `remarks` about the other rows.

    Everything is indexed, so a row costs the same however many others share its name or its tag.
    """

    def __init__(self, sites: SiteNames, elsewhere: Elsewhere, new_tag: NewTag) -> None:
        self._sites, self._elsewhere, self._new_tag = sites, elsewhere, new_tag
        self._by_tag: _Index = defaultdict(_Candidates)
        # An asset that one row names by its site and tag cannot be what another row means. These hold the others.
        self._unlisted_by_tag: _Index = defaultdict(_Candidates)
        self._unlisted_by_name: _Index = defaultdict(_Candidates)
        self._missing_by_name: _Index = defaultdict(_Candidates)  # no row has their tag, even with other zeros
        self._untagged_rows: set[tuple[str, str]] = set()  # their sites and names
        self._claims: dict[str, tuple[str, str]] = {}  # by a stored asset's id, its new site and tag
        self.assets: dict[tuple[str, ...], ListedAsset] = {}
        self.remarks: list[Remark] = []
        self.open_choice: Literal["", "elsewhere", "new_tag"] = ""  # the first option that would settle an error

    def match(self, stored: Iterable[SubjectEntry], rows: Iterable[Row]) -> None:
        sited = []
        for row in rows:
            try:
                sited.append(replace(row, site=self._sites.of(row.site)))
            except ValueError as error:
                self.remarks.append(Remark(row.number, str(error)))
        self._index(stored, sited)
        for row in sited:
            try:
                self._add_row(row)
            except ValueError as error:
                if isinstance(error, NeedsChoice):
                    self.open_choice = self.open_choice or error.option
                self.remarks.append(Remark(row.number, str(error)))

    def _index(self, stored: Iterable[SubjectEntry], rows: list[Row]) -> None:
        self._untagged_rows = {(row.site, search_form(row.name)) for row in rows if not row.tag}
        listed_tags = {(row.site, search_form(row.tag)) for row in rows if row.tag}
        bare_tags = {(site, _bare(tag)) for site, tag in listed_tags}
        for entry in stored:
            tag, name = search_form(entry.tag), search_form(entry.name)
            missing = tag and not any((site, _bare(tag)) in bare_tags for site in (entry.site, ""))
            for scope in (entry.site, _ANY_SITE):
                self._by_tag[scope, tag].add(entry)
                if (entry.site, tag) not in listed_tags:
                    self._unlisted_by_tag[scope, tag].add(entry)
                    self._unlisted_by_name[scope, name].add(entry)
                if missing and entry.shelf is SubjectList.ASSET:
                    self._missing_by_name[scope, name].add(entry)

    def _add_row(self, row: Row) -> None:
        stored = self._find_by_tag(row) if row.tag else self._find_by_name(row)
        if stored and stored.shelf is SubjectList.RETIRED:
            self._skip(row, Message("{name} is retired, and stays so.", name=stored.name))
            return
        key = (stored.id,) if stored else (row.site, search_form(row.tag), "" if row.tag else search_form(row.name))
        asset = self.assets.get(key) or _new_listing(row, stored)
        if row.name and asset.name and search_form(row.name) != search_form(asset.name):
            raise ValueError(
                Message(
                    "Row {row} gives the same tag to {name}. Each asset needs its own.", row=asset.row, name=asset.name
                )
            )
        views, known_fields = _views_with(asset, row), len(asset.fields)
        asset.add_fields(row.fields)
        if views == asset.views and len(asset.fields) == known_fields:
            self._skip(row, Message("It repeats row {row}.", row=asset.row))
        asset.name, asset.views = asset.name or row.name, views
        self.assets[key] = asset

    def _skip(self, row: Row, why: str) -> None:
        self.remarks.append(Remark(row.number, why, is_error=False))

    def _find_by_tag(self, row: Row) -> SubjectEntry | None:
        tag = search_form(row.tag)
        if here := self._by_tag.get((row.site, tag)):
            return here.only_one(row.tag)
        if not row.site and (anywhere := self._unlisted_by_tag.get((_ANY_SITE, tag))):
            return anywhere.only_one(row.tag)
        found = self._find_at_another_site(row) or self._find_with_lost_tag(row)
        return self._claim(found, row) if found else self._find_retagged(row)

    def _find_at_another_site(self, row: Row) -> SubjectEntry | None:
        others = self._unlisted_by_tag.get((_ANY_SITE, search_form(row.tag)))
        if not (others and others.in_use) or self._elsewhere is Elsewhere.ADD:
            return None
        # At most one of them has no site, and giving that one a site needs no asking.
        if self._elsewhere is Elsewhere.ASK and (site := others.in_use[0].site or others.in_use[-1].site):
            raise NeedsChoice(
                Message(
                    "The tag {tag} is already in use at {site}. Say whether that asset has moved, or this is another.",
                    tag=row.tag,
                    site=site,
                ),
                "elsewhere",
            )
        return others.only_one(row.tag)

    def _find_with_lost_tag(self, row: Row) -> SubjectEntry | None:
        """The asset of the row's name that has no tag yet, or whose tag differs only in leading zeros."""
        called = (row.site, search_form(row.name))
        if called in self._untagged_rows or (namesakes := self._unlisted_by_name.get(called)) is None:
            return None
        alike = namesakes.by_bare_tag.get(_bare(row.tag)) or namesakes.untagged
        return alike[0] if len(alike) == 1 else None

    def _find_retagged(self, row: Row) -> SubjectEntry | None:
        """The asset of the row's name that has another tag, if the person said that such a tag has changed."""
        name = search_form(row.name)
        missing = self._missing_by_name.get((row.site or _ANY_SITE, name))
        if missing is None or self._new_tag is NewTag.ADD or (row.site, name) in self._untagged_rows:
            return None
        first = missing.in_use[0]
        if self._new_tag is NewTag.ASK:
            raise NeedsChoice(
                Message(
                    "{name} is already here with the tag {tag}. Say whether its tag has changed, or this is another.",
                    name=first.name,
                    tag=first.tag,
                ),
                "new_tag",
            )
        if len(missing.in_use) > 1 or not self._claim(first, row):
            raise ValueError(
                Message(
                    "It is not clear which {name} gets this tag. Change it in that asset's settings.", name=row.name
                )
            )
        return first

    def _find_by_name(self, row: Row) -> SubjectEntry | None:
        name = search_form(row.name)
        if here := self._unlisted_by_name.get((row.site, name)):
            return here.only_one(row.name)
        if not row.site:
            anywhere = self._unlisted_by_name.get((_ANY_SITE, name))
            return anywhere.only_one(row.name) if anywhere else None
        if ("", name) in self._untagged_rows or (siteless := self._unlisted_by_name.get(("", name))) is None:
            return None
        return self._claim(siteless.only_one(row.name), row)

    def _claim(self, entry: SubjectEntry | None, row: Row) -> SubjectEntry | None:
        """The entry, unless an earlier row has given that asset another site or tag."""
        claim = (row.site, search_form(row.tag))
        return entry if entry and self._claims.setdefault(entry.id, claim) == claim else None


def _bare(tag: str) -> str:
    """A tag without the leading zeros that a spreadsheet drops."""
    return search_form(tag).lstrip("0")


def _new_listing(row: Row, stored: SubjectEntry | None) -> ListedAsset:
    """The asset of a row. A stored tag stays if the row's is the same but for its case, or for having lost zeros."""
    if stored is None:
        return ListedAsset(row.number, row.tag, row.name, row.site, None)
    same_tag = _bare(row.tag) == _bare(stored.tag) and len(row.tag) <= len(stored.tag)
    tag = stored.tag if same_tag or not row.tag else row.tag
    return ListedAsset(row.number, tag, row.name, row.site or stored.site, stored)


def _views_with(asset: ListedAsset, row: Row) -> dict[str, ListedView]:
    """The asset's views with those of one more row. Raises ValueError if it contradicts an earlier row."""
    views = dict(asset.views)
    for name in row.views or (EVERY_VIEW,):
        view = ListedView(name, row.interval_days, row.thermal, row.number, row.other_cells)
        earlier = views.setdefault(search_form(name), view)
        if not row.tag and earlier.other_cells != view.other_cells:
            raise ValueError(
                Message(
                    "Row {row} has the same name and site, but differs in another column. "
                    "If these are two assets, give each a tag or a name of its own. If not, remove one row.",
                    row=earlier.row,
                )
            )
        if (earlier.interval_days, earlier.thermal) != (view.interval_days, view.thermal):
            raise ValueError(
                Message(
                    "Row {row} says something else of the same asset and view. Keep one of the two.", row=earlier.row
                )
            )
    if len(views) > MAX_NEW_VIEWS:
        raise ValueError(Message("A file can give an asset at most {most} views.", most=MAX_NEW_VIEWS))
    return views
