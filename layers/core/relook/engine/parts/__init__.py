"""Compares one part with other, good parts of its type, which differ from it and from each other."""

from collections.abc import Sequence
from dataclasses import replace

from relook.engine.parts.closeup import close_up_box, scores_from_close
from relook.engine.parts.findings import Findings, region_score
from relook.engine.parts.good_parts import GoodParts, ReferenceFault, is_blank
from relook.engine.parts.model import Calibration, PartModel, learn
from relook.messages import Message
from relook.photos import Photo, Source
from relook.policy import parts as rules
from relook.policy.change import changes_found
from relook.policy.ledger import Ledger, Refusal
from relook.results import Box, Comparison, Decision, Region, Verdict

__all__ = [
    "DOUBTFUL",
    "Calibration",
    "GoodParts",
    "PartModel",
    "ReferenceFault",
    "close_up_box",
    "concluded",
    "inspect",
    "inspect_close_up",
    "is_blank",
    "judge_picture",
    "learn",
]

DOUBTFUL = "doubtful_part"
_NOT_THE_PART = (rules.ABSENT, rules.WRONG_PART, rules.FLIPPED)


def judge_picture(model: PartModel, image: Source) -> Comparison:
    """`same` if the picture is fit to inspect, else `retake`, or `different` if the view is empty."""
    photo, canvas, ledger = model.open(image), model.good.canvas, Ledger()
    if refusal := canvas.judge_picture(canvas.figure_of(photo), model.policy, ledger):
        return _refused(refusal, photo, ledger)
    message = Message("The picture is fit to inspect.")
    return Comparison(Verdict.SAME, "usable", message, (), tuple(ledger.decisions), 0, photo.size)


def inspect(model: PartModel, image: Source) -> Comparison:
    """The verdict on one part. Unless it is refused, it carries the part's score and the limit."""
    photo, ledger = model.open(image), Ledger()
    reading = model.read(photo, ledger)
    if isinstance(reading, Refusal):
        return _refused(reading, photo, ledger)
    scores, findings = model.scores(reading), Findings(model, reading.placement)
    regions = findings.regions(scores, ledger)
    matrix = tuple(findings.photo_to_first.round(6).ravel().tolist())
    share = round(model.good.canvas.in_frame_share(reading.placement), 4)
    blank = Comparison(Verdict.UNSURE, "", "", (), (), share, photo.size, matrix, scores.highest, model.limit)
    return concluded(blank, regions, ledger.decisions)


def inspect_close_up(model: PartModel, image: Source, first: Comparison, close_up: Source, box: Box) -> Comparison:
    """Settles the doubtful regions that lie inside the box. One that the close-up does not show stays in doubt."""
    ledger = Ledger(list(first.decisions))
    shown = [each for each in first.regions if each.doubtful and _lies_in(each.box, box)]
    if not shown:
        return first
    scores = scores_from_close(model, model.open(image), model.open(close_up).working, box, shown)
    if not ledger.at_least("close_up_matched", int(scores is not None), 1, "same_place", "elsewhere") or not scores:
        return replace(first, decisions=tuple(ledger.decisions))
    confirmed = [
        replace(region, doubtful=False, score=region_score(score), cause=ledger.latest)
        for region, score in zip(shown, scores, strict=True)
        if not rules.clear_from_close(score, model.policy, ledger)
    ]
    return concluded(first, confirmed + [each for each in first.regions if each not in shown], ledger.decisions)


def _lies_in(inner: Box, outer: Box) -> bool:
    return all(outer[side] <= inner[side] + 1e-6 and inner[side + 2] <= outer[side + 2] + 1e-6 for side in (0, 1))


def concluded(comparison: Comparison, regions: Sequence[Region], decisions: Sequence[Decision]) -> Comparison:
    """The comparison with these regions, and the verdict that follows from them."""
    regions = sorted(regions, key=lambda each: (each.doubtful, -each.score))
    if count := sum(not each.doubtful for each in regions):
        verdict, reason, message = Verdict.CHANGED, "change_found", changes_found(count)
    elif regions:
        verdict, reason, message = (
            Verdict.UNSURE,
            DOUBTFUL,
            Message("The part is near the limit of what good parts show."),
        )
    else:
        verdict, reason, message = Verdict.SAME, "unchanged", Message("The part differs no more than good parts do.")
    return replace(
        comparison, verdict=verdict, reason=reason, message=message, regions=tuple(regions), decisions=tuple(decisions)
    )


def _refused(refusal: Refusal, photo: Photo, ledger: Ledger) -> Comparison:
    verdict = Verdict.DIFFERENT if refusal in _NOT_THE_PART else Verdict.RETAKE
    decisions = tuple(ledger.decisions)
    return Comparison(verdict, refusal.reason, refusal.instruction, (), decisions, 0.0, photo.size, cause=ledger.latest)
