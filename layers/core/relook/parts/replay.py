"""What a part type's history would have come to under other thresholds. Nothing is changed."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from pydantic import Field

from relook.checks.records.subjects import PolicyOverrides
from relook.parts.part_types import get_part_type
from relook.parts.records.lots import LotEntry
from relook.parts.records.results import PartOutcome, PartResult, ResultEntry
from relook.parts.references import ensure_references
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.records import Value, load, scan
from relook.platform.records.people import Access
from relook.platform.records.tasks import Task
from relook.platform.tasks import Needs, Work, start_task, task

MOST_LISTED = 100


class NewReplay(Value):
    policy: PolicyOverrides = Field(description="All the overrides as they would be, not only those that change.")
    parts: int = Field(default=500, ge=1, le=2000, description="How many of the latest.")


class _Order(NewReplay):
    subject_id: str


class Moved(Value):
    id: str
    lot: str
    serial: str
    present: PartOutcome
    proposed: PartOutcome
    confirmed: bool | None = Field(description="Whether a person found it defective; null if nobody was asked.")


class Replayed(Value):
    revision: str = Field(description="That it was held against. Send it as `on_revision` to make the change.")
    from_pictures: int
    from_numbers: int = Field(description="Parts that passed keep no picture, only what was measured.")
    unjudged: int = Field(description="No picture, and the numbers do not tell.")
    present: dict[PartOutcome, int]
    proposed: dict[PartOutcome, int]
    defects_passed: int = Field(description="Critical or confirmed defects that would newly pass.")
    moved: tuple[Moved, ...]


def start_replay(backend: Backend, caller: Caller, subject_id: str, new: NewReplay) -> Task:
    caller.require(Access.REVIEW)
    ensure_references(get_part_type(backend, caller, subject_id))
    return start_task(backend, caller, replay, _Order(subject_id=subject_id, **dict(new)))


@task(Needs.VISION)
def replay(work: Work, order: _Order) -> Replayed:
    """Both sides are worked out afresh, so that what differs is the thresholds' doing and nothing else's."""
    from relook.parts.station import history

    backend, part_type = work.backend, get_part_type(work.backend, work.caller, order.subject_id)
    recipe = history.recipe_of(backend.blobs, part_type.setup, part_type.subject.policy)
    models = (recipe.model, history.model_under(recipe, order.policy))
    entries = list(islice(_latest(backend, order.subject_id), order.parts))
    judged: list[tuple[PartResult, PartOutcome, PartOutcome]] = []
    for done, entry in enumerate(entries):
        work.progress(done, len(entries))
        result, present, proposed = load(backend.store, PartResult, PartResult.at(entry.id)), None, None
        if result.report.pictures.frame:
            present, proposed = (history.outcome_from_pictures(backend.blobs, model, result) for model in models)
        elif result.report.outcome is PartOutcome.PASS:
            present, proposed = (history.outcome_from_numbers(result.report, model.policy) for model in models)
        if present and proposed:
            judged.append((result, present, proposed))
    moved = sorted((each for each in judged if each[1] is not each[2]), key=lambda each: not _lets_through(*each))
    from_pictures = sum(bool(result.report.pictures.frame) for result, _, _ in judged)
    return Replayed(
        revision=part_type.revision,
        from_pictures=from_pictures,
        from_numbers=len(judged) - from_pictures,
        unjudged=len(entries) - len(judged),
        present=Counter(present for _, present, _ in judged),
        proposed=Counter(proposed for _, _, proposed in judged),
        defects_passed=sum(_lets_through(*each) for each in moved),
        moved=tuple(_moved(*each) for each in moved[:MOST_LISTED]),
    )


def _latest(backend: Backend, subject_id: str) -> Iterator[ResultEntry]:
    for lot in scan(backend.store, LotEntry, LotEntry.all(subject_id), reverse=True):
        yield from scan(backend.store, ResultEntry, ResultEntry.all(lot.id), reverse=True)


def _lets_through(result: PartResult, _: PartOutcome, proposed: PartOutcome) -> bool:
    return proposed is PartOutcome.PASS and result.firm_defect


def _moved(result: PartResult, present: PartOutcome, proposed: PartOutcome) -> Moved:
    report, confirmed = result.report, result.answer.confirmed if result.answer else None
    return Moved(
        id=result.id, lot=report.lot, serial=report.serial, present=present, proposed=proposed, confirmed=confirmed
    )
