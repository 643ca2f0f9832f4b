"""Lots: reading them, their Pareto and drift, and putting them on hold."""

from dataclasses import dataclass
from itertools import accumulate

from relook.checks.records import traces
from relook.checks.records.subjects import Subject
from relook.checks.records.traces import Event
from relook.checks.routes import Branch, Stage
from relook.messages import Message
from relook.parts.records.lots import DriftWarning, HeldEntry, HoldChange, Lot, LotEntry, Reading
from relook.parts.records.results import PartOutcome, Report, ResultEntry
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.errors import TooLate
from relook.platform.inputs import Reason
from relook.platform.paging import Window, list_page
from relook.platform.records import ListPage, Value, load, retrying, save, scan
from relook.platform.records.people import Access
from relook.policy.ledger import Ledger
from relook.policy.station import StationPolicy, drifts
from relook.results import Kind

MAX_READINGS = 60  # for each station
MAX_STATIONS = 8  # whose readings a lot keeps
MAX_WARNINGS = 50


class NewHoldChange(Value):
    reason: Reason


@dataclass(frozen=True)
class ParetoRow:
    kind: Kind
    parts: int
    share: float
    cumulative_share: float


def get_lot(backend: Backend, caller: Caller, lot_id: str) -> tuple[Subject, Lot]:
    caller.require(Access.CAPTURE)
    lot = load(backend.store, Lot, Lot.at(lot_id))
    subject = load(backend.store, Subject, Subject.at(lot.subject_id))
    caller.require_site(subject.site, "lot")
    return subject, lot


def list_lots(backend: Backend, subject: Subject, window: Window) -> ListPage[Lot]:
    """A part type's lots, newest first."""
    page = list_page(backend, LotEntry, LotEntry.all(subject.id), window, reverse=True)
    return ListPage([load(backend.store, Lot, Lot.at(entry.id)) for entry in page.items], page.cursor)


def held_lots(backend: Backend, subject: Subject) -> list[str]:
    return [entry.name for entry in scan(backend.store, HeldEntry, HeldEntry.all(subject.id))]


def list_results(backend: Backend, lot: Lot, window: Window, *, flagged: bool) -> ListPage[ResultEntry]:
    """A lot's results, newest first. Among the flagged ones, those to fetch from the good parts come first."""
    return list_page(backend, ResultEntry, ResultEntry.all(lot.id, flagged=flagged), window, reverse=True)


def pareto(lot: Lot) -> list[ParetoRow]:
    """The kinds of defect, commonest first. Each defective part counts once, under its worst defect."""
    ranked = sorted(lot.defects.items(), key=lambda entry: (-entry[1], entry[0]))
    total, running = sum(lot.defects.values()), accumulate(parts for _, parts in ranked)
    return [ParetoRow(kind, parts, parts / total, next(running) / total) for kind, parts in ranked]


def change_hold(backend: Backend, caller: Caller, lot_id: str, new: NewHoldChange, *, held: bool) -> None:
    caller.require(Access.REVIEW)

    def attempt() -> None:
        _, lot = get_lot(backend, caller, lot_id)
        if lot.held == held:
            raise TooLate(Message("The lot is on hold already.") if held else Message("The lot is not on hold."))
        if not held and lot.counts.get(PartOutcome.HOLD):
            raise TooLate("Some parts of this lot are still held for a critical defect. Decide them first.")
        save(backend.store, with_hold(backend, caller, lot, new.reason, held=held))

    retrying(attempt)


def with_hold(backend: Backend, caller: Caller, lot: Lot, reason: str, *, held: bool) -> Lot:
    """The lot held or released, with that signed into its trace."""
    person = caller.person
    change = HoldChange(held=held, reason=reason, person_id=person.id, person=person.name, at=backend.now())
    event = Event(at=change.at, stage=Stage.ASK_PERSON, branch=Branch.DECIDED, facts=change.facts)
    events = traces.append_event(lot.id, lot.events, event)
    seal = traces.sign_events(lot.id, events, backend.signer, final=not held, previous=("", ""))
    return lot.but(holds=(*lot.holds, change), events=events, seal=seal)


def with_reading(lot: Lot, report: Report, policy: StationPolicy) -> Lot:
    """The lot with this part's light and focus, and its drift warnings updated. Each station drifts by itself."""
    station = report.station
    own = [each for each in lot.readings if each.station == station][1 - MAX_READINGS :]
    own.append(Reading(station=station, light=report.light, focus=report.focus))
    others = [each for each in lot.readings if each.station != station][-MAX_READINGS * (MAX_STATIONS - 1) :]
    now = drifts([each.light for each in own], [each.focus for each in own], policy, Ledger())
    warnings = []
    for warning in lot.warnings:
        if warning.station == station and warning.until is None:
            if warning.drift in now:
                now.remove(warning.drift)
            else:
                warning = warning.but(until=report.taken_at)
        warnings.append(warning)
    warnings += [DriftWarning(station=station, drift=drift, since=report.taken_at) for drift in now]
    return lot.but(readings=(*others, *own), warnings=tuple(warnings[-MAX_WARNINGS:]))
