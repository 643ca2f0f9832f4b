"""Compares a photo with one reference, that is, one photo of its baseline: aligns them, checks quality, and scores."""

from dataclasses import dataclass, field
from functools import cached_property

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
from relook.vision.tokens import TokenDifference, TokenPair, outdoor_odds, usual_distance


@dataclass(frozen=True)
class Placing:
    """Where the photo lies on some picture of the baseline."""

    homography: Floats  # from the photo to that picture, both in fractions
    squares_xy: Floats  # each of the scorer's squares on that picture, in fractions


@dataclass(frozen=True)
class Overlap:
    """A photo aligned with one reference. Each map has one value for each of the scorer's squares."""

    reference: Reference
    alignment: Alignment
    pair: Registered
    own_xy: Floats  # each square on this reference, in fractions
    on_first: Placing  # on the baseline's first photo, for which results are given
    on_areas: Placing  # on the first too if zones are drawn on it, and otherwise on this reference
    watched: Mask

    @property
    def photo_to_baseline(self) -> tuple[float, ...]:
        """The homography to the baseline's first photo, as a result gives it."""
        homography = self.on_first.homography / self.on_first.homography[2, 2]
        return tuple(homography.round(6).ravel().tolist())


@dataclass(frozen=True)
class ReferenceMatch(Overlap):
    """An overlap that was scored."""

    compared: Mask
    scorer_logits: Floats
    token_excess: Floats
    logits: Floats  # those two and the shifts together; -CERTAIN where nothing was searched
    shifts: Shifts
    token_distance: Floats | None  # None for a photo so easy that the whole frame's tokens were not needed
    _patches: dict[tuple[float, int], list[Patch]] = field(default_factory=dict)

    @property
    def easy(self) -> bool:
        return self.token_distance is None

    @cached_property
    def seen(self) -> Mask:
        """The mask of where the reference reaches."""
        return resized(self.pair.seen, size_of(self.logits))

    def patches(self, policy: change_rules.ChangePolicy) -> list[Patch]:
        """The candidates for a change, strongest first."""
        floor = max(logit_of(policy.notice_score), 2 - CERTAIN)  # lower is what was not searched
        if (key := (floor, policy.most_regions)) not in self._patches:
            self._patches[key] = find_patches(self.logits, floor, policy.most_regions)
        return self._patches[key]

    def alike_where_seen(self, settings: Settings, ledger: Ledger) -> bool:
        """Whether the two were taken in like enough conditions, going by all that both show."""
        return framing_rules.alike_enough(*self._likeness_where_seen, settings.policy.framing, ledger)

    def alike_where_watched(self, settings: Settings, ledger: Ledger) -> bool:
        """Whether the two were taken in like enough conditions, going by the watched area."""
        return framing_rules.alike_enough(*self._likeness(self.watched), settings.policy.framing, ledger)

    @cached_property
    def _likeness_where_seen(self) -> tuple[float, float]:
        return self._likeness(self.seen)

    def _likeness(self, area: Mask) -> tuple[float, float]:
        """The share of an area's textured cells that look alike, and the usual distance of its tokens."""
        usual = np.inf if self.token_distance is None else usual_distance(self.token_distance[area > 0])
        return coverage.agreement(self.pair, area), usual


