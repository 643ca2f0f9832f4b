"""Adding good parts and known defects to a part type, and calibrating it. All are tasks that need vision."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from pydantic import Field, StringConstraints

from relook.messages import Message
from relook.parts.part_types import PartType, Sha256, get_part_type, next_setup, store_picture
from relook.parts.records.part_types import (
    MAX_GOOD_PARTS,
    MAX_KNOWN_DEFECTS,
    Calibrated,
    Calibration,
    KnownDefect,
    Reference,
    Setup,
    picture_key,
)
from relook.parts.records.results import RESULT_ID_PATTERN
from relook.parts.results import get_part_records
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.backends.blobs import MissingBlob
from relook.platform.errors import Invalid, NotFound, UnreadablePhoto
from relook.platform.limits import MAX_BYTES
from relook.platform.records import Value, find, retrying, save
from relook.platform.records.people import Access
from relook.platform.records.tasks import Task
from relook.platform.tasks import Needs, Work, start_task, task

if TYPE_CHECKING:
    from relook.parts.station.recipe import Recipe

ResultId = Annotated[str, StringConstraints(pattern=RESULT_ID_PATTERN)]


class NewReferences(Value):
    pictures: tuple[Sha256, ...] = Field(
        default=(), max_length=MAX_GOOD_PARTS, description="Sent before. With none, the task waits for one photo."
    )
    calibrate: bool = Field(default=True, description="False saves the time of learning while more are to follow.")


class NewDefects(NewReferences):
    result_id: ResultId | None = Field(default=None, description="The result in which a station passed the part.")


class _Order(NewDefects):
    subject_id: str


def start_adding_references(backend: Backend, caller: Caller, subject_id: str, new: NewReferences) -> Task:
    caller.require(Access.ADMIN)
    setup = get_part_type(backend, caller, subject_id).setup
    ensure_room(references=len(setup.references) + (len(new.pictures) or 1))
    order = _Order(subject_id=subject_id, **dict(new))
    return start_task(backend, caller, add_references, order, upload=0 if new.pictures else MAX_BYTES)


def start_adding_defects(backend: Backend, caller: Caller, subject_id: str, new: NewDefects) -> Task:
    caller.require(Access.REVIEW)
    setup = get_part_type(backend, caller, subject_id).setup
    ensure_room(defects=len(setup.known_defects) + (len(new.pictures) or 1))
    if new.result_id and get_part_records(backend, caller, new.result_id).subject.id != subject_id:
        raise NotFound("There is no such result.")
    order = _Order(subject_id=subject_id, **dict(new))
    return start_task(backend, caller, add_defects, order, upload=0 if new.pictures else MAX_BYTES)


def start_calibrating(backend: Backend, caller: Caller, subject_id: str) -> Task:
    caller.require(Access.REVIEW)
    ensure_references(get_part_type(backend, caller, subject_id))
    return start_task(backend, caller, calibrate, subject_id)


def calibration_for(backend: Backend, part_type: PartType) -> Calibration | None:
    """The calibration of the present revision. None until there is one."""
    kept = find(backend.store, Calibrated, Calibrated.at(part_type.subject.id))
    is_current = kept and kept.revision == part_type.revision and kept.calibration.limit is not None
    return kept.calibration if kept and is_current else None


def ensure_references(part_type: PartType) -> None:
    if not part_type.setup.references:
        raise Invalid("The part type has no references yet. Add a picture of a good part first.")


def ensure_room(*, references: int = 0, defects: int = 0) -> None:
    if references > MAX_GOOD_PARTS:
        raise Invalid(Message("A part type has at most {most} references. Drop one first.", most=MAX_GOOD_PARTS))
    if defects > MAX_KNOWN_DEFECTS:
        raise Invalid(Message("A part type has at most {most} known defects. Drop one first.", most=MAX_KNOWN_DEFECTS))


@task(Needs.VISION)
def add_references(work: Work, order: _Order) -> Calibration | None:
    work.caller.require(Access.ADMIN)
    added = [Reference(sha256=sha256, shown=shown) for sha256, shown in _received_pictures(work, order)]
    return _add_to_setup(work, order, references=added)


@task(Needs.VISION)
def add_defects(work: Work, order: _Order) -> Calibration | None:
    work.caller.require(Access.REVIEW)
    pictures = _received_pictures(work, order)
    added = [KnownDefect(sha256=sha256, shown=shown, result_id=order.result_id or "") for sha256, shown in pictures]
    return _add_to_setup(work, order, defects=added)


@task(Needs.VISION)
def calibrate(work: Work, subject_id: str) -> Calibration:
    def attempt() -> Calibration:
        part_type = get_part_type(work.backend, work.caller, subject_id)
        ensure_references(part_type)
        record = calibration_record(work.backend, part_type)
        save(work.backend.store, record, unchanged=[part_type.subject])
        return record.calibration

    return retrying(attempt)


def store_upload(work: Work, subject_id: str) -> str:
    """Stores the task's uploaded photo at the camera's resolution and without metadata, and returns its SHA-256."""
    from relook.parts.station.recipe import lossless_picture

    try:
        return store_picture(work.backend, subject_id, lossless_picture(work.input()))
    except UnreadablePhoto as error:
        raise Invalid(str(error)) from None


def store_shown_copy(backend: Backend, subject_id: str, sha256: str) -> str:
    """Stores a small copy of a stored picture with faces blurred, and returns the copy's SHA-256."""
    from relook.engine.parts import is_blank
    from relook.photos import encode_jpeg, open_photo
    from relook.photos.faces import blur_faces

    try:
        photo = open_photo(backend.blobs.get(picture_key(subject_id, sha256)).data)
    except MissingBlob:
        raise Invalid("A picture has not arrived. Send it first.") from None
    except UnreadablePhoto as error:
        raise Invalid(str(error)) from None
    if is_blank(photo):
        raise Invalid("The picture is blank or too dark. Take it again.")
    return store_picture(backend, subject_id, encode_jpeg(blur_faces(photo.working)))


