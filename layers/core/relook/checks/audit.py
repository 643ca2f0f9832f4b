"""Auditing stored records against their signed traces. Checks and parts share the first half of this."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Generic, Protocol, TypeVar

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from pydantic import ValidationError

from relook.checks.records.baselines import Baseline
from relook.checks.records.checks import Check, CheckEntry, LogEntry, Status
from relook.checks.records.photos import AlteredPhoto, read_original
from relook.checks.records.readings import ReadingsEntry
from relook.checks.records.reviews import QUEUE, QueueEntry, Review
from relook.checks.records.subjects import SubjectEntry, SubjectList, View
from relook.checks.records.trace_keys import key_for
from relook.checks.records.traces import Facts, Trace, trace_fault
from relook.checks.routes import Branch
from relook.checks.starting import signed_trace
from relook.platform.access import everyone
from relook.platform.backends import Backend
from relook.platform.backends.blobs import MissingBlob
from relook.platform.backends.store import Store
from relook.platform.records import Record, Stored, find, scan


class Traced(Protocol):
    @property
    def trace(self) -> Trace: ...


T = TypeVar("T", bound=Traced, covariant=True)


@dataclass(frozen=True)
class Audited(Generic[T]):
    """What the audit found in one record."""

    check_id: str  # or the id of a result or a lot
    fault: str | None
    record: T | None = None  # None if it is missing or unreadable


def examine(record_id: str, read: Callable[[], T | None], fault_in: Callable[[T], str | None]) -> Audited[T]:
    """Reads one record, and audits it with `fault_in`."""
    try:
        record = read()
        return Audited(record_id, fault_in(record) if record else "its record was removed", record)
    except ValidationError:
        return Audited(record_id, "its record cannot be read")


def audit_chain(
    owner: str, last: tuple[str, str], listed: Mapping[str, bool], audit_one: Callable[[str], Audited[T]]
) -> Iterator[Audited[T]]:
    """Follows a view's or a lot's chain of seals backwards, then audits what is listed there but not on the chain.

    `last` is the id and head hash of the newest trace. `listed` tells for each id whether it must be on the chain.
    """
    record_id, head = last
    on_chain: set[str] = set()
    unbroken = True
    while record_id and record_id not in on_chain:
        on_chain.add(record_id)
        found = audit_one(record_id)
        trace = found.record.trace if found.record else None
        if trace and not found.fault and head not in (event.hash for event in trace.events):
            fault = f"it is not the trace that the next one in its {owner} was sealed onto"
            found = Audited(record_id, fault, found.record)
        yield found
        if not (trace and trace.seal):
            unbroken = False
            break
        record_id, head = trace.seal.previous_check, trace.seal.previous_head
    for record_id in (each for each in listed if each not in on_chain):
        found = audit_one(record_id)
        if not found.fault and unbroken and listed[record_id]:
            fault = f"its {owner}'s chain of traces does not lead to it: a later trace was removed"
            found = Audited(record_id, fault, found.record)
        yield found


def summary_fault(summary: Facts, trace: Trace) -> str | None:
    """A fault if what a record says of itself differs from what its trace signed."""
    signed = trace.events[-1].facts
    differing = [name for name, value in summary.items() if signed.get(name) != value]
    return f"its record differs from its trace in: {', '.join(differing)}" if differing else None


def has_altered_entry(store: Store, record: Record, entries: Iterable[Stored]) -> bool:
    """Whether one of the record's list entries was edited or removed, and not just rewritten during the audit."""
    altered = any(find(store, type(entry), entry.key) != entry for entry in entries)
    return altered and find(store, type(record), record.key) == record


def audit_checks(backend: Backend, trusted: Ed25519PublicKey) -> Iterator[Audited[Check]]:
    """Every check that a history, a chain of seals, the log or the review queue knows of."""
    store, seen = backend.store, set[str]()
    for view in _every_view(store):
        for audited in _audit_view(backend, view, trusted):
            seen.add(audited.check_id)
            yield audited
    for check_id in _logged_or_queued(backend):
        if check_id not in seen:
            seen.add(check_id)
            yield audit_check(backend, trusted, check_id)


def audit_check(backend: Backend, trusted: Ed25519PublicKey, check_id: str) -> Audited[Check]:
    read = partial(find, backend.store, Check, Check.at(check_id))
    return examine(check_id, read, lambda check: _fault_in(backend, check, trusted))


def _every_view(store: Store) -> Iterator[View]:
    for subject_list in SubjectList:
        for subject in scan(store, SubjectEntry, SubjectEntry.all(subject_list)):
            yield from scan(store, View, View.at(subject.id))


def _audit_view(backend: Backend, view: View, trusted: Ed25519PublicKey) -> Iterator[Audited[Check]]:
    history = scan(backend.store, CheckEntry, CheckEntry.all(view.subject_id, view.id))
    finished = {entry.id: entry.status is Status.FINISHED for entry in history}
    view = find(backend.store, View, view.key) or view  # after the list, so a check that ends meanwhile is on the chain
    last = (view.last_trace, view.last_trace_head)
    return audit_chain("view", last, finished, partial(audit_check, backend, trusted))


def _logged_or_queued(backend: Backend) -> Iterator[str]:
    """The ids of the checks in the review queue and in each day's log."""
    queued = scan(backend.store, QueueEntry, QUEUE)
    yield from (entry.check_id for entry in queued if entry.question.has_check)
    today = backend.now().date()
    first_day = min((person.created_at.date() for person in everyone(backend)), default=today)
    for days in range((today - first_day).days + 1):
        yield from (entry.id for entry in scan(backend.store, LogEntry, LogEntry.all(first_day + timedelta(days))))


def _fault_in(backend: Backend, check: Check, trusted: Ed25519PublicKey) -> str | None:
    running = check.status is Status.RUNNING  # it has moved on from a signed wait, and is about to be signed again
    trace = signed_trace(check) if running and check.seal else check.trace
    if fault := trace_fault(trace, key_for(backend.store, trace, trusted)):
        return fault
    assert check.seal
    if check.seal.final != (check.status is Status.FINISHED):
        return "its record and its seal differ on whether it is finished"
    removable = {"readings": ""} if "readings" in trace.events[-1].facts else {}  # a summary has them only if it does
    if not running and (fault := summary_fault({**removable, **check.summary()}, trace)):
        return fault
    return _fault_in_other_records(backend.store, check) or _fault_in_photo(backend, check)


def _fault_in_other_records(store: Store, check: Check) -> str | None:
    """A fault in the list entries, the review or the baseline, which all repeat what the trace says."""
    entries = (each for each in check.listings() if isinstance(each, CheckEntry | LogEntry | ReadingsEntry))
    if has_altered_entry(store, check, entries):
        return "its entry in a history or in the log was edited or removed"
    if decided := next((event for event in check.events if event.branch is Branch.DECIDED), None):
        review = find(store, Review, Review.at(check.id))
        if not (review and review.answer and review.answer.facts == decided.facts):
            return "its review differs from the decision in its trace"
    if check.new_baseline:
        baseline = find(store, Baseline, Baseline.at(check.subject_id, check.view_id, check.new_baseline))
        if not (baseline and baseline.references[-1:] == (check.evidence,)):
            return f"baseline {check.new_baseline}, which it wrote, was edited or removed"
    return None


def _fault_in_photo(backend: Backend, check: Check) -> str | None:
    try:
        if check.photo and not check.photos_expired:
            read_original(backend.blobs, check.photo)
    except MissingBlob:
        return "its photo was removed"
    except AlteredPhoto:
        return "its photo was replaced"
    return None
