"""Part types: making, reading and changing them, and storing their pictures."""

import hashlib
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Annotated

from pydantic import Field, StringConstraints

from relook.checks.lookup import get_subject
from relook.checks.records.subjects import PolicyOverrides, Subject, SubjectEntry, SubjectList, Use
from relook.parts.records.part_types import MAX_DIRECT_PICTURE_BYTES, Setup, picture_key, with_limit
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.errors import Invalid, NotFound, TooLarge, TooLate
from relook.platform.inputs import Name, SiteName, search_form
from relook.platform.limits import MAX_BYTES
from relook.platform.paging import Window, at_site, list_page
from relook.platform.records import ListPage, Value, load, new_id, parse_item, retrying, save
from relook.platform.records.people import Access
from relook.platform.records.tasks import Task
from relook.platform.sites import site_to_save
from relook.platform.tasks import Needs, Work, start_task, task
from relook.zones import MAX_ZONES, Zone

SHA256_PATTERN = r"^[0-9a-f]{64}$"
_MAX_PICTURES_IN_A_PAGE = 1000  # each has two signed addresses, and a Lambda answers with 6 MB at most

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
    site: SiteName = ""
    zones: Zones = ()
    view_width_mm: ViewWidth | None = None
    policy: PolicyOverrides = Field(default_factory=dict)


class PartTypeChanges(Value):
    """What is left out stays as it is. A `view_width_mm` of null removes the scale."""

    zones: Zones | None = None
    view_width_mm: ViewWidth | None = None
    policy: PolicyOverrides | None = None
    limit: float | None = Field(
        default=None, ge=0.01, le=1000, description="The highest score that passes. The reject limit moves with it."
    )
    without_defect: Sha256 | None = Field(default=None, description="A known defect to drop.")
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
    """The subject with its latest setup."""
    under = Setup.all(subject.id)
    newest = backend.store.list(under.partition, under.sort, cursor=None, limit=1, reverse=True).items
    return PartType(subject, parse_item(Setup, newest[0]) if newest else Setup(subject_id=subject.id))


def list_part_types(backend: Backend, caller: Caller, window: Window, name: str = "") -> ListPage[PartType]:
    """Part types by name. A page ends early if they have very many pictures."""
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
    part_types = [with_setup(backend, subject) for subject in subjects]
    pictures = accumulate(len(each.setup.references) + len(each.setup.known_defects) for each in part_types)
    fitting = sum(count <= _MAX_PICTURES_IN_A_PAGE for count in pictures)
    if fitting < len(part_types):
        return list_part_types(backend, caller, replace(window, limit=fitting), name)
    return ListPage(part_types, page.cursor)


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
            known_defects=tuple(each for each in old.known_defects if each.sha256 != changes.without_defect),
            zones=old.zones if changes.zones is None else changes.zones,
            view_width_mm=changes.view_width_mm if "view_width_mm" in changes.model_fields_set else old.view_width_mm,
        )
        if changes.without_reference:
            _ensure_may_drop(old, setup)
        if changes.without_defect and setup.known_defects == old.known_defects:
            raise NotFound("There is no such known defect.")
        policy = subject.policy if changes.policy is None else changes.policy
        subject = subject.but(policy=policy if changes.limit is None else with_limit(policy, changes.limit))
        save(backend.store, subject, setup)
        return PartType(subject, setup)

    return retrying(attempt)


def next_setup(backend: Backend, caller: Caller, old: Setup, **changes: object) -> Setup:
    """The setup that follows `old`. Saving it fails if someone else has superseded `old` meanwhile."""
    made = {"number": old.number + 1, "person": caller.person.name, "created_at": backend.now()}
    return Setup(**(dict(old) | made | changes))


def keep_picture(backend: Backend, caller: Caller, subject_id: str, sha256: str, picture: bytes) -> None:
    """Stores a picture that fits one request."""
    get_part_type(backend, caller, subject_id)
    if len(picture) > MAX_DIRECT_PICTURE_BYTES:
        raise TooLarge("A station's picture holds at most 1 MB.")
    _ensure_named(picture, sha256)
    store_picture(backend, subject_id, picture)


class _Upload(Value):
    subject_id: str
    sha256: str


def start_picture_upload(backend: Backend, caller: Caller, subject_id: str, sha256: str) -> Task:
    """A task that waits for a picture of any size. Asking again within the hour gives the same task."""
    get_part_type(backend, caller, subject_id)
    once = f"{subject_id} {sha256} {backend.now():%Y-%m-%d %H}"
    order = _Upload(subject_id=subject_id, sha256=sha256)
    return start_task(backend, caller, keep_upload, order, upload=MAX_BYTES, once=once)


@task(Needs.VISION)  # on AWS, the only worker that may write a part's pictures
def keep_upload(work: Work, order: _Upload) -> None:
    get_part_type(work.backend, work.caller, order.subject_id)
    _ensure_named(picture := work.input(), order.sha256)
    store_picture(work.backend, order.subject_id, picture)


def store_picture(backend: Backend, subject_id: str, picture: bytes) -> str:
    """Stores a picture unless it is there already, and returns its SHA-256."""
    sha256 = hashlib.sha256(picture).hexdigest()
    if not backend.blobs.exists(key := picture_key(subject_id, sha256)):
        backend.blobs.put(key, picture)
    return sha256


def _ensure_named(picture: bytes, sha256: str) -> None:
    if not picture.startswith((b"\xff\xd8", b"\x89PNG")) or hashlib.sha256(picture).hexdigest() != sha256:
        raise Invalid("The picture must be a JPEG or a PNG whose SHA-256 is its name.")


def _ensure_may_drop(old: Setup, new: Setup) -> None:
    if new.references == old.references:
        raise NotFound("There is no such reference.")
    if new.zones and new.references[:1] != old.references[:1]:
        raise Invalid("The zones are drawn on the first reference. Remove them before you drop it.")
