"""The parts that an asset's report and a site's share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from functools import lru_cache

from babel.dates import format_date

from relook.assets.records import Finding, FindingStatus
from relook.assets.reports.scope import gathered
from relook.checks.records.checks import Check, CheckEntry
from relook.checks.records.subjects import View
from relook.checks.wording import SEVERITY_LABELS, Label, kind_name, state_label
from relook.platform.backends import Backend
from relook.platform.backends.blobs import MissingBlob
from relook.platform.i18n import Language, _, current_language, translate
from relook.platform.pdf import Document, Picture, Text, Tone
from relook.platform.records import find
from relook.platform.tasks import Work
from relook.results import Severity

MOST_PICTURED = 40  # findings; the rest are listed
MARKED_PX = 1000  # before and now, side by side, over the page's width

_TONES = {"good": Tone.GOOD, "warn": Tone.WARN, "bad": Tone.BAD, "alarm": Tone.BAD}


@dataclass(frozen=True)
class Placed:
    finding: Finding
    where: str


def begin(work: Work, name: str) -> Document:
    now = work.backend.now().astimezone(UTC)
    made = _("Made on {day} at {time} UTC for {name}", day=day(now), time=f"{now:%H:%M}", name=work.caller.person.name)
    return Document(_("Inspection report: {name}", name=name), made)


def day(moment: datetime | None) -> str:
    return _formatted(moment.astimezone(UTC).date(), current_language()) if moment else ""


@lru_cache(1000)
def _formatted(when: date, spoken: Language) -> str:
    return format_date(when, "d MMM y", locale=spoken)


def picture(backend: Backend, key: str, longest_px: int = 640) -> Picture | None:
    """None if there is none, its time was up, or it is damaged: one bad file must not cost the whole report."""
    try:
        return Picture.of(backend.blobs.get(key).data, longest_px=longest_px) if key else None
    except (MissingBlob, OSError):
        return None


def captioned(*pairs: tuple[Picture | None, str]) -> list[Picture]:
    return [replace(found, caption=caption) for found, caption in pairs if found]


def label_text(label: Label) -> Text:
    """A label in the reader's language and in its colour, as the pages show it."""
    return Text(translate(label.text), _TONES.get(label.tone, Tone.INK), bold=label.tone == "alarm")


def result(check: CheckEntry | None) -> Text:
    return label_text(state_label(check)) if check else Text(_("No photo yet"), Tone.QUIET)


def is_overdue(view: View, now: datetime) -> bool:
    return view.overdue_at is not None and view.overdue_at <= now


def due(view: View, now: datetime) -> Text:
    if is_overdue(view, now):
        return Text(_("Overdue: {day}", day=day(view.due_at).replace(" ", "\xa0")), Tone.BAD, bold=True)
    return Text(day(view.due_at), Tone.WARN if view.due_at and view.due_at <= now else Tone.INK)


def tally(count: int, tone: Tone) -> Text:
    return Text(str(count), tone if count else Tone.INK, bold=True)


def severity(level: Severity | None) -> Text:
    return label_text(SEVERITY_LABELS[level]) if level else Text("")


def findings(work: Work, document: Document, heading: str, placed: Sequence[Placed]) -> None:
    """Most severe first."""
    if not placed:
        return
    placed = sorted(placed, key=lambda each: (-each.finding.severity.rank, each.finding.opened_at))
    pictured, listed = placed[:MOST_PICTURED], placed[MOST_PICTURED:]
    pictures = gathered(work, lambda each: _evidence(work.backend, each.finding), pictured)
    for each, (found, repaired) in zip(pictured, pictures, strict=True):
        with document.together():
            if each is pictured[0]:
                document.heading(heading)
            _finding(document, each)
            document.pictures(captioned((found, _("As it was found"))), per_row=1)
            document.pictures(captioned((repaired, _("After the repair"))))
    if listed:
        document.heading(_("Further findings, without pictures"), level=2)
        head = [_("Where"), _("Finding"), _("Severity"), _("Status"), _("Found"), _("Note")]
        document.table(head, map(_finding_row, listed), [3, 1.5, 1.3, 1.6, 1.6, 4])


def _finding(document: Document, placed: Placed) -> None:
    finding, closure = placed.finding, placed.finding.closure
    document.heading(f"{kind_name(finding.kind)} · {placed.where}", level=2)
    document.facts(
        [
            (_("Severity"), severity(finding.severity)),
            (_("Status"), " · ".join(filter(None, [_status(finding), finding.owner]))),
            (_("Found"), f"{day(finding.opened_at)} · {finding.opened_by}"),
            (_("Note"), finding.note),
            (_("Closed"), f"{day(closure.at)} · {closure.person}" if closure else ""),
        ]
    )


def _finding_row(placed: Placed) -> list[str | Text]:
    finding = placed.finding
    what = (kind_name(finding.kind), severity(finding.severity), _status(finding))
    return [placed.where, *what, day(finding.opened_at), finding.note]


def _status(finding: Finding) -> str:
    return {
        FindingStatus.OPEN: _("Open"),
        FindingStatus.PLANNED: _("Repair planned"),
        FindingStatus.ACCEPTED: _("Accepted"),
        FindingStatus.CLOSED: _("Closed"),
        FindingStatus.WITHDRAWN: _("Withdrawn"),
    }[finding.status]


def _evidence(backend: Backend, finding: Finding) -> tuple[Picture | None, Picture | None]:
    closing = finding.closure.check_id if finding.closure else ""
    found, repaired = (find(backend.store, Check, Check.at(each)) for each in (finding.id, closing))
    found_key = (found.marked_key or (found.photo.picture_key if found.photo else "")) if found else ""
    repaired_key = repaired.photo.picture_key if repaired and repaired.photo else ""
    return picture(backend, found_key, MARKED_PX), picture(backend, repaired_key)
