"""Accepting a part that did not pass as a good variant, unless known defects would then pass."""

from collections.abc import Iterator
from itertools import islice
from typing import Annotated

from pydantic import Field, StringConstraints

from relook.checks.records.baselines import MAX_REFERENCES
from relook.parts.part_types import PartType, next_setup, with_setup
from relook.parts.records.part_types import picture_key
from relook.parts.records.results import RESULT_ID_PATTERN, DefectEntry, PartOutcome, PartResult
from relook.parts.references import calibrated, ensure_references, reference_from
from relook.parts.results import NewPartAnswer, decided, ensure_undecided, get_part_records
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.errors import Invalid, TooLate
from relook.platform.inputs import Reason
from relook.platform.records import Value, load, retrying, save, scan
from relook.platform.records.people import Access
from relook.platform.records.tasks import Task
from relook.platform.tasks import Needs, Work, start_task, task

MOST_DEFECTS = 1000  # the newest of each sort: some three minutes of work in all
MOST_LISTED = 200


class NewVariant(Value):
    reason: Reason = "A good variant"
    also_good: tuple[Annotated[str, StringConstraints(pattern=RESULT_ID_PATTERN)], ...] = Field(
        default=(),
        max_length=MOST_LISTED,
        description="Rejected parts that may pass too. No critical or confirmed defect can be waived so.",
    )


class _Order(NewVariant):
    result_id: str


class WouldPass(Value):
    id: str
    lot: str
    serial: str
    firm: bool = Field(description="It is critical, or a person confirmed it.")


class VariantAnswer(Value):
    accepted: bool
    setup: int = Field(description="The part type's setup now.")
    checked: int = Field(description="Known defects that were inspected again.")
    would_pass: tuple[WouldPass, ...]


def start_accepting(backend: Backend, caller: Caller, result_id: str, new: NewVariant) -> Task:
    caller.require(Access.REVIEW)
    case = get_part_records(backend, caller, result_id)
    ensure_undecided(case.result)
    ensure_references(with_setup(backend, case.subject))
    if not case.result.open_to_question:
        raise Invalid("Only a part that was compared, and differed, can be a variant.")
    return start_task(backend, caller, accept_variant, _Order(result_id=result_id, **dict(new)))


@task(Needs.VISION)
def accept_variant(work: Work, order: _Order) -> VariantAnswer:
    from relook.parts.station.history import outcome_from_pictures, recipe_of

    backend, caller, blobs = work.backend, work.caller, work.backend.blobs
    caller.require(Access.REVIEW)
    case = get_part_records(backend, caller, order.result_id)
    subject, result, present = case.subject, case.result, with_setup(backend, case.subject)
    if result.variant_in and result.answer and result.answer.person_id == caller.person.id:  # an earlier run's doing
        return VariantAnswer(accepted=True, setup=result.variant_in, checked=0, would_pass=())
    ensure_undecided(result)
    frame = blobs.get(picture_key(subject.id, result.report.pictures.frame)).data
    first, *others = (*present.setup.references, reference_from(backend, subject.id, frame, result.id))
    setup = next_setup(backend, caller, present.setup, references=(first, *others[1 - MAX_REFERENCES :]))
    old, new = recipe_of(blobs, present.setup, subject.policy), recipe_of(blobs, setup, subject.policy)
    if outcome_from_pictures(blobs, new.model, result) is not PartOutcome.PASS:
        raise Invalid("This part would not pass even as a reference, so it is too unlike the good parts.")

    defects, would_pass = [each for each in _known_defects(backend, subject.id) if each.id != result.id], []
    for done, entry in enumerate(defects):
        work.progress(done, len(defects))
        if entry.id in order.also_good and not entry.firm:
            continue
        known = load(backend.store, PartResult, PartResult.at(entry.id))
        passes = outcome_from_pictures(blobs, new.model, known) is PartOutcome.PASS
        if passes and outcome_from_pictures(blobs, old.model, known) is not PartOutcome.PASS:
            would_pass.append(WouldPass(id=known.id, lot=known.report.lot, serial=known.report.serial, firm=entry.firm))
    if would_pass:
        listed = tuple(would_pass[:MOST_LISTED])
        return VariantAnswer(accepted=False, setup=present.setup.number, checked=len(defects), would_pass=listed)

    def attempt() -> None:
        now = get_part_records(backend, caller, result.id)
        if with_setup(backend, now.subject).revision != present.revision:
            raise TooLate("The part type changed meanwhile. Try again.")
        records = decided(backend, caller, now, NewPartAnswer(defective=False, reason=order.reason), setup.number)
        save(
            backend.store, setup, calibrated(backend, PartType(subject, setup), new), *records, unchanged=[now.subject]
        )

    retrying(attempt)
    return VariantAnswer(accepted=True, setup=setup.number, checked=len(defects), would_pass=())


def _known_defects(backend: Backend, subject_id: str) -> Iterator[DefectEntry]:
    for firm in (True, False):
        yield from islice(
            scan(backend.store, DefectEntry, DefectEntry.all(subject_id, firm=firm), reverse=True), MOST_DEFECTS
        )
