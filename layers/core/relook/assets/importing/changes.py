"""The records to save so that one asset is as the file has it. Nothing is ever removed or emptied."""

import hashlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import timedelta

from relook.assets.fields import fit_fields
from relook.assets.importing.matching import EVERY_VIEW, ListedAsset, ListedView
from relook.assets.importing.tables import FieldCell
from relook.assets.moving import new_move
from relook.assets.register import NewView
from relook.checks.records.subjects import Move, Subject, View
from relook.platform.backends import Backend
from relook.platform.inputs import search_form
from relook.platform.records import Record, load, new_id, scan

_FIRST_VIEW = NewView().name


@dataclass(frozen=True)
class Change:
    subject: Subject
    subject_changed: bool
    views: list[View]  # the new and the changed
    not_kept: list[FieldCell]
    move: Move | None = None

    @property
    def subject_records(self) -> list[Record]:
        """The subject and its move, which must be saved together. Empty if it stays as it is."""
        if self.move:
            return [self.subject, self.move]
        return [self.subject] if self.subject_changed else []


def change_for(backend: Backend, asset: ListedAsset, used_ids: Collection[str]) -> Change:
    """What to save so that one asset is as the file lists it."""
    if asset.stored is None:
        subject = Subject(
            id=_id_for(asset, used_ids),
            name=asset.name or asset.tag,
            tag=asset.tag,
            site=asset.site,
            created_at=backend.now(),
        )
        subject, not_kept = _with_fields(subject, asset)
        return Change(subject, True, list(_views(backend, subject, [], asset)), not_kept)
    before = load(backend.store, Subject, Subject.at(asset.stored.id))
    subject = before.but(name=asset.name or before.name, tag=asset.tag, site=asset.site)
    subject, not_kept = _with_fields(subject, asset)
    stored = list(scan(backend.store, View, View.at(subject.id)))
    moved = subject.site != before.site or any(view.site != subject.site for view in stored)
    move = new_move(backend.store, subject.id) if moved else None
    return Change(subject, dict(subject) != dict(before), list(_views(backend, subject, stored, asset)), not_kept, move)


def _with_fields(subject: Subject, asset: ListedAsset) -> tuple[Subject, list[FieldCell]]:
    """The subject with the file's fields, and the cells that are not kept."""
    fields, refused = fit_fields(subject.fields, {name: cell.value for name, cell in asset.fields.items()})
    cells = {search_form(name): cell for name, cell in asset.fields.items()} if refused else {}
    no_room = (cells[search_form(name)]._replace(fault=why) for name, why in refused.items())
    return subject.but(fields=fields), [*asset.not_kept, *no_room]


def _id_for(asset: ListedAsset, used_ids: Collection[str]) -> str:
    """A new asset's id. Two imports of one file at once derive the same, so the second cannot add it again."""
    text = "\n".join((asset.site, search_form(asset.tag), "" if asset.tag else search_form(asset.name)))
    derived = hashlib.sha256(text.encode()).hexdigest()[:16]
    return new_id() if derived in used_ids else derived


def _views(backend: Backend, subject: Subject, stored: list[View], asset: ListedAsset) -> Iterator[View]:
    """The views to add, and the stored ones that change."""
    general = asset.views.get(EVERY_VIEW)
    named = {key: view.name for key, view in asset.views.items() if key != EVERY_VIEW}
    known, now = {search_form(view.name) for view in stored}, backend.now()  # a retired view is not made again
    names = [name for key, name in named.items() if key not in known] if named or stored else [_FIRST_VIEW]
    for position, name in enumerate(names):
        created_at = now + timedelta(microseconds=position)  # views are shown in this order
        view = View(subject_id=subject.id, id=new_id(), name=name, site=subject.site, created_at=created_at)
        yield _as_listed(view, general, asset.views.get(search_form(name)))
    for view in stored:
        changed = _as_listed(view, general, asset.views.get(search_form(view.name)))
        if not view.retired and (changed.interval_days, changed.thermal) != (view.interval_days, view.thermal):
            yield changed


def _as_listed(view: View, *listed: ListedView | None) -> View:
    for each in filter(None, listed):
        thermal = view.thermal if each.thermal is None else each.thermal
        view = view.but(interval_days=each.interval_days or view.interval_days, thermal=thermal)
    return view
