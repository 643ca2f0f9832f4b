"""Erasing one photo, such as one of a person, with every copy and picture of it. Its check and its trace stay."""

import io
from contextlib import suppress
from functools import partial

from relook.admin.erasure import blob_prefixes
from relook.checks.lookup import baseline_of, get_check, view_if_any
from relook.checks.notes import NewNote, add_note
from relook.checks.records.baselines import Baseline
from relook.checks.records.checks import Check, CheckEntry, Status
from relook.checks.records.subjects import Use
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.backends.store import Store
from relook.platform.errors import Invalid, NoRoom, TooLate
from relook.platform.i18n import _
from relook.platform.records import derived_id, find, load, retrying, save, scan
from relook.platform.records.people import Access
from relook.platform.records.tasks import Task
from relook.platform.tasks import Needs, Work, start_task, task


def start_photo_erasure(backend: Backend, caller: Caller, check_id: str) -> Task:
    """Starts the task that erases a check's photo. Asking again finishes an erasure that failed."""
    caller.require(Access.ADMIN)
    for check in _checks_with_photo(backend.store, get_check(backend, caller, check_id)):
        _require_erasable(backend.store, check)
    return start_task(backend, caller, erase_photo, check_id)


@task(Needs.PLAIN)
def erase_photo(work: Work, check_id: str) -> None:
    """Marks the records first, so that nothing looks for a file that is gone."""
    backend, store = work.backend, work.backend.store
    checks = _checks_with_photo(store, get_check(backend, work.caller, check_id))
    for check in checks:
        retrying(partial(_mark_erased, store, check.id))
        with suppress(Invalid):  # it has all the notes that it can take
            add_note(backend, work.caller, check.id, NewNote(text=_("Erased this photo.")))
    ids = {check.id for check in checks}
    baselines = [each for each in _baselines(store, checks[0]) if _holds(each, ids)]
    shown_elsewhere = _marked_pictures_of(work, checks[0], baselines, ids)
    own = [prefix for each in ids for prefix in blob_prefixes(each)]
    prepared = [f"prepared/{baseline.references[0].name}" for baseline in baselines]
    backend.blobs.delete_under([*own, *prepared, *shown_elsewhere])
    # Baselines, findings and jobs name their pictures by key, and would show a broken one.
    linked = [
        key for check in checks if check.view_id and check.photo for key in (check.photo.picture_key, check.marked_key)
    ]
    with suppress(NoRoom):
        for key in filter(None, (*linked, *shown_elsewhere)):
            backend.blobs.put(key, _blank_picture())


def _checks_with_photo(store: Store, check: Check) -> list[Check]:
    """The check, those that hold the same file (resends, disputes, retries), and second shots that were laid on it."""
    checks = {check.id: check}
    waiting = [check.id]
    if check.view_id and check.photo:
        history = scan(store, CheckEntry, CheckEntry.all(check.subject_id, check.view_id))
        waiting += [entry.id for entry in history if entry.photo and entry.photo.sha256 == check.photo.sha256]
    seen: set[str] = set()
    while waiting:
        if (check_id := waiting.pop()) not in seen and (found := find(store, Check, Check.at(check_id))):
            checks[check_id] = found
            linked = (found.second_shot, found.retry_of, derived_id("retry", check_id), derived_id("dispute", check_id))
            waiting += filter(None, linked)
        seen.add(check_id)
    return list(checks.values())


def _require_erasable(store: Store, check: Check) -> None:
    """Raises TooLate while anything still needs the photo."""
    if check.status is not Status.FINISHED:
        raise TooLate("A check of this photo is not finished. Wait for it, or decide its review, and then erase it.")
    if (view := view_if_any(store, check)) is None or not view.baseline:
        return
    if view.use is not Use.ASSET and check.new_baseline:
        raise TooLate("A job's steps are compared with this photo. To erase it, delete the job.")
    if any(_holds(baseline_of(store, view, number), {check.id}) for number in (view.baseline, view.anchor)):
        raise TooLate("New photos are compared with this one. Replace the view's baseline first, and then erase it.")


def _mark_erased(store: Store, check_id: str) -> None:
    check = load(store, Check, Check.at(check_id))
    _require_erasable(store, check)
    view = view_if_any(store, check)
    save(store, check.but(photos_expired=True), unchanged=filter(None, [view]))  # no rollback has brought it back


def _baselines(store: Store, check: Check) -> list[Baseline]:
    """Every baseline that the check's view has had."""
    return list(scan(store, Baseline, Baseline.all(check.subject_id, check.view_id))) if check.view_id else []


def _holds(baseline: Baseline, check_ids: set[str]) -> bool:
    return any(reference.check_id in check_ids for reference in baseline.references)


def _marked_pictures_of(work: Work, check: Check, baselines: list[Baseline], erased: set[str]) -> list[str]:
    """The keys of other checks' marked pictures that show an erased photo as their "before"."""
    store, keys = work.backend.store, []
    numbers = {baseline.number for baseline in baselines if baseline.references[0].check_id in erased}
    history = scan(store, CheckEntry, CheckEntry.all(check.subject_id, check.view_id)) if numbers else ()
    with_regions = [entry.id for entry in history if entry.severity and not entry.photos_expired]
    for done, other_id in enumerate(with_regions):
        work.progress(done, len(with_regions))
        other = load(store, Check, Check.at(other_id))
        if other.marked_key and other.basis and other.found_against in numbers:
            keys.append(other.marked_key)
    return keys


def _blank_picture() -> bytes:
    """A grey JPEG with a cross."""
    from PIL import Image, ImageDraw

    picture, jpeg = Image.new("L", (640, 480), 200), io.BytesIO()
    for line in ((0, 0, 640, 480), (0, 480, 640, 0)):
        ImageDraw.Draw(picture).line(line, fill=150, width=4)
    picture.convert("RGB").save(jpeg, "JPEG")
    return jpeg.getvalue()
