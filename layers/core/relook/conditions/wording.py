"""A comparison of two sets in words and rows. The terminal, the page, the PDF and the CSV all read them from here."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC
from enum import StrEnum

from relook.checks.wording import SEVERITY_LABELS, Label, heat_text, kind_name
from relook.conditions.records import ChangeDecision, Decided
from relook.conditions.results import Change, Pair, PhotoFile, SetComparison, picture_name
from relook.messages import Message
from relook.platform.i18n import _, translate
from relook.platform.spreadsheets import Cell, as_csv
from relook.results import Region, Verdict


class Status(StrEnum):
    """What a row says. The first four are a pair's verdict."""

    CHANGED = "changed"
    UNSURE = "unsure"
    RETAKE = "retake"
    SAME = "same"
    LOOK_ALIKE = "look_alike"
    ONLY_BEFORE = "only_before"
    ONLY_AFTER = "only_after"
    UNREADABLE = "unreadable"


LABELS = {
    Status.CHANGED: Label("bad", Message("Changed")),
    Status.UNSURE: Label("warn", Message("Not sure")),
    Status.RETAKE: Label("warn", Message("Retake needed")),
    Status.SAME: Label("good", Message("Unchanged")),
    Status.LOOK_ALIKE: Label("warn", Message("Look-alike")),
    Status.ONLY_BEFORE: Label("warn", Message("Not shot again")),
    Status.ONLY_AFTER: Label("warn", Message("New view")),
    Status.UNREADABLE: Label("warn", Message("Unreadable")),
}
DECISION_LABELS = {True: Label("bad", Message("Accepted")), False: Label("plain", Message("Struck"))}


@dataclass(frozen=True)
class Row:
    """One pair, or one file that is in none."""

    status: Status
    message: str
    before: PhotoFile | None = None
    after: PhotoFile | None = None
    picture: str = ""  # its name
    pair: Pair | None = None
    changes: tuple[Change, ...] = ()

    @property
    def label(self) -> Label:
        return LABELS[self.status]


@dataclass(frozen=True)
class Sections:
    """All the rows, in the order in which they are shown."""

    changes: list[Row]  # pairs with sure or doubtful regions
    unchecked: list[Row]
    unchanged: list[Row]

    @classmethod
    def of(cls, result: SetComparison) -> "Sections":
        rows = list(_rows(result))
        return cls(
            [row for row in rows if row.changes],
            [row for row in rows if not row.changes and row.status is not Status.SAME],
            [row for row in rows if row.status is Status.SAME],
        )

    @property
    def rows(self) -> list[Row]:
        return [*self.changes, *self.unchecked, *self.unchanged]


def _rows(result: SetComparison) -> Iterator[Row]:
    changes: dict[str, list[Change]] = {pair.after: [] for pair in result.pairs}
    for change in result.changes:
        changes[change.pair.after].append(change)
    for pair in result.pairs:
        before, after = result.file("before", pair.before), result.file("after", pair.after)
        status, picture = Status(pair.comparison.verdict), picture_name("after", pair.after)
        yield Row(status, _about_pair(pair, before, after), before, after, picture, pair, tuple(changes[pair.after]))
    alike = {each.after: each.before for each in result.look_alikes}
    in_question = {name for names in alike.values() for name in names}
    in_part = {name for pair in result.pairs for name in pair.also_before}
    message: str
    for name in result.only_before:
        status, message = Status.ONLY_BEFORE, Message("No after-photo was found to show it.")
        if name in in_question:
            status, message = Status.LOOK_ALIKE, Message("An after-photo may show it, or a thing that looks like it.")
        elif name in in_part:
            message = Message("Only a part of it was shot again.")
        yield Row(status, message, before=result.file("before", name), picture=picture_name("before", name))
    for name in result.only_after:
        status, message = Status.ONLY_AFTER, Message("No before-photo was found to show it.")
        if name in alike:
            status, message = Status.LOOK_ALIKE, _about_look_alikes(alike[name])
        yield Row(status, message, after=result.file("after", name), picture=picture_name("after", name))
    for file in result.unreadable:
        yield Row(Status.UNREADABLE, file.fault, *((file, None) if file.side == "before" else (None, file)))


