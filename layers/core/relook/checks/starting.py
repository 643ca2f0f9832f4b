"""Starting a check, retrying it, and listing past checks."""

from datetime import UTC, date, datetime, timedelta
from typing import Annotated

from pydantic import AwareDatetime, Field

from relook.checks.lookup import get_check, get_subject, get_view, view_if_any, views_in_use
from relook.checks.progress import STUCK_AFTER
from relook.checks.readings import with_answers
from relook.checks.records.checks import Check, CheckEntry, LogEntry, Status, newest_checks
from relook.checks.records.photos import upload_key
from relook.checks.records.questions import ReadingValue
from relook.checks.records.traces import Trace
from relook.checks.rules import rules_of_use
from relook.checks.stages.asking import stop_waiting
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.backends.blobs import UploadForm
from relook.platform.errors import Forbidden, Invalid, TooLate
from relook.platform.inputs import Id, RequestId
from relook.platform.limits import MAX_BYTES
from relook.platform.paging import Window, list_page, paged_from, sort_key_in
from relook.platform.records import ListPage, Value, derived_id, find, new_id, retrying, save
from relook.platform.records.people import Access

FORM_LIFE = timedelta(hours=1)

CaptureTime = Annotated[AwareDatetime, Field(ge=datetime(1900, 1, 1, tzinfo=UTC))]


class NewCheck(Value):
    """What a photo is of, and what it is for."""

    subject_id: Id | None = Field(default=None, description="Left out, the subject is found by label or picture.")
    view_id: Id | None = Field(default=None, description="Needed only where the subject has several views.")
    request_id: RequestId | None = Field(default=None, description="Sent again, it gives the same check.")
    captured_at: CaptureTime | None = Field(default=None, description="When the photo was taken; now by default.")
    scanned: bool = Field(default=False, description="The subject's id came from its label.")
    second_to: Id | None = Field(default=None, description="The check that asked for this second shot.")
    as_baseline: bool = Field(default=False, description="Replace the view's baseline and anchor. Needs review.")
    retake: bool = Field(
        default=False,
        description="Replace a provisional baseline that has no zones. "
        "A photo that shows a change, or that comes after the baseline was accepted, is checked like any other.",
    )
    closes: Id | None = Field(default=None, description="The finding that the photo shows repaired. Needs review.")
    review_first: bool = Field(default=False, description="With `closes`: open a review even if it looks repaired.")
    readings: dict[Id, ReadingValue] | None = Field(
        default=None,
        description="The answers to the view's questions, by their ids. A number may be text, with a decimal comma. "
        "Left out of a second shot or a retake, they are the first photo's.",
    )
    questions_version: int | None = Field(default=None, description="Of the questions that were answered.")


class ViewChoice(Value):
    """The view that an unrecognised photo shows."""

    subject_id: Id
    view_id: Id


def begin_check(backend: Backend, caller: Caller, new: NewCheck) -> tuple[Check, UploadForm | None]:
    """Saves a new check, and returns it with the form for uploading its photo. The form is None once that has come."""
    caller.require(Access.CAPTURE)
    check_id = derived_id(caller.person.id, new.request_id) if new.request_id else new_id()

    def attempt() -> tuple[Check, UploadForm | None]:
        if new.request_id and find(backend.store, Check, Check.at(check_id)):
            return sign_again(backend, caller, check_id)
        check = draft_check(backend, caller, new, check_id)
        save(backend.store, check)
        return check, _upload_form(backend, check)

    return retrying(attempt)


def sign_again(backend: Backend, caller: Caller, check_id: str) -> tuple[Check, UploadForm | None]:
    """The check with a fresh upload form, or with None if its photo has come."""

    def attempt() -> tuple[Check, UploadForm | None]:
        check = get_check(backend, caller, check_id)
        if check.sender_id != caller.person.id:
            raise Forbidden("Only whoever began a check can send its photo.")
        if check.events or backend.blobs.exists(upload_key(check.id)):
            return check, None
        if check.upload_until < backend.now():  # a form that an ended key got has run out, so only this one is valid
            check = check.but(link_replaced=False)
        check = check.but(upload_until=backend.now() + FORM_LIFE, wake_at=backend.now() + STUCK_AFTER)
        save(backend.store, check)
        return check, _upload_form(backend, check)

    return retrying(attempt)


