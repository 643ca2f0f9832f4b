"""Reporting damage that a person sees on a photo, whatever its comparison said.

A report is a new check of the same photo, with the person's box as its one region. So it has a signed trace, and is
reviewed, kept and erased like any check. It is no inspection, and leaves the baseline as it is.
"""

from typing import Annotated

from pydantic import Field, StringConstraints

from relook.assets.reviews import DrawnBox
from relook.checks.lookup import get_check, view_of
from relook.checks.notes import unless_saved
from relook.checks.records.checks import Check, Note, Status
from relook.checks.records.damage import DamageReport
from relook.checks.records.photos import read_original
from relook.checks.records.subjects import FIRST_PHOTOS, FirstPhotoEntry, Subject, Use, View
from relook.checks.starting import NewCheck, draft_check, submit
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.errors import Invalid, TooLate
from relook.platform.paging import Window, at_site, list_page
from relook.platform.records import ListPage, Value, derived_id, find, load, retrying, save
from relook.platform.records.people import Access
from relook.results import Kind, Severity


class NewDamageReport(Value):
    box: DrawnBox = Field(description="Around the damage: x0, y0, x1, y1, in fractions of the check's `photo_url`.")
    kind: Kind
    severity: Severity
    note: Annotated[str, StringConstraints(strip_whitespace=True, max_length=500)] = ""


def reportable_check(backend: Backend, caller: Caller, check_id: str) -> Check:
    """The check on whose photo damage can be reported: this one or, for a report, the one that it is about."""
    check = get_check(backend, caller, check_id)
    if check.report:
        return reportable_check(backend, caller, check.report.check_id)
    if check.status is Status.RUNNING and not check.seal:
        raise TooLate("This photo is still being checked. Report the damage once it has its result.")
    if not (check.photo and check.view_id):
        raise Invalid("The photo is of no known view. Choose its asset first, and then report the damage.")
    if view_of(backend.store, check).use is not Use.ASSET:
        raise Invalid("Damage is reported on an asset's photo, and this one is a job's.")
    if check.photos_expired:
        raise TooLate("Its photo was deleted. Take a new one.")
    return check


def report_damage(backend: Backend, caller: Caller, check_id: str, new: NewDamageReport) -> Check:
    """Starts the check that carries a report. The same report sent twice gives the same check."""

    def attempt() -> Check:
        source = reportable_check(backend, caller, check_id)
        assert source.photo
        report_id = derived_id("report", source.id, caller.person.id, new.model_dump_json())
        check = find(backend.store, Check, Check.at(report_id))
        if check is None:
            request = NewCheck(subject_id=source.subject_id, view_id=source.view_id, captured_at=source.captured_at)
            report = DamageReport(check_id=source.id, by_reviewer=caller.has(Access.REVIEW), **dict(new))
            check = draft_check(backend, caller, request, report_id).but(report=report, undated=source.undated)
            note = Note(check_id=source.id, id=report_id, text=new.note, person=check.sender, at=check.created_at)
            save(backend.store, check, *unless_saved(backend, note.but(reported_in=report_id)), unchanged=[source])
        return check if check.events else submit(backend, check, read_original(backend.blobs, source.photo))

    return retrying(attempt)


def list_first_photos(backend: Backend, caller: Caller, window: Window) -> ListPage[tuple[Subject, View]]:
    """The views whose new baseline no reviewer has looked over for damage that is there already."""
    caller.require(Access.REVIEW)
    store = backend.store
    page = list_page(backend, FirstPhotoEntry, FIRST_PHOTOS, window, holding=at_site(caller.person.site))
    views = (load(store, View, View.at(entry.subject_id, entry.view_id)) for entry in page.items)
    return ListPage([(load(store, Subject, Subject.at(view.subject_id)), view) for view in views], page.cursor)
