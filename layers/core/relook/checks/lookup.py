"""Loading subjects, views, baselines and checks. The functions that take a caller also check their rights."""

from collections.abc import Iterator
from datetime import datetime
from itertools import takewhile

from relook.checks.records.baselines import Baseline
from relook.checks.records.checks import Check
from relook.checks.records.subjects import DUE, Subject, View, policy_of
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.backends.store import Item, Store
from relook.platform.errors import TooLate
from relook.platform.records import find, items_under, load, scan, sortable_time, with_field
from relook.platform.records.people import Access
from relook.policy import Policy


def subject_of(store: Store, check: Check) -> Subject:
    return load(store, Subject, Subject.at(check.subject_id))


def view_of(store: Store, check: Check) -> View:
    return load(store, View, View.at(check.subject_id, check.view_id))


def view_if_any(store: Store, check: Check) -> View | None:
    return view_of(store, check) if check.view_id else None


def views_in_use(store: Store, subject_id: str) -> list[View]:
    return [view for view in scan(store, View, View.at(subject_id)) if not view.retired]


def baseline_of(store: Store, owner: Check | View, number: int) -> Baseline:
    view_id = owner.id if isinstance(owner, View) else owner.view_id
    return load(store, Baseline, Baseline.at(owner.subject_id, view_id, number))


def taken_at(store: Store, baseline: Baseline) -> datetime:
    """When a baseline's newest photo was taken, which may be long before it became the baseline."""
    check = find(store, Check, Check.at(baseline.check_id))
    return check.captured_at if check else baseline.created_at


def policy_for(store: Store, check: Check, view: View | None = None) -> Policy:
    """The thresholds that now apply to a check, with its subject's and view's overrides. `view` spares a read."""
    subject = find(store, Subject, Subject.at(check.subject_id)) if check.subject_id else None
    return policy_of(*(owner.policy for owner in (subject, view or view_if_any(store, check)) if owner))


def get_subject(backend: Backend, caller: Caller, subject_id: str) -> Subject:
    caller.require(Access.CAPTURE)
    subject = load(backend.store, Subject, Subject.at(subject_id))
    caller.require_site(subject.site, "subject")
    return subject


def changeable_subject(backend: Backend, caller: Caller, subject_id: str) -> Subject:
    """A subject that the caller may change: they are an administrator, and it is not being deleted."""
    caller.require(Access.ADMIN)
    subject = get_subject(backend, caller, subject_id)
    if subject.deleting:
        raise TooLate("This is being deleted.")
    return subject


def views_of(backend: Backend, subject: Subject) -> list[View]:
    """All of a subject's views, retired ones too, oldest first."""
    return sorted(scan(backend.store, View, View.at(subject.id)), key=lambda view: view.created_at)


def get_view(backend: Backend, caller: Caller, subject_id: str, view_id: str) -> View:
    get_subject(backend, caller, subject_id)
    return load(backend.store, View, View.at(subject_id, view_id))


def get_check(backend: Backend, caller: Caller, check_id: str) -> Check:
    caller.require(Access.CAPTURE)
    check = load(backend.store, Check, Check.at(check_id))
    caller.require_site(check.site, "check")
    return check


def due_items(store: Store, by: datetime, site: str | None, after: str | None = None) -> Iterator[Item]:
    """The unparsed `DueEntry` of each view that is due by then, at one site or at all for None."""
    until, mark = sortable_time(by), "" if site is None else with_field("site", site)
    # Ended by the key, so that a site with nothing due does not read every other site's future.
    due = takewhile(lambda item: item.key.sort[: len(until)] <= until, items_under(store, DUE, after=after))
    return (item for item in due if mark in item.body)
