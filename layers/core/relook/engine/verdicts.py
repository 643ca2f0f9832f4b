"""Turns a match with a reference, and the level of each of its patches, into the answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np

from relook.engine.describe import Description, describe, describe_doubt
from relook.engine.reference_match import Overlap, ReferenceMatch
from relook.engine.settings import Settings
from relook.messages import Message
from relook.photos import Photo
from relook.policy import alignment as alignment_rules
from relook.policy import framing as framing_rules
from relook.policy.change import ChangeLevel, changes_found
from relook.policy.ledger import Ledger, Refusal
from relook.results import Comparison, Decision, Region, Role, Severity, Verdict
from relook.vision import coverage
from relook.vision.arrays import Mask, resized, sample, size_of
from relook.vision.geometry import as_points
from relook.vision.patches import Patch, outline_of
from relook.vision.scorer import CERTAIN, SCORE_PX, score_of
from relook.zones import Zone

NEEDS_CLOSER_LOOK = "needs_closer_look"
PARTLY_HIDDEN = "partly_hidden"
FADED = "faded"
SECOND_UNUSABLE = "second_unusable"
SEEN_ONCE = "seen_in_second_only"
DOUBTS = {
    SEEN_ONCE: Message("The second shot shows a change where the first did not reach. A person should look."),
    NEEDS_CLOSER_LOOK: Message("Something may have changed, and needs a closer look."),
    "doubtful_region": Message("Something may have changed. Take one more shot from a little to the side."),
    "doubtful_in_both": Message("Something may have changed, and two shots could not settle it. A person should look."),
    FADED: Message("The whole view is paler than the baseline. It may be dust or fading, or only haze."),
    PARTLY_HIDDEN: Message("Too much could not be compared. Take one more shot, from nearer the baseline's spot."),
}
# Where zones overlap, a region belongs to the first of these that it touches.
ROLE_ORDER = (Role.CRITICAL, Role.KEEP, Role.WORK, Role.WATCH)


@dataclass(frozen=True)
class JudgedPatch:
    """A patch, and whether it is clear, doubtful or a change."""

    patch: Patch
    logit: float
    level: ChangeLevel
    cause: Decision | None  # the decision that gave it this level


def refuse(refusal: Refusal, photo: Photo, ledger: Ledger) -> Comparison:
    """The comparison for a photo that could not be compared: `different` or `retake`."""
    elsewhere = refusal in (alignment_rules.NO_MATCH, alignment_rules.MIRRORED)
    verdict = Verdict.DIFFERENT if elsewhere else Verdict.RETAKE
    decisions, cause = tuple(ledger.decisions), ledger.latest_to(refusal.reason) or ledger.latest
    return Comparison(verdict, refusal.reason, refusal.instruction, (), decisions, 0.0, photo.size, cause=cause)


def conclude(
    photo: Photo, match: ReferenceMatch, judged: Sequence[JudgedPatch], doubt: str, settings: Settings, ledger: Ledger
) -> Comparison:
    """The comparison for a match and its judged patches. `doubt` is the reason to give if all of those are doubtful."""
    any_sure = any(each.level is ChangeLevel.CHANGED for each in judged)
    if any_sure and (match.shifts.foggy or not match.alike_where_seen(settings, ledger)):
        judged = [_as_doubtful(each) for each in judged]  # at night, in fog or under snow, anything may look new
    changed = [each for each in judged if each.level is ChangeLevel.CHANGED]
    shown = [each for each in judged if each.level is not ChangeLevel.CLEAR]
    shown.sort(key=lambda each: (each.level is ChangeLevel.DOUBTFUL, -each.logit))
    if doubt == NEEDS_CLOSER_LOOK and len(shown) > len(changed):
        changed = []  # even beside a plain change: a reviewer who confirms that one must have seen them all
    regions = tuple(_region(match, each, settings, ledger) for each in shown)
    compared = match.compared.copy()
    for each in changed:
        compared |= each.patch.mask
    share = compared_share(match, compared, settings.watched)
    if changed:
        verdict, reason, message = Verdict.CHANGED, "change_found", changes_found(len(changed))
        slight = all(each.severity is Severity.LOW for each in regions)
        if slight and not areas_compared(partial(compared_share, match, compared), settings, ledger):
            # Logging it would pass the rest of the view, which was not seen.
            regions = tuple(replace(each, severity=Severity.MEDIUM) for each in regions)
    elif regions and doubt == NEEDS_CLOSER_LOOK:
        verdict, reason, message = Verdict.UNSURE, doubt, DOUBTS[doubt]
    elif refusal := out_of_frame(match, settings, ledger):
        verdict, reason, message, regions = Verdict.RETAKE, refusal.reason, refusal.instruction, ()
    elif reason := _reason_for_doubt(match, compared, doubt if regions else "", settings, ledger):
        verdict, message = Verdict.UNSURE, DOUBTS[reason]
    else:
        verdict, reason, message = Verdict.SAME, "unchanged", _unchanged_message(share)
    matrix = match.photo_to_baseline
    cause = None if regions else ledger.latest_to(reason)
    return Comparison(
        verdict, reason, message, regions, tuple(ledger.decisions), share, photo.size, matrix, cause=cause
    )


def unchanged(result: Comparison, share: float) -> Comparison:
    """The result turned into `same`, with this share compared."""
    message = _unchanged_message(share)
    return replace(result, verdict=Verdict.SAME, reason="unchanged", message=message, compared_share=share, cause=None)


def second_shot_unusable(why: str) -> str:
    return Message("The second shot could not be used. {why}", why=Message.of(why))


def _unchanged_message(share: float) -> str:
    return Message("No change in the {share} that was compared.", share=f"{share:.0%}")


def compared_together(matches: Sequence[ReferenceMatch], settings: Settings, ledger: Ledger) -> float | None:
    """The share of what is watched that any of several shots compared, or None if that is still too little."""
    if not all(each.alike_where_watched(settings, ledger) for each in matches):
        return None
    compared = np.any([coverage.area_under(each.compared, each.on_first.squares_xy) for each in matches], axis=0)

    def share_of(area: Mask) -> float:
        return float(compared[area > 0].mean())

    return round(share_of(settings.watched), 4) if areas_compared(share_of, settings, ledger) else None


def _as_doubtful(judged: JudgedPatch) -> JudgedPatch:
    """The patch with a sure change lowered to a doubt, unless it was measured directly."""
    networks_only = judged.level is ChangeLevel.CHANGED and judged.patch.peak < CERTAIN
    return replace(judged, level=ChangeLevel.DOUBTFUL) if networks_only else judged


def _reason_for_doubt(match: ReferenceMatch, compared: Mask, doubt: str, settings: Settings, ledger: Ledger) -> str:
    """Why a photo with no sure change is not `same`; empty if it is."""
    alike = match.alike_where_watched(settings, ledger)
    enough = areas_compared(partial(compared_share, match, compared), settings, ledger)
    if doubt:
        return doubt
    if match.shifts.faded:
        return FADED
    return "" if alike and enough else PARTLY_HIDDEN


def out_of_frame(match: Overlap, settings: Settings, ledger: Ledger) -> Refusal | None:
    """A refusal if too little of a view without zones is in the picture."""
    if settings.zoned:
        return None  # each zone was judged when the photo was matched
    framing = coverage.framing(settings.watched, match.on_areas.homography)
    return framing_rules.judge_framing("", framing, settings.policy.framing.min_framed_share, ledger)


def areas_compared(share_of: Callable[[Mask], float], settings: Settings, ledger: Ledger) -> bool:
    """Whether enough of every watched area was compared. Each area leaves a decision, even after one has failed."""
    enough = True
    for area in settings.areas:
        floor = framing_rules.share_floor(area.zone.role, settings.policy.framing)
        enough &= framing_rules.compared_enough(area.label, share_of(area.mask), floor, ledger)
    return enough


def compared_share(match: Overlap, compared: Mask, area: Mask) -> float:
    """The share of an area of the baseline that is in the picture and was compared."""
    shown = coverage.on_photo(area, match.on_areas.squares_xy) > 0
    in_frame_share = coverage.framing(area, match.on_areas.homography).in_frame_share
    return round(in_frame_share * float(compared[shown].mean()), 4) if shown.any() else 0.0


def _region(match: ReferenceMatch, judged: JudgedPatch, settings: Settings, ledger: Ledger) -> Region:
    """A judged patch as a region of the result."""
    mask = judged.patch.mask
    zone = zone_under(match, mask, settings)
    size = size_of(match.pair.photo)
    rough = (resized(mask * np.uint8(255), size) > 127).view(np.uint8)
    doubtful = judged.level is ChangeLevel.DOUBTFUL
    if doubtful:
        description = describe_doubt(rough, zone.role, settings, ledger)
    else:
        description = describe(match.pair, rough, zone.role, settings, ledger)
    return region_of(match, description, zone, score_of(judged.logit), judged.cause, doubtful=doubtful)


def zone_under(match: Overlap, mask: Mask, settings: Settings) -> Zone:
    """The zone that a mask on the scorer's squares belongs to. The mask must touch what is watched."""
    areas_xy = match.on_areas.squares_xy
    touched = [area.zone for area in settings.areas if (coverage.on_photo(area.mask, areas_xy) & mask).any()]
    return min(touched, key=lambda each: ROLE_ORDER.index(each.role))


def region_of(
    match: Overlap, description: Description, zone: Zone, score: float, cause: Decision | None, *, doubtful: bool
) -> Region:
    """A described change as a region of the result."""
    size, outline_px = size_of(description.mask), outline_of(description.mask)
    left, top, width, height = cv2.boundingRect(description.mask)
    (x0, y0), (x1, y1) = as_points(np.divide([(left, top), (left + width, top + height)], size))
    on_baseline = sample(match.on_first.squares_xy, (outline_px[None] + 0.5) / SCORE_PX - 0.5)[0]
    return Region(
        box=(x0, y0, x1, y1),
        outline=as_points((outline_px + 0.5) / size),
        score=round(score, 4),
        kind=description.kind,
        severity=description.severity,
        doubtful=doubtful,
        baseline_outline=as_points(on_baseline),
        role=zone.role,
        zone=zone.name,
        cause=cause,
    )
