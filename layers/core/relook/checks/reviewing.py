"""What every review shares, whichever use opened it: opening, listing, and who may decide."""

from functools import partial
from itertools import chain

from relook.checks.records.reviews import QUEUE, Answer, QueueEntry, Review, Urgency, with_current_title
from relook.checks.review_mail import recipients, schedule_from
from relook.messages import Message
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.errors import Forbidden, TooLate
from relook.platform.paging import Window, at_site, list_page
from relook.platform.records import ListPage, load, scan
from relook.platform.records.people import Access
from relook.policy.review import ReviewPolicy


def find_review(backend: Backend, caller: Caller, check_id: str) -> Review:
    """The review of an asset, a job or a part, if the caller is a reviewer or holds its mailed link."""
    if caller.review_id != check_id:
        caller.require(Access.REVIEW)
    review = load(backend.store, Review, Review.at(check_id))
    caller.require_site(review.site, "review")
    return with_current_title(backend.store, review)


def list_queue(backend: Backend, caller: Caller, window: Window) -> ListPage[QueueEntry]:
    caller.require(Access.REVIEW)
    page = list_page(backend, QueueEntry, QUEUE, window, holding=at_site(caller.person.site))
    return ListPage([with_current_title(backend.store, entry) for entry in page.items], page.cursor)


def count_queue(backend: Backend, caller: Caller) -> int:
    caller.require(Access.REVIEW)
    return sum(1 for _ in scan(backend.store, QueueEntry, QUEUE, holding=at_site(caller.person.site)))


def next_after(backend: Backend, caller: Caller, review: Review) -> str:
    """The id of the open review that follows this one in the queue, or else of the first. Empty if there is none."""
    if not caller.has(Access.REVIEW):
        return ""
    position = QueueEntry.model_validate(review, from_attributes=True).key.sort
    read_queue = partial(scan, backend.store, QueueEntry, QUEUE, holding=at_site(caller.person.site))
    wrapped_round = chain(read_queue(after=position), read_queue())
    return next((entry.check_id for entry in wrapped_round if entry.check_id != review.check_id), "")


def ensure_may_decide(caller: Caller, review: Review) -> None:
    """Raises if the review is decided already, or is critical and the caller has only a mailed link."""
    if answer := review.answer:
        values = {"person": answer.person, "at": f"{answer.at:%Y-%m-%d %H:%M}"}
        if answer.settled_by:
            raise TooLate(Message("{person} closed the finding on {at} UTC, which settled this review.", **values))
        if answer.confirmed:
            raise TooLate(Message("{person} confirmed this on {at} UTC. The first decision stands.", **values))
        raise TooLate(Message("{person} dismissed this on {at} UTC. The first decision stands.", **values))
    if review.critical and caller.review_id:
        raise Forbidden("This review is critical, so the link in a mail cannot decide it. Sign in first.")


def new_review(backend: Backend, policy: ReviewPolicy, *, site: str, **fields: object) -> Review:
    """A review that opens now, and whose reviewers are to be mailed at once. `fields` are those of `Review`."""
    now = backend.now()
    timing = {"opened_at": now, "schedule": schedule_from(now, policy), "wake_at": now}
    return Review.model_validate({"site": site, "untold": recipients(backend, site, Urgency.ASKED), **timing, **fields})


def answer_from(backend: Backend, caller: Caller, *, confirmed: bool, reason: str) -> Answer:
    """The caller's decision, as of now."""
    return Answer(
        confirmed=confirmed,
        reason=reason,
        person_id=caller.person.id,
        person=caller.person.name,
        signed_in=not caller.review_id,
        at=backend.now(),
    )
