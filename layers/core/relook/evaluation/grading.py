"""What counts as right, and how sure a share of right answers is."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from relook.evaluation.cases import Case
from relook.platform.rates import wilson_interval
from relook.results import Box, Comparison, Verdict

BOXES_GRADED = 3  # as many as a person looks at
MIN_IOU = 0.1
MIN_INSIDE = 0.8


class Grade(StrEnum):
    """How an answer compares with its case's label, gravest first."""

    WRONG = "wrong"  # a false alarm, a miss, or a bad photo judged
    ELSEWHERE = "elsewhere"  # changed, but the boxes are on something else
    DEFERRED = "deferred"  # no claim was made: unsure, or a refusal that was not the one due
    RIGHT = "right"


@dataclass(frozen=True)
class Answer:
    """What any method says about a case."""

    verdict: str
    reason: str = ""
    boxes: tuple[Box, ...] = ()

    @classmethod
    def of(cls, comparison: Comparison) -> "Answer":
        return cls(comparison.verdict.value, comparison.reason, tuple(region.box for region in comparison.regions))


@dataclass(frozen=True)
class Outcome:
    """A case and the answer that it got."""

    case: Case
    answer: Answer

    @property
    def grade(self) -> Grade:
        if self.answer.verdict != self.case.label:
            return Grade.WRONG if self.answer.verdict in (Verdict.SAME, Verdict.CHANGED) else Grade.DEFERRED
        if self.case.label != "changed" or not self.case.truth:
            return Grade.RIGHT
        found = any(_meets(box, truth) for box in self.answer.boxes[:BOXES_GRADED] for truth in self.case.truth)
        return Grade.RIGHT if found else Grade.ELSEWHERE

    @property
    def cause(self) -> str:
        """The answer in a few words, for the list of what was not right."""
        if self.grade is Grade.ELSEWHERE:
            return "changed, in the wrong place"
        return f"{self.answer.verdict} ({self.answer.reason})" if self.answer.reason else self.answer.verdict


@dataclass(frozen=True)
class Tally:
    """The grades of the cases that share a suite and a label."""

    suite: str
    label: str
    cases: int
    right: int
    wrong: int
    elsewhere: int
    deferred: int
    causes: tuple[tuple[str, int], ...]  # of all that were not right, commonest first


def tallies(outcomes: Iterable[Outcome]) -> list[Tally]:
    groups: dict[tuple[str, str], list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        groups[outcome.case.suite, outcome.case.label].append(outcome)
    return [_tally(suite, label, group) for (suite, label), group in groups.items()]


def share_text(count: int, total: int) -> str:
    """A count with its share and 95% interval, such as "8 (80%, 49-94)"."""
    low, high = wilson_interval(count, total)
    return f"{count} ({count / total:.0%}, {100 * low:.0f}-{100 * high:.0f})"


def _tally(suite: str, label: str, outcomes: list[Outcome]) -> Tally:
    grades = Counter(outcome.grade for outcome in outcomes)
    causes = Counter(outcome.cause for outcome in outcomes if outcome.grade is not Grade.RIGHT)
    counts = (grades[Grade.RIGHT], grades[Grade.WRONG], grades[Grade.ELSEWHERE], grades[Grade.DEFERRED])
    return Tally(suite, label, len(outcomes), *counts, tuple(causes.most_common()))


def _meets(box: Box, truth: Box) -> bool:
    """Whether a box is on a true one. A tight box inside a loosely drawn true one counts too."""
    shared = _area((max(box[0], truth[0]), max(box[1], truth[1]), min(box[2], truth[2]), min(box[3], truth[3])))
    union = _area(box) + _area(truth) - shared
    return shared > 0 and (shared >= MIN_IOU * union or shared >= MIN_INSIDE * _area(box))


def _area(box: Box) -> float:
    return max(0, box[2] - box[0]) * max(0, box[3] - box[1])
