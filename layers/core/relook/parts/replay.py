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

MAX_LISTED = 100
_BOOKMARK_EVERY = 25  # parts


class NewReplay(Value):
    policy: PolicyOverrides = Field(description="All the overrides as they would be, not only those that change.")
    parts: int = Field(default=500, ge=1, le=2000, description="How many of the latest.")


class _Order(NewReplay):
    subject_id: str


class Moved(Value):
    """A part whose outcome would change."""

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


_Outcomes = tuple[PartOutcome, PartOutcome]  # under the present thresholds, and under the proposed ones


class _Bookmark(Value):
    outcomes: dict[str, _Outcomes | None] = {}  # noqa: RUF012 (by result; None for one that cannot be judged)


@task(Needs.VISION)
def replay(work: Work, order: _Order) -> Replayed:
    """Judges the latest parts under both sets of thresholds afresh, so that only the thresholds make a difference."""
    from relook.parts.station import history

    backend, part_type = work.backend, get_part_type(work.backend, work.caller, order.subject_id)
    recipe = history.stored_recipe(backend.blobs, part_type.setup, part_type.subject.policy)
    models = (recipe.model, history.model_under(recipe, order.policy))
    outcomes = dict((work.bookmark(_Bookmark) or _Bookmark()).outcomes)
    remaining = (entry for entry in _newest_first(backend, order.subject_id) if entry.id not in outcomes)
    entries = list(islice(remaining, order.parts - len(outcomes)))
    total = len(outcomes) + len(entries)
    for entry in entries:
        work.progress(len(outcomes), total)
        result = load(backend.store, PartResult, PartResult.at(entry.id))
        present, proposed = (history.outcome_now(backend.blobs, model, result) for model in models)
        outcomes[entry.id] = (present, proposed) if present and proposed else None
        if len(outcomes) % _BOOKMARK_EVERY == 0:
            work.keep(_Bookmark(outcomes=outcomes))
    return _summary(backend, part_type.revision, outcomes)


def _newest_first(backend: Backend, subject_id: str) -> Iterator[ResultEntry]:
    for lot in scan(backend.store, LotEntry, LotEntry.all(subject_id), reverse=True):
        yield from scan(backend.store, ResultEntry, ResultEntry.all(lot.id), reverse=True)


def _summary(backend: Backend, revision: str, outcomes: dict[str, _Outcomes | None]) -> Replayed:
    judged = {result_id: pair for result_id, pair in outcomes.items() if pair}
    defects_passed: list[Moved] = []
    others_moved: list[Moved] = []
    from_pictures = 0
    for result_id, (present, proposed) in judged.items():
        result = load(backend.store, PartResult, PartResult.at(result_id))
        from_pictures += bool(result.report.pictures.frame)
        if present is not proposed:
            lets_through = proposed is PartOutcome.PASS and result.firm_defect
            (defects_passed if lets_through else others_moved).append(_moved(result, present, proposed))
    return Replayed(
        revision=revision,
        from_pictures=from_pictures,
        from_numbers=len(judged) - from_pictures,
        unjudged=len(outcomes) - len(judged),
        present=Counter(present for present, _ in judged.values()),
        proposed=Counter(proposed for _, proposed in judged.values()),
        defects_passed=len(defects_passed),
        moved=(*defects_passed, *others_moved)[:MAX_LISTED],
    )


def _moved(result: PartResult, present: PartOutcome, proposed: PartOutcome) -> Moved:
    report, confirmed = result.report, result.answer.confirmed if result.answer else None
    return Moved(
        id=result.id, lot=report.lot, serial=report.serial, present=present, proposed=proposed, confirmed=confirmed
    )
