"""Notes on a check, and disputing its verdict."""

from pydantic import Field

from relook.checks.lookup import get_check
from relook.checks.progress import was_decided
from relook.checks.records.checks import Check, Note, Outcome, Status, notes_on
from relook.checks.records.photos import StoredPhoto, read_original
from relook.checks.stages.asking import stop_waiting
from relook.checks.starting import draft_check, request_like, submit
from relook.messages import Message
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.backends.store import Store
from relook.platform.errors import Invalid, TooLate
from relook.platform.i18n import _
from relook.platform.inputs import Reason
from relook.platform.records import Value, derived_id, find, retrying, save
from relook.platform.records.people import Access
from relook.platform.records.tasks import Task
from relook.platform.tasks import Needs, Work, start_task, task

MAX_NOTES = 50  # on one check, whose page shows them all
_ALREADY_DECIDED = Message("A reviewer has decided this, and the first decision stands. Take a new photo.")


class NewNote(Value):
    text: Reason
    disputed: bool = Field(default=False, description="The verdict is wrong: put the photo to a reviewer.")


def add_note(backend: Backend, caller: Caller, check_id: str, new: NewNote) -> None:
    """Adds a note and, for a dispute, puts the photo to a reviewer. The same note sent twice is kept once."""

    def attempt() -> None:
        check = get_check(backend, caller, check_id)
        note_id = derived_id(caller.person.id, new.text, str(new.disputed))
        note = Note(check_id=check.id, id=note_id, text=new.text, person=caller.person.name, at=backend.now())
        if not new.disputed:
            save(backend.store, *unless_saved(backend, note))
        elif refusal := why_not_disputed(check):
            raise refusal
        elif check.status is Status.FINISHED or check.photo_outcome:
            _dispute_finished(backend, caller, check, note)
        else:
            save(backend.store, *unless_saved(backend, note.but(disputed_in=check.id)), unchanged=[check])
            if check.status is Status.AWAITING_SHOT:
                stop_waiting(backend, check, f"{caller.person.name} disputed the verdict")

    retrying(attempt)


def notes_about(store: Store, check: Check) -> list[Note]:
    """A check's notes, oldest first, with those on the check that it disputes, retries or is the second shot of."""
    earlier_id = check.disputes or check.retry_of or check.second_to
    earlier = find(store, Check, Check.at(earlier_id)) if earlier_id else None
    inherited = notes_about(store, earlier) if earlier else []
    by_id = {note.id: note for note in (*inherited, *notes_on(store, check.id))}
    return sorted(by_id.values(), key=lambda note: note.at)


def why_not_disputed(check: Check) -> Invalid | TooLate | None:
    """The error that a dispute of this check would get, or None if it can be disputed."""
    if check.proof:
        return Invalid("A job's photo is put to a reviewer from the job's page.")
    reviews_the_photo = not check.photo_outcome  # and not its readings alone
    if was_decided(check) and reviews_the_photo:
        return TooLate(_ALREADY_DECIDED)
    if check.status is Status.IN_REVIEW and reviews_the_photo:
        return None
    if check.status is Status.RUNNING or check.verdict is None or not check.view_id:
        return Invalid("There is no verdict on a view here to dispute.")
    if check.outcome is Outcome.FOLLOWED_UP:
        return Invalid("The second shot carries the verdict. Dispute that one.")
    if check.photos_expired:
        return TooLate("Its photo was deleted. Take a new one.")
    return None


def _dispute_finished(backend: Backend, caller: Caller, check: Check, note: Note) -> None:
    """Starts a new check of the same photo, which goes to a reviewer. The finished check's trace is sealed."""
    linked_id = derived_id("dispute", check.id)
    linked = find(backend.store, Check, Check.at(linked_id))
    if linked and was_decided(linked):
        raise TooLate(_ALREADY_DECIDED)
    assert check.evidence
    photo = read_original(backend.blobs, check.evidence)
    note = note.but(disputed_in=linked_id)
    notes = [*unless_saved(backend, note), *unless_saved(backend, note.but(check_id=linked_id))]
    if linked:
        save(backend.store, *notes, unchanged=[linked])
    else:
        request = request_like(check).but(second_to=None)
        linked = draft_check(backend, caller, request, linked_id).but(
            disputes=check.id, old_photo=check.old_photo, undated=check.undated
        )
        save(backend.store, linked, *notes)
    if not linked.events:
        submit(backend, linked, photo)


def unless_saved(backend: Backend, note: Note) -> list[Note]:
    """The note as a list of records to save, which is empty if its check has it already."""
    present = notes_on(backend.store, note.check_id)
    if any(each.id == note.id for each in present):
        return []
    if len(present) >= MAX_NOTES:
        raise Invalid(Message("A check takes at most {most} notes.", most=MAX_NOTES))
    return [note]


def start_unblurring(backend: Backend, caller: Caller, check_id: str) -> Task:
    """Starts the task that gives the photo unblurred. A note is saved first, so nobody sees a face unrecorded."""
    _photo_of(backend, caller, check_id)
    add_note(backend, caller, check_id, NewNote(text=_("Asked for this photo without blurring.")))
    return start_task(backend, caller, unblur, check_id)


@task(Needs.VISION)
def unblur(work: Work, check_id: str) -> str:
    """Attaches the unblurred photo to the task. It is made from the working copy, so it has no metadata."""
    from relook.checks.photo_library import PhotoLibrary
    from relook.photos import encode_jpeg

    photo = PhotoLibrary(work.backend.blobs).photo(_photo_of(work.backend, work.caller, check_id))
    work.attach(f"unblurred {check_id}.jpg", encode_jpeg(photo.working))
    return check_id


def _photo_of(backend: Backend, caller: Caller, check_id: str) -> StoredPhoto:
    caller.require(Access.REVIEW)
    check = get_check(backend, caller, check_id)
    if check.evidence is None or check.photos_expired:
        raise Invalid("This check has no photo to show.")
    return check.evidence
