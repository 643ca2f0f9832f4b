"""Adding references to a part type, and calibrating it. Both are long work that needs vision."""

from typing import TYPE_CHECKING

from pydantic import Field

from relook.checks.records.baselines import MAX_REFERENCES
from relook.messages import Message
from relook.parts.part_types import PartType, Sha256, get_part_type, next_setup
from relook.parts.records.part_types import Calibrated, Calibration, Reference, picture_key
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.backends.blobs import MissingBlob
from relook.platform.errors import Invalid, UnreadablePhoto
from relook.platform.limits import MAX_BYTES
from relook.platform.records import Value, find, retrying, save
from relook.platform.records.people import Access
from relook.platform.records.tasks import Task
from relook.platform.tasks import Needs, Work, start_task, task

if TYPE_CHECKING:
    from relook.parts.station.recipe import Recipe


class NewReferences(Value):
    pictures: tuple[Sha256, ...] = Field(
        default=(), max_length=MAX_REFERENCES, description="Sent before. With none, the task waits for one photo."
    )


class _Adding(NewReferences):
    subject_id: str


def start_adding(backend: Backend, caller: Caller, subject_id: str, new: NewReferences) -> Task:
    caller.require(Access.ADMIN)
    _ensure_room(len(get_part_type(backend, caller, subject_id).setup.references) + (len(new.pictures) or 1))
    order = _Adding(subject_id=subject_id, pictures=new.pictures)
    return start_task(backend, caller, add_references, order, upload=0 if new.pictures else MAX_BYTES)


def start_calibrating(backend: Backend, caller: Caller, subject_id: str) -> Task:
    caller.require(Access.REVIEW)
    ensure_references(get_part_type(backend, caller, subject_id))
    return start_task(backend, caller, calibrate, subject_id)


def calibration_for(backend: Backend, part_type: PartType) -> Calibration | None:
    """None until the present revision has been calibrated."""
    kept = find(backend.store, Calibrated, Calibrated.at(part_type.subject.id))
    return kept.calibration if kept and kept.revision == part_type.revision else None


def ensure_references(part_type: PartType) -> None:
    if not part_type.setup.references:
        raise Invalid("The part type has no references yet. Add a picture of a good part first.")


@task(Needs.VISION)
def add_references(work: Work, order: _Adding) -> Calibration:
    from relook.parts.station.recipe import packed, unpacked

    backend, subject_id = work.backend, order.subject_id
    work.caller.require(Access.ADMIN)
    get_part_type(backend, work.caller, subject_id)
    try:
        pictures = [backend.blobs.get(picture_key(subject_id, name)).data for name in order.pictures]
        added = [reference_from(backend, subject_id, data) for data in pictures or [packed(unpacked(work.input()))]]
    except MissingBlob:
        raise Invalid("A picture has not arrived. Send it first.") from None
    except UnreadablePhoto as error:
        raise Invalid(str(error)) from None

    def attempt() -> Calibration:
        part_type = get_part_type(backend, work.caller, subject_id)
        old = part_type.setup
        had = {each.sha256 for each in old.references}
        references = (*old.references, *(each for each in dict.fromkeys(added) if each.sha256 not in had))
        _ensure_room(len(references))
        setup = next_setup(backend, work.caller, old, references=references)
        record = calibrated(backend, PartType(part_type.subject, setup))
        save(backend.store, setup, record, unchanged=[part_type.subject])
        return record.calibration

    return retrying(attempt)


@task(Needs.VISION)
def calibrate(work: Work, subject_id: str) -> Calibration:
    def attempt() -> Calibration:
        part_type = get_part_type(work.backend, work.caller, subject_id)
        ensure_references(part_type)
        save(work.backend.store, record := calibrated(work.backend, part_type), unchanged=[part_type.subject])
        return record.calibration

    return retrying(attempt)


def reference_from(backend: Backend, subject_id: str, jpeg: bytes, variant_of: str = "") -> Reference:
    from relook.parts.station.recipe import sha256_of, unpacked
    from relook.photos import encode_jpeg
    from relook.photos.faces import blur_faces

    shown = encode_jpeg(blur_faces(unpacked(jpeg)))
    for data in (jpeg, shown):
        if not backend.blobs.exists(key := picture_key(subject_id, sha256_of(data))):
            backend.blobs.put(key, data)
    return Reference(sha256=sha256_of(jpeg), shown=sha256_of(shown), variant_of=variant_of)


def calibrated(backend: Backend, part_type: PartType, recipe: "Recipe | None" = None) -> Calibrated:
    """The record to save."""
    from relook.parts.station.calibration import calibration_of
    from relook.parts.station.history import recipe_of

    subject = part_type.subject
    old = find(backend.store, Calibrated, Calibrated.at(subject.id))
    try:
        found = calibration_of(recipe or recipe_of(backend.blobs, part_type.setup, subject.policy))
    except UnreadablePhoto as error:
        raise Invalid(str(error)) from None
    if old:
        return old.but(revision=part_type.revision, calibration=found)
    return Calibrated(subject_id=subject.id, revision=part_type.revision, calibration=found)


def _ensure_room(references: int) -> None:
    if references > MAX_REFERENCES:
        raise Invalid(Message("A part type has at most {most} references. Drop one first.", most=MAX_REFERENCES))
