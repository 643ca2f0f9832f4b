import pytest

from relook.evaluation.cases import Case
from relook.evaluation.grading import Answer, Outcome, tallies
from relook.platform.rates import wilson_interval

TRUTH, ASIDE = (0.4, 0.4, 0.6, 0.6), (0, 0, 0.1, 0.1)


def outcome(label, verdict, boxes=(), truth=(), reason=""):
    return Outcome(Case(label=label, references=["a"], photo="b", truth=truth), Answer(verdict, reason, boxes))


@pytest.mark.parametrize(
    ("label", "verdict", "grade"),
    [
        ("same", "same", "right"),
        ("same", "changed", "wrong"),
        ("same", "unsure", "deferred"),
        ("changed", "changed", "right"),
        ("changed", "same", "wrong"),
        ("changed", "retake", "deferred"),
        ("retake", "retake", "right"),
        ("retake", "same", "wrong"),
        ("different", "changed", "wrong"),
        ("different", "retake", "deferred"),
    ],
)
def test_only_a_false_claim_is_wrong(label, verdict, grade):
    assert outcome(label, verdict).grade == grade


@pytest.mark.parametrize(
    ("boxes", "grade"),
    [
        ((), "elsewhere"),
        (((0.5, 0.5, 0.7, 0.7),), "right"),
        (((0.5, 0.5, 0.51, 0.51),), "right"),
        (((0, 0, 1, 1),), "elsewhere"),
        ((ASIDE, ASIDE, TRUTH), "right"),
        ((ASIDE, ASIDE, ASIDE, TRUTH), "elsewhere"),
    ],
)
def test_a_change_must_be_among_the_first_three_boxes(boxes, grade):
    assert outcome("changed", "changed", boxes, [TRUTH]).grade == grade


def test_failures_are_counted_by_cause_commonest_first():
    answers = [("same", "ok"), ("retake", "dark"), ("retake", "blurred"), ("retake", "blurred")]
    [tally] = tallies(outcome("same", verdict, reason=reason) for verdict, reason in answers)
    assert (tally.cases, tally.right, tally.deferred) == (4, 1, 3)
    assert tally.causes == (("retake (blurred)", 2), ("retake (dark)", 1))


@pytest.mark.parametrize(("count", "total"), [(0, 1), (0, 20), (8, 10), (81, 263), (29, 29)])
def test_each_end_of_the_interval_is_two_standard_errors_from_the_share(count, total):
    low, high = wilson_interval(count, total)
    assert low < high
    for end in (low, high):
        assert (count / total - end) ** 2 == pytest.approx(1.96**2 * end * (1 - end) / total, abs=1e-4)
