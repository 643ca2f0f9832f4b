"""Part types: making them, reading them, and changing their zones, scale and thresholds."""

import hashlib
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, StringConstraints

from relook.checks.lookup import get_subject
from relook.checks.records.subjects import PolicyOverrides, Subject, SubjectEntry, SubjectList, Use
from relook.parts.records.part_types import MAX_PICTURE_BYTES, Setup, picture_key
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.errors import Invalid, NotFound, TooLarge, TooLate
from relook.platform.inputs import Name, Site, search_form
from relook.platform.paging import Window, at_site, list_page
from relook.platform.records import ListPage, Value, load, new_id, retrying, save, scan
from relook.platform.records.people import Access
from relook.platform.sites import site_to_save
from relook.zones import MAX_ZONES, Zone

SHA256_PATTERN = r"^[0-9a-f]{64}$"

Sha256 = Annotated[str, StringConstraints(pattern=SHA256_PATTERN)]
Zones = Annotated[tuple[Zone, ...], Field(max_length=MAX_ZONES)]
ViewWidth = Annotated[float, Field(gt=0, le=100_000, description="How many millimetres the picture spans across.")]


@dataclass(frozen=True)
class PartType:
    subject: Subject
    setup: Setup

    @property
    def revision(self) -> str:
        return self.setup.revision(self.subject.policy)


class NewPartType(Value):
    name: Name
    site: Site = ""
    zones: Zones = ()
    view_width_mm: ViewWidth | None = None
    policy: PolicyOverrides = Field(default_factory=dict)


class PartTypeChanges(Value):
    """What is left out stays as it is. A `view_width_mm` of null removes the scale."""

    zones: Zones | None = None
    view_width_mm: ViewWidth | None = None
    policy: PolicyOverrides | None = None
    without_reference: Sha256 | None = Field(default=None, description="A reference to drop.")
    on_revision: str | None = Field(default=None, description="Refuse unless this is still the revision.")


def create_part_type(backend: Backend, caller: Caller, new: NewPartType) -> PartType:
    caller.require(Access.ADMIN)
    site = site_to_save(backend.store, caller, new.site)
    if any(other.subject.site == site for other in list_part_types(backend, caller, Window(), new.name).items):
        raise TooLate("A part type of that name exists already. Stations find a part type by its name.", field="name")
    subject = Subject(id=new_id(), name=new.name, use=Use.PART, site=site, policy=new.policy, created_at=backend.now())
    first = next_setup(backend, caller, Setup(subject_id=subject.id), zones=new.zones, view_width_mm=new.view_width_mm)
    save(backend.store, subject, first)
    return PartType(subject, first)


def get_part_type(backend: Backend, caller: Caller, subject_id: str) -> PartType:
    subject = get_subject(backend, caller, subject_id)
    if subject.use is not Use.PART:
        raise NotFound("There is no such part type.")
    return with_setup(backend, subject)


def with_setup(backend: Backend, subject: Subject) -> PartType:
    newest_first = scan(backend.store, Setup, Setup.all(subject.id), reverse=True)
    return PartType(subject, next(newest_first, Setup(subject_id=subject.id)))


def list_part_types(backend: Backend, caller: Caller, window: Window, name: str = "") -> ListPage[PartType]:
    caller.require(Access.CAPTURE)
    page = list_page(
        backend,
        SubjectEntry,
        SubjectEntry.all(SubjectList.PART),
        window,
        lambda entry: not name or search_form(entry.name) == search_form(name),
        holding=at_site(caller.person.site),
    )
    subjects = [load(backend.store, Subject, Subject.at(entry.id)) for entry in page.items]
    return ListPage([with_setup(backend, subject) for subject in subjects], page.cursor)


def change_part_type(backend: Backend, caller: Caller, subject_id: str, changes: PartTypeChanges) -> PartType:
    caller.require(Access.ADMIN)

    def attempt() -> PartType:
        part_type = get_part_type(backend, caller, subject_id)
        if changes.on_revision not in (None, part_type.revision):
            raise TooLate("The part type has changed since you opened it. Look at it again.")
        subject, old = part_type.subject, part_type.setup
        setup = next_setup(
            backend,
            caller,
            old,
            references=tuple(each for each in old.references if each.sha256 != changes.without_reference),
            zones=old.zones if changes.zones is None else changes.zones,
            view_width_mm=changes.view_width_mm if "view_width_mm" in changes.model_fields_set else old.view_width_mm,
        )
        if changes.without_reference:
            _ensure_may_drop(old, setup)
        subject = subject.but(policy=subject.policy if changes.policy is None else changes.policy)
        save(backend.store, subject, setup)
        return PartType(subject, setup)

    return retrying(attempt)


def next_setup(backend: Backend, caller: Caller, old: Setup, **changes: object) -> Setup:
    """Saving it fails if someone else has superseded `old` meanwhile."""
    made = {"number": old.number + 1, "person": caller.person.name, "created_at": backend.now()}
    return Setup(**(dict(old) | made | changes))


def keep_picture(backend: Backend, caller: Caller, subject_id: str, sha256: str, data: bytes) -> None:
    get_part_type(backend, caller, subject_id)
    if len(data) > MAX_PICTURE_BYTES:
        raise TooLarge("A station's picture holds at most 1 MB.")
    if not data.startswith(b"\xff\xd8") or hashlib.sha256(data).hexdigest() != sha256:
        raise Invalid("The picture must be a JPEG whose SHA-256 is its name.")
    if not backend.blobs.exists(key := picture_key(subject_id, sha256)):
        backend.blobs.put(key, data)


def _ensure_may_drop(old: Setup, new: Setup) -> None:
    if new.references == old.references:
        raise NotFound("There is no such reference.")
    if new.zones and new.references[:1] != old.references[:1]:
        raise Invalid("The zones are drawn on the first reference. Remove them before you drop it.")
