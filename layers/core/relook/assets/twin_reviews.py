"""Finding the open review that a new photo may join, so that nobody is asked the same question twice.

A photo that shows anything more than the review's own gets a review to itself. One that joins changes nothing: it is
no inspection and no baseline, so the next photo is compared as if it had never come.
"""

from itertools import islice

from relook.checks.geometry import bounds, covered_share, joint_area
from relook.checks.records.checks import Check, CheckEntry, Status
from relook.checks.records.reviews import Question, Review
from relook.platform.backends.store import Store
from relook.platform.records import load, scan
from relook.results import Severity

# For each question, those of the open reviews that answer it too.
_ANSWERED_BY = {
    Question.CHANGE: (Question.CHANGE,),
    Question.DOUBT: (Question.DOUBT, Question.CHANGE),
    Question.UNMATCHED: (Question.UNMATCHED,),
    Question.REFUSED: (Question.REFUSED,),
}
MAX_JOINED = 10  # photos in one review, whose page shows them all
_SEARCHED_CHECKS = 50
# Two hand-held shots of one change give outlines that differ by about this much.
_MARGIN = 0.02  # of the picture
_MIN_COVERED_SHARE = 0.9
_MAX_AREA_RATIO = 1.25


def review_to_join(store: Store, check: Check, question: Question, severity: Severity) -> Review | None:
    """An open review of the check's view that already asks about all that this photo shows, if there is one."""
    if question not in _ANSWERED_BY or check.loaded:
        return None
    history = scan(store, CheckEntry, CheckEntry.all(check.subject_id, check.view_id), reverse=True)
    for entry in islice(history, _SEARCHED_CHECKS):
        if entry.status is not Status.IN_REVIEW:
            continue
        review, reviewed = load(store, Review, Review.at(entry.id)), load(store, Check, Check.at(entry.id))
        # Nobody is mailed about a loaded photo's review.
        has_room = reviewed.status is Status.IN_REVIEW and not reviewed.loaded and len(review.joined) < MAX_JOINED
        asks_as_much = review.question in _ANSWERED_BY[question] and review.severity.rank >= severity.rank
        if has_room and asks_as_much and review.answer is None and _shows_nothing_more(check, reviewed):
            return review
    return None


def _shows_nothing_more(check: Check, reviewed: Check) -> bool:
    """Whether each of the check's regions lies on one of the reviewed check's, and they have not grown."""
    if not (check.usable and reviewed.usable):
        return check.usable == reviewed.usable
    assert check.basis
    assert reviewed.basis
    if (check.basis.baseline, check.found_against) != (reviewed.basis.baseline, reviewed.found_against):
        return False
    if not check.regions:  # a doubt about the whole view
        return not reviewed.regions and check.reason == reviewed.reason
    for region in check.regions:
        # A sure region is news if the review shows it only as a doubt.
        known = [other.baseline_outline for other in reviewed.regions if region.doubtful or not other.doubtful]
        outline = region.baseline_outline
        if not outline or covered_share(bounds(outline), known, _MARGIN) < _MIN_COVERED_SHARE:
            return False
    now, before = (joint_area(region.baseline_outline for region in each.regions) for each in (check, reviewed))
    return now <= _MAX_AREA_RATIO * before
