"""Intake: decode the upload once, store a picture for pages, and read its time stamp and any label in it."""

import hashlib

from relook import engine
from relook.checks.judging import settings_of
from relook.checks.lookup import baseline_of, policy_for, subject_of, view_if_any
from relook.checks.photo_library import PhotoLibrary
from relook.checks.progress import advance
from relook.checks.records.checks import Check
from relook.checks.records.photos import StoredPhoto, upload_key
from relook.checks.records.subjects import Snapshot, View
from relook.checks.records.traces import Facts
from relook.checks.routes import Branch
from relook.checks.rules import rules_for
from relook.checks.sender_rights import refusal_of_sender
from relook.checks.stages.identify import look_alike_of
from relook.checks.stages.reported import with_reported_region
from relook.engine.identify import check_labels
from relook.engine.resend import fingerprint
from relook.messages import Message
from relook.photos import Photo, encode_jpeg, open_shots
from relook.photos.faces import blur_faces
from relook.photos.taken import taken
from relook.platform.backends import Backend
from relook.platform.backends.blobs import Blob, MissingBlob
from relook.platform.errors import UnreadablePhoto
from relook.platform.records import load, save
from relook.platform.sites import time_zone_of
from relook.policy.ledger import Ledger, Refusal
from relook.policy.review import CapturePolicy, is_fresh

# The fields that say who started a check and why. They go into the first event of its trace.
_TRACED = {
    "sender",
    "sender_id",
    "scanned",
    "second_to",
    "retry_of",
    "as_baseline",
    "retake",
    "closes",
    "disputes",
    "old_photo",
}


def intake(backend: Backend, check: Check) -> Branch:
    try:
        upload = backend.blobs.get(upload_key(check.id))
    except MissingBlob:
        return Branch.WAIT
    if refusal := refusal_of_sender(backend, check):
        return _refuse(backend, check, refusal)
    try:
        shots = open_shots(upload.data)
    except UnreadablePhoto as cause:
        instruction = Message("Send the photo again. It could not be read: {cause}", cause=Message.of(cause))
        return _refuse(backend, check, Refusal("unreadable", instruction))

    if check.disputes:
        return _copy_disputed_verdict(backend, check, upload, shots)
    if check.report:
        return _take_report(backend, check, upload, shots)

    view = view_if_any(backend.store, check)
    policy, ledger = policy_for(backend.store, check, view), Ledger()
    shot = _best_shot(backend, check, view, shots)
    check = _with_capture_time(backend, check, upload, policy.capture, ledger)
    check = check.but(photo=_store_photo(backend, check, upload, shots[shot], shot))
    if view and rules_for(view).reads_labels:
        identity = check_labels(shots[shot], check.subject_id, policy)
        check = check.but(refusal=identity.refusal, scanned=check.scanned or identity.by_label)
        ledger.decisions += identity.decisions
        if _is_provisional(check, view) and not (identity.by_label or identity.refusal):
            check = check.but(looks_like=look_alike_of(backend, check, shots[shot], policy))
    branch = Branch.NAMED if view else Branch.UNNAMED
    if check.refusal:
        branch = Branch.REFUSED
    save(backend.store, advance(backend, check, branch, ledger.decisions, _origin_facts(check)))
    if branch is not Branch.REFUSED and check.photo:
        library = PhotoLibrary.for_check(backend.blobs, check.second_to or check.id)
        library.add(check.photo, shots[shot])
        library.keep_warm(check.second_to or check.id)
    return branch


def _refuse(backend: Backend, check: Check, refusal: Refusal) -> Branch:
    save(backend.store, advance(backend, check.but(refusal=refusal), Branch.REFUSED, facts=_origin_facts(check)))
    return Branch.REFUSED


def _is_provisional(check: Check, view: View) -> bool:
    """Whether the photo is to become the view's baseline on the photographer's word alone."""
    return (check.retake or not view.baseline) and not (check.as_baseline or check.loaded)


def _with_capture_time(backend: Backend, check: Check, upload: Blob, policy: CapturePolicy, ledger: Ledger) -> Check:
    """The check, dated by the file's own time stamp if that is much older than the claimed time.

    An old photo then counts for the day on which it was taken, both in the history and against the view's interval.
    """
    stamp = taken(upload.data)
    if stamp is None or is_fresh(check.captured_at - stamp.latest, policy, ledger):
        return check
    return check.but(old_photo=True, captured_at=stamp.at_site(time_zone_of(backend.store, check.site)))


def _copy_disputed_verdict(backend: Backend, check: Check, upload: Blob, shots: list[Photo]) -> Branch:
    """Copies a disputed check's verdict onto this check, for a reviewer. The pictures too, since the first's expire."""
    disputed = load(backend.store, Check, Check.at(check.disputes))
    assert disputed.evidence
    shot, marked_key = disputed.evidence.shot, ""
    if disputed.marked_key:
        marked_key = f"pictures/{check.id}-marked.jpg"
        backend.blobs.put(marked_key, backend.blobs.get(disputed.marked_key).data)
    check = check.but(
        photo=_store_photo(backend, check, upload, shots[shot], shot),
        basis=disputed.basis and disputed.basis.but(earlier=(), first_shot=None),
        comparison=disputed.comparison,
        second_shot_to_baseline=disputed.second_shot_to_baseline,
        refusal=disputed.refusal,
        marked_key=marked_key,
    )
    save(backend.store, advance(backend, check, Branch.DISPUTED, facts=_origin_facts(check)))
    return Branch.DISPUTED


def _take_report(backend: Backend, check: Check, upload: Blob, shots: list[Photo]) -> Branch:
    """Lays a person's report on the photo. Nothing is compared."""
    report = check.report
    assert report
    source = load(backend.store, Check, Check.at(report.check_id))
    assert source.photo
    shot = source.photo.shot
    check = check.but(photo=_store_photo(backend, check, upload, shots[shot], shot))
    check = with_reported_region(backend, check, source, shots[shot])
    branch = Branch.RAISED if report.by_reviewer else Branch.REPORTED
    save(backend.store, advance(backend, check, branch, facts={**_origin_facts(check), **report.facts}))
    return branch


def _best_shot(backend: Backend, check: Check, view: View | None, shots: list[Photo]) -> int:
    """The index of the clip's frame that is to be compared. 0 for a still photo."""
    if len(shots) == 1 or view is None or not view.baseline:
        return 0
    prepared = PhotoLibrary(backend.blobs).prepared(baseline_of(backend.store, view, view.baseline).references)
    chosen = engine.choose_shot(prepared, shots, settings_of(Snapshot.of(subject_of(backend.store, check), view)))
    return next(number for number, shot in enumerate(shots) if shot is chosen)


def _store_photo(backend: Backend, check: Check, upload: Blob, photo: Photo, shot: int) -> StoredPhoto:
    """Stores the picture with blurred faces that pages show."""
    stored = StoredPhoto(
        check_id=check.id,
        upload_version=upload.version,
        sha256=hashlib.sha256(upload.data).hexdigest(),
        shot=shot,
        fingerprint=fingerprint(photo),
    )
    backend.blobs.put(stored.picture_key, encode_jpeg(blur_faces(photo.working)))
    return stored


def _origin_facts(check: Check) -> Facts:
    given = check.model_dump(include=_TRACED)
    return {name: value for name, value in given.items() if value}