def calibration_record(backend: Backend, part_type: PartType, recipe: "Recipe | None" = None) -> Calibrated:
    """The record to save for this revision. Without a recipe, the part type is learnt first."""
    from relook.parts.station.calibration import calibration_of
    from relook.parts.station.history import stored_recipe

    subject = part_type.subject
    try:
        calibration = calibration_of(recipe or stored_recipe(backend.blobs, part_type.setup, subject.policy))
    except UnreadablePhoto as error:
        raise Invalid(str(error)) from None
    if old := find(backend.store, Calibrated, Calibrated.at(subject.id)):
        return old.but(revision=part_type.revision, calibration=calibration)
    return Calibrated(subject_id=subject.id, revision=part_type.revision, calibration=calibration)


def _received_pictures(work: Work, order: _Order) -> list[tuple[str, str]]:
    """The SHA-256 of each picture that the order names or uploads, with that of its copy for pages."""
    get_part_type(work.backend, work.caller, order.subject_id)
    names, pictures = list(dict.fromkeys(order.pictures)) or [store_upload(work, order.subject_id)], []
    for done, sha256 in enumerate(names):
        work.progress(done, len(names))
        pictures.append((sha256, store_shown_copy(work.backend, order.subject_id, sha256)))
    return pictures


def _add_to_setup(
    work: Work, order: _Order, references: Sequence[Reference] = (), defects: Sequence[KnownDefect] = ()
) -> Calibration | None:
    """Saves the next setup, and returns its calibration if the order asks for one."""
    backend = work.backend

    def attempt() -> Calibration | None:
        part_type = get_part_type(backend, work.caller, order.subject_id)
        old = part_type.setup
        good, bad = {each.sha256 for each in old.references}, {each.sha256 for each in old.known_defects}
        setup = next_setup(
            backend,
            work.caller,
            old,
            references=(*old.references, *(each for each in references if each.sha256 not in good)),
            known_defects=(*old.known_defects, *(each for each in defects if each.sha256 not in bad)),
        )
        ensure_consistent(setup)
        if not (order.calibrate and setup.references):
            save(backend.store, setup, unchanged=[part_type.subject])
            return None
        record = calibration_record(backend, PartType(part_type.subject, setup))
        save(backend.store, setup, record, unchanged=[part_type.subject])
        return record.calibration

    return retrying(attempt)


def ensure_consistent(setup: Setup) -> None:
    """Refuses a setup with too many pictures, or with one picture as both good and bad."""
    ensure_room(references=len(setup.references), defects=len(setup.known_defects))
    if {each.sha256 for each in setup.references} & {each.sha256 for each in setup.known_defects}:
        raise Invalid("One picture cannot be both a good part and a known defect. Drop it from the other list first.")
