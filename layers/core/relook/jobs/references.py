"""A template's reference photo: taking one in, and asking a vision worker to carry its places onto a job's photo."""

import hashlib

from relook.checks.records.photos import StoredPhoto
from relook.checks.records.proofs import Reference
from relook.jobs.templates import require_editor
from relook.messages import Message
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.errors import Invalid, NotFound, UnreadablePhoto
from relook.platform.limits import MAX_BYTES
from relook.platform.records import Value
from relook.platform.records.people import Access
from relook.platform.records.tasks import Task
from relook.platform.tasks import Needs, Work, start_task, task, vision_call
from relook.zones import Zone


def begin_reference_photo(backend: Backend, caller: Caller) -> Task:
    require_editor(caller)
    return start_task(backend, caller, store_reference_photo, None, upload=MAX_BYTES)


@task(Needs.VISION)
def store_reference_photo(work: Work, _order: None) -> Reference:
    """Stores the uploaded photo at working size, with its faces blurred. Returns it as a reference with no places."""
    from relook import engine
    from relook.jobs.verify_step import why_unfit
    from relook.photos import encode_jpeg, open_shots
    from relook.photos.faces import blur_faces
    from relook.policy import Policy
    from relook.policy.ledger import Ledger

    require_editor(work.caller)
    try:
        photo = open_shots(work.input())[0]
    except UnreadablePhoto as cause:
        raise Invalid(Message("Send the photo again. It could not be read: {cause}", cause=Message.of(cause))) from None
    if refusal := why_unfit(engine.prepare(photo), engine.Settings(zones=(), policy=Policy()), Ledger()):
        raise Invalid(refusal.instruction)
    jpeg = encode_jpeg(blur_faces(photo.working))
    reference = Reference(photo=hashlib.sha256(jpeg).hexdigest()[:32])
    work.backend.blobs.put(reference.picture_key, jpeg)
    return reference


def picture_key_of(backend: Backend, caller: Caller, photo: str) -> str:
    caller.require(Access.CAPTURE)
    if not backend.blobs.exists(key := Reference(photo=photo).picture_key):
        raise NotFound("There is no such reference photo.")
    return key


class PlacesToCarry(Value):
    reference: Reference
    photo: StoredPhoto


@vision_call
def places_on_photo(backend: Backend, order: PlacesToCarry) -> tuple[Zone, ...]:
    """The reference's places on a photo that the job has already, for a job that changes to this template."""
    from relook import engine
    from relook.checks.photo_library import PhotoLibrary
    from relook.jobs.carrying import carry_places
    from relook.policy import Policy
    from relook.policy.ledger import Ledger

    photo, settings = PhotoLibrary(backend.blobs).photo(order.photo), engine.Settings(zones=(), policy=Policy())
    return carry_places(backend.blobs, order.reference, photo, settings, Ledger())
