"""Many assets: what needs attention first, then a line with a small picture for every view."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby

from relook.assets.records import Finding
from relook.assets.reports import sections
from relook.assets.reports.scope import Asset, Scope, assets_in, gathered, name_of
from relook.assets.reports.sections import Placed, day
from relook.checks.records.checks import CheckEntry
from relook.checks.records.reviews import QUEUE, QueueEntry
from relook.checks.records.subjects import View
from relook.platform.backends import Backend
from relook.platform.errors import Invalid
from relook.platform.i18n import _
from relook.platform.inputs import search_form
from relook.platform.pdf import Document, Picture, Text, Tone
from relook.platform.records import parse_item, scan
from relook.platform.tasks import Work

MAX_ASSETS = 5000  # some 300 pages
MOST_THUMBNAILS = 1500  # assets; a report of more has none, and still fits a mail
THUMBNAIL_PX = 128


@dataclass(frozen=True)
class _Line:
    asset: Asset
    view: View
    latest: CheckEntry | None
    thumbnail: Picture | None
    findings: list[Finding]  # the open ones


def site_report(work: Work, scope: Scope) -> Document:
    backend, now = work.backend, work.backend.now()
    assets = sorted(assets_in(backend, work.caller, scope), key=lambda asset: (search_form(asset.site), asset.site))
    if len(assets) > MAX_ASSETS:
        raise Invalid(f"A report holds at most {MAX_ASSETS} assets. Choose one site.")
    pictured = len(assets) <= MOST_THUMBNAILS
    lines = [line for own in gathered(work, lambda asset: _lines(backend, asset, pictured), assets) for line in own]
    ids = {asset.id for asset in assets}
    reviews = [review for review in scan(backend.store, QueueEntry, QUEUE) if review.subject_id in ids]
    found = [Placed(each, f"{line.asset.name} · {line.view.name}") for line in lines for each in line.findings]

    document = sections.begin(work, name_of(backend, work.caller, scope))
    in_use = [line for line in lines if not line.view.retired]
    overdue = sum(sections.is_overdue(line.view, now) for line in in_use)
    document.figures(
        [
            (_("Assets"), sections.tally(len(assets), Tone.INK)),
            (_("Views overdue"), sections.tally(overdue, Tone.BAD)),
            (_("Never inspected"), sections.tally(sum(not line.view.inspected_at for line in in_use), Tone.WARN)),
            (_("Reviews waiting"), sections.tally(len(reviews), Tone.WARN)),
            (_("Open findings"), sections.tally(len(found), Tone.BAD)),
        ]
    )
    if reviews:
        document.heading(_("Reviews waiting"))
        rows = ((each.title, sections.severity(each.severity), day(each.opened_at)) for each in reviews)
        document.table([_("Where"), _("Severity"), _("Waiting since")], rows, [4, 1, 1.2])
    sections.findings(work, document, _("Open findings"), found)
    for site, at_site in groupby(in_use, lambda line: line.asset.site):
        document.heading(_("Assets at {site}", site=site) if site else _("Assets"))
        _inventory(document, list(at_site), now, pictured)
    return document


def _lines(backend: Backend, asset: Asset, pictured: bool) -> list[_Line]:
    findings = [each for each in scan(backend.store, Finding, Finding.at(asset.id)) if not each.closure]
    lines = []
    for view in sorted(scan(backend.store, View, View.at(asset.id)), key=lambda view: view.created_at):
        under = CheckEntry.all(asset.id, view.id)
        newest = backend.store.list(under.partition, under.sort, limit=1, reverse=True).items
        latest = parse_item(CheckEntry, newest[0]) if newest else None
        shown = latest.photo if latest and latest.usable and not latest.photos_expired else None
        key = shown.picture_key if shown else view.picture_key
        thumbnail = sections.picture(backend, key, THUMBNAIL_PX) if pictured and not view.retired else None
        lines.append(_Line(asset, view, latest, thumbnail, [each for each in findings if each.view_id == view.id]))
    return lines


def _inventory(document: Document, lines: Sequence[_Line], now: datetime, pictured: bool) -> None:
    head = ["", _("Asset"), _("View"), _("Last inspected"), _("Last result"), _("Next due"), _("Findings")]
    rows: list[list[str | Text | Picture]] = [
        [
            line.thumbnail or "",
            "\n".join(filter(None, [line.asset.name, line.asset.tag])),
            line.view.name,
            day(line.view.inspected_at) or Text(_("Never"), Tone.WARN),
            sections.result(line.latest),
            sections.due(line.view, now),
            sections.tally(len(line.findings), Tone.BAD) if line.findings else "",
        ]
        for line in lines
    ]
    first = 0 if pictured else 1
    document.table(head[first:], (row[first:] for row in rows), [60, 124, 70, 66, 70, 62, 52][first:])
