"""The records to save so that one asset is as the file has it. Nothing is ever removed or emptied."""

import hashlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import timedelta

from relook.assets.importing.matching import EVERY_VIEW, Wanted, WantedView
from relook.assets.register import NewView
from relook.checks.records.subjects import Subject, View
from relook.platform.backends import Backend
from relook.platform.inputs import search_form
from relook.platform.records import load, new_id, scan

_FIRST_VIEW = NewView().name


@dataclass(frozen=True)
class Change:
    subject: Subject
    subject_changed: bool
    views: list[View]  # the new and the changed
    moved: bool = False

    @property
    def records(self) -> list[Subject | View]:
        return [self.subject, *self.views] if self.subject_changed else [*self.views]


def change_for(backend: Backend, wanted: Wanted, used_ids: Collection[str]) -> Change:
    if wanted.stored is None:
        subject = Subject(
            id=_id_for(wanted, used_ids),
            name=wanted.name or wanted.tag,
            tag=wanted.tag,
            site=wanted.site,
            created_at=backend.now(),
        )
        return Change(subject, True, list(_views(backend, subject, [], wanted)))
    before = load(backend.store, Subject, Subject.at(wanted.stored.id))
    subject = before.but(name=wanted.name or before.name, tag=wanted.tag, site=wanted.site)
    stored = list(scan(backend.store, View, View.at(subject.id)))
    moved = subject.site != before.site or any(view.site != subject.site for view in stored)
    changed = (subject.name, subject.tag, subject.site) != (before.name, before.tag, before.site)
    return Change(subject, changed, list(_views(backend, subject, stored, wanted)), moved)


def _id_for(wanted: Wanted, used_ids: Collection[str]) -> str:
    """The same in two imports of one file at once, so that the second cannot add the asset again."""
    text = "\n".join(map(search_form, (wanted.site, wanted.tag, "" if wanted.tag else wanted.name)))
    derived = hashlib.sha256(text.encode()).hexdigest()[:16]
    return new_id() if derived in used_ids else derived


def _views(backend: Backend, subject: Subject, stored: list[View], wanted: Wanted) -> Iterator[View]:
    general = wanted.views.get(EVERY_VIEW)
    named = {key: view.name for key, view in wanted.views.items() if key != EVERY_VIEW}
    known, now = {search_form(view.name) for view in stored}, backend.now()  # a retired view is not made again
    names = [name for key, name in named.items() if key not in known] if named or stored else [_FIRST_VIEW]
    for place, name in enumerate(names):
        created_at = now + timedelta(microseconds=place)  # views are shown in this order
        view = View(subject_id=subject.id, id=new_id(), name=name, site=subject.site, created_at=created_at)
        yield _as_wanted(view, general, wanted.views.get(search_form(name)))
    for view in stored:
        changed = _as_wanted(view, general, wanted.views.get(search_form(view.name)))
        if not view.retired and (changed.interval_days, changed.thermal) != (view.interval_days, view.thermal):
            yield changed


def _as_wanted(view: View, *wishes: WantedView | None) -> View:
    for wish in filter(None, wishes):
        thermal = view.thermal if wish.thermal is None else wish.thermal
        view = view.but(interval_days=wish.interval_days or view.interval_days, thermal=thermal)
    return view
