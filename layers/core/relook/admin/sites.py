"""Adding, changing and merging sites, which only an administrator of every site may do.

Other records name their site, so after a rename or a merge they all have to follow. A `SiteMerge` stays until they
have, and the sweep finishes what is cut short. The old name goes on meaning the site that it became.
"""

from collections.abc import Iterator
from datetime import timedelta
from functools import partial

from pydantic import Field

from relook.admin.erasure import manuals_of_job
from relook.admin.records import WEBHOOKS, Webhook
from relook.assets.moving import REQUEST_S, WORKER_S, move_steps, new_move, run_steps, set_site
from relook.checks.records.checks import Check, LogEntry
from relook.checks.records.reviews import QUEUE, QueueEntry
from relook.checks.records.subjects import SiteEntry, Subject, SubjectList, TagClaim
from relook.jobs.records.manuals import Manual
from relook.messages import Message
from relook.platform.access import Caller
from relook.platform.backends import Backend, Needs, Routine
from relook.platform.backends.store import Key, Store
from relook.platform.errors import Forbidden, Invalid, TooLate, no_such
from relook.platform.inputs import MAX_TAG_LENGTH, Id, Name, search_form
from relook.platform.local_time import TimeZoneName
from relook.platform.paging import at_site
from relook.platform.records import Timer, Value, find, retrying, save, scan, with_field
from relook.platform.records.data_format import migrate
from relook.platform.records.people import PEOPLE, Access, Person
from relook.platform.records.sites import SITE_MERGES, Site, SiteMerge
from relook.platform.sites import all_sites, find_or_add_site, match_site, sites_spelled_like
from relook.programme.inspection_routes import move_routes

UNIDENTIFIED_DAYS = 31  # how far back the log is searched for finished photos that belong to no asset
_CLASHES_NAMED = 10


class NewSite(Value):
    name: Name
    time_zone: TimeZoneName = Field(default="", description="An IANA name, such as Europe/Madrid.")


class SiteChanges(Value):
    """What is left out stays as it is."""

    name: Name | None = None
    time_zone: TimeZoneName | None = Field(default=None, description="An IANA name, or empty for none.")


class MergeTarget(Value):
    into: Id = Field(description="The id of the site that stays.")


def add_site(backend: Backend, caller: Caller, new: NewSite) -> Site:
    """The site of this name, which is added unless there is one in some spelling. That one keeps its time zone."""
    _require_every_site(caller)
    return find_or_add_site(backend.store, new.name, new.time_zone)


def change_site(backend: Backend, caller: Caller, site_id: str, changes: SiteChanges) -> Site:
    _require_every_site(caller)
    store, name = backend.store, " ".join((changes.name or "").split())

    def attempt() -> Site:
        state, site = migrate(store), _site_in_use(store, site_id)
        if changes.time_zone is not None:
            site = site.but(time_zone=changes.time_zone)
        if name in ("", site.name):
            save(store, site)
            return site
        other = match_site(name, partial(sites_spelled_like, store), site.name)
        if other and other.id != site.id:
            raise Invalid(
                Message("That name means the site {name}. Merge the two instead.", name=other.name), field="name"
            )
        renamed = Site.named(name)
        renamed = (find(store, Site, renamed.key) or renamed).but(id=site.id, merged_into="", time_zone=site.time_zone)
        save(store, renamed, site.but(merged_into=name), _new_merge(store, site), state)
        return renamed

    renamed = retrying(attempt)
    _carry_out_merges(backend)
    return renamed


def merge_sites(backend: Backend, caller: Caller, site_id: str, target: MergeTarget) -> Site:
    """Moves all that is at one site, and everyone who is limited to it, to another. Returns that one."""
    _require_every_site(caller)
    store = backend.store

    def attempt() -> Site:
        site, staying = _site_in_use(store, site_id), _site_in_use(store, target.into)
        if site.id == staying.id:
            raise Invalid("Choose another site to merge it into.", field="into")
        _require_no_clash(store, site, staying)
        save(store, site.but(merged_into=staying.name), _new_merge(store, site), unchanged=[staying])
        return staying

    staying = retrying(attempt)
    _carry_out_merges(backend)
    return staying


def resume_merges(backend: Backend) -> None:
    """For the sweep: starts a worker if any merge or rename has not ended."""
    if next(scan(backend.store, SiteMerge, SITE_MERGES), None):
        backend.workers.start(finish_merges, "")


def _finish_merges(backend: Backend, _payload: str) -> str:
    run_steps(backend, _merge_steps(backend), WORKER_S)
    return ""


finish_merges = Routine(f"{__name__}:finish_merges", Needs.PLAIN, _finish_merges)


def _require_every_site(caller: Caller) -> None:
    caller.require(Access.ADMIN)
    if caller.person.site:
        raise Forbidden("Only an administrator of every site can add, rename or merge sites.")


