"""Accepting a part that did not pass as a good variant, unless defective parts would then pass, and undoing that."""

from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from pydantic import Field

from relook.parts.part_types import PartType, next_setup, with_setup
from relook.parts.records.part_types import Reference
from relook.parts.records.results import DefectEntry, PartOutcome, PartResult
from relook.parts.references import (
    ResultId,
    calibration_record,
    ensure_consistent,
    ensure_references,
    ensure_room,
    store_shown_copy,
)
from relook.parts.results import NewPartAnswer, decision_records, ensure_undecided, get_part_records
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.errors import Invalid, TooLate
from relook.platform.inputs import Reason
from relook.platform.records import Value, load, retrying, save, scan
from relook.platform.records.people import Access
from relook.platform.records.tasks import Task
from relook.platform.tasks import Needs, Work, start_task, task

if TYPE_CHECKING:
    from relook.parts.station.recipe import Recipe

MAX_CHECKED = 1000  # the newest firm defects, and as many others
MAX_LISTED = 200
_BOOKMARK_EVERY = 25  # parts


class NewVariant(Value):
    reason: Reason = "A good variant"
    also_good: tuple[ResultId, ...] = Field(
        default=(),
        max_length=MAX_LISTED,
        description="Rejected parts that are passed too. No critical or confirmed defect can be waived so.",
    )
    despite_defect: bool = Field(default=False, description="Needed if it lacks a feature or has a critical defect.")


class NewWithdrawal(Value):
    reason: Reason


class _Order(NewVariant):
    result_id: str


class WouldPass(Value):
    """A defective part that would pass with the variant among the good ones."""

    id: str
    lot: str
    serial: str
    firm: bool = Field(description="It is critical, or a person confirmed it.")


class VariantAnswer(Value):
    accepted: bool
    setup: int = Field(description="The part type's setup now.")
    checked: int = Field(description="Defective parts that were inspected again.")
    would_pass: tuple[WouldPass, ...]


def may_accept(caller: Caller, result: PartResult) -> bool:
    return caller.has(Access.REVIEW) and result.has_undecided_defect


def start_accepting(backend: Backend, caller: Caller, result_id: str, new: NewVariant) -> Task:
    caller.require(Access.REVIEW)
    records = get_part_records(backend, caller, result_id)
    part_type, report = with_setup(backend, records.subject), records.result.report
    ensure_undecided(records.result)
    ensure_references(part_type)
    ensure_room(references=len(part_type.setup.references) + 1)
    if not records.result.has_undecided_defect:
        raise Invalid("Only a part that was compared, and differed, can be a variant.")
    if (report.critical or report.lacks_a_feature) and not new.despite_defect:
        raise Invalid(
            "This part lacks a feature or has a critical defect, and every part like it would pass. "
            "Confirm that with despite_defect."
        )
    return start_task(backend, caller, accept_variant, _Order(result_id=result_id, **dict(new)))


@task(Needs.VISION)
def accept_variant(work: Work, order: _Order) -> VariantAnswer:
    backend, caller = work.backend, work.caller
    caller.require(Access.REVIEW)
    result = get_part_records(backend, caller, order.result_id).result
    if result.variant_in and result.answer and result.answer.person_id == caller.person.id:  # by an earlier run
        answer = VariantAnswer(accepted=True, setup=result.variant_in, checked=0, would_pass=())
    else:
        answer = _try_as_reference(work, order)
    if answer.accepted:
        for result_id in load(backend.store, PartResult, result.key).also_good:
            retrying(partial(_pass_too, backend, caller, result_id, order.reason))
    return answer


def withdraw_variant(backend: Backend, caller: Caller, result_id: str, new: NewWithdrawal) -> None:
    """Drops a variant from the good parts, and rejects it and the parts that were passed along with it."""
    caller.require(Access.REVIEW)
    variant = get_part_records(backend, caller, result_id).result
    if not variant.variant_in:
        raise TooLate("This part is not a good variant, or was taken back already.")

    def drop_reference() -> None:
        old = with_setup(backend, get_part_records(backend, caller, result_id).subject).setup
        references = tuple(each for each in old.references if each.variant_of != result_id)
        if old.zones and references[:1] != old.references[:1]:
            raise Invalid("The zones are drawn on the first reference. Remove them before you drop it.")
        if references != old.references:
            save(backend.store, next_setup(backend, caller, old, references=references))

    retrying(drop_reference)
    for each in (*variant.also_good, result_id):  # the variant last, so that a second try finishes what a first left
        retrying(partial(_reject_again, backend, caller, each, new.reason))


