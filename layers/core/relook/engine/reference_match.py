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
from relook.vision.arrays import Floats, Mask, resized, size_of
from relook.vision.evidence import evidence
from relook.vision.fields import sample
from relook.vision.frame import Frame
from relook.vision.geometry import to_fractions
from relook.vision.patches import Patch, find_hills, find_patches
from relook.vision.quality import Quality, measure_pair
from relook.vision.registration import Registered, register
from relook.vision.scorer import CERTAIN, SCORE_PX, change_logits, logit_of
from relook.vision.token_pair import TokenDifference, TokenPair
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
    shifts: Shifts
    tokens: TokenDifference | None  # None for a photo so easy that the whole frame's were not needed

    @property
    def logits(self) -> Floats:
        """The scorer's and the measured shifts' together, and the least of all where nothing was searched."""
        logits = np.fmax(self.scorer_logits, self.shifts.least_logits)
        searched = (self.watched > 0) & (resized(self.pair.seen, size_of(logits)) > 0)
        return np.where(searched, logits, -CERTAIN).astype(np.float32)

    @property
    def token_excess(self) -> Floats:
        if self.tokens is None:
            return np.zeros_like(self.scorer_logits)
        return np.asarray(cv2.resize(self.tokens.excess, size_of(self.watched)) * (self.logits > -CERTAIN))

    def alike_enough(self, settings: Settings, ledger: Ledger) -> bool:
        agreement, usual = coverage.agreement(self.pair, self.watched), self.tokens.usual if self.tokens else np.inf
        return framing_rules.alike_enough(agreement, usual, settings.policy.framing, ledger)

    def scorer_patches(self, policy: change_rules.ChangePolicy) -> list[Patch]:
        floor = max(logit_of(change_rules.notice_score(policy)), 2 - CERTAIN)  # lower is what was not searched
        return find_patches(self.logits, floor, policy.most_regions)

    def token_patches(self, known: list[Patch], policy: change_rules.ChangePolicy) -> list[Patch]:
        """Where other things show, by their tokens, and none of the known patches says so already."""
        hills = find_hills(self.token_excess, policy.notice_distance, policy.most_token_regions)
        new = [hill for hill in hills if all(each.mask[hill > 0].mean() < policy.known_share for each in known)]
        return [Patch.within(self.logits, hill) for hill in new]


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

    logits, tokens = change_logits(evidence(pair)), None
    compared, clipped = coverage.lined_up(pair, squares), coverage.newly_clipped(pair, squares)
    unlike_share = coverage.unlike_share(pair, clipped)
    if not change_rules.is_easy(alignment.overlay.agreement, unlike_share, settings.policy.change, ledger):
        tokens = TokenPair(frame, reference.frame).difference(alignment.overlay.positions_xy)
        compared |= cv2.resize(tokens.distance, squares) <= settings.policy.framing.max_compared_distance
        clipped &= ~outdoors()
    compared &= ~clipped & (resized(pair.seen, squares) > 0) & np.isfinite(logits)
    shifts = measure_shifts(pair, watched, settings, ledger)
    return ReferenceMatch(
        reference, alignment, pair, on_first, on_areas, watched, compared.view(np.uint8), logits, shifts, tokens
    )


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
