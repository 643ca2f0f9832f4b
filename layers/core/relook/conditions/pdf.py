"""The condition report as a PDF: the changes, what was not checked, what is unchanged, the files, and signatures."""

from collections.abc import Callable
from datetime import UTC, datetime

from relook.conditions.records import ChangeDecision, Decided
from relook.conditions.results import Change, PhotoFile, SetComparison, picture_name
from relook.conditions.wording import DECISION_LABELS, Row, Sections, change_text, decided_text, headline, time_text
from relook.platform.i18n import _, translate
from relook.platform.pdf import Cell, Document, Picture, Text, Tone

_TONES = {"bad": Tone.BAD, "warn": Tone.WARN, "good": Tone.GOOD}
_WIDE_PX = 1400
_CLOSE_UP_PT, _THUMBNAIL_PT = (220, 110), (110, 60)

Pictures = Callable[[str], bytes]  # a JPEG by its name


def condition_pdf(
    result: SetComparison, pictures: Pictures, title: str, now: datetime, decided: Decided | None = None
) -> bytes:
    """The report, in the reader's language."""
    heading = _("Condition report: {title}", title=title) if title else _("Condition report")
    document, sections = (
        Document(heading, _("Made on {time} UTC", time=f"{now.astimezone(UTC):%Y-%m-%d %H:%M}")),
        Sections.of(result),
    )
    summary = f"{translate(headline(result, sections))}\n{decided_text(decided) if result.changes else ''}".strip()
    document.note(Text(summary, bold=True))

    if sections.changes:
        document.heading(_("Changes"))
    for row in sections.changes:
        _add_pair(document, row, pictures, decided)
    if sections.unchecked:
        document.heading(_("Not checked"))
        document.text(_("This report does not say whether these changed."))
        _add_rows(document, sections.unchecked, pictures)
    if sections.unchanged:
        document.heading(_("Unchanged"))
        _add_rows(document, sections.unchanged, pictures)

    document.heading(_("Files"))
    sides = {"before": _("Before"), "after": _("After")}
    files = ((sides[file.side], f"{file.name}\n{time_text(file)}", file.sha256) for file in result.files)
    document.table(("", _("File"), "SHA-256"), files, (0.9, 2.8, 6.4))
    with document.together():
        document.heading(_("Signatures"))
        document.text(summary)  # the signatures may stand on a page of their own
        document.signatures([_("Handed over by"), _("Received by")], [_("Name"), _("Date"), _("Signature")])
    return document.to_bytes()


def _add_pair(document: Document, row: Row, pictures: Pictures, decided: Decided | None) -> None:
    assert row.before
    assert row.after
    with document.together():
        document.heading(f"{row.before.name} → {row.after.name}", level=2)
        caption = f"{_('Before')}: {time_text(row.before)}. {_('After')}: {time_text(row.after)}."
        document.pictures([Picture.of(pictures(row.picture), caption, _WIDE_PX)], per_row=1)
        document.text(translate(row.message))
    rows = (_change_cells(each, pictures, decided.changes[each.id] if decided else None) for each in row.changes)
    head = (_("Before and after"), _("Change"), _("Decision") if decided else "")
    document.table(head, rows, (4.6, 2.7, 2.7), _CLOSE_UP_PT)


def _change_cells(change: Change, pictures: Pictures, decision: ChangeDecision | None) -> list[Cell | Picture]:
    close_up = Picture.of(pictures(picture_name("after", change.pair.after, change.number)))
    text = f"{change.number}. {change_text(change.region)}"
    if decision is None:
        return [close_up, Text(text, bold=True), ""]
    tone = Tone.BAD if decision.accepted else Tone.QUIET
    said = f"{translate(DECISION_LABELS[decision.accepted].text)}\n{decision.note}".strip()
    return [close_up, Text(text, bold=decision.accepted, struck=not decision.accepted), Text(said, tone)]


def _add_rows(document: Document, rows: list[Row], pictures: Pictures) -> None:
    def cells(row: Row) -> list[Cell | Picture]:
        picture = Picture.of(pictures(row.picture), longest_px=400) if row.picture else ""
        status = Text(translate(row.label.text), _TONES[row.label.tone], bold=True)
        return [picture, status, _name(row.before), _name(row.after), translate(row.message)]

    head = ("", _("Result"), _("Before"), _("After"), "")
    document.table(head, map(cells, rows), (2.4, 1.6, 1.8, 1.8, 2.4), _THUMBNAIL_PT)


def _name(file: PhotoFile | None) -> str:
    return file.name if file else ""