def overlap_reference(
    reference: Reference, frame: Frame, quality: Quality, settings: Settings, ledger: Ledger
) -> Overlap | Refusal:
    """The photo aligned with the reference, or why it cannot be compared with it."""
    if refusal := quality_rules.screen_photo(quality, reference.quality, settings.quality_policy, ledger):
        return refusal
    alignment = Aligner(frame, reference.frame, settings.policy.alignment, ledger).align()
    if isinstance(alignment, Refusal):
        return _why_unaligned(alignment, reference, frame, quality, settings, ledger)
    pair = register(alignment.overlay)
    squares = (frame.size[0] // SCORE_PX, frame.size[1] // SCORE_PX)
    own_xy = cv2.perspectiveTransform(resized(pair.cells_xy, squares), to_fractions(reference.frame.size))
    to_first = reference.to_first if reference.to_first.any() else np.eye(3)
    on_first = Placing(to_first @ alignment.photo_to_baseline, cv2.perspectiveTransform(own_xy, to_first))
    on_areas = on_first if settings.zones else Placing(alignment.photo_to_baseline, own_xy)
    watched = coverage.on_photo(settings.watched, on_areas.squares_xy)

    refusal = _judge_picture(pair, watched, settings, ledger)
    if refusal and refusal.reason in quality_rules.TOO_BRIGHT:  # a bright sky is no fault
        refusal = _judge_picture(pair, watched * ~outdoor_mask(reference, own_xy, settings), settings, ledger)
    refusal = refusal or quality_rules.judge_colour(quality, reference.quality, settings.quality_policy, ledger)
    if refusal := refusal or _judge_framing(on_areas, settings, ledger):
        return refusal
    return Overlap(reference, alignment, pair, own_xy, on_first, on_areas, watched)


def match_reference(
    reference: Reference, frame: Frame, quality: Quality, settings: Settings, ledger: Ledger
) -> ReferenceMatch | Refusal:
    """The photo aligned with the reference and scored, or why it cannot be compared with it."""
    overlap = overlap_reference(reference, frame, quality, settings, ledger)
    if isinstance(overlap, Refusal):
        return overlap
    alignment, pair, watched, squares = overlap.alignment, overlap.pair, overlap.watched, size_of(overlap.watched)
    policy, scored = settings.policy, change_logits(evidence(pair))
    compared, clipped = coverage.lined_up(pair, squares), coverage.newly_clipped(pair, squares)
    unlike = coverage.unlike(pair, squares)
    excess, distance = np.zeros_like(scored), None
    unlike_share = float(coverage.largest_piece(unlike | clipped).mean())
    if not change_rules.is_easy(alignment.overlay.agreement, unlike_share, policy.change, ledger):
        tokens = _token_difference(frame, reference, alignment, settings, ledger)
        open_air = outdoor_mask(reference, overlap.own_xy, settings)
        excess, distance = (cv2.resize(each, squares) for each in (tokens.excess, tokens.distance))
        unlike = (coverage.local_agreement(pair, squares) < policy.framing.min_local_agreement) & ~open_air
        compared |= (distance <= policy.framing.max_compared_distance) & ~unlike
        clipped &= ~open_air
    seen = resized(pair.seen, squares) > 0
    compared &= seen & ~clipped & np.isfinite(scored)
    searched = seen & (watched > 0)
    shifts = measure_shifts(pair, watched, coverage.largest_piece(unlike & searched), settings, ledger)
    logits = np.where(searched, _combined_logits(scored, excess, shifts, policy.change), -CERTAIN).astype(np.float32)
    return ReferenceMatch(
        **vars(overlap),
        compared=compared.view(np.uint8),
        scorer_logits=scored,
        token_excess=excess,
        logits=logits,
        shifts=shifts,
        token_distance=distance,
    )


def outdoor_mask(reference: Reference, fractions_xy: Floats, settings: Settings) -> Mask:
    """Which of the given points of the reference show sky, foliage or water. None do where zones say what is watched.

    It goes by the reference, since the photo may show glare or a new thing there.
    """
    if settings.zoned:
        return np.zeros(fractions_xy.shape[:2], bool)
    odds = outdoor_odds(reference.frame.tokens)
    at_points = sample(odds, (fractions_xy * size_of(odds) - 0.5).astype(np.float32))
    return np.asarray(at_points >= settings.policy.framing.min_outdoor_odds)


def _token_difference(
    frame: Frame, reference: Reference, alignment: Alignment, settings: Settings, ledger: Ledger
) -> TokenDifference:
    """How the two pictures' tokens differ. If the camera turned or moved far, the aligned reference gets new tokens."""
    overlay = alignment.overlay
    if change_rules.is_framed_alike(corner_move(alignment.photo_to_baseline), settings.policy.change, ledger):
        return TokenPair(frame, reference.frame).difference(overlay.positions_xy)
    laid = Frame(cv2.copyTo(overlay.baseline, overlay.covered, overlay.photo.copy()))
    return TokenPair(frame, laid).difference(
        np.where(overlay.covered[..., None], pixel_grid(frame.size), -frame.size[0])
    )


def _combined_logits(
    scorer_logits: Floats, token_excess: Floats, shifts: Shifts, policy: change_rules.ChangePolicy
) -> Floats:
    """The logits in which patches are found: the scorer's, raised by unusual tokens and by measured shifts.

    Very unusual tokens need no help from the scorer, which can miss a large change. A measured shift is always noticed,
    and only it can be certain.
    """
    lift = policy.logits_per_distance * (token_excess - policy.idle_distance)
    lifted = np.where(lift > 0, np.fmax(scorer_logits, policy.least_lifted_logit) + lift, scorer_logits)
    noticed = logit_of(policy.notice_score) + 0.6
    measured = np.where(shifts.least_logits > -CERTAIN, np.maximum(shifts.least_logits, noticed), -CERTAIN)
    return np.fmax(np.minimum(lifted, CERTAIN - 1), measured)


def _why_unaligned(
    refusal: Refusal, reference: Reference, frame: Frame, quality: Quality, settings: Settings, ledger: Ledger
) -> Refusal:
    """The likeliest cause of a failed alignment: the photo's quality, a lack of texture, or another place."""
    if refusal is alignment_rules.MIRRORED:
        return refusal
    if fault := quality_rules.judge_unaligned(quality, reference.quality, settings.quality_policy, ledger):
        return fault
    textured = alignment_rules.has_texture("photo", frame.textured_cells, settings.policy.alignment, ledger)
    return refusal if textured else alignment_rules.FEATURELESS


def _judge_picture(pair: Registered, watched: Mask, settings: Settings, ledger: Ledger) -> Refusal | None:
    """A refusal for bad exposure, glare or blur inside the watched area."""
    shown = cv2.resize(watched, None, fx=SCORE_PX, fy=SCORE_PX, interpolation=cv2.INTER_NEAREST) & pair.seen
    if not shown.any():
        return None
    quality = measure_pair(cv2.copyTo(pair.unlit, pair.seen), pair.photo, shown)
    return quality_rules.judge_pair(quality, settings.quality_policy, ledger)


def _judge_framing(placing: Placing, settings: Settings, ledger: Ledger) -> Refusal | None:
    """A refusal if too little of a watched area is in the picture, or the camera stood too far away."""
    policy = settings.policy.framing
    for area in settings.areas:
        # A change elsewhere must not excuse a zone that is out of the picture, but it does excuse a frame's rim.
        floor = framing_rules.share_floor(area.zone.role, policy) if settings.zoned else policy.min_searched_share
        framing = coverage.framing(area.mask, placing.homography)
        if refusal := framing_rules.judge_framing(area.label, framing, floor, ledger):
            return refusal
    return framing_rules.judge_distance(coverage.framing(coverage.WHOLE, placing.homography), policy, ledger)
