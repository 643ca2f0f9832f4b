"""A check with what its page and its API answer show beside it, read from the store."""

from dataclasses import dataclass

from relook.checks.lookup import baseline_of
from relook.checks.notes import why_not_disputed
from relook.checks.records.checks import Check, Note, Status, notes_on
from relook.checks.records.photos import StoredPhoto, upload_key
from relook.checks.records.trace_keys import key_for
from relook.checks.records.traces import trace_fault
from relook.platform.backends import Backend


@dataclass(frozen=True)
class CheckDetails:
    check: Check
    awaiting_upload: bool
    baseline_photo: StoredPhoto | None  # of the baseline that it was compared with
    notes: list[Note]
    disputable: bool


def check_details(backend: Backend, check: Check) -> CheckDetails:
    number = check.basis.baseline if check.basis else 0
    return CheckDetails(
        check,
        awaiting_upload=not check.events and not backend.blobs.exists(upload_key(check.id)),
        baseline_photo=baseline_of(backend.store, check, number).references[0] if number else None,
        notes=notes_on(backend.store, check.id) if check.seal else [],
        disputable=why_not_disputed(check) is None,
    )


def signature_fault(backend: Backend, check: Check) -> str | None:
    """What is wrong with the signed part of a check's trace. None if nothing is, or if nothing is signed yet."""
    if check.seal is None:
        return None
    trace = check.trace
    if check.status is Status.RUNNING:  # it has moved on from a signed wait, so it has events past its seal
        trace = trace.but(events=check.events[: check.seal.events])
    return trace_fault(trace, key_for(backend.store, trace, backend.signer.public_key()))
