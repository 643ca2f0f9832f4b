"""When a person is asked, how long a check waits, how fresh a photo must be, and how much a dismissal may ignore."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Annotated

from pydantic import Field

from relook.policy.ledger import Ledger, Thresholds
from relook.results import Region, Severity

Hours = Annotated[float, Field(gt=0, le=24 * 365)]


class ReviewPolicy(Thresholds):
    # Low changes, such as light soiling, are many and can wait for the digest.
    review_severity: Severity = Severity.MEDIUM
    # Two instructions were followed and did not help, so the fault may be ours.
    refusals_in_a_row: int = Field(default=3, ge=1)
    # Long enough for a slow upload; by then the photographer has walked on.
    second_shot_hours: Hours = 0.5
    # A working day for the reviewer, one more after the reminder, and one for the stand-in.
    reminder_hours: Hours = 24
    stand_in_hours: Hours = 48
    overdue_hours: Hours = 72
    # A difference from the anchor is news unless most of it lies where a person has already seen one.
    known_share: float = Field(default=0.6, gt=0, le=1)
    # Of the frame: outlines shift by about this much as they are carried from baseline to baseline.
    known_margin: float = Field(default=0.03, ge=0, le=1)


def is_minor(regions: Sequence[Region], policy: ReviewPolicy, ledger: Ledger) -> bool:
    """Whether a change can be logged without asking anyone. One with no region cannot."""
    worst = max((region.severity.rank for region in regions), default=Severity.CRITICAL.rank)
    return not ledger.at_least("severity_rank", worst, policy.review_severity.rank, "review", "log")


def may_send_back(refusals: int, policy: ReviewPolicy, ledger: Ledger) -> bool:
    """`refusals` counts this one."""
    return ledger.at_most("refusals_in_a_row", refusals, policy.refusals_in_a_row - 1, "send_back", "review")


def is_known(covered_share: float, policy: ReviewPolicy, ledger: Ledger) -> bool:
    return ledger.at_least("known_share", covered_share, policy.known_share, "known", "drift")


class CapturePolicy(Thresholds):
    # One shift: a camera's card that is emptied in the evening still holds that day's round.
    max_photo_age_hours: float = Field(default=12, gt=0)


def is_fresh(age: timedelta, policy: CapturePolicy, ledger: Ledger) -> bool:
    """`age` is how long before the claimed capture the file says it was taken, at the least."""
    return ledger.at_most("photo_age_hours", age / timedelta(hours=1), policy.max_photo_age_hours, "fresh", "old")


class IgnoringPolicy(Thresholds):
    # Of each watched area, with what is ignored already: past half, `same` would speak for the lesser part.
    max_ignored_share: float = Field(0.5, ge=0, le=1)
    # Added by one mailed link, which may have been forwarded: room for a parked car or a swaying branch.
    max_mailed_share: float = Field(0.15, ge=0, le=1)


def leaves_enough(ignored_share: float, policy: IgnoringPolicy, ledger: Ledger) -> bool:
    return ledger.at_most("ignored_share", ignored_share, policy.max_ignored_share, "allowed", "too_much")


def suits_a_mailed_link(added_share: float, policy: IgnoringPolicy, ledger: Ledger) -> bool:
    return ledger.at_most("mailed_ignored_share", added_share, policy.max_mailed_share, "allowed", "too_much")
