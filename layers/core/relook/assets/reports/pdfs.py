"""The PDF reports of one asset and of a site."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import tzinfo
from functools import cache, partial
from itertools import groupby, islice

from relook.assets.findings import STATUS_LABELS, findings_of
from relook.assets.overview import overview_of
from relook.assets.records import Finding, FindingStatus
from relook.assets.reports import sections
from relook.assets.reports.job_section import add_jobs
from relook.assets.reports.overview_section import add_overview
from relook.assets.reports.readings import add_faults, add_readings, latest_readings
from relook.assets.reports.scope import Asset, Scope, assets_in, name_of, read_in_threads
from relook.assets.reports.sections import LocatedFinding, captioned, day, picture
from relook.assets.round import DueState, due_state
from relook.checks.lookup import get_subject, views_of
from relook.checks.records.checks import CheckEntry, newest_checks
from relook.checks.records.readings import ReadingsEntry
from relook.checks.records.reviews import QUEUE, QueueEntry, with_current_title
from relook.checks.records.subjects import SubjectList, View
from relook.checks.wording import heat_text, range_text
from relook.messages import Message
from relook.platform.backends import Backend
from relook.platform.errors import Invalid
from relook.platform.i18n import _, translate
from relook.platform.inputs import search_form
from relook.platform.local_time import use_time_zone
from relook.platform.pdf import Document, Picture, Text, Tone
from relook.platform.records import scan
from relook.platform.sites import time_zone_of
from relook.platform.tasks import Work

MOST_CHECKS = 25  # of a view; the export has them all


def asset_report(work: Work, subject_id: str) -> Document:
    backend = work.backend
    asset = get_subject(backend, work.caller, subject_id)
    views = views_of(backend, asset)
    names = {view.id: view.name for view in views}
    zone = time_zone_of(backend.store, asset.site)
    found = [LocatedFinding(each, names[each.view_id], zone) for each in findings_of(backend.store, asset.id)]
    still_open = [each for each in found if not each.finding.closure]
    ended = {
        translate(STATUS_LABELS[status].text): [each for each in found if each.finding.status is status]
        for status in (FindingStatus.CLOSED, FindingStatus.WITHDRAWN)
    }

    document = sections.new_document(work, asset.name)
    document.facts([(_("Tag"), asset.tag), (_("Site"), asset.site), (_("Retired"), day(asset.retired_at))])
    states = {view.id: due_state(backend.store, view, backend.now()) for view in views}
    overdue = sum(state is DueState.OVERDUE for state in states.values())
    document.figures(
        [
            (_("Views"), sections.tally(sum(not view.retired for view in views), Tone.INK)),
            (_("Views overdue"), sections.tally(overdue, Tone.BAD)),
            (_("Open findings"), sections.tally(len(still_open), Tone.BAD)),
            *((label, sections.tally(len(group), Tone.INK)) for label, group in ended.items()),
        ]
    )
    sections.add_findings(work, document, _("Open findings"), still_open)
    add_jobs(backend.store, document, asset.id)
    for done, view in enumerate(views):
        work.progress(done, len(views))
        _add_view(backend, document, view, states[view.id])
    for label, group in ended.items():
        sections.add_findings(work, document, label, group)
    return document


def _add_view(backend: Backend, document: Document, view: View, state: DueState) -> None:
    history = newest_checks(backend.store, view.subject_id, view.id, backend.now())
    checks = list(islice(history, MOST_CHECKS + 1))
    latest = next((check for check in checks if check.usable), None)
    latest_key = latest.photo.picture_key if latest and latest.photo else ""
    with document.together():
        document.heading(_("View: {name}", name=view.name))
        document.facts(
            [
                (_("Last inspected"), day(view.inspected_at) or _("Never")),
                (_("Next due"), sections.due(view, state) if view.due_at else ""),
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
        head, widths = [_("Photo taken"), _("Result"), _("Severity"), _("Sent by"), _("Temperature")], [1, 1, 1, 2, 2.5]
        rows = (
            (
                day(each.captured_at),
                sections.result(each),
                sections.severity(each.severity),
                each.sender,
                heat_text(each.heat) or range_text(each.temperatures),
            )
            for each in checks[:MOST_CHECKS]
        )
        end = None if any(each.temperatures for each in checks[:MOST_CHECKS]) else -1
        document.table(head[:end], (row[:end] for row in rows), widths[:end])
    if len(checks) > MOST_CHECKS:
        document.text(_("These are the latest {count} checks. An export has them all.", count=MOST_CHECKS), small=True)
    add_readings(document, backend.store, view)


MAX_ASSETS = 5000  # some 300 pages
MOST_THUMBNAILS = 1500  # assets; a report of more has none, and still fits a mail
THUMBNAIL_PX = 128


@dataclass(frozen=True)
class _Line:
    """One view in a site's report."""

    asset: Asset
    view: View
    due_state: DueState
    latest: CheckEntry | None
    thumbnail: Picture | None
    findings: list[Finding]  # the open ones
    readings: list[ReadingsEntry]  # the latest, if there are any


