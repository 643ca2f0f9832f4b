"""What is learnt from good parts, and how often it would reject another."""

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from statistics import NormalDist

import cv2
import numpy as np

from relook.engine.parts.stage import Laid, Stage
from relook.engine.settings import Settings
from relook.photos import Photo, Source, open_photo
from relook.platform.errors import UnreadablePhoto
from relook.policy.alignment import has_texture
from relook.policy.ledger import Ledger, Refusal
from relook.policy.parts import PartsPolicy, note_likeness
from relook.results import Role
from relook.vision.arrays import Floats, Mask, resized, size_of, square
from relook.vision.coverage import area_mask
from relook.vision.frame import Frame
from relook.vision.parts.figure import Lighting
from relook.vision.parts.variation import BEND_SHARES, Sign, Signs, Specimen, Spread, Variation

UNLIKE_THE_OTHERS = "It differs from the other good parts. Check that it is really good."
COPY = Refusal("copy", "It is the same picture as an earlier one. Photograph another good part.")


@dataclass(frozen=True)
class ReferenceFault:
    index: int
    reason: str
    message: str
    used: bool


@dataclass(frozen=True)
class Calibration:
    references: int  # that were used
    false_reject_rate: float | None  # the share of good parts that would not pass; None if too few to tell
    faults: tuple[ReferenceFault, ...]
    rigid: bool | None  # None with one reference


@dataclass(frozen=True)
class GoodParts:
    """All that depends on the references alone."""

    stage: Stage
    variation: Variation
    indexes: tuple[int, ...]  # of those that were used
    left_out: tuple[ReferenceFault, ...]
    clutter: Mask  # on the photo: what stays on the backdrop from part to part

    @classmethod
    def of(cls, photos: Sequence[Photo]) -> "GoodParts":
        policy = PartsPolicy()
        stage = Stage.of(photos[0], policy)
        used, faults = {0: stage.lay_at(stage.stencil.figure, stage.stencil.canvas_to_first)}, []
        for index, photo in enumerate(photos[1:], 1):
            copied = any(np.array_equal(photo.working, photos[earlier].working) for earlier in used)
            laid = COPY if copied else stage.lay(stage.figure_of(photo), policy, Ledger())
            if isinstance(laid, Refusal):
                faults.append(ReferenceFault(index, laid.reason, laid.instruction, used=False))
            else:
                used[index] = laid
        most_px = BEND_SHARES[1] * max(stage.size)
        good = [Specimen.of(each.image, stage.first, stage.face, most_px) for each in used.values()]
        variation = Variation.of(good, stage.face, max(each.bend_px for each in good))
        lighting = Lighting(*np.median([astuple(each.figure.lighting) for each in used.values()], axis=0).tolist())
        strays = [strays_of(stage, each) for each in used.values() if each.figure.size == stage.stencil.figure.size]
        clutter = cv2.dilate(np.max(strays, axis=0), square(15))
        return cls(replace(stage, lighting=lighting), variation, tuple(used), tuple(faults), clutter)

    @cached_property
    def on_part(self) -> Mask:
        return cv2.dilate(self.stage.silhouette, square(2 * round(self.variation.play_px) + 7))

    def signs(self, specimen: Specimen, against: Variation) -> Signs:
        signs = against.signs(specimen, self.on_part)
        return signs | {Sign.FORM: signs[Sign.FORM] * resized(self.stage.surroundings, size_of(signs[Sign.FORM]))}

    @cached_property
    def own_signs(self) -> list[Signs]:
        """Each against the others, as if it were new."""
        good = self.variation.good
        return [self.signs(each, self.variation.without(at)) for at, each in enumerate(good)] if len(good) > 1 else []


def strays_of(stage: Stage, laid: Laid) -> Mask:
    """On the photo: what stands out from the backdrop, away from the part."""
    figure = laid.figure
    near = cv2.warpAffine(stage.surroundings, laid.canvas_to_photo[:2], figure.size, flags=cv2.INTER_NEAREST)
    standing_out = (figure.contrast > 2 * figure.backdrop.least_contrast).view(np.uint8)
    return cv2.subtract(standing_out, near) if stage.on_backdrop else np.zeros_like(near)


