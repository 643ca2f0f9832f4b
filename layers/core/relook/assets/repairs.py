"""What a closing photo does once it is accepted: it closes its finding, and settles the reviews that it outdates."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from relook.assets.growth import Confirmation, confirmation, growth_in
from relook.assets.next_baseline import is_older_than
from relook.assets.records import Finding, FindingStatus
from relook.checks.lookup import baseline_of
from relook.checks.progress import advance
from relook.checks.records.checks import Check, CheckEntry, Status
from relook.checks.records.reviews import Answer, Review
from relook.checks.records.subjects import View
from relook.checks.routes import Branch
from relook.messages import Message
from relook.platform.backends import Backend
from relook.platform.backends.store import Store
from relook.platform.errors import TooLate
from relook.platform.records import Record, load, scan, with_field
from relook.results import Region

# As many as fit the repair's transaction. Any further one is decided by a person, and opens no second finding.
MAX_SETTLED = 8


@dataclass(frozen=True)
class Repair:
    """The records that an accepted closing photo changes, besides the baseline."""

    records: tuple[Record, ...]
    settled_ids: tuple[str, ...]  # of the checks whose reviews it answers


def finding_closed_by(store: Store, check: Check) -> Finding:
    return load(store, Finding, Finding.at(check.subject_id, check.closes))


def ensure_still_open(store: Store, check: Check) -> None:
    """Raises if the finding that the check is to close has ended already."""
    if closure := finding_closed_by(store, check).closure:
        raise TooLate(
            Message("{person} closed this finding on {at}.", person=closure.person, at=f"{closure.at:%Y-%m-%d}")
        )


def ensure_may_close(store: Store, check: Check, view: View) -> None:
    """Raises if something has happened, while a closing photo waited for its review, that it must not undo."""
    ensure_still_open(store, check)
    present = baseline_of(store, view, view.baseline) if view.baseline else None
    if present and check.basis and check.basis.baseline != present.number and is_older_than(store, check, present):
        raise TooLate("A later photo has become the baseline. Dismiss this one, and take a new closing photo.")


def changes_elsewhere(backend: Backend, check: Check, view: View) -> list[Region]:
    """The regions of a closing photo that do not touch its finding."""
    repair = _regions_of(backend, check, view, check.closes)
    return [region for region in check.regions if region not in repair]


def damage_elsewhere(backend: Backend, check: Check, view: View, review: Review | None) -> Confirmation:
    """The findings for what a closing photo shows beside the repair, unless its reviewer called that harmless."""
    regions = changes_elsewhere(backend, check, view)
    if not (regions and review and review.answer) or review.answer.harmless:
        return Confirmation(None, (), ())
    growths = [growth for growth in growth_in(backend, check, view) if growth.finding.id != check.closes]
    return confirmation(check, review.answer, regions, growths, review.severity)


def repair_by(backend: Backend, closing: Check, view: View, answer: Answer | None) -> Repair:
    """`answer` is that of the closing photo's review. With none, the reviewer who sent the photo closes the finding."""
    finding = finding_closed_by(backend.store, closing)
    if finding.closure:
        return Repair((), ())
    settling = Answer(
        confirmed=False,
        reason="Settled by the repair",
        settled_by=closing.id,
        person_id=answer.person_id if answer else closing.sender_id,
        person=answer.person if answer else closing.sender,
        signed_in=answer.signed_in if answer else True,
        at=backend.now(),
    )
    note = answer.reason if answer else ""
    records: list[Record] = [finding.updated(FindingStatus.CLOSED, settling.person, settling.at, note, closing.id)]
    outdated = _outdated_reviews(backend, closing, view)
    allowed = list(islice((pair for pair in outdated if settling.signed_in or not pair[0].critical), MAX_SETTLED))
    for review, check in allowed:
        records += [review.but(answer=settling), advance(backend, check, Branch.DECIDED, facts=settling.facts)]
    return Repair(tuple(records), tuple(check.id for _, check in allowed))


def _outdated_reviews(backend: Backend, closing: Check, view: View) -> Iterator[tuple[Review, Check]]:
    """The waiting reviews of earlier photos that ask about the repaired finding, and about nothing else."""
    store, waiting = backend.store, [with_field("status", Status.IN_REVIEW)]
    for entry in scan(store, CheckEntry, CheckEntry.all(view.subject_id, view.id), holding=waiting):
        if entry.id == closing.id or entry.captured_at > closing.captured_at:
            continue
        review, check = load(store, Review, Review.at(entry.id)), load(store, Check, Check.at(entry.id))
        only_the_finding = check.regions and check.regions == _regions_of(backend, check, view, closing.closes)
        if not (review.answer or check.faults_to_review) and (only_the_finding or check.closes == closing.closes):
            yield review, check


def _regions_of(backend: Backend, check: Check, view: View, finding_id: str) -> tuple[Region, ...]:
    """The check's regions that touch one finding."""
    growths = growth_in(backend, check, view)
    return next((growth.regions for growth in growths if growth.finding.id == finding_id), ())
