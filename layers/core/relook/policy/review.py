"""When a person is asked, how long a check waits, how fresh a photo must be, and how much a dismissal may ignore."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Annotated

from pydantic import Field

from relook.policy.ledger import Ledger, Thresholds
from relook.results import Region, Severity

Hours = Annotated[float, Field(gt=0, le=24 * 365)]


class ReviewPolicy(Thresholds):
    # The lowest severity that opens a review. Lower changes, such as light soiling, are logged for the digest.
    review_severity: Severity = Severity.MEDIUM
    # After this many refused photos in a row, the last goes to a reviewer: the instructions did not help, so the fault
    # may be relook's.
    refusals_in_a_row: int = Field(default=3, ge=1)
    # How many hours a doubtful check waits for a second shot before it goes to a reviewer.
    second_shot_hours: Hours = 0.5
    # How many hours after a review opens its reviewers are reminded.
    reminder_hours: Hours = 24
    # How many hours after a review opens the stand-in is asked.
    stand_in_hours: Hours = 48
    # How many hours after a review opens it is overdue.
    overdue_hours: Hours = 72
    # A difference from the long-term anchor is not reported again if this share of it lies where a person has already
    # reviewed one.
    known_share: float = Field(default=0.6, gt=0, le=1)
    # The margin around a reviewed place, as a share of the frame. Outlines shift by about this much as they are carried
    # from baseline to baseline.
    known_margin: float = Field(default=0.03, ge=0, le=1)


def is_minor(regions: Sequence[Region], policy: ReviewPolicy, ledger: Ledger) -> bool:
    """Whether a change can be logged without asking anyone. One with no region cannot."""
    worst = max((region.severity.rank for region in regions), default=Severity.CRITICAL.rank)
    return not ledger.at_least("severity_rank", worst, policy.review_severity.rank, "review", "log")


def may_send_back(refusals: int, policy: ReviewPolicy, ledger: Ledger) -> bool:
    """Whether a refused photo is sent back, and not to a reviewer. `refusals` includes this one."""
    return ledger.at_most("refusals_in_a_row", refusals, policy.refusals_in_a_row - 1, "send_back", "review")


def is_known(covered_share: float, policy: ReviewPolicy, ledger: Ledger) -> bool:
    """Whether a person has already reviewed enough of a difference from the anchor."""
    return ledger.at_least("known_share", covered_share, policy.known_share, "known", "drift")


class CapturePolicy(Thresholds):
    # A photo whose file says that it is more hours old than this counts for the day on which it was taken. A card that
    # is emptied in the evening still holds that day's round.
    max_photo_age_hours: float = Field(default=12, gt=0)


def is_fresh(age: timedelta, policy: CapturePolicy, ledger: Ledger) -> bool:
    """Whether a photo counts as taken now. `age` is the least time by which its file's time stamp is earlier."""
    return ledger.at_most("photo_age_hours", age / timedelta(hours=1), policy.max_photo_age_hours, "fresh", "old")


class IgnoringPolicy(Thresholds):
    # The largest share of each watched area that may be ignored in all. Past half, `same` would speak for the lesser
    # part.
    max_ignored_share: float = Field(0.5, ge=0, le=1)
    # The largest share of a watched area that one decision from a mailed link may ignore, since the link may have been
    # forwarded. It has room for a parked car or a swaying branch.
    max_mailed_share: float = Field(0.15, ge=0, le=1)


def leaves_enough(ignored_share: float, policy: IgnoringPolicy, ledger: Ledger) -> bool:
    return ledger.at_most("ignored_share", ignored_share, policy.max_ignored_share, "allowed", "too_much")


def suits_a_mailed_link(added_share: float, policy: IgnoringPolicy, ledger: Ledger) -> bool:
    return ledger.at_most("mailed_ignored_share", added_share, policy.max_mailed_share, "allowed", "too_much")
