"""Adding, changing and listing assets and their views."""

from collections.abc import Callable
from typing import Annotated

from pydantic import Field, JsonValue, ValidationError

from relook.assets.fields import FieldChanges, with_fields
from relook.assets.moving import carry_out_move, new_move
from relook.assets.search import DUE_NOW, EVERY_ASSET, DueSearch, Search, due_entries, search_subjects
from relook.checks.lookup import changeable_subject, get_view, views_in_use
from relook.checks.records.baselines import Baseline, Descriptor
from relook.checks.records.questions import Questions
from relook.checks.records.subjects import (
    PROVISIONAL,
    DueEntry,
    Overrides,
    PolicyOverrides,
    ProvisionalEntry,
    Subject,
    SubjectList,
    TagClaim,
    Use,
    View,
    policy_of,
)
from relook.messages import Message
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.errors import Invalid, TooLate
from relook.platform.inputs import Days, Name, SiteName, Tag, explain, search_form
from relook.platform.paging import Window, at_site, list_page, paged_from
from relook.platform.records import ListPage, Value, find, load, new_id, retrying, save
from relook.platform.records.people import Access
from relook.platform.sites import site_to_save
from relook.zones import MAX_ZONES, Zone

MAX_NEW_VIEWS = 32  # with their list entries, they fit one transaction
MAX_VIEWS = 100

Zones = Annotated[tuple[Zone, ...], Field(max_length=MAX_ZONES)]
PolicyChanges = Annotated[
    Overrides,
    Field(description="Sets single thresholds of `policy`, and leaves the rest. Null removes one."),
]


class NewView(Value):
    name: Name = "Main"
    thermal: bool = False
    zones: Zones = ()
    policy: PolicyOverrides = Field(default_factory=dict)
    interval_days: Days | None = None
    questions: Questions = ()


class NewSubject(Value):
    name: Name
    tag: Tag = Field(default="", description="Its id in your own register. No two assets at a site share one.")
    site: SiteName = ""
    fields: FieldChanges = Field(default_factory=dict, description="Your own, such as a serial number, as text.")
    policy: PolicyOverrides = Field(default_factory=dict)
    views: tuple[NewView, ...] = Field(default=(NewView(),), min_length=1, max_length=MAX_NEW_VIEWS)


class SubjectChanges(Value):
    """What is left out stays as it is."""

    name: Name | None = None
    tag: Tag | None = None
    site: SiteName | None = Field(default=None, description="Its checks, reviews and findings move with it.")
    fields: FieldChanges = Field(default_factory=dict, description="Sets single fields. Null or empty removes one.")
    policy: PolicyOverrides | None = None
    policy_changes: PolicyChanges = Field(default_factory=dict)


class ViewChanges(Value):
    """What is left out stays as it is. An `interval_days` of null ends the schedule."""

    name: Name | None = None
    policy: PolicyOverrides | None = None
    policy_changes: PolicyChanges = Field(default_factory=dict)
    thermal: bool | None = None
    zones: Zones | None = None
    interval_days: Days | None = None
    on_baseline: int | None = Field(default=None, description="Refuse unless this is still the view's baseline.")


def create_subject(backend: Backend, caller: Caller, new: NewSubject) -> Subject:
    caller.require(Access.ADMIN)
    fields = with_fields({}, new.fields)
    site = site_to_save(backend.store, caller, new.site)
    subject = Subject(
        id=new_id(), name=new.name, tag=new.tag, site=site, fields=fields, policy=new.policy, created_at=backend.now()
    )
    views = [new_view(backend, subject, view, new_id()) for view in new.views]
    _require_distinct_names(views)

    def attempt() -> None:
        require_free_tag(backend, subject)
        save(backend.store, subject, *views)

    retrying(attempt)
    return subject


def require_free_tag(backend: Backend, subject: Subject) -> None:
    """Raises TooLate if another asset in use at the subject's site has its tag."""
    claim = find(backend.store, TagClaim, TagClaim.at(subject.tag, subject.site)) if subject.tag else None
    if claim and claim.subject_id != subject.id and subject.shelf is SubjectList.ASSET:
        other = load(backend.store, Subject, Subject.at(claim.subject_id))
        raise TooLate(
            Message("The tag {tag} is already that of {name}, at the same site.", tag=subject.tag, name=other.name),
            field="tag",
        )


def new_view(backend: Backend, subject: Subject, new: NewView, view_id: str) -> View:
    return View(
        subject_id=subject.id, id=view_id, use=subject.use, site=subject.site, created_at=backend.now(), **dict(new)
    )


def changeable_asset(backend: Backend, caller: Caller, subject_id: str) -> Subject:
    subject = changeable_subject(backend, caller, subject_id)
    if subject.use is not Use.ASSET:
        raise Invalid("This is a job or a part, which is changed on its own page.")
    return subject


def list_subjects(backend: Backend, caller: Caller, window: Window, search: Search = EVERY_ASSET) -> ListPage[Subject]:
    page = paged_from(search_subjects(backend, caller, search, window.cursor), window)
    subjects = (find(backend.store, Subject, Subject.at(entry.id)) for entry in page.items)
    return ListPage([subject for subject in subjects if subject], page.cursor)


