"""Turns the places where a part passes its limits into regions on its photo."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from relook.engine.parts.canvas import Placement
from relook.engine.parts.good_parts import in_good_light
from relook.engine.parts.model import PartModel, Scores
from relook.policy import parts as rules
from relook.policy.change import ChangeLevel
from relook.policy.ledger import Ledger
from relook.results import Kind, Region, Role, Severity
from relook.vision.appearance import length_px
from relook.vision.arrays import Floats, Image, Mask, size_of, square
from relook.vision.coverage import area_mask
from relook.vision.geometry import as_points, to_fractions, transformed
from relook.vision.parts import flaws
from relook.vision.patches import outline_of
from relook.zones import Zone

MOST_REGIONS = 8
REACH_CELLS = 7  # a mark raises the tokens this far from it
SURFACE_MARKS = (Kind.SCRATCH, Kind.SPOT, Kind.STAIN)


@dataclass(frozen=True)
class Findings:
    """Outlines, measures and names the defects of one placed part."""

    model: PartModel
    placement: Placement

    @property
    def photo_to_first(self) -> Floats:
        """The homography from the photo to the first good part's, both in fractions of the picture."""
        stencil = self.model.good.canvas.stencil
        return np.asarray(to_fractions(stencil.figure.size) @ stencil.canvas_to_first @ np.linalg.inv(self.to_photo))

    @property
    def to_photo(self) -> Floats:
        """The homography from pixels of the canvas to fractions of the photo."""
        return np.asarray(to_fractions(self.placement.figure.size) @ self.placement.canvas_to_photo)

    def regions(self, scores: Scores, ledger: Ledger) -> list[Region]:
        policy = self.model.policy
        for measure, each in zip(rules.Measure, scores.maps, strict=True):
            ledger.at_most(f"{measure}_score", float(each.max()), policy.pass_limit, ChangeLevel.CLEAR, "suspect")
        if rules.level_of(scores.highest, policy, ledger) is ChangeLevel.CLEAR:
            return []
        places = flaws.places_over(scores.maps.max(axis=0), policy.pass_limit, self.placement.size, MOST_REGIONS)
        found = [*(self._flaw(place, ledger) for place in places), self._stray(scores, ledger)]
        if len(places) == MOST_REGIONS and not any(found):  # what was not looked at is not allowed
            found.append(self._flaw(places[-1], ledger, allowable=False))
        return list(filter(None, found))

    def _flaw(self, place: flaws.Place, ledger: Ledger, *, allowable: bool = True) -> Region | None:
        policy, zone = self.model.policy, self._zone(place.mask)
        mask, flaw = self._measured(place.mask)
        kind, severity = rules.name_flaw(flaw, zone.role if zone else Role.WATCH, policy, ledger)
        allowable = allowable and kind in SURFACE_MARKS and severity is not Severity.CRITICAL
        if allowable and rules.is_allowed(flaw, self.model.mm_per_px, policy, ledger):
            return None
        outline_px = outline_of(cv2.dilate(mask, square(5)) if kind in SURFACE_MARKS else place.mask)
        return self._region(transformed(outline_px, self.to_photo), place.score, kind, severity, zone, ledger)

    @cached_property
    def _image(self) -> Image:
        return in_good_light(self.model.good.canvas, self.placement)

    def _measured(self, place: Mask) -> tuple[Mask, rules.Flaw]:
        """The mark itself within a place, and its measures."""
        good, canvas, window = self.model.good, self.model.good.canvas, flaws.surroundings(place)
        image, within = self._image[window], place[window]
        # Parts that share no features are held against their own surface round the place.
        traces, edges_kept = [flaws.traced(within, image, cv2.medianBlur(image, flaws.ROUND_PX))], 1.0
        if canvas.posed:
            nearest = min((each[window] for each in self.model.good_images), key=lambda each: cv2.norm(each, image))
            traces.append(flaws.traced(within, image, nearest))
            edges_kept = flaws.edges_kept(within, image, nearest)
        trace, mask = max(traces, key=lambda each: each.contrast), np.zeros_like(place)
        mask[window] = trace.mask
        filled_share, broken_share, bare_share = self._material(place)
        return mask, rules.Flaw(
            filled_share=filled_share,
            broken_share=broken_share,
            bare_share=bare_share,
            edges_kept=edges_kept,
            on_face=bool(canvas.first.silhouette[mask > 0].mean() > 0.9),
            contrast=trace.contrast,
            cover=flaws.cover(trace.mask, within, REACH_CELLS * canvas.size[0] / good.memory.cells[0]),
            levels=trace.levels,
            elongation=flaws.elongation(mask),
            span_share=length_px(mask) / max(canvas.size),
            length_px=length_px(mask) * canvas.given_px,
        )

    def _material(self, place: Mask) -> tuple[float, float, float]:
        """The shares of the part that are filled and broken at a place, and how bare what is broken is."""
        canvas, placement, near = self.model.good.canvas, self.placement, cv2.dilate(place, square(9))
        policy = self.model.policy
        one_outline = canvas.is_aligned(placement, policy) or placement.overlap(canvas.first) >= policy.min_same_outline
        if not canvas.on_backdrop or not one_outline:
            return 0, 0, 0
        first, area = canvas.first, cv2.countNonZero(canvas.first.silhouette)
        solid, good_solid = (each.on_canvas(each.figure.solid) for each in (placement, first))
        filled = near & flaws.filled_holes(solid, good_solid, first.silhouette)
        lost = placement.seen & cv2.subtract(
            cv2.erode(first.silhouette, square(2 * flaws.PLAY_PX + 1)), placement.silhouette
        )
        contrast = placement.on_canvas(placement.figure.contrast)[flaws.pieces_touching(lost, near) > 0]
        bare = contrast <= placement.figure.backdrop.least_contrast
        return cv2.countNonZero(filled) / area, bare.size / area, float(bare.mean()) if bare.size else 0

    def _stray(self, scores: Scores, ledger: Ledger) -> Region | None:
        if ledger.at_most("stray_score", scores.stray, self.model.policy.pass_limit, "clear", "stray"):
            return None
        outline = transformed(outline_of(scores.stray_piece), to_fractions(size_of(scores.stray_piece)))
        return self._region(outline, scores.stray, Kind.FOREIGN_OBJECT, Severity.MEDIUM, None, ledger)

    def _zone(self, place: Mask) -> Zone | None:
        canvas = self.model.good.canvas
        zones = (zone for zone in self.model.settings.zones if zone.role is not Role.IGNORE)
        touched = [zone for zone in zones if (canvas.from_first(area_mask([zone.polygon])) & place).any()]
        return min(touched, key=lambda zone: zone.role is not Role.CRITICAL, default=None)

    def _region(
        self, outline: Floats, score: float, kind: Kind, severity: Severity, zone: Zone | None, ledger: Ledger
    ) -> Region:
        sure = rules.is_defect(score, self.model.policy, ledger)
        half_px = 0.5 / np.array(self.placement.figure.size)
        (x0, y0), (x1, y1) = as_points(np.array([outline.min(axis=0) - half_px, outline.max(axis=0) + half_px]))
        return Region(
            box=(x0, y0, x1, y1),
            outline=as_points(outline),
            score=region_score(score),
            kind=kind,
            severity=severity,
            doubtful=not sure,
            baseline_outline=as_points(transformed(outline, self.photo_to_first)),
            role=zone.role if zone else Role.WATCH,
            zone=zone.name if zone else "",
            cause=ledger.latest,
        )


def region_score(score: float) -> float:
    """A part's score brought between 0 and 1, as every region's is. It is a half at the learnt limit."""
    return round(score**2 / (1 + score**2), 4)