def _site_in_use(store: Store, site_id: str) -> Site:
    """Raises NotFound, or TooLate for a site that was merged. A renamed one shares its id with its former names."""
    found = [site for site in all_sites(store) if site.id == site_id]
    if not found:
        raise no_such("site")
    site = min(found, key=lambda each: bool(each.merged_into))
    if site.merged_into:
        raise TooLate(Message("{name} was merged into {other} already.", name=site.name, other=site.merged_into))
    return site


def _require_no_clash(store: Store, site: Site, staying: Site) -> None:
    """Raises TooLate if the two share an asset's tag or a part type's name, each of which is unique at a site."""

    def unique_names(at: Site) -> dict[tuple[str, str], str]:
        assets, parts = (_entries(store, shelf, at.name) for shelf in (SubjectList.ASSET, SubjectList.PART))
        tags = {("tag", search_form(entry.tag)): entry.tag for entry in assets if entry.tag}
        return tags | {("part", search_form(entry.name)): entry.name for entry in parts}

    taken = unique_names(staying)
    if clashes := [name for key, name in unique_names(site).items() if key in taken]:
        raise TooLate(
            Message(
                "Both sites have these tags or part types: {names}. Change, retire or delete one of each pair first.",
                names=", ".join(clashes[:_CLASHES_NAMED]) + (", …" if len(clashes) > _CLASHES_NAMED else ""),
            )
        )


def _entries(store: Store, shelf: SubjectList, site: str) -> Iterator[SiteEntry]:
    return scan(store, SiteEntry, SiteEntry.of_site(shelf, site))


def _new_merge(store: Store, site: Site) -> SiteMerge:
    merge = SiteMerge(old_name=site.name)
    return find(store, SiteMerge, merge.key) or merge


def _carry_out_merges(backend: Backend) -> None:
    if not run_steps(backend, _merge_steps(backend), REQUEST_S):
        backend.workers.start(finish_merges, "")


def _merge_steps(backend: Backend) -> Iterator[None]:
    """Carries out every `SiteMerge`. What has moved leaves the old site's lists, so a later run finds only the rest."""
    store = backend.store
    for merge in scan(store, SiteMerge, SITE_MERGES):
        old, site = merge.old_name, find_or_add_site(store, merge.old_name)
        if site.name != old:  # else it was renamed back
            for person in scan(store, Person, PEOPLE, holding=at_site(old)):
                save(store, person.but(site=site.name), unchanged=[site])
            for webhook in scan(store, Webhook, WEBHOOKS, holding=at_site(old)):
                save(store, webhook.but(site=site.name), unchanged=[site])
            move_routes(store, old, site.name)
            for entry in (entry for shelf in SubjectList for entry in _entries(store, shelf, old)):
                _move_subject(backend, entry, site)
                yield from move_steps(store, entry.id)
            for check_id in _unidentified_checks(backend, old):
                set_site(store, Key(Check.at(check_id).partition, ""), site.name, [site])
                yield
        save(store, delete=[merge], unchanged=[site])


def _move_subject(backend: Backend, entry: SiteEntry, site: Site) -> None:
    store = backend.store
    subject = find(store, Subject, Subject.at(entry.id))
    if subject is None or subject.site != entry.site:
        return
    for manual_id in manuals_of_job(backend, subject.id) if entry.shelf is SubjectList.JOB else ():
        if (manual := find(store, Manual, Manual.at(manual_id))) and manual.site == entry.site:
            save(store, manual.but(site=site.name), unchanged=[site])
    if (
        subject.tag
        and subject.shelf is SubjectList.ASSET
        and find(store, TagClaim, TagClaim.at(subject.tag, site.name))
    ):
        # The tag was taken there after the merge began. Both assets stay, and can be told apart.
        suffix = f" ({subject.id[:6]})"
        subject = subject.but(tag=subject.tag[: MAX_TAG_LENGTH - len(suffix)] + suffix)
    save(store, subject.but(site=site.name), new_move(store, subject.id), unchanged=[site])


def _unidentified_checks(backend: Backend, site: str) -> Iterator[str]:
    """The ids of a site's running, waiting and recent checks that belong to no subject, and so move with none."""
    store, holding = backend.store, (*at_site(site), with_field("subject_id", ""))
    for timer in scan(store, Timer, Timer.all("checks")):
        if (check := find(store, Check, Check.at(timer.check_id))) and (check.site, check.subject_id) == (site, ""):
            yield check.id
    yield from (entry.check_id for entry in scan(store, QueueEntry, QUEUE, holding=holding))
    for days_ago in range(UNIDENTIFIED_DAYS):
        day = backend.now().date() - timedelta(days=days_ago)
        yield from (entry.id for entry in scan(store, LogEntry, LogEntry.all(day), holding=holding))