@dataclass(frozen=True)
class PartModel:
    good: GoodParts
    settings: Settings
    mm_per_px: float | None = None  # of the first reference, as it was given

    @property
    def policy(self) -> PartsPolicy:
        return self.settings.policy.parts

    @cached_property
    def watched(self) -> Mask:
        """On the first photo. Only a watch zone narrows it: marking a hole as critical does not excuse the rest."""
        zones = self.settings.zones
        if any(zone.role is Role.WATCH for zone in zones):
            return self.settings.watched
        return cv2.bitwise_or(~area_mask([z.polygon for z in zones if z.role is Role.IGNORE]), self.settings.watched)

    @cached_property
    def limits(self) -> dict[Sign, Floats]:
        return self._learnt_limits(self.good.own_signs)

    def ratios(self, specimen: Specimen, ledger: Ledger) -> Signs:
        """Each sign over its limit."""
        variation, alone = self.good.variation, len(self.good.indexes) == 1
        if alone:
            variation = variation.bending(specimen.bend_px)
        signs = self.good.signs(specimen, variation)
        if not variation.rigid:
            face = resized(variation.face, size_of(signs[Sign.FORM])) > 0
            forms = [each[Sign.FORM][face] for each in self.good.own_signs or [signs]]
            note_likeness(float(np.median(forms)), self.policy, ledger)
        if not alone:
            return self._watched(signs, self.limits)
        table = self.policy.rigid_alone if variation.rigid else self.policy.flexible_alone
        return self._watched(
            signs, {sign: getattr(table, sign).over(self._spread([signs], sign).usual) for sign in Sign}
        )

    @cached_property
    def calibration(self) -> Calibration:
        own, faults = self.good.own_signs, list(self.good.left_out)
        count, peaks = len(self.good.indexes), []
        for at, signs in enumerate(own if count > 2 else ()):
            ratios = self._watched(signs, self._learnt_limits(own[:at] + own[at + 1 :]))
            peaks.append(max(float(each.max()) for each in ratios.values()))
            if peaks[-1] > self.policy.defect_ratio * self.policy.over_good_parts:
                faults.append(ReferenceFault(self.good.indexes[at], "outlier", UNLIKE_THE_OTHERS, used=True))
        enough = count >= max(self.policy.fewest_for_a_rate, 3)
        rate = _share_beyond(peaks, self.policy.close_up_ratio) if enough else None
        rigid = self.good.variation.rigid if count > 1 else None
        return Calibration(count, rate, tuple(sorted(faults, key=lambda each: each.index)), rigid)

    def _learnt_limits(self, own: Sequence[Signs]) -> dict[Sign, Floats]:
        table, limits = self.policy.rigid if self.good.variation.rigid else self.policy.flexible, {}
        for sign in Sign:
            spread = self._spread(own, sign)
            # Of two parts, either may be the odd one, so their peaks count only where they lie.
            reached = np.maximum(spread.by_place, spread.peak if len(own) > 2 else 0)
            limits[sign] = np.maximum(self.policy.over_good_parts * reached, getattr(table, sign).over(spread.usual))
        return limits

    def _spread(self, own: Sequence[Signs], sign: Sign) -> Spread:
        return Spread.of([each[sign] for each in own], resized(self.good.stage.face, size_of(own[0][sign])))

    @cached_property
    def _watched_canvas(self) -> Mask:
        return self.good.stage.from_first(self.watched) // 128

    def _watched(self, signs: Signs, limits: dict[Sign, Floats]) -> Signs:
        watched = resized(self._watched_canvas, size_of(signs[Sign.FORM]))
        return {sign: signs[sign] / limits[sign] * watched for sign in Sign}


def learn(references: Sequence[Source], settings: Settings, mm_per_px: float | None = None) -> PartModel:
    """From photos of good parts. The first sets the canvas, and zones are drawn on it."""
    if not references:
        raise UnreadablePhoto("There is no photo of a good part.")
    photos = [open_photo(each) for each in references]
    if not has_texture("baseline", Frame.of(photos[0].working).textured_cells, settings.policy.alignment, Ledger()):
        raise UnreadablePhoto("The first photo of a good part is blank or too dark. Take it again.")
    return PartModel(GoodParts.of(photos), settings, mm_per_px)


def _share_beyond(peaks: Sequence[float], bar: float) -> float:
    """Student's prediction for one more of these, on their logarithms, by the usual normal approximation."""
    logs, freedom = np.log(np.maximum(peaks, 0.01)), len(peaks) - 1
    t = (math.log(bar) - logs.mean()) / max(logs.std(ddof=1) * math.sqrt(1 + 1 / len(peaks)), 0.01)
    return round(1 - NormalDist().cdf(t * (1 - 0.25 / freedom) / math.sqrt(1 + t * t / (2 * freedom))), 4)
