"""The metrics that the handlers emit, and that the dashboard and the alarms read."""

from enum import StrEnum

NAMESPACE = "relook"
CHECK_FINISHED = "check finished"  # the message of the log line that holds a check's outcome, reason and measures


class Metric(StrEnum):
    CHECKS = "Checks"  # by outcome
    STAGE_TIME = "StageTime"  # by stage
    STAGE_FAILURES = "StageFailures"
    WAITING_REVIEWS = "WaitingReviews"
    OVERDUE_REVIEWS = "OverdueReviews"
    MODEL_UNANSWERED = "ModelUnanswered"  # one value for each call: 0 if it was answered, and else 1
    CANARY_WRONG = "CanaryWrong"
