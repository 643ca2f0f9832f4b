"""Turning the name of a site, as someone typed it, into the name of the site that they mean.

Every form, command, file and API call goes through `match_site`. So "north plant" is the site "North plant", and not
a second one beside it.
"""

from collections.abc import Callable, Sequence
from datetime import UTC, tzinfo
from functools import partial
from zoneinfo import ZoneInfo

from relook.messages import Message
from relook.platform.access import Caller
from relook.platform.backends.store import Store
from relook.platform.errors import Forbidden, Invalid
from relook.platform.inputs import search_form
from relook.platform.records import find, retrying, save, scan
from relook.platform.records.data_format import migrate
from relook.platform.records.sites import SITES, Site


def match_site(typed: str, spelled_like: Callable[[str], Sequence[Site]], preferred: str = "") -> Site | None:
    """The site that a name means, or None for a new one. `spelled_like` gives the sites with a similar name.

    An exact name wins, and the name of a merged site means the one that it joined. Data from format 1 may hold two
    spellings of a name. A third then means `preferred` if that is one of them, and otherwise raises Invalid.
    """

    def current(site: Site) -> Site:
        while site.merged_into:
            site = next(each for each in spelled_like(site.merged_into) if each.name == site.merged_into)
        return site

    similar = spelled_like(typed)
    exact = [site for site in similar if site.name == typed]
    meant = {site.name: site for site in map(current, exact or similar)}
    if len(meant) > 1 and preferred not in meant:
        raise Invalid(
            Message(
                "“{typed}” could be any of the sites {names}. Write it exactly, or merge them on the Sites page.",
                typed=typed,
                names=", ".join(f"“{name}”" for name in meant),
            )
        )
    return meant.get(preferred) or next(iter(meant.values()), None)


def all_sites(store: Store) -> list[Site]:
    """Every site by name, the merged ones too."""
    migrate(store)
    return list(scan(store, Site, SITES))


def sites_for(store: Store, caller: Caller) -> list[Site]:
    """The sites that the caller can choose from, by name."""
    return [site for site in all_sites(store) if not site.merged_into and caller.person.covers(site.name)]


def time_zone_of(store: Store, site: str | None) -> tzinfo:
    """The time zone of the site with this exact name, or `UTC` if it has none. It reads the store on each call."""
    found = find(store, Site, Site.named(site).key) if site else None
    if found and found.merged_into:
        return time_zone_of(store, found.merged_into)
    return _time_zone(found) if found else UTC


def time_zones(store: Store) -> dict[str, tzinfo]:
    """The time zone of each site in use, by the site's name."""
    return {site.name: _time_zone(site) for site in scan(store, Site, SITES) if not site.merged_into}


def _time_zone(site: Site) -> tzinfo:
    return ZoneInfo(site.time_zone) if site.time_zone else UTC


def find_or_add_site(store: Store, typed: str, time_zone: str = "") -> Site:
    """The site that a name means. It is added, with `time_zone`, if there is none."""

    def attempt() -> Site:
        state = migrate(store)
        if site := match_site(typed, partial(sites_spelled_like, store)):
            return site
        site = Site.named(" ".join(typed.split())).but(time_zone=time_zone)
        save(store, site, state)  # of two spellings that are added at once, one conflicts on the state
        return site

    return retrying(attempt)


def site_to_save(store: Store, caller: Caller, typed: str) -> str:
    """The site's name for something that the caller adds or moves. A name that is new adds a site.

    Someone who is limited to one site gets that for an empty name, and Forbidden for any other site.
    """
    if own := caller.person.site:
        if typed and _known_name(store, caller, typed) != own:
            raise Forbidden(Message("You are limited to the site {site}.", site=own))
        return own
    return find_or_add_site(store, typed).name if typed else ""


def site_to_show(store: Store, caller: Caller, typed: str | None) -> str | None:
    """The site's name to which a list is narrowed: None for every site, and empty for what has no site.

    Raises NotFound for a site that the caller may not see.
    """
    if typed is None:
        return caller.person.site or None
    name = _known_name(store, caller, typed)
    caller.require_site(name, "site")
    return name


def sites_spelled_like(store: Store, name: str) -> list[Site]:
    """The sites whose names differ from this one at most in case, accents or spacing."""
    found = scan(store, Site, Site.spelled_like(name))
    return [site for site in found if search_form(site.name) == search_form(name)]  # a key holds only a name's start


def _known_name(store: Store, caller: Caller, typed: str) -> str:
    """The name of the site that is meant, or the text itself if there is none."""
    if typed in ("", caller.person.site):
        return typed
    migrate(store)
    site = match_site(typed, partial(sites_spelled_like, store), caller.person.site)
    return site.name if site else typed
