"""One asset: its findings with their evidence, and each view's baseline, latest photo and history."""

from itertools import islice

from relook.assets.records import Finding
from relook.assets.reports import sections
from relook.assets.reports.sections import Placed, captioned, day, picture
from relook.checks.lookup import get_subject, views_of
from relook.checks.records.checks import CheckEntry
from relook.checks.records.subjects import View
from relook.platform.backends import Backend
from relook.platform.i18n import _
from relook.platform.pdf import Document, Tone
from relook.platform.records import scan
from relook.platform.tasks import Work

MOST_CHECKS = 25  # of a view; the export has them all


def asset_report(work: Work, subject_id: str) -> Document:
    backend = work.backend
    asset = get_subject(backend, work.caller, subject_id)
    views = views_of(backend, asset)
    names = {view.id: view.name for view in views}
    found = [Placed(each, names[each.view_id]) for each in scan(backend.store, Finding, Finding.at(asset.id))]
    still_open = [each for each in found if not each.finding.closure]

    document = sections.begin(work, asset.name)
    document.facts([(_("Tag"), asset.tag), (_("Site"), asset.site), (_("Retired"), day(asset.retired_at))])
    overdue = sum(sections.is_overdue(view, backend.now()) for view in views)
    document.figures(
        [
            (_("Views"), sections.tally(sum(not view.retired for view in views), Tone.INK)),
            (_("Views overdue"), sections.tally(overdue, Tone.BAD)),
            (_("Open findings"), sections.tally(len(still_open), Tone.BAD)),
            (_("Closed findings"), sections.tally(len(found) - len(still_open), Tone.INK)),
        ]
    )
    sections.findings(work, document, _("Open findings"), still_open)
    for done, view in enumerate(views):
        work.progress(done, len(views))
        _view(backend, document, view)
    sections.findings(work, document, _("Closed findings"), [each for each in found if each.finding.closure])
    return document


def _view(backend: Backend, document: Document, view: View) -> None:
    history = scan(backend.store, CheckEntry, CheckEntry.all(view.subject_id, view.id), reverse=True)
    checks = list(islice(history, MOST_CHECKS + 1))
    latest = next((check for check in checks if check.usable), None)
    latest_key = latest.photo.picture_key if latest and latest.photo else ""
    with document.together():
        document.heading(_("View: {name}", name=view.name))
        document.facts(
            [
                (_("Last inspected"), day(view.inspected_at) or _("Never")),
                (_("Next due"), sections.due(view, backend.now()) if view.due_at else ""),
                (_("Status"), _("Retired") if view.retired else ""),
            ]
        )
        baseline = _("Provisional baseline") if view.provisional else _("Baseline")
        document.pictures(
            captioned(
                (picture(backend, view.picture_key), baseline),
                (
                    picture(backend, latest_key) if latest_key != view.picture_key else None,
                    _("Latest photo, {day}", day=day(latest.captured_at if latest else None)),
                ),
            )
        )
    if checks:
        rows = (
            (day(each.captured_at), sections.result(each), sections.severity(each.severity), each.sender)
            for each in checks[:MOST_CHECKS]
        )
        document.table([_("Photo taken"), _("Result"), _("Severity"), _("Sent by")], rows, [1, 1, 1, 2])
    if len(checks) > MOST_CHECKS:
        document.text(_("These are the latest {count} checks. An export has them all.", count=MOST_CHECKS), small=True)
