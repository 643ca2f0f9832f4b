"""One part's result: reading it, a person's decision on it, and its signed trace."""

import json
from dataclasses import dataclass

from pydantic import Field

from relook.checks.records import traces
from relook.checks.records.reviews import Review
from relook.checks.records.subjects import Subject
from relook.checks.records.traces import Event, Facts
from relook.checks.reviewing import answer_from
from relook.checks.routes import Branch, Stage
from relook.messages import Message
from relook.parts.lots import with_hold
from relook.parts.records.lots import Lot
from relook.parts.records.results import Act, PartOutcome, PartResult, StationStep
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.errors import Forbidden, Invalid, NotFound, TooLate
from relook.platform.inputs import Reason
from relook.platform.records import Record, Value, find, load, retrying, save
from relook.platform.records.people import Access

_STAGES = {
    Act.CAPTURE: (Stage.INTAKE, Branch.DONE),
    Act.ADJUST: (Stage.RECAPTURE, Branch.DONE),
    Act.INSTRUCT: (Stage.RECAPTURE, Branch.SENT_BACK),
    Act.INSPECT: (Stage.COMPARE, Branch.DONE),
    Act.CLOSE_UP: (Stage.LOOK_CLOSER, Branch.DONE),
    Act.PASS: (Stage.COMPARE, Branch.SAME),
    Act.REJECT: (Stage.COMPARE, Branch.REJECTED),
    Act.HOLD: (Stage.COMPARE, Branch.REVIEW),
    Act.REFUSE: (Stage.COMPARE, Branch.REFUSED),
    Act.ASK_PERSON: (Stage.COMPARE, Branch.UNSURE),
}


def with_first_seal(backend: Backend, result: PartResult, previous: tuple[str, str]) -> PartResult:
    """The result with its signed trace. The seal names the lot's `previous` result, so that none can go missing."""
    report = result.report
    for step in report.steps:
        result = _with_event(result, _event_of(step))
    facts: Facts = {
        "station": report.station,
        "serial": report.serial,
        "setup": report.setup,
        "policy": json.dumps(report.policy, sort_keys=True),
        "frame_sha256": report.pictures.frame,
        "version": report.version,
    }
    return _with_seal(backend, result, facts, previous)


def _with_decision(backend: Backend, result: PartResult, decision: Facts) -> PartResult:
    assert result.seal
    decided = Event(at=backend.now(), stage=Stage.ASK_PERSON, branch=Branch.DECIDED, facts=dict(decision))
    return _with_seal(
        backend, _with_event(result, decided), {}, (result.seal.previous_check, result.seal.previous_head)
    )


def _with_seal(backend: Backend, result: PartResult, facts: Facts, previous: tuple[str, str]) -> PartResult:
    waiting = result.waiting
    stage, branch = (Stage.ASK_PERSON, Branch.WAIT) if waiting else (Stage.RECORD, Branch.DONE)
    result = _with_event(
        result, Event(at=backend.now(), stage=stage, branch=branch, facts={**facts, **result.summary()})
    )
    seal = traces.sign_events(result.id, result.events, backend.signer, final=not waiting, previous=previous)
    return result.but(seal=seal)


def _with_event(result: PartResult, event: Event) -> PartResult:
    return result.but(events=traces.append_event(result.id, result.events, event))


def _event_of(step: StationStep) -> Event:
    stage, branch = (Stage.ASK_MODEL, Branch.ERROR) if step.denied else _STAGES[step.act]
    own = {"act": step.act.value, "by": step.by, "detail": step.detail, "found": step.found, "denied": step.denied}
    facts = step.facts | {name: value for name, value in own.items() if value}
    return Event(at=step.at, stage=stage, branch=branch, decisions=step.decisions, facts=facts)


class NewPartAnswer(Value):
    defective: bool = Field(description="True rejects the part, and false passes it.")
    reason: Reason
    hold_lot: bool = Field(default=False, description="Also put its lot on hold. Needs someone who is signed in.")


@dataclass(frozen=True)
class PartRecords:
    """A result with its lot and its part type."""

    subject: Subject
    lot: Lot
    result: PartResult


def get_part_records(backend: Backend, caller: Caller, result_id: str) -> PartRecords:
    if caller.review_id != result_id:
        caller.require(Access.CAPTURE)
    store = backend.store
    if (result := find(store, PartResult, PartResult.at(result_id))) is None:
        raise NotFound("There is no such result.")
    subject = load(store, Subject, Subject.at(result.subject_id))
    caller.require_site(subject.site, "result")
    return PartRecords(subject, load(store, Lot, Lot.at(result.lot_id)), result)


def may_decide(caller: Caller, result: PartResult) -> bool:
    by_link = caller.review_id == result.id and not result.report.critical
    return result.answer is None and (caller.has(Access.REVIEW) or by_link)


def decide_part(backend: Backend, caller: Caller, result_id: str, new: NewPartAnswer) -> None:
    """Passes or rejects a part, even one that the station passed or rejected. The first decision stands."""

    def attempt() -> None:
        records = get_part_records(backend, caller, result_id)
        if caller.review_id and (records.result.report.critical or new.hold_lot):
            raise Forbidden("The link in a mail cannot settle a critical defect or hold a lot. Sign in first.")
        if not caller.review_id:
            caller.require(Access.REVIEW)
        if records.result.fate is PartOutcome.PASS and not new.defective and not records.result.answer:
            raise Invalid("The part has passed already.")
        ensure_undecided(records.result)
        save(backend.store, *decision_records(backend, caller, records, new))

    retrying(attempt)


def ensure_undecided(result: PartResult) -> None:
    if answer := result.answer:
        when = f"{answer.at:%Y-%m-%d %H:%M} UTC"
        raise TooLate(
            Message("{person} decided this part at {when}. The first decision stands.", person=answer.person, when=when)
        )


def decision_records(
    backend: Backend, caller: Caller, records: PartRecords, new: NewPartAnswer, **changes: object
) -> list[Record]:
    """The records that a decision changes, to save together: the result, its lot, and its review if it has one.

    `changes` are further fields of the result, which its seal then covers.
    """
    before = records.result
    answer = answer_from(backend, caller, confirmed=new.defective, reason=new.reason)
    answer = answer.but(add_reference=bool(changes.get("variant_in")))
    recalled = new.defective and before.fate is PartOutcome.PASS
    result = _with_decision(backend, before.but(answer=answer, recalled=recalled, **changes), answer.facts)
    lot = records.lot.with_counted(before, -1).with_counted(result)
    if new.hold_lot and not lot.held:
        lot = with_hold(backend, caller, lot, new.reason, held=True)
    review = find(backend.store, Review, Review.at(result.id))
    return [result, lot, *([review.but(answer=answer)] if review and not review.answer else [])]
