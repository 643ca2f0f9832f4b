from functools import partial

from fastapi import APIRouter

from relook.assets import reviews
from relook.assets.reviews import NewAnswer
from relook.checks import reviewing
from relook.web.context import BackendDep, CallerDep, Paging, PathId, Reviewer
from relook.web.shapes import PageOut, paged
from relook.web.shapes.replay import ReplayOut
from relook.web.shapes.reviews import QueueEntryOut, ReviewOut

router = APIRouter(tags=["reviews"])


@router.get("/reviews")
def list_queue(backend: BackendDep, caller: CallerDep, window: Paging) -> PageOut[QueueEntryOut]:
    """Open reviews, most severe first."""
    return paged(reviewing.list_queue(backend, caller, window), partial(QueueEntryOut.of_entry, backend))


@router.get("/reviews/{check_id}")
def get_review(backend: BackendDep, caller: Reviewer, check_id: PathId) -> ReviewOut:
    return ReviewOut.of(backend, caller, *reviews.get_review(backend, caller, check_id))


@router.post("/reviews/{check_id}/decision")
def decide(backend: BackendDep, caller: Reviewer, check_id: PathId, answer: NewAnswer) -> ReviewOut:
    """The first decision stands; a second gets 409. Its effect is there once the check is `finished`."""
    reviews.decide(backend, caller, check_id, answer)
    return get_review(backend, caller, check_id)


@router.get("/reviews/{check_id}/replay", operation_id="get_review_replay")
def get_replay(backend: BackendDep, caller: Reviewer, check_id: PathId) -> ReplayOut:
    """As for any check, but open to the link in this review's mail."""
    return ReplayOut.of(backend, reviews.get_review(backend, caller, check_id)[1])