def draft_check(backend: Backend, caller: Caller, new: NewCheck, check_id: str) -> Check:
    """A new check, not yet saved. Raises if the caller may not start it."""
    subject_id, view_id = _subject_and_view(backend, caller, new)
    subject = get_subject(backend, caller, subject_id) if subject_id else None
    now = backend.now()
    check = Check(
        id=check_id,
        subject_id=subject_id,
        view_id=view_id,
        site=subject.site if subject else caller.person.site,
        sender_id=caller.person.id,
        sender=caller.person.name,
        recheck_sender=caller.person.expires_at is not None,
        created_at=now,
        captured_at=min(new.captured_at or now, now).astimezone(UTC),  # a phone's clock may run ahead
        upload_until=now + FORM_LIFE,
        wake_at=now + STUCK_AFTER,
        scanned=new.scanned and bool(subject_id),
        second_to=new.second_to or "",
        as_baseline=new.as_baseline or bool(new.closes),
        retake=new.retake and not (new.as_baseline or new.closes or new.second_to),
        closes=new.closes or "",
        review_first=new.review_first and bool(new.closes),
    )
    if subject:
        rules_of_use(subject.use).ensure_may_start(backend, check)
    if new.readings is not None:
        view = view_if_any(backend.store, check)
        check = with_answers(backend.store, check, view, new.readings, new.questions_version)
    return check


def submit(backend: Backend, check: Check, photo: bytes) -> Check:
    """Start a drafted check with a photo that is already at hand. Doing so twice gives the first check."""

    def attempt() -> Check:
        if found := find(backend.store, Check, check.key):
            return found
        save(backend.store, check)
        return check

    saved = retrying(attempt)
    if not (saved.photos_expired or backend.blobs.exists(upload_key(check.id))):
        backend.blobs.put(upload_key(check.id), photo)
    backend.runner.start(check.id)
    return saved


def request_like(check: Check) -> NewCheck:
    """The request that would start another check of the same view, for the same purpose."""
    return NewCheck(
        subject_id=check.subject_id or None,
        view_id=check.view_id or None,
        captured_at=check.captured_at,
        scanned=check.scanned,
        second_to=check.second_to or None,
        as_baseline=check.as_baseline,
        retake=check.retake,
        closes=check.closes or None,
        review_first=check.review_first,
    )


def retry_check(backend: Backend, caller: Caller, check_id: str) -> Check:
    """Starts a new check of a failed check's upload. The failed one and its review stay as they are."""
    failed = get_check(backend, caller, check_id)
    if not failed.error:
        raise Invalid("Only a check that failed can be retried. For any other, take a new photo.")
    return _check_again(backend, caller, failed, request_like(failed), derived_id("retry", failed.id))


def choose_view(backend: Backend, caller: Caller, check_id: str, choice: ViewChoice) -> Check:
    """Starts a new check of an unrecognised photo, as one of the chosen view. A repeat gives the same check."""
    unrecognised = get_check(backend, caller, check_id)
    if not unrecognised.needs_view:
        raise Invalid("A view can be chosen only for a photo that was not recognised.")
    new = NewCheck(subject_id=choice.subject_id, view_id=choice.view_id, captured_at=unrecognised.captured_at)
    new = new.but(scanned=unrecognised.scanned and unrecognised.subject_id == choice.subject_id)
    new_check_id = derived_id("view", check_id, choice.subject_id, choice.view_id)
    return _check_again(backend, caller, unrecognised, new, new_check_id)


