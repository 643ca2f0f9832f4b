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
from relook.vision.token_pair import TokenPair


@dataclass(frozen=True)
class Alignment:
    photo_to_baseline: Floats  # between fractions of the two pictures
    inliers: int
    overlay: Overlay


@dataclass
class Aligner:
    photo: Frame
    baseline: Frame
    policy: AlignmentPolicy
    ledger: Ledger
    _believed: list[Alignment] = field(default_factory=list)  # best first
    _unproven: list[Alignment] = field(default_factory=list)  # plausible, but too few of their pixels agree
    _orb_inliers: int = 0

    def align(self) -> Alignment | Refusal:
        for _ in self._attempts():
            if self._believed and self._settled():
                break
        if self._mirrored():
            return rules.MIRRORED
        if not self._believed:
            self._try_tokens()
        elif len(self._believed) > 1:
            self._merge()
        return self._believed[0] if self._believed else rules.NO_MATCH

    def locate(self) -> Alignment | None:
        """The first alignment that its pixels bear out, for when the place matters and not each pixel."""
        found = any(self._believed for _ in self._attempts())
        return self._believed[0] if found and not self._mirrored() else None

    def _attempts(self) -> Iterator[None]:
        self._orb_inliers = self._try_matches("orb", match(self.photo.orb, self.baseline.orb))
        yield
        self._try("shift", fit_shift(self.photo.grey, self.baseline.grey))
        yield
        self._try_matches("sift", match(self.photo.sift, self.baseline.sift))
        yield

    def _settled(self) -> bool:
        best = self._believed[0].overlay
        return rules.settled(best.agreement, best.resting_share, self.policy, self.ledger)

    def _try_matches(self, method: str, matches: Matches) -> int:
        """Returns how many matches bear a believed fit out."""
        fit = self._supported(method, fit_matches(matches))
        if fit is None:
            return 0
        believed = self._try(method, fit)
        if not rules.unrivalled(method, fit.inliers / len(matches), self.policy, self.ledger):
            self._try_planes(method, fit)
        return fit.inliers if believed else 0

    def _try_planes(self, method: str, fit: Fit) -> None:
        """Each plane flat and alone: on a repeating pattern, matches to the next tile would bend the true one."""
        self._try(f"{method}_plane_1", replace(fit, seeds=NO_MATCHES))
        for name in (f"{method}_plane_2", f"{method}_plane_3"):
            if (rival := self._supported(name, fit_matches(fit.off_plane))) is None:
                return
            fit = replace(rival, seeds=NO_MATCHES)
            self._try(name, fit)

    def _try_tokens(self) -> None:
        """Night, snow or a large change leave few pixels alike, while most things are still where they were."""
        tokens = TokenPair(self.photo, self.baseline)
        fit = fit_matches(tokens.mutual_matches(), tokens.match_error_px)
        if fit is None or not rules.tokens_support(fit.inliers, self.policy, self.ledger):
            return
        self._try("token", replace(fit, inliers=0))  # unrelated pictures share dozens, so they vouch for nothing
        for each in [] if self._believed else sorted(self._unproven, key=lambda each: -each.overlay.merit):
            distance = tokens.difference(each.overlay.positions_xy).usual
            if rules.same_things(distance, each.overlay.agreement, self.policy, self.ledger):
                self._believed.append(each)
                return

    def _supported(self, method: str, fit: Fit | None) -> Fit | None:
        return fit if rules.supported(method, fit.inliers if fit else 0, self.policy, self.ledger) else None

    def _try(self, method: str, fit: Fit) -> bool:
        shape = shape_of(fit.photo_to_baseline, self.photo.size, self.baseline.size)
        if not rules.plausible(method, shape, self.policy, self.ledger):
            return False
        overlay = lay(self.photo.image, self.baseline.image, baseline_positions(fit, self.photo.size))
        in_fractions = between_fractions(fit.photo_to_baseline, self.photo.size, self.baseline.size)
        believed = rules.believed(method, overlay.agreement, fit.inliers, self.policy, self.ledger)
        (self._believed if believed else self._unproven).append(Alignment(in_fractions, fit.inliers, overlay))
        self._believed.sort(key=lambda each: -each.overlay.merit)
        return believed

    def _merge(self) -> None:
        best = self._believed[0]
        positions_xy = merged_positions([each.overlay for each in self._believed])
        merged = lay(self.photo.image, self.baseline.image, positions_xy)
        if rules.refinement_helps(merged.merit - best.overlay.merit, self.ledger):
            self._believed.insert(0, replace(best, overlay=merged))

    def _mirrored(self) -> bool:
        if rules.clearly_unmirrored(self._orb_inliers, self.policy, self.ledger):
            return False
        fit = fit_matches(match(self.photo.mirrored().orb, self.baseline.orb))
        return not rules.unmirrored(fit.inliers if fit else 0, self._orb_inliers, self.policy, self.ledger)
