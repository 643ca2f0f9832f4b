"""Aligns a photo with a baseline. It tries the cheapest method first, and stops when one fits."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from relook.policy import alignment as rules
from relook.policy.alignment import AlignmentPolicy
from relook.policy.ledger import Ledger, Refusal
from relook.vision.arrays import Floats
from relook.vision.features import Matches, match
from relook.vision.frame import Frame
from relook.vision.geometry import (
    NO_MATCHES,
    Fit,
    baseline_positions,
    between_fractions,
    fit_matches,
    fit_shift,
    shape_of,
)
from relook.vision.overlay import Overlay, lay, merged_positions
from relook.vision.tokens import TokenPair


@dataclass(frozen=True)
class Alignment:
    """A photo aligned with one photo of its baseline."""

    photo_to_baseline: Floats  # between fractions of the two pictures
    inliers: int
    overlay: Overlay


@dataclass
class Aligner:
    """Tries the methods on one pair, and keeps each fit that is plausible."""

    photo: Frame
    baseline: Frame
    policy: AlignmentPolicy
    ledger: Ledger
    _accepted: list[Alignment] = field(default_factory=list)  # best first
    _unproven: list[Alignment] = field(default_factory=list)  # plausible, but too few of their pixels agree
    _orb_inliers: int = 0

    def align(self) -> Alignment | Refusal:
        """The best alignment, or why there is none."""
        for _ in self._attempts():
            if self._accepted and self._is_good_enough():
                break
        if self._is_mirrored():
            return rules.MIRRORED
        if not self._accepted:
            self._try_tokens()
        elif len(self._accepted) > 1:
            self._merge()
        return self._accepted[0] if self._accepted else rules.NO_MATCH

    def locate(self) -> Alignment | None:
        """The first alignment that is accepted. It is quicker, for when the place matters and not each pixel."""
        found = any(self._accepted for _ in self._attempts())
        return self._accepted[0] if found and not self._is_mirrored() else None

    def _attempts(self) -> Iterator[None]:
        """Tries the methods, cheapest first, and pauses after each so that the caller can stop."""
        self._orb_inliers = self._try_matches("orb", self.photo.orb_matches(self.baseline))
        yield
        self._try("shift", fit_shift(self.photo.grey, self.baseline.grey))
        yield
        self._try_matches("sift", match(self.photo.sift, self.baseline.sift))
        yield

    def _is_good_enough(self) -> bool:
        best = self._accepted[0].overlay
        return rules.is_good_enough(best.agreement, best.resting_share, self.policy, self.ledger)

    def _try_matches(self, method: str, matches: Matches) -> int:
        """Tries the fit of these matches, and returns its inliers, or 0 if it is not accepted."""
        fit = self._if_supported(method, fit_matches(matches))
        if fit is None:
            return 0
        accepted = self._try(method, fit)
        if not rules.is_one_plane(method, fit.inliers / len(matches), self.policy, self.ledger):
            self._try_planes(method, fit)
        return fit.inliers if accepted else 0

    def _try_planes(self, method: str, fit: Fit) -> None:
        """Tries up to three planes, each unbent. On a repeating pattern, matches to the next tile bend the true one."""
        self._try(f"{method}_plane_1", replace(fit, seeds=NO_MATCHES))
        for name in (f"{method}_plane_2", f"{method}_plane_3"):
            if (rival := self._if_supported(name, fit_matches(fit.off_plane))) is None:
                return
            fit = replace(rival, seeds=NO_MATCHES)
            self._try(name, fit)

    def _try_tokens(self) -> None:
        """Aligns by DINOv2 tokens, for when night, snow or a large change leave few pixels alike."""
        tokens = TokenPair(self.photo, self.baseline)
        fit = fit_matches(tokens.mutual_matches(), tokens.match_error_px)
        if fit is None or not rules.has_enough_token_inliers(fit.inliers, self.policy, self.ledger):
            return
        self._try("token", replace(fit, inliers=0))  # unrelated pictures share dozens, so these inliers prove nothing
        if self._accepted:
            return
        for each in sorted(self._unproven, key=lambda each: -each.overlay.merit):
            distance = tokens.difference(each.overlay.positions_xy).usual
            if rules.is_aligned_by_tokens(distance, each.overlay.agreement, self.policy, self.ledger):
                self._accepted.append(each)
                return

    def _if_supported(self, method: str, fit: Fit | None) -> Fit | None:
        """The fit, or None if too few matches support it."""
        return fit if rules.has_enough_inliers(method, fit.inliers if fit else 0, self.policy, self.ledger) else None

    def _try(self, method: str, fit: Fit) -> bool:
        """Warps the baseline by a fit, keeps the result, and returns whether it is accepted."""
        shape = shape_of(fit.photo_to_baseline, self.photo.size, self.baseline.size)
        if not rules.is_plausible(method, shape, self.policy, self.ledger):
            return False
        overlay = lay(self.photo.image, self.baseline.image, baseline_positions(fit, self.photo.size))
        in_fractions = between_fractions(fit.photo_to_baseline, self.photo.size, self.baseline.size)
        accepted = rules.is_aligned(method, overlay.agreement, fit.inliers, self.policy, self.ledger)
        (self._accepted if accepted else self._unproven).append(Alignment(in_fractions, fit.inliers, overlay))
        self._accepted.sort(key=lambda each: -each.overlay.merit)
        return accepted

    def _merge(self) -> None:
        """Combines the accepted alignments, each where it fits best, if that betters the best one."""
        best = self._accepted[0]
        positions_xy = merged_positions([each.overlay for each in self._accepted])
        merged = lay(self.photo.image, self.baseline.image, positions_xy)
        if rules.refinement_helps(merged.merit - best.overlay.merit, self.ledger):
            self._accepted.insert(0, replace(best, overlay=merged))

    def _is_mirrored(self) -> bool:
        if rules.is_clearly_unmirrored(self._orb_inliers, self.policy, self.ledger):
            return False
        fit = fit_matches(match(self.photo.mirrored().orb, self.baseline.orb))
        return not rules.is_unmirrored(fit.inliers if fit else 0, self._orb_inliers, self.policy, self.ledger)
