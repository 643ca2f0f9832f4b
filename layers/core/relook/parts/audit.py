"""Auditing every lot and result against its signed trace."""

import hashlib
from collections.abc import Iterator
from functools import partial

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from relook.checks.audit import Audited, audit_chain, examine, has_altered_entry, summary_fault
from relook.checks.records.subjects import SubjectEntry, SubjectList
from relook.checks.records.trace_keys import key_for
from relook.checks.records.traces import trace_fault
from relook.checks.routes import Branch
from relook.parts.records.lots import Lot, LotEntry
from relook.parts.records.part_types import picture_key
from relook.parts.records.results import PartResult, ResultEntry
from relook.platform.backends import Backend
from relook.platform.backends.blobs import MissingBlob
from relook.platform.records import find, scan


def audit_parts(backend: Backend, trusted: Ed25519PublicKey) -> Iterator[Audited[PartResult]]:
    for subjects in (SubjectList.PART, SubjectList.RETIRED):
        for subject in scan(backend.store, SubjectEntry, SubjectEntry.all(subjects)):
            for entry in scan(backend.store, LotEntry, LotEntry.all(subject.id)):
                yield from _audit_lot(backend, entry.id, trusted)


def audit_result(backend: Backend, trusted: Ed25519PublicKey, result_id: str) -> Audited[PartResult]:
    read = partial(find, backend.store, PartResult, PartResult.at(result_id))
    return examine(result_id, read, lambda result: _fault_in(backend, result, trusted))


def _audit_lot(backend: Backend, lot_id: str, trusted: Ed25519PublicKey) -> Iterator[Audited[PartResult]]:
    listed = {entry.id: True for entry in scan(backend.store, ResultEntry, ResultEntry.all(lot_id))}
    lot = find(backend.store, Lot, Lot.at(lot_id))  # after the list, so a result that comes meanwhile is on the chain
    if lot is None:
        yield Audited(lot_id, "its record was removed")
        return
    recounted: Lot | None = lot.but(counts={}, defects={})  # None once a result has a fault, and cannot be counted
    last = (lot.last_trace, lot.last_trace_head)
    for found in audit_chain("lot", last, listed, partial(audit_result, backend, trusted)):
        recounted = recounted.with_counted(found.record) if recounted and found.record and not found.fault else None
        yield found
    yield Audited(lot.id, _fault_in_lot(backend, lot, recounted or lot, trusted))


def _fault_in_lot(backend: Backend, lot: Lot, recounted: Lot, trusted: Ed25519PublicKey) -> str | None:
    if lot.events and (fault := trace_fault(lot.trace, key_for(backend.store, lot.trace, trusted))):
        return fault
    if [change.facts for change in lot.holds] != [event.facts for event in lot.events]:
        return "its holds differ from its trace"
    if recounted != lot and find(backend.store, Lot, lot.key) == lot:  # else it moved on during the audit
        return "its tallies differ from its results"
    return None


def _fault_in(backend: Backend, result: PartResult, trusted: Ed25519PublicKey) -> str | None:
    signing_key = key_for(backend.store, result.trace, trusted)
    if fault := trace_fault(result.trace, signing_key) or summary_fault(result.summary(), result.trace):
        return fault
    decisions = [event.facts for event in result.events if event.branch is Branch.DECIDED]
    if decisions != [answer.facts for answer in (result.withdrawn, result.answer) if answer]:
        return "its decision differs from the one in its trace"
    if has_altered_entry(backend.store, result, result.listings()):
        return "its entry in a list was edited or removed"
    for name in result.report.pictures.names:
        try:
            if hashlib.sha256(backend.blobs.get(picture_key(result.subject_id, name)).data).hexdigest() != name:
                return "a picture of it was replaced"
        except MissingBlob:
            return "a picture of it was removed"
    return None
