"""Which assets a report or an export is about."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, tzinfo
from typing import TypeVar

from pydantic import Field

from relook.assets.search import Search, search_subjects
from relook.checks.lookup import get_subject
from relook.checks.records.subjects import Subject, SubjectEntry, SubjectList, Use
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.errors import Invalid, NotFound
from relook.platform.i18n import _, current_language, use_language
from relook.platform.inputs import Id, SiteName
from relook.platform.records import Value
from relook.platform.records.people import Access
from relook.platform.sites import site_to_show, time_zone_of, time_zones
from relook.platform.tasks import Work

Asset = Subject | SubjectEntry


class Scope(Value):
    """One asset or one site. With neither, every site that you may see."""

    subject_id: Id | None = Field(default=None, description="One asset.")
    site: SiteName | None = Field(default=None, description="One site's assets. Empty for those that have no site.")


def require_scope(backend: Backend, caller: Caller, scope: Scope) -> None:
    caller.require(Access.REVIEW)
    if scope.subject_id and scope.site is not None:
        raise Invalid("Name an asset or a site, not both.")
    if scope.subject_id and get_subject(backend, caller, scope.subject_id).use is not Use.ASSET:
        raise Invalid("This is not an asset. Jobs and lots have reports of their own.")
    if scope.site is not None and next(_assets_at(backend, caller, scope.site), None) is None:
        raise NotFound("There is no such site.")


def assets_in(backend: Backend, caller: Caller, scope: Scope) -> list[Asset]:
    """The assets in use by name, and then the retired ones."""
    caller.require(Access.REVIEW)
    if scope.subject_id:
        return [get_subject(backend, caller, scope.subject_id)]
    return list(_assets_at(backend, caller, scope.site))


def _assets_at(backend: Backend, caller: Caller, site: str | None) -> Iterator[SubjectEntry]:
    for shelf in (SubjectList.ASSET, SubjectList.RETIRED):
        yield from search_subjects(backend, caller, Search(site=site, shelf=shelf))


def name_of(backend: Backend, caller: Caller, scope: Scope) -> str:
    if scope.subject_id:
        return get_subject(backend, caller, scope.subject_id).name
    return site_to_show(backend.store, caller, scope.site) or (_("Every site") if scope.site is None else _("No site"))


def zone_of_scope(backend: Backend, caller: Caller, scope: Scope) -> tzinfo:
    """The time zone of the asset's or the site's clocks. For every site it is UTC, unless they all share one."""
    if scope.subject_id:
        return time_zone_of(backend.store, get_subject(backend, caller, scope.subject_id).site)
    if (site := site_to_show(backend.store, caller, scope.site)) is not None:
        return time_zone_of(backend.store, site)
    zones = set(time_zones(backend.store).values())
    return zones.pop() if len(zones) == 1 else UTC


_THREADS = 4  # on AWS nearly all the time goes to waiting for the table and the bucket
_BATCH = 100  # items that are held in memory at once

T = TypeVar("T")
R = TypeVar("R")


def read_in_threads(work: Work, read: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    """What `read` gives for each item, in order and in the reader's language. The task's progress follows."""
    language = current_language()

    def read_in_language(item: T) -> R:
        with use_language(language):
            return read(item)

    with ThreadPoolExecutor(_THREADS) as pool:
        for first in range(0, len(items), _BATCH):
            for done, result in enumerate(pool.map(read_in_language, items[first : first + _BATCH]), first + 1):
                work.progress(done, len(items))
                yield result
