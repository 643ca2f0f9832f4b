"""What was learnt from the good parts, and how that does on labelled parts that had no share in it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass

import numpy as np

from relook.engine import parts
from relook.messages import Message
from relook.parts.records.part_types import (
    Calibration,
    DefectScore,
    ErrorRates,
    Fault,
    PartSource,
    Qualification,
    ScoredPart,
)
from relook.parts.station.recipe import Recipe, fingerprint_of
from relook.photos import Photo
from relook.platform.rates import Rate
from relook.policy import parts as rules
from relook.policy.parts import PartsPolicy
from relook.results import Verdict

_UNTESTABLE = "untestable"  # the reason for a reference that cannot be left out, since too few would remain
_LEAST_SCORE = 0.01
_LIMIT_MARGIN = 1.1  # a suggested limit keeps this factor away from the nearest scores, where they leave the room


def calibration_of(recipe: Recipe) -> Calibration:
    """What was learnt from the recipe's pictures, in numbers and in words."""
    model, learnt = recipe.model, recipe.model.calibration
    lines = [Message.plural("Learnt from one good part.", "Learnt from {n} good parts.", learnt.references)]
    lines.append(_expected_rejects(learnt.false_reject_rate, model.policy))
    for fault in learnt.faults:
        name, why = recipe.name_of(recipe.references[fault.index]), Message.of(fault.message)
        if fault.used:
            lines.append(Message("Reference {name} is in use, but suspect. {why}", name=name, why=why))
        else:
            lines.append(Message("Reference {name} is left out. {why}", name=name, why=why))
    defects = []
    for photo, score in zip(recipe.known_defects, model.defect_scores, strict=True):
        name = recipe.name_of(photo)
        if passes := score is not None and score <= model.limit:
            lines.append(
                Message(
                    "Known defect {name} still passes. It scores below the median good part, so it moves no limit: "
                    "relook does not see what is wrong with it.",
                    name=name,
                )
            )
        elif passes := _allows_marks(model.policy) and parts.inspect(model, photo).verdict is Verdict.SAME:
            lines.append(Message("Known defect {name} still passes, since marks of its size are allowed.", name=name))
        defects.append(DefectScore(score=score, passes=passes))
    return Calibration(
        references=learnt.references,
        false_reject_rate=learnt.false_reject_rate,
        faults=tuple(Fault(**asdict(fault)) for fault in learnt.faults),
        message=Message.joined(lines, "\n"),
        limit=model.limit,
        known_defects=tuple(defects),
    )


def _expected_rejects(rate: float | None, policy: PartsPolicy) -> Message:
    if rate is None:
        fewest = policy.fewest_for_a_rate
        return Message(
            "That is too few to tell how many good parts will be rejected; it takes {fewest}.", fewest=fewest
        )
    if rate < 0.001:
        return Message("Expect fewer than 0.1% of good parts to be rejected.")
    return Message("Expect about {percent}% of good parts to be rejected.", percent=f"{rate * 100:.1f}")


def _allows_marks(policy: PartsPolicy) -> bool:
    return bool(policy.allowed_mark_mm or policy.allowed_mark_px)


@dataclass(frozen=True)
class LabelledPart:
    """A part that a person calls good or bad. Its photo is opened only when its turn comes."""

    name: str
    origin: PartSource
    good: bool
    open: Callable[[], Photo]
    sha256: str = ""  # of its picture on the server


def own_parts(recipe: Recipe) -> list[LabelledPart]:
    """The recipe's references, and then its known defects."""

    def labelled(photo: Photo, origin: PartSource) -> LabelledPart:
        return LabelledPart(recipe.name_of(photo), origin, origin is PartSource.REFERENCE, lambda: photo)

    references = [labelled(photo, PartSource.REFERENCE) for photo in recipe.references]
    return references + [labelled(photo, PartSource.KNOWN_DEFECT) for photo in recipe.known_defects]


class Scorer:
    """Judges labelled parts. One that is a reference or a known defect, or a copy of one, is left out of the model."""

    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._references = {fingerprint_of(recipe.references[index]): index for index in recipe.model.good.indexes}
        self._defects = [fingerprint_of(photo) for photo in recipe.known_defects]

    def score(self, part: LabelledPart) -> tuple[ScoredPart, bytes | None]:
        """The part's score and, if it is misjudged, its marked picture."""
        model, photo = self._recipe.model, part.open()
        fingerprint = fingerprint_of(photo)

        def scored(score: float | None, reason: str, *, passed: bool) -> ScoredPart:
            return ScoredPart(
                name=part.name,
                origin=part.origin,
                good=part.good,
                score=score,
                passed=passed,
                reason=reason,
                fingerprint=fingerprint,
                sha256=part.sha256,
            )

        if (index := self._references.get(fingerprint)) is not None:
            if index not in model.good_scores:
                return scored(None, _UNTESTABLE, passed=False), None
            if part.good and model.good_scores[index] <= model.limit:  # learning has scored it against the others
                return scored(model.good_scores[index], "unchanged", passed=True), None
            model = model.without_reference(index)
        for index, known in reversed(list(enumerate(self._defects))):
            if known == fingerprint:
                model = model.without_defect(index)
        found = parts.inspect(model, photo)
        result = scored(found.score, found.reason, passed=found.verdict is Verdict.SAME)
        return result, self._recipe.marked_picture(photo, found) if result.mistaken else None