def site_report(work: Work, scope: Scope) -> Document:
    backend = work.backend
    assets = sorted(assets_in(backend, work.caller, scope), key=lambda asset: (search_form(asset.site), asset.site))
    # A retired asset has no line, but its open findings and reviews count here as they do in the lists.
    asset_count = sum(asset.shelf is SubjectList.ASSET for asset in assets)
    if asset_count > MAX_ASSETS:
        raise Invalid(Message("A report holds at most {most} assets. Choose one site.", most=MAX_ASSETS))
    pictured = asset_count <= MOST_THUMBNAILS
    lines = [
        line for own in read_in_threads(work, lambda asset: _lines(backend, asset, pictured), assets) for line in own
    ]
    ids = {asset.id for asset in assets}
    queue = scan(backend.store, QueueEntry, QUEUE)
    reviews = [with_current_title(backend.store, review) for review in queue if review.subject_id in ids]
    zone_of = cache(partial(time_zone_of, backend.store))
    found = [
        LocatedFinding(each, f"{line.asset.name} · {line.view.name}", zone_of(line.asset.site))
        for line in lines
        for each in line.findings
    ]

    document = sections.new_document(work, name_of(backend, work.caller, scope))
    in_use = [line for line in lines if not line.view.retired]
    overdue = sum(line.due_state is DueState.OVERDUE for line in in_use)
    document.figures(
        [
            (_("Assets"), sections.tally(asset_count, Tone.INK)),
            (_("Views overdue"), sections.tally(overdue, Tone.BAD)),
            (_("Never inspected"), sections.tally(sum(not line.view.inspected_at for line in in_use), Tone.WARN)),
            (_("Reviews waiting"), sections.tally(len(reviews), Tone.WARN)),
            (_("Open findings"), sections.tally(len(found), Tone.BAD)),
        ]
    )
    add_overview(document, overview_of(backend, work.caller, scope.site))
    if reviews:
        document.heading(_("Reviews waiting"))
        rows = (_review_row(each, zone_of(each.site)) for each in reviews)
        document.table([_("Where"), _("Severity"), _("Waiting since")], rows, [4, 1, 1.2])
    add_faults(document, ((f"{line.asset.name} · {line.view.name}", line.readings) for line in in_use))
    sections.add_findings(work, document, _("Open findings"), found)
    for site, at_site in groupby(in_use, lambda line: line.asset.site):
        document.heading(_("Assets at {site}", site=site) if site else _("Assets"))
        with use_time_zone(zone_of(site)):
            _add_inventory(document, list(at_site), pictured)
    return document


def _review_row(review: QueueEntry, zone: tzinfo) -> list[str | Text]:
    with use_time_zone(zone):
        return [review.title, sections.severity(review.severity), day(review.opened_at)]


def _lines(backend: Backend, asset: Asset, pictured: bool) -> list[_Line]:
    findings = [each for each in findings_of(backend.store, asset.id) if not each.closure]
    lines = []
    for view in sorted(scan(backend.store, View, View.at(asset.id)), key=lambda view: view.created_at):
        latest = next(newest_checks(backend.store, asset.id, view.id, backend.now(), first_read=1), None)
        shown = latest.photo if latest and latest.usable and not latest.photos_expired else None
        key = shown.picture_key if shown else view.picture_key
        thumbnail = sections.picture(backend, key, THUMBNAIL_PX) if pictured and not view.retired else None
        own_findings = [each for each in findings if each.view_id == view.id]
        state, readings = due_state(backend.store, view, backend.now()), latest_readings(backend.store, view, 1)
        lines.append(_Line(asset, view, state, latest, thumbnail, own_findings, readings))
    return lines


def _add_inventory(document: Document, lines: Sequence[_Line], pictured: bool) -> None:
    head = ["", _("Asset"), _("View"), _("Last inspected"), _("Last result"), _("Next due"), _("Findings")]
    rows: list[list[str | Text | Picture]] = [
        [
            line.thumbnail or "",
            "\n".join(filter(None, [line.asset.name, line.asset.tag])),
            line.view.name,
            day(line.view.inspected_at) or Text(_("Never"), Tone.WARN),
            sections.result(line.latest),
            sections.due(line.view, line.due_state),
            sections.tally(len(line.findings), Tone.BAD) if line.findings else "",
        ]
        for line in lines
    ]
    first = 0 if pictured else 1
    document.table(head[first:], (row[first:] for row in rows), [60, 124, 70, 66, 70, 62, 52][first:])