def _try_as_reference(work: Work, order: _Order) -> VariantAnswer:
    """Makes the part a reference and passes it, unless that would let defective parts pass."""
    from relook.parts.station.history import outcome_from_pictures, stored_recipe

    backend, caller = work.backend, work.caller
    records = get_part_records(backend, caller, order.result_id)
    subject, result, present = records.subject, records.result, with_setup(backend, records.subject)
    ensure_undecided(result)
    frame = result.report.pictures.frame
    reference = Reference(sha256=frame, shown=store_shown_copy(backend, subject.id, frame), variant_of=result.id)
    setup = next_setup(backend, caller, present.setup, references=(*present.setup.references, reference))
    ensure_consistent(setup)
    recipe = stored_recipe(backend.blobs, setup, subject.policy)
    if outcome_from_pictures(backend.blobs, recipe.model, result) is not PartOutcome.PASS:
        raise Invalid("This part would not pass even as a reference, so it is too unlike the good parts.")

    defects = [each for each in _defective_results(backend, subject.id) if each.id != result.id]
    waived = [each.id for each in defects if each.id in order.also_good and not each.firm]
    if would_pass := _newly_passing(work, present, recipe, [each for each in defects if each.id not in waived]):
        return VariantAnswer(accepted=False, setup=present.setup.number, checked=len(defects), would_pass=would_pass)

    def attempt() -> None:
        now = get_part_records(backend, caller, result.id)
        ensure_undecided(now.result)
        if with_setup(backend, now.subject).revision != present.revision:
            raise TooLate("The part type changed meanwhile. Try again.")
        answer = NewPartAnswer(defective=False, reason=order.reason)
        decided = decision_records(backend, caller, now, answer, variant_in=setup.number, also_good=waived)
        calibration = calibration_record(backend, PartType(subject, setup), recipe)
        save(backend.store, setup, calibration, *decided, unchanged=[now.subject])

    retrying(attempt)
    return VariantAnswer(accepted=True, setup=setup.number, checked=len(defects), would_pass=())


class _Bookmark(Value):
    checked: int = 0
    would_pass: tuple[WouldPass, ...] = ()


def _newly_passing(
    work: Work, present: PartType, proposed: "Recipe", defects: list[DefectEntry]
) -> tuple[WouldPass, ...]:
    """The defective results that only the proposed recipe would pass. Raises `Invalid` if a known defect would."""
    from relook.parts.station.history import outcome_from_pictures, stored_recipe

    backend, new = work.backend, proposed.model
    old = stored_recipe(backend.blobs, present.setup, present.subject.policy)  # learnt only if something passes
    for index, score in enumerate(new.defect_scores):
        if score is not None and score <= new.limit and (old.model.defect_scores[index] or 0) > old.model.limit:
            raise Invalid("With this part among the good ones, a known defect would pass.")
    bookmark = work.bookmark(_Bookmark) or _Bookmark()
    would_pass = list(bookmark.would_pass)
    for done, entry in enumerate(defects[bookmark.checked :], bookmark.checked + 1):
        known = load(backend.store, PartResult, PartResult.at(entry.id))
        passes = outcome_from_pictures(backend.blobs, new, known) is PartOutcome.PASS
        if passes and outcome_from_pictures(backend.blobs, old.model, known) is not PartOutcome.PASS:
            would_pass.append(WouldPass(id=known.id, lot=known.report.lot, serial=known.report.serial, firm=entry.firm))
        if len(would_pass) == MAX_LISTED:
            break
        work.progress(done, len(defects))
        if done % _BOOKMARK_EVERY == 0:
            work.keep(_Bookmark(checked=done, would_pass=tuple(would_pass)))
    return tuple(would_pass)


def _defective_results(backend: Backend, subject_id: str) -> list[DefectEntry]:
    lists = (
        scan(backend.store, DefectEntry, DefectEntry.all(subject_id, firm=firm), reverse=True) for firm in (True, False)
    )
    return [entry for entries in lists for entry in islice(entries, MAX_CHECKED)]


def _pass_too(backend: Backend, caller: Caller, result_id: str, reason: str) -> None:
    """Passes a part that the reviewer called good too, unless someone has decided it meanwhile."""
    records = get_part_records(backend, caller, result_id)
    if records.result.answer is None:
        save(backend.store, *decision_records(backend, caller, records, NewPartAnswer(defective=False, reason=reason)))


def _reject_again(backend: Backend, caller: Caller, result_id: str, reason: str) -> None:
    """Rejects a part that was passed with a variant. Its trace keeps both decisions."""
    records = get_part_records(backend, caller, result_id)
    if (earlier := records.result.answer) and not earlier.confirmed:
        answer = NewPartAnswer(defective=True, reason=reason)
        save(backend.store, *decision_records(backend, caller, records, answer, withdrawn=earlier, variant_in=0))
