"""Checking a sender's rights again when their photo arrives, since an upload form outlives the key that got it.

It costs a read, so it is done only for a check that needs the review role, or that is marked `recheck_sender`.
"""

from collections.abc import Callable
from functools import partial

from relook.checks.records.checks import Check
from relook.checks.records.photos import upload_key
from relook.messages import Message
from relook.platform.backends import Backend
from relook.platform.records import Timer, find, retrying, save, scan
from relook.platform.records.people import Access, Person
from relook.policy.ledger import Refusal

ACCESS_ENDED = Refusal(
    "access_ended", Message("The photo was not used, since its sender no longer has the right to send it.")
)


def refusal_of_sender(backend: Backend, check: Check) -> Refusal | None:
    """A refusal if whoever began the check could not begin it now."""
    if check.link_replaced:
        return ACCESS_ENDED
    needs_reviewer = check.as_baseline or bool(check.closes)
    if not (needs_reviewer or check.recheck_sender):
        return None
    sender = find(backend.store, Person, Person.at(check.sender_id))
    if sender is None:  # a command sent it, and nobody can revoke those
        return None
    has_role = sender.role.includes(Access.REVIEW if needs_reviewer else Access.CAPTURE)
    return None if has_role and sender.active(backend.now()) and sender.covers(check.site) else ACCESS_ENDED


def recheck_awaited_uploads(backend: Backend, person_id: str) -> None:
    """Marks the person's checks that have not been taken in yet. Call it after changing their rights."""
    _mark_awaited(backend, person_id, lambda check: check.but(recheck_sender=True))


def end_upload_forms(backend: Backend, person_id: str) -> None:
    """Has Intake refuse whatever comes by the forms that the person holds. A photo that has come already stands."""

    def mark(check: Check) -> Check:
        return check if backend.blobs.exists(upload_key(check.id)) else check.but(link_replaced=True)

    _mark_awaited(backend, person_id, mark)


def _mark_awaited(backend: Backend, person_id: str, mark: Callable[[Check], Check]) -> None:
    """Saves `mark` of each of the person's checks that Intake has not seen."""

    def attempt(check_id: str) -> None:
        check = find(backend.store, Check, Check.at(check_id))
        if check and check.sender_id == person_id and not check.events and (marked := mark(check)) != check:
            save(backend.store, marked)

    for timer in list(scan(backend.store, Timer, Timer.all("checks"))):
        retrying(partial(attempt, timer.check_id))
