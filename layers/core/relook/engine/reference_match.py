"""One photo held against one reference: aligned, gated and scored."""

from dataclasses import dataclass

import cv2
import numpy as np

from relook.engine.align import Aligner, Alignment
from relook.engine.prepared import Reference
from relook.engine.settings import Settings
from relook.engine.shifts import Shifts, measure_shifts
from relook.policy import alignment as alignment_rules
from relook.policy import change as change_rules
from relook.policy import framing as framing_rules
from relook.policy import quality as quality_rules
from relook.policy.ledger import Ledger, Refusal
from relook.vision import coverage
from relook.vision.arrays import Floats, Mask, pixel_grid, resized, sample, size_of
from relook.vision.frame import Frame
from relook.vision.geometry import corner_move, to_fractions
from relook.vision.patches import Patch, find_patches
from relook.vision.quality import Quality, measure_pair
from relook.vision.registration import Registered, register
from relook.vision.scorer import CERTAIN, SCORE_PX, change_logits, evidence, logit_of
from relook.vision.token_pair import TokenDifference, TokenPair, usual_distance
from relook.vision.tokens import outdoor_odds


@dataclass(frozen=True)
class Placing:
    """Where the photo lies on some picture of the baseline."""

    homography: Floats  # from the photo to that picture, both in fractions
    squares_xy: Floats  # each of the scorer's squares on that picture, in fractions


@dataclass(frozen=True)
class ReferenceMatch:
    """The maps have one value for each of the scorer's squares."""

    reference: Reference
    alignment: Alignment
    pair: Registered
    on_first: Placing  # on the baseline's first photo, for which results are given
    on_areas: Placing  # on the first too if zones are drawn on it, and otherwise on this reference
    watched: Mask
    compared: Mask
    scorer_logits: Floats
    token_excess: Floats
    logits: Floats  # what proposes regions: those two and the shifts together, and least where nothing was searched
    shifts: Shifts
    token_distance: Floats | None  # None for a photo so easy that the whole frame's tokens were not needed

    def alike_in(self, area: Mask, settings: Settings, ledger: Ledger) -> bool:
        """Whether the two were taken in like enough conditions, going by that area of the photo."""
        usual = np.inf if self.token_distance is None else usual_distance(self.token_distance[area > 0])
        return framing_rules.alike_enough(coverage.agreement(self.pair, area), usual, settings.policy.framing, ledger)

    @property
    def easy(self) -> bool:
        return self.token_distance is None

    @property
    def seen(self) -> Mask:
        """Where the reference reaches."""
        return resized(self.pair.seen, size_of(self.logits))

    def patches(self, policy: change_rules.ChangePolicy) -> list[Patch]:
        floor = max(logit_of(policy.notice_score), 2 - CERTAIN)  # lower is what was not searched
        return find_patches(self.logits, floor, policy.most_regions)