def qualification_of(recipe: Recipe, scored: Sequence[ScoredPart]) -> Qualification:
    """Both error rates, at the present limit and at a suggested one. Copies of a picture count once."""
    distinct: dict[tuple[str, bool], ScoredPart] = {}
    for part in scored:
        if part.reason != _UNTESTABLE:
            distinct.setdefault((part.fingerprint, part.good), part)
    counted, limit = list(distinct.values()), recipe.model.limit
    present = _error_rates(limit, counted, [part.passed for part in counted])
    suggested = _suggestion(counted, recipe)
    was_set = recipe.settings.policy.parts.pass_limit != PartsPolicy().pass_limit
    if suggested and was_set and math.isclose(suggested.limit, limit, rel_tol=0.01):
        present = suggested.but(limit=limit)  # these very parts chose the present limit
    return Qualification(present=present, suggested=suggested, parts=tuple(counted))


def _error_rates(limit: float, counted: Sequence[ScoredPart], passed: Sequence[bool]) -> ErrorRates:
    good = [passes for part, passes in zip(counted, passed, strict=True) if part.good]
    bad = [passes for part, passes in zip(counted, passed, strict=True) if not part.good]
    return ErrorRates(
        limit=limit, false_reject=Rate.of(good.count(False), len(good)), false_accept=Rate.of(bad.count(True), len(bad))
    )


def _suggestion(counted: Sequence[ScoredPart], recipe: Recipe) -> ErrorRates | None:
    """The limit that all the parts suggest, with the rates from holding each to the limit that the others suggest."""
    policy = recipe.settings.policy.parts
    scores = np.array([_score_to_compare(part, recipe) for part in counted])
    good = np.array([part.good for part in counted], bool)
    known = np.array([part.origin is PartSource.KNOWN_DEFECT for part in counted], bool)
    measured = np.isfinite(scores)
    if (good & measured).sum() < 3 or not (~good & measured).any():
        return None

    def limit_without(position: int | None) -> float:
        taken = measured & (np.arange(len(counted)) != position)
        good_scores = scores[taken & good].tolist()
        best = best_limit(good_scores, scores[taken & ~good].tolist(), policy.bad_pass_cost)
        chosen = policy.model_copy(update=policy.thresholds_for(best))
        return rules.with_known_defects(scores[taken & known].tolist(), good_scores, chosen).pass_limit

    passed = [bool(score <= limit_without(position)) for position, score in enumerate(scores)]
    return _error_rates(limit_without(None), counted, passed)


def _score_to_compare(part: ScoredPart, recipe: Recipe) -> float:
    """The part's score, but for one that no limit would pass, or that passed only since its mark is allowed."""
    if part.score is None:
        return math.inf
    over_the_limit = part.score > recipe.model.limit and part.origin is not PartSource.KNOWN_DEFECT
    allowed = part.passed and over_the_limit and _allows_marks(recipe.model.policy)
    return _LEAST_SCORE if allowed else max(part.score, _LEAST_SCORE)


def best_limit(good: Sequence[float], bad: Sequence[float], bad_pass_cost: float) -> float:
    """The limit with the least weighted sum of both error rates that passes at least half of the good parts.

    Of equally good limits it is the one nearest the default. A few gross defects say nothing about faint ones, so a
    wide gap above the good parts is no reason to pass more.
    """
    default = PartsPolicy().pass_limit
    if not bad:
        return default
    scores = np.unique([*good, *bad])
    lows = scores[scores >= np.median(good)]
    highs = np.append(lows[1:], np.inf)
    margins = np.minimum(_LIMIT_MARGIN, np.sqrt(highs / lows))
    limits = np.clip(default, lows * margins, highs / margins)
    good_passed, bad_passed = (np.searchsorted(np.sort(each), limits, "right") / len(each) for each in (good, bad))
    costs = (1 - good_passed + bad_pass_cost * bad_passed).round(9)
    cheapest = limits[costs == costs.min()]
    return round(float(cheapest[np.abs(np.log(cheapest / default)).argmin()]), 4)