def change_subject(backend: Backend, caller: Caller, subject_id: str, changes: SubjectChanges) -> Subject:
    given = changes.model_dump(exclude_none=True, exclude={"policy_changes", "fields"})
    if changes.site is not None:
        given["site"] = site_to_save(backend.store, caller, changes.site)

    def attempt() -> Subject:
        before = changeable_subject(backend, caller, subject_id)
        subject = before.but(**given, fields=with_fields(before.fields, changes.fields))
        subject = subject.but(policy=_with_changes(subject.policy, changes.policy_changes))
        if subject.site != before.site and subject.use is not Use.ASSET:
            raise Invalid("Only an asset can move to another site.")
        if subject.fields and subject.use is not Use.ASSET:
            raise Invalid("Only an asset has fields.", field="fields")
        require_free_tag(backend, subject)
        moves = [] if changes.site is None else [new_move(backend.store, subject.id)]
        save(backend.store, subject, *moves)
        return subject

    subject = retrying(attempt)
    if changes.site is not None:
        carry_out_move(backend, subject.id)
    return subject


def _with_changes(overrides: Overrides, changes: Overrides) -> Overrides:
    """The overrides with single thresholds set, or removed where a change is None."""
    if not changes:
        return overrides
    merged: Overrides = {}
    for group in overrides | changes:
        thresholds = overrides.get(group, {}) | changes.get(group, {})
        kept: dict[str, JsonValue] = {name: value for name, value in thresholds.items() if value is not None}
        if kept:
            merged[group] = kept
    try:
        policy_of(merged)
    except ValidationError as error:
        raise Invalid(explain(error)) from None
    return merged


def add_view(backend: Backend, caller: Caller, subject_id: str, new: NewView) -> View:
    def attempt() -> View:
        subject = changeable_asset(backend, caller, subject_id)
        if subject.retired_at:
            raise TooLate("This asset is retired. Bring it back first.")
        view, others = new_view(backend, subject, new, new_id()), views_in_use(backend.store, subject.id)
        if len(others) >= MAX_VIEWS:
            raise Invalid(Message("An asset has at most {most} views in use.", most=MAX_VIEWS))
        _require_distinct_names([*others, view])
        save(backend.store, view, unchanged=[subject])
        return view

    return retrying(attempt)


def change_view(backend: Backend, caller: Caller, subject_id: str, view_id: str, changes: ViewChanges) -> View:
    changeable_asset(backend, caller, subject_id)
    given = {name: getattr(changes, name) for name in changes.model_fields_set - {"on_baseline", "policy_changes"}}
    given = {name: value for name, value in given.items() if value is not None or name == "interval_days"}

    def edit(view: View) -> View:
        changed = view.but(**given)
        changed = changed.but(policy=_with_changes(changed.policy, changes.policy_changes))
        if changed.name != view.name:
            others = (other for other in views_in_use(backend.store, subject_id) if other.id != view.id)
            _require_distinct_names([*others, changed])
        return changed

    return _update_view(backend, caller, subject_id, view_id, changes.on_baseline, edit)


def _require_distinct_names(views: list[View]) -> None:
    """Raises Invalid if two views share a name, since imports and photo loads find a view by its name."""
    seen = set()
    for view in views:
        if search_form(view.name) in seen:
            raise Invalid(
                Message("There is already a view named {name}. Give each view a name of its own.", name=view.name),
                field="name",
            )
        seen.add(search_form(view.name))


def accept_baseline(backend: Backend, caller: Caller, subject_id: str, view_id: str, number: int) -> View:
    caller.require(Access.REVIEW)
    if number < 1:
        raise Invalid("Baselines are numbered from 1.")

    def accept(view: View) -> View:
        view = view.but(asks_about_damage=False)
        return view.but(provisional=False, accepted_by=caller.person.name) if view.provisional else view

    return _update_view(backend, caller, subject_id, view_id, number, accept)


def records_to_retire(backend: Backend, view: View) -> list[View | Descriptor]:
    """The records to save so that the view takes no more photos and is no longer recognised."""
    descriptor = find(backend.store, Descriptor, Descriptor.at(view.subject_id, view.id))
    forgotten = [descriptor.but(photo=None, description=None, written_at=backend.now())] if descriptor else []
    return [view.but(retired=True), *forgotten]


def list_baselines(backend: Backend, view: View, window: Window) -> ListPage[Baseline]:
    return list_page(backend, Baseline, Baseline.all(view.subject_id, view.id), window, reverse=True)


def list_provisional(backend: Backend, caller: Caller, window: Window) -> ListPage[tuple[Subject, View]]:
    caller.require(Access.REVIEW)
    page = list_page(backend, ProvisionalEntry, PROVISIONAL, window, holding=at_site(caller.person.site))
    return ListPage([_subject_and_view(backend, entry) for entry in page.items], page.cursor)


def list_due(
    backend: Backend, caller: Caller, window: Window, which: DueSearch = DUE_NOW
) -> ListPage[tuple[Subject, View]]:
    """The views that are due, with their assets, the longest due first."""
    page = paged_from(due_entries(backend, caller, which, window.cursor), window)
    return ListPage([_subject_and_view(backend, entry) for entry in page.items], page.cursor)


def _subject_and_view(backend: Backend, entry: DueEntry | ProvisionalEntry) -> tuple[Subject, View]:
    subject = load(backend.store, Subject, Subject.at(entry.subject_id))
    return subject, load(backend.store, View, View.at(entry.subject_id, entry.view_id))


def _update_view(
    backend: Backend, caller: Caller, subject_id: str, view_id: str, baseline: int | None, edit: Callable[[View], View]
) -> View:
    """Saves `edit` of the view. If `baseline` is given, it must still be the view's, or TooLate is raised."""

    def attempt() -> View:
        view = get_view(backend, caller, subject_id, view_id)
        if baseline not in (None, view.baseline):
            raise TooLate(
                Message(
                    "The view's baseline is number {present}, not {given}. Look at it again.",
                    present=view.baseline,
                    given=baseline,
                )
            )
        view = edit(view)
        save(backend.store, view)
        return view

    return retrying(attempt)