def match_reference(
    reference: Reference, frame: Frame, quality: Quality, settings: Settings, ledger: Ledger
) -> ReferenceMatch | Refusal:
    if refusal := quality_rules.screen_photo(quality, reference.quality, settings.quality_policy, ledger):
        return refusal
    alignment = Aligner(frame, reference.frame, settings.policy.alignment, ledger).align()
    if isinstance(alignment, Refusal):
        return _why_unaligned(alignment, reference, frame, quality, settings, ledger)
    pair, squares = register(alignment.overlay), (frame.size[0] // SCORE_PX, frame.size[1] // SCORE_PX)
    own_xy = cv2.perspectiveTransform(resized(pair.cells_xy, squares), to_fractions(reference.frame.size))
    to_first = reference.to_first if reference.to_first.any() else np.eye(3)
    on_first = Placing(to_first @ alignment.photo_to_baseline, cv2.perspectiveTransform(own_xy, to_first))
    on_areas = on_first if settings.zones else Placing(alignment.photo_to_baseline, own_xy)
    watched = coverage.on_photo(settings.watched, on_areas.squares_xy)

    def outdoors() -> Mask:
        """Sky, foliage and water, by the reference: the photo may show glare or a new thing there."""
        odds = outdoor_odds(reference.frame.tokens)
        open_air = sample(odds, (own_xy * size_of(odds) - 0.5).astype(np.float32))
        return np.asarray((open_air >= settings.policy.framing.min_outdoor_odds) & (not settings.zoned))

    refusal = _judge_picture(pair, watched, settings, ledger)
    if refusal and refusal.reason in quality_rules.TOO_BRIGHT:  # a bright sky is no fault
        refusal = _judge_picture(pair, watched * ~outdoors(), settings, ledger)
    refusal = refusal or quality_rules.judge_colour(quality, reference.quality, settings.quality_policy, ledger)
    if refusal := refusal or _judge_framing(on_areas, settings, ledger):
        return refusal

    policy, scored = settings.policy, change_logits(evidence(pair))
    compared, clipped = coverage.lined_up(pair, squares), coverage.newly_clipped(pair, squares)
    unlike, excess, distance = coverage.unlike(pair, squares), np.zeros_like(scored), None
    unlike_share = float(coverage.largest_piece(unlike | clipped).mean())
    if not change_rules.is_easy(alignment.overlay.agreement, unlike_share, policy.change, ledger):
        tokens, open_air = _token_difference(frame, reference, alignment, settings, ledger), outdoors()
        excess, distance = (cv2.resize(each, squares) for each in (tokens.excess, tokens.distance))
        unlike = (coverage.local_agreement(pair, squares) < policy.framing.min_local_agreement) & ~open_air
        compared |= (distance <= policy.framing.max_compared_distance) & ~unlike
        clipped &= ~open_air
    seen = resized(pair.seen, squares) > 0
    compared &= seen & ~clipped & np.isfinite(scored)
    searched = seen & (watched > 0)
    shifts = measure_shifts(pair, watched, coverage.largest_piece(unlike & searched), settings, ledger)
    logits = np.where(searched, _proposing_logits(scored, excess, shifts, policy.change), -CERTAIN).astype(np.float32)
    maps = watched, compared.view(np.uint8), scored, excess, logits
    return ReferenceMatch(reference, alignment, pair, on_first, on_areas, *maps, shifts, distance)


def _token_difference(
    frame: Frame, reference: Reference, alignment: Alignment, settings: Settings, ledger: Ledger
) -> TokenDifference:
    """The reference's own tokens serve, unless the camera turned or moved so far that they would all differ."""
    overlay = alignment.overlay
    if change_rules.framed_alike(corner_move(alignment.photo_to_baseline), settings.policy.change, ledger):
        return TokenPair(frame, reference.frame).difference(overlay.positions_xy)
    laid = Frame(cv2.copyTo(overlay.baseline, overlay.covered, overlay.photo.copy()))
    return TokenPair(frame, laid).difference(
        np.where(overlay.covered[..., None], pixel_grid(frame.size), -frame.size[0])
    )


def _proposing_logits(
    scorer_logits: Floats, token_excess: Floats, shifts: Shifts, policy: change_rules.ChangePolicy
) -> Floats:
    """Unusual tokens add to the scorer's logit, and very unusual ones need none: the scorer can miss a large change.

    Whatever was measured outright is noticed, and only that can be certain.
    """
    lift = policy.logits_per_distance * (token_excess - policy.idle_distance)
    lifted = np.where(lift > 0, np.fmax(scorer_logits, policy.least_lifted_logit) + lift, scorer_logits)
    noticed = logit_of(policy.notice_score) + 0.6
    measured = np.where(shifts.least_logits > -CERTAIN, np.maximum(shifts.least_logits, noticed), -CERTAIN)
    return np.fmax(np.minimum(lifted, CERTAIN - 1), measured)


def _why_unaligned(
    refusal: Refusal, reference: Reference, frame: Frame, quality: Quality, settings: Settings, ledger: Ledger
) -> Refusal:
    if refusal is alignment_rules.MIRRORED:
        return refusal
    if fault := quality_rules.judge_unaligned(quality, reference.quality, settings.quality_policy, ledger):
        return fault
    textured = alignment_rules.has_texture("photo", frame.textured_cells, settings.policy.alignment, ledger)
    return refusal if textured else alignment_rules.FEATURELESS


def _judge_picture(pair: Registered, watched: Mask, settings: Settings, ledger: Ledger) -> Refusal | None:
    """Exposure, glare and focus inside the watched area."""
    shown = cv2.resize(watched, None, fx=SCORE_PX, fy=SCORE_PX, interpolation=cv2.INTER_NEAREST) & pair.seen
    if not shown.any():
        return None
    quality = measure_pair(cv2.copyTo(pair.unlit, pair.seen), pair.photo, shown)
    return quality_rules.judge_pair(quality, settings.quality_policy, ledger)


def _judge_framing(placing: Placing, settings: Settings, ledger: Ledger) -> Refusal | None:
    policy = settings.policy.framing
    for area in settings.areas:
        # A change elsewhere must not excuse a zone that is out of the picture, but it does excuse a frame's rim.
        floor = framing_rules.share_floor(area.zone.role, policy) if settings.zoned else policy.min_searched_share
        framing = coverage.framing(area.mask, placing.homography)
        if refusal := framing_rules.judge_framing(area.label, framing, floor, ledger):
            return refusal
    return framing_rules.judge_distance(coverage.framing(coverage.WHOLE, placing.homography), policy, ledger)