def _about_pair(pair: Pair, before: PhotoFile, after: PhotoFile) -> str:
    comparison, sentences = pair.comparison, [pair.comparison.message]
    if comparison.regions:
        sentences.append(Message("{share} of the view was compared.", share=f"{comparison.compared_share:.0%}"))
    if pair.also_before:
        sentences.append(Message("Also compared with {names}.", names=", ".join(pair.also_before)))
    if before.sha256 == after.sha256:
        sentences.append(Message("The two are the very same file, so this proves nothing."))
    return Message.joined(sentences)


def _about_look_alikes(names: tuple[str, ...]) -> str:
    if len(names) == 1:
        return Message("It resembles {name}, but differs from an after-photo that fits that better.", name=names[0])
    return Message("It may show any of {names}.", names=", ".join(names))


def headline(result: SetComparison, sections: Sections) -> str:
    """The whole result in a sentence or two."""
    if result.verdict is Verdict.SAME:
        return Message("Every photo was paired, and nothing changed in what was compared.")
    sure = sum(not change.region.doubtful for change in result.changes)
    counted = [
        Message("Changes found: {n}.", n=sure) if sure else "",
        Message("Possible changes: {n}.", n=doubtful) if (doubtful := len(result.changes) - sure) else "",
        Message("Not checked: {n}.", n=len(sections.unchecked)) if sections.unchecked else "",
        Message("Unchanged: {n}.", n=len(sections.unchanged)),
    ]
    return Message.joined(filter(None, counted))


def decided_text(decided: Decided | None) -> str:
    """Who decided on the changes, and how, in the reader's language."""
    if decided is None:
        return _("relook found these changes, and no person has accepted or struck them.")
    accepted = sum(each.accepted for each in decided.changes.values())
    return _(
        "{name} accepted {accepted} and struck {struck} on {time} UTC.",
        name=decided.by,
        accepted=accepted,
        struck=len(decided.changes) - accepted,
        time=f"{decided.at.astimezone(UTC):%Y-%m-%d %H:%M}",
    )


def change_text(region: Region) -> str:
    """A region in the reader's language, such as "Crack, high severity"."""
    severity = translate(SEVERITY_LABELS[region.severity].text).lower()
    text = _("{kind}, {severity} severity", kind=kind_name(region.kind), severity=severity)
    text = _("{change} (not sure)", change=text) if region.doubtful else text
    return f"{text}: {heat_text(region.heat)}" if region.heat else text


def time_text(file: PhotoFile) -> str:
    """When a photo was taken, and how that is known, in the reader's language."""
    if file.taken_at and file.taken_at.tzinfo:
        return _("Taken {time} UTC", time=f"{file.taken_at.astimezone(UTC):%Y-%m-%d %H:%M:%S}")
    if file.taken_at:
        return _("Taken {time} by the camera's clock", time=f"{file.taken_at:%Y-%m-%d %H:%M:%S}")
    if file.modified_at:
        return _("File saved {time} UTC", time=f"{file.modified_at.astimezone(UTC):%Y-%m-%d %H:%M:%S}")
    return _("No time")


_COLUMNS = (
    *("status", "before", "after", "message", "compared_share", "change", "kind", "severity", "doubtful"),
    *("decision", "note", "before_sha256", "before_time", "after_sha256", "after_time"),
)


def condition_csv(result: SetComparison, decisions: Mapping[str, ChangeDecision]) -> bytes:
    """The table as CSV: a line for each change, and one for each other row."""
    lines: list[dict[str, Cell]] = []
    for row in Sections.of(result).rows:
        line: dict[str, Cell] = {"status": row.status, "message": translate(row.message)}
        if row.pair:
            line["compared_share"] = row.pair.comparison.compared_share
        for file in filter(None, (row.before, row.after)):
            line |= {file.side: file.name, f"{file.side}_sha256": file.sha256, f"{file.side}_time": time_text(file)}
        lines += [line | _change_cells(change, decisions.get(change.id)) for change in row.changes] or [line]
    return as_csv([_COLUMNS, *([line.get(name) for name in _COLUMNS] for line in lines)])


def _change_cells(change: Change, decision: ChangeDecision | None) -> dict[str, Cell]:
    region = change.region
    cells: dict[str, Cell] = {"change": change.id, "kind": region.kind, "severity": region.severity}
    cells["doubtful"] = region.doubtful
    if decision:
        cells |= {"decision": "accepted" if decision.accepted else "struck", "note": decision.note}
    return cells
