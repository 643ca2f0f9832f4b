"""Finding the open review that a new photo may join, so that nobody is asked the same question twice.

A photo that is sure of anything more than the review's own shows gets a review to itself. One that joins changes
nothing: it is no inspection and no baseline, so the next photo is compared as if it had never come.
"""

from collections.abc import Sequence

from relook.checks.geometry import bounds, covered_share, joint_area
from relook.checks.lookup import baseline_of
from relook.checks.records.checks import Check, Status
from relook.checks.records.reviews import QUEUE, Question, QueueEntry, Review
from relook.platform.backends.store import Store
from relook.platform.records import load, scan, with_field
from relook.results import Kind, Region, Role, Severity

# For each question, those of the open reviews that answer it too.
_ANSWERED_BY = {
    Question.CHANGE: (Question.CHANGE,),
    Question.DOUBT: (Question.DOUBT, Question.CHANGE),
    Question.UNMATCHED: (Question.UNMATCHED,),
    Question.REFUSED: (Question.REFUSED,),
}
# Two hand-held shots of one change give outlines that differ by about this much.
_MARGIN = 0.02  # of the picture
_MIN_COVERED_SHARE = 0.9
_MAX_AREA_RATIO = 1.25


def review_to_join(store: Store, check: Check, question: Question, severity: Severity) -> Review | None:
    """An open review of the check's view that already asks about all that this photo shows, if there is one."""
    if question not in _ANSWERED_BY or check.loaded or not check.view_id:
        return None
    for entry in scan(store, QueueEntry, QUEUE, holding=[with_field("subject_id", check.subject_id)]):
        if entry.question not in _ANSWERED_BY[question] or entry.severity.rank < severity.rank:
            continue
        review, reviewed = load(store, Review, Review.at(entry.check_id)), load(store, Check, Check.at(entry.check_id))
        is_open = reviewed.view_id == check.view_id and reviewed.status is Status.IN_REVIEW and review.answer is None
        # Nobody is mailed about a loaded photo's review.
        if is_open and not reviewed.loaded and _shows_the_same(store, check, reviewed):
            return review
    return None


def _shows_the_same(store: Store, check: Check, reviewed: Check) -> bool:
    if not (check.usable and reviewed.usable):
        return check.usable == reviewed.usable
    if len({baseline_of(store, check, each.found_against).references[0] for each in (check, reviewed)}) > 1:
        return False  # their outlines lie on different photos
    if not check.regions:  # a doubt about the whole view
        return not reviewed.regions and check.reason == reviewed.reason
    return adds_nothing(check.regions, reviewed.regions)


def adds_nothing(regions: Sequence[Region], reviewed: Sequence[Region]) -> bool:
    """Whether the regions show the reviewed change again, no larger, and no sure change beside it.

    Faint doubts come and go from one photo to the next. Outside a critical zone they are no reason for a second
    review: the first shows this photo with them marked.
    """
    again = [region for region in regions if _lies_on(region, reviewed)]
    strays = (region for region in regions if region not in again)
    if not again or any(not region.doubtful or region.role is Role.CRITICAL for region in strays):
        return False
    now, before = (joint_area(region.baseline_outline for region in each) for each in (again, reviewed))
    return now <= _MAX_AREA_RATIO * before


def _is_hotter(region: Region, other: Region) -> bool:
    is_measured_spot = region.heat is not None and region.kind is Kind.HOT_SPOT
    return is_measured_spot and (other.kind is not Kind.HOT_SPOT or region.severity.rank > other.severity.rank)


def _lies_on(region: Region, reviewed: Sequence[Region]) -> bool:
    """A sure region is news if the review shows it only as a doubt. So is a hot spot that it shows as less."""
    shown = (other for other in reviewed if region.doubtful or not (other.doubtful or _is_hotter(region, other)))
    known = [other.baseline_outline for other in shown]
    outline = region.baseline_outline
    return bool(outline) and covered_share(bounds(outline), known, _MARGIN) >= _MIN_COVERED_SHARE
