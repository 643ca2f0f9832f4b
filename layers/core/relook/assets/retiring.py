"""Taking an asset or a view out of use, bringing it back, and putting a new asset in an old one's place.

Nothing is lost by any of these. Each saves the subject first, and asking again finishes what was cut short.
"""

from functools import partial
from typing import Literal

from pydantic import Field

from relook.assets.findings import close_all_findings
from relook.assets.register import NewView, changeable_asset, new_view, records_to_retire, require_free_tag
from relook.checks.lookup import baseline_of, views_in_use
from relook.checks.records.baselines import Descriptor
from relook.checks.records.subjects import Subject, View
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.errors import Invalid, TooLate
from relook.platform.i18n import _
from relook.platform.inputs import Name, Tag
from relook.platform.records import Value, find, load, new_id, retrying, save
from relook.programme.inspection_routes import hand_over_stops


class Replacement(Value):
    """What is left out is taken from the old asset."""

    name: Name | None = None
    tag: Tag | None = Field(default=None, description="The old asset's tag is free once it is retired.")
    close_findings: bool = Field(default=False, description="Close the old asset's open findings as repaired.")


def retire_asset(backend: Backend, caller: Caller, subject_id: str) -> Subject:
    def attempt() -> Subject:
        subject = as_retired(backend, _retirable_asset(backend, caller, subject_id))
        save(backend.store, subject)
        return subject

    subject = retrying(attempt)
    retire_views(backend, subject)
    return subject


def restore_asset(backend: Backend, caller: Caller, subject_id: str) -> Subject:
    def attempt() -> Subject:
        before = _retirable_asset(backend, caller, subject_id)
        subject = before.but(retired_at=None, replaced_by="")
        require_free_tag(backend, subject)
        unlink(backend, before.replaced_by, "replaces", subject)
        save(backend.store, subject)
        return subject

    subject = retrying(attempt)
    for view_id in subject.retired_views:
        retrying(partial(_restore_view, backend, subject.id, view_id))

    def clear_retired_views() -> Subject:
        restored = _retirable_asset(backend, caller, subject_id)
        if not restored.retired_at:
            save(backend.store, restored := restored.but(retired_views=()))
        return restored

    return retrying(clear_retired_views)


def replace_asset(backend: Backend, caller: Caller, subject_id: str, replacement: Replacement) -> Subject:
    """Gives the new asset. It has the old one's views, intervals, questions and thresholds; no baselines or zones."""

    def retire() -> Subject:
        old = _retirable_asset(backend, caller, subject_id)
        if old.replaced_by:
            return old
        old = as_retired(backend, old).but(replaced_by=new_id())
        require_free_tag(backend, _successor(backend, old, replacement).but(id=old.id))  # its own tag is no obstacle
        save(backend.store, old)
        return old

    def create() -> Subject:
        if (new := find(backend.store, Subject, Subject.at(old.replaced_by))) is None:
            new = _successor(backend, old, replacement)
            require_free_tag(backend, new)
            save(backend.store, new)
        for view_id in old.retired_views:
            if find(backend.store, View, View.at(new.id, view_id)) is None:
                view = load(backend.store, View, View.at(old.id, view_id))
                like = NewView(**view.model_dump(include={"name", "thermal", "policy", "interval_days", "questions"}))
                save(backend.store, new_view(backend, new, like, view_id))
        return new

    old = retrying(retire)
    retire_views(backend, old)
    if replacement.close_findings:
        close_all_findings(backend, caller, old.id, note=_("The asset was replaced."))
    new = retrying(create)
    hand_over_stops(backend, old.id, new.id)
    return new


def retire_view(backend: Backend, caller: Caller, subject_id: str, view_id: str) -> View:
    _retirable_asset(backend, caller, subject_id)
    if [view.id for view in views_in_use(backend.store, subject_id)] == [view_id]:
        raise Invalid("This is the asset's only view. Retire the asset, or add another view first.")
    return retrying(partial(_retire_view, backend, subject_id, view_id))


def restore_view(backend: Backend, caller: Caller, subject_id: str, view_id: str) -> View:
    if _retirable_asset(backend, caller, subject_id).retired_at:
        raise TooLate("This asset is retired. Bring it back first.")
    return retrying(partial(_restore_view, backend, subject_id, view_id))


def as_retired(backend: Backend, subject: Subject) -> Subject:
    """The subject marked as retired, with a note of the views that were in use. It is not saved."""
    if subject.retired_at:
        return subject
    in_use = (view.id for view in views_in_use(backend.store, subject.id))
    return subject.but(retired_at=backend.now(), retired_views=tuple(dict.fromkeys((*subject.retired_views, *in_use))))


def retire_views(backend: Backend, subject: Subject) -> None:
    for view in views_in_use(backend.store, subject.id):
        retrying(partial(_retire_view, backend, subject.id, view.id))


def unlink(backend: Backend, other_id: str, link: Literal["replaces", "replaced_by"], subject: Subject) -> None:
    """Clears the other asset's `link`, if it points to this subject."""

    def attempt() -> None:
        other = find(backend.store, Subject, Subject.at(other_id))
        if other and getattr(other, link) == subject.id:
            save(backend.store, other.but(**{link: ""}))

    retrying(attempt)


def _retirable_asset(backend: Backend, caller: Caller, subject_id: str) -> Subject:
    subject = changeable_asset(backend, caller, subject_id)
    if subject.sample:
        raise Invalid("A drawn sample cannot be retired or replaced. It can be deleted.")
    return subject


def _successor(backend: Backend, old: Subject, replacement: Replacement) -> Subject:
    new = Subject(
        id=old.replaced_by,
        name=old.name,
        tag=old.tag,
        site=old.site,
        fields=old.fields,
        policy=old.policy,
        replaces=old.id,
        created_at=backend.now(),
    )
    return new.but(**replacement.model_dump(include={"name", "tag"}, exclude_none=True))


def _retire_view(backend: Backend, subject_id: str, view_id: str) -> View:
    view = load(backend.store, View, View.at(subject_id, view_id))
    save(backend.store, *records_to_retire(backend, view))
    return view.but(retired=True)


def _restore_view(backend: Backend, subject_id: str, view_id: str) -> View:
    view = load(backend.store, View, View.at(subject_id, view_id)).but(retired=False)
    descriptor = find(backend.store, Descriptor, Descriptor.at(subject_id, view_id))
    if descriptor and view.baseline:  # the view index describes the photo again when it next loads
        photo = baseline_of(backend.store, view, view.baseline).references[0]
        descriptor = descriptor.but(photo=photo, description=None, written_at=backend.now())
    save(backend.store, view, *filter(None, [descriptor]))
    return view
