"""The limits that follow from good parts and known defects, and the score of a part against them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist

import cv2
import numpy as np

from relook.engine.parts.canvas import Placement
from relook.engine.parts.good_parts import GoodParts, ReferenceFault
from relook.engine.settings import Settings
from relook.messages import Message
from relook.photos import Photo, Source, open_photo
from relook.platform.errors import UnreadablePhoto
from relook.policy import parts as rules
from relook.policy.ledger import Ledger, Refusal
from relook.policy.parts import Measure, PartsPolicy
from relook.results import Role
from relook.vision.arrays import Floats, Image, Mask, resized, size_of
from relook.vision.coverage import area_mask
from relook.vision.parts.flaws import largest_piece
from relook.vision.parts.memory import Differences

UNLIKE_THE_OTHERS = Message("It differs from the other good parts. Check that it is really good.")
UNMEASURED_RATIO = 100  # what could not be measured never passes


@dataclass(frozen=True)
class Calibration:
    references: int  # that were used
    false_reject_rate: float | None  # the share of good parts that would not pass; None if too few to tell
    faults: tuple[ReferenceFault, ...]


@dataclass(frozen=True)
class Reading:
    """One picture measured against the good parts, before any limit is applied."""

    placement: Placement
    differences: Differences
    strays: Mask  # on the photo, and without the clutter that good parts show


@dataclass(frozen=True)
class Scores:
    """How far one part lies from the good ones. 1 is the limit that was learnt."""

    maps: Floats  # measures by rows by columns of cells
    stray: float
    stray_piece: Mask  # on the photo

    @property
    def highest(self) -> float:
        return round(max(float(self.maps.max()), self.stray), 4)


@dataclass(frozen=True, eq=False)
class PartModel:
    """Good parts under one subject's settings. Another made with `dataclasses.replace` learns nothing again."""

    good: GoodParts
    settings: Settings
    mm_per_px: float | None = None  # of the first reference, as it was given
    defects: tuple[Reading | None, ...] = ()  # known ones; None for one that is refused, and so never passes
    omitted: int | None = None  # the position, among the used references, of one that takes no part

    @cached_property
    def policy(self) -> PartsPolicy:
        """The subject's thresholds, lowered as far as the known defects need."""
        scores = [score for score in self.defect_scores if score is not None]
        return rules.with_known_defects(scores, list(self.good_scores.values()), self._given) if scores else self._given

    @property
    def limit(self) -> float:
        """The highest score that passes unquestioned."""
        return self.policy.pass_limit

    @cached_property
    def good_scores(self) -> dict[int, float]:
        """Each used reference's score against the others, by its index. Empty for fewer than three."""
        peaks = self._own_peaks
        if len(peaks) < 3:
            return {}
        ratios = (peaks[at] / self._learnt_limits(np.delete(peaks, at, axis=0)) for at in range(len(peaks)))
        scores = (round(float(each.max()) ** self._given.sharpness, 4) for each in ratios)
        indexes = (index for position, index in enumerate(self.good.indexes) if position != self.omitted)
        return dict(zip(indexes, scores, strict=True))

    @cached_property
    def defect_scores(self) -> tuple[float | None, ...]:
        """Each known defect's score, in their order. One that is within `limit` looks like a good part, and passes."""
        return tuple(self.scores(each).highest if each else None for each in self.defects)

    @cached_property
    def calibration(self) -> Calibration:
        policy, scores = self.policy, self.good_scores
        suspects = (index for index, score in scores.items() if score > policy.suspect_ratio)
        outliers = (ReferenceFault(index, "outlier", UNLIKE_THE_OTHERS, used=True) for index in suspects)
        faults = [*self.good.left_out, *outliers]
        enough = len(scores) >= max(policy.fewest_for_a_rate, 1)
        rate = _share_beyond(list(scores.values()), policy.close_up_ratio) if enough else None
        return Calibration(len(self.good.indexes), rate, tuple(sorted(faults, key=lambda each: each.index)))

    def with_defects(self, images: Sequence[Source]) -> "PartModel":
        """The model that also knows these defective parts. Their pictures move the limit, and nothing else."""
        readings = (self.read(self.open(each), Ledger()) for each in images)
        added = (each if isinstance(each, Reading) else None for each in readings)
        return replace(self, defects=(*self.defects, *added))

    def without_reference(self, index: int) -> "PartModel":
        """The model with one used reference left out of its memory and its limits, so that it can judge that one."""
        return replace(self, omitted=self.good.indexes.index(index))

    def without_defect(self, index: int) -> "PartModel":
        """The model whose limit takes no account of one known defect."""
        return replace(self, defects=self.defects[:index] + self.defects[index + 1 :])

    @property
    def good_images(self) -> list[Image]:
        """A few good parts on the canvas, to outline a flaw against."""
        return [image for position, image in enumerate(self.good.images) if position != self.omitted]

    def open(self, image: Source) -> Photo:
        """The photo of a part, with a 16-bit file read on the good parts' scale."""
        return open_photo(image).at_bit_depth(self.good.bit_depth)

    def read(self, photo: Photo, ledger: Ledger) -> Reading | Refusal:
        """Measures a photo against the good parts, or says why it cannot be inspected."""
        good, canvas = self.good, self.good.canvas
        placement = canvas.lay(canvas.figure_of(photo), self._given, ledger)
        if isinstance(placement, Refusal):
            return placement
        differences = good.memory.differences(canvas.specimen(photo, placement, self._given), self.omitted)
        if not rules.is_the_product(differences.median_distance, good.median_distance, self._given, ledger):
            return rules.WRONG_PART
        strays = canvas.strays(placement)
        return Reading(placement, differences, cv2.subtract(strays, resized(good.clutter, size_of(strays))))

    def scores(self, reading: Reading) -> Scores:
        """The reading as ratios to the learnt limits."""
        policy, maps = self._given, reading.differences.maps
        alone = len(self.good.indexes) == 1
        limits = self._lone_limits(maps) if alone else self._limits
        ratios = np.nan_to_num(maps * self._watched_cells / limits[:, None, None], nan=UNMEASURED_RATIO)
        piece = largest_piece(reading.strays & resized(self._watched, size_of(reading.strays)) // 128)
        most_share = max(policy.max_stray_share, 2 * self.good.stray_share, 1 / piece.size)
        stray = policy.pass_limit * cv2.countNonZero(piece) / piece.size / most_share
        return Scores(ratios ** (policy.lone_sharpness if alone else policy.sharpness), stray, piece)

    @property
    def _given(self) -> PartsPolicy:
        return self.settings.policy.parts

    @cached_property
    def _watched(self) -> Mask:
        """The area to inspect, on the first photo. A critical zone does not narrow it, as a watch zone does."""
        zones = self.settings.zones
        if any(zone.role is Role.WATCH for zone in zones):
            return self.settings.watched
        return cv2.bitwise_or(~area_mask([z.polygon for z in zones if z.role is Role.IGNORE]), self.settings.watched)

    @cached_property
    def _watched_cells(self) -> Mask:
        return np.asarray(resized(self.good.canvas.from_first(self._watched), self.good.memory.cells) // 128)

    @cached_property
    def _own_peaks(self) -> Floats:
        """Each good part's highest value against the others: a row for each part, a column for each measure."""
        maps = (each for position, each in enumerate(self.good.own_maps) if position != self.omitted)
        return np.array([(each * self._watched_cells).max(axis=(1, 2)) for each in maps])

    @cached_property
    def _limits(self) -> Floats:
        return self._learnt_limits(self._own_peaks)

    def _learnt_limits(self, peaks: Floats) -> Floats:
        policy, columns = self._given, zip(Measure, peaks.T.tolist(), strict=True)
        return np.array([rules.learnt_limit(each, policy.limit_of(measure), policy) for measure, each in columns])

    def _lone_limits(self, maps: Floats) -> Floats:
        limits = []
        for measure, values in zip(Measure, maps, strict=True):
            limit, measured = self._given.lone_limit_of(measure), values[values > 0]
            limits.append(limit.over(float(np.quantile(measured, limit.quantile)) if measured.size else 0))
        return np.array(limits)


def learn(references: Sequence[Source], settings: Settings, mm_per_px: float | None = None) -> PartModel:
    """A model of these good parts. The first photo sets the canvas, and zones are drawn on it."""
    if not references:
        raise UnreadablePhoto("There is no photo of a good part.")
    return PartModel(GoodParts.of([open_photo(each) for each in references]), settings, mm_per_px)


def _share_beyond(scores: Sequence[float], bar: float) -> float:
    """The chance that one more such score exceeds the bar: Student's prediction, on the scores' logarithms."""
    logs, freedom = np.log(np.maximum(scores, 0.01)), len(scores) - 1
    t = (math.log(bar) - logs.mean()) / max(logs.std(ddof=1) * math.sqrt(1 + 1 / len(scores)), 0.01)
    return round(1 - NormalDist().cdf(t * (1 - 0.25 / freedom) / math.sqrt(1 + t * t / (2 * freedom))), 4)