def _check_again(backend: Backend, caller: Caller, earlier: Check, new: NewCheck, check_id: str) -> Check:
    """Starts a check of an earlier check's upload."""
    if earlier.photos_expired:
        raise TooLate("Its photo was deleted. Take a new one.")
    check = draft_check(backend, caller, new, check_id)
    report = earlier.report and earlier.report.but(by_reviewer=caller.has(Access.REVIEW))
    check = check.but(retry_of=earlier.id, report=report, old_photo=earlier.old_photo, undated=earlier.undated)
    upload = backend.blobs.get(upload_key(earlier.id), earlier.photo.upload_version if earlier.photo else None)
    return submit(backend, check, upload.data)


def skip_second_shot(backend: Backend, caller: Caller, check_id: str) -> Check:
    """Send a doubtful check to a person now, since no second shot will come."""

    def attempt() -> None:
        check = get_check(backend, caller, check_id)
        if check.status is not Status.AWAITING_SHOT:
            raise TooLate("This check is not waiting for a second shot.")
        stop_waiting(backend, check, f"{caller.person.name} could not take a second shot")

    retrying(attempt)
    return get_check(backend, caller, check_id)


def signed_trace(check: Check) -> Trace:
    """The check's trace, cut to the events that its signature covers."""
    if check.seal is None:
        raise TooLate("The trace is signed when the check ends or waits, and this one is still running.")
    return check.trace.but(events=check.events[: check.seal.events])


def list_history(
    backend: Backend, caller: Caller, subject_id: str, view_id: str, window: Window
) -> ListPage[CheckEntry]:
    """A page of a view's checks, newest photo first."""
    get_view(backend, caller, subject_id, view_id)
    after = sort_key_in(window.cursor, CheckEntry.all(subject_id, view_id))
    return paged_from(newest_checks(backend.store, subject_id, view_id, backend.now(), after), window)


def list_log(backend: Backend, caller: Caller, day: date, window: Window) -> ListPage[LogEntry]:
    """A page of the checks that finished on a day (UTC), at the caller's sites."""
    caller.require(Access.REVIEW)
    return list_page(backend, LogEntry, LogEntry.all(day), window, lambda entry: caller.person.covers(entry.site))


def _upload_form(backend: Backend, check: Check) -> UploadForm:
    return backend.blobs.sign_upload(upload_key(check.id), MAX_BYTES, FORM_LIFE)


def _subject_and_view(backend: Backend, caller: Caller, new: NewCheck) -> tuple[str, str]:
    """The ids of the subject and the view. Either is empty if only the photo can tell."""
    if new.as_baseline or new.closes:
        caller.require(Access.REVIEW)
        if new.second_to:
            raise Invalid("A second shot cannot also be a new baseline.")
    subject_id, view_id = new.subject_id or "", new.view_id or ""
    if implied := _implied_subject_and_view(backend, caller, new):
        if subject_id not in ("", implied[0]) or view_id not in ("", implied[1]):
            raise Invalid("That check or finding is of another view than the one named.")
        subject_id, view_id = implied
    if view_id and not subject_id:
        raise Invalid("A view needs its subject_id.")
    if view_id and get_view(backend, caller, subject_id, view_id).retired:
        raise TooLate("This view is retired, and takes no more photos.")
    if subject_id and not view_id:
        views = views_in_use(backend.store, get_subject(backend, caller, subject_id).id)
        view_id = views[0].id if len(views) == 1 else ""
    if (new.as_baseline or new.retake) and not view_id:
        raise Invalid("Name the view whose baseline this is to be.")
    return subject_id, view_id


def _implied_subject_and_view(backend: Backend, caller: Caller, new: NewCheck) -> tuple[str, str] | None:
    """The subject and the view of the check or finding that the request refers to, if it refers to one."""
    if new.second_to:
        first = get_check(backend, caller, new.second_to)
        if not first.view_id:
            raise Invalid("That check is of no view, so it takes no second shot.")
        return first.subject_id, first.view_id
    if new.closes:
        found_in = get_check(backend, caller, new.closes)  # a finding has the id of the check that found it
        return found_in.subject_id, found_in.view_id
    return None
