"""Lays any picture of a part on one canvas, as the first good part lies there."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from relook.photos import DETAIL_PX, Photo
from relook.policy import parts as rules
from relook.policy.ledger import Ledger, Refusal
from relook.policy.parts import PartsPolicy
from relook.vision.arrays import Floats, Image, Mask, resized, shrunk, square
from relook.vision.parts.figure import Figure, Lighting
from relook.vision.parts.pose import Pose, Stencil, lay, zoom
from relook.vision.parts.specimen import Specimen

FIGURE_PX = 640  # the long side at which a part is found and placed
MARGIN_SHARE = 0.07  # of the part's length, round it on the canvas
BESIDE_SHARE = 0.05  # of the canvas: how far from the part its shadow and its loose ends may lie
SAME_SHAPE = 0.02
MOST_SAMPLED = 24  # good parts, to learn how they lie and how they are lit


@dataclass(frozen=True)
class Placement:
    """One picture's place on the canvas. Its masks and its image are at the scale of the figure."""

    figure: Figure
    canvas_to_photo: Floats  # into the figure's pixels
    size: tuple[int, int]
    likeness: float = 1  # with the first good part

    def overlap(self, other: "Placement") -> float:
        """The two silhouettes' intersection over their union."""
        own, theirs = self.silhouette > 0, other.silhouette > 0
        return int((own & theirs).sum()) / max(int((own | theirs).sum()), 1)

    def on_canvas(self, mask: Mask) -> Mask:
        """A mask of the photo, moved onto the canvas. It is zero where the photo ends."""
        flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
        return cv2.warpPerspective(mask, self.canvas_to_photo, self.size, flags=flags)

    @cached_property
    def image(self) -> Image:
        return lay(self.figure.image, self.canvas_to_photo, self.size)

    @cached_property
    def seen(self) -> Mask:
        return self.on_canvas(np.ones_like(self.figure.solid))

    @cached_property
    def silhouette(self) -> Mask:
        return self.on_canvas(self.figure.silhouette)


@dataclass(frozen=True)
class Canvas:
    """The frame in which all parts are laid over each other. With a plain backdrop, it is cut to the part."""

    stencil: Stencil
    first_size: tuple[int, int]  # of the first good part's photo, as it was given
    lightings: tuple[Lighting, ...] = ()
    likeness: float | None = None  # the median of the good parts' with the first; None if that is the only one
    posed: bool = True  # whether one place of the canvas shows the same feature of every part

    @classmethod
    def of(cls, photos: Sequence[Photo], policy: PartsPolicy) -> "Canvas":
        first, others = photos[0], photos[1 :: math.ceil(len(photos) / MOST_SAMPLED)]
        figure = Figure.of(shrunk(first.working, FIGURE_PX))
        if rules.has_backdrop(figure, policy):
            canvas, overlap = cls(Stencil.of(figure, MARGIN_SHARE), first.size)._sampled(others, policy)
            if overlap >= policy.min_outline_overlap:
                return canvas
        return cls(Stencil.of(Figure.of(figure.image, on_backdrop=False), 0), first.size)._sampled(others, policy)[0]

    def _sampled(self, others: Sequence[Photo], policy: PartsPolicy) -> tuple["Canvas", float]:
        """A copy with the other good parts' light and likeness, and how well their outlines overlap the first's."""
        lightings, poses, overlaps = [self.stencil.figure.lighting], [], []
        for figure in map(self.figure_of, others):
            pose = self.stencil.find(figure)
            lightings.append(figure.lighting)
            poses.append(pose)
            overlaps.append(Placement(figure, pose.canvas_to_photo, self.size).overlap(self.first))
        likeness = statistics.median_high(each.likeness for each in poses) if poses else None
        posed = self.on_backdrop or 2 * sum(rules.is_placed(each, policy) for each in poses) >= len(poses)
        sampled = replace(self, lightings=tuple(lightings), likeness=likeness, posed=posed)
        return sampled, statistics.median_high(overlaps or [1])

    @property
    def size(self) -> tuple[int, int]:
        return self.stencil.size

    @property
    def on_backdrop(self) -> bool:
        return self.stencil.figure.on_backdrop

    @property
    def given_px(self) -> float:
        """How many pixels of the first photo, as given, make one of the canvas."""
        return self.first_size[0] / self.stencil.figure.size[0]

    @cached_property
    def first(self) -> Placement:
        return Placement(self.stencil.figure, self.stencil.canvas_to_first, self.size)

    def from_first(self, mask: Mask) -> Mask:
        """A mask of any size that spans the first photo, on the canvas."""
        return lay(resized(mask, self.stencil.figure.size), self.stencil.canvas_to_first, self.size, cv2.INTER_NEAREST)

    def figure_of(self, photo: Photo) -> Figure:
        """The part in a photo, at the canvas's scale. On a backdrop, a photo of other proportions counts as a crop."""
        (width, height), (first_width, first_height) = photo.size, self.first_size
        size = self.stencil.figure.size
        if abs(width / height * first_height / first_width - 1) >= SAME_SHAPE:
            same_area = math.sqrt(width * height / (size[0] * size[1]))
            step_px = max(self.given_px if self.on_backdrop else same_area, max(photo.size) / 2048)
            size = (max(16, round(width / step_px)), max(16, round(height / step_px)))
        return Figure.of(resized(photo.working, size), on_backdrop=self.on_backdrop)

    def judge_picture(self, figure: Figure, policy: PartsPolicy, ledger: Ledger) -> Refusal | None:
        area_ratio = figure.area_share / self.stencil.figure.area_share
        return rules.judge_picture(figure.lighting, self.lightings, area_ratio, policy, ledger)

    def lay(self, figure: Figure, policy: PartsPolicy, ledger: Ledger) -> Placement | Refusal:
        if refusal := self.judge_picture(figure, policy, ledger):
            return refusal
        pose = self._pose(figure, policy)
        if refusal := self._judge_pose(figure, pose, policy, ledger):
            return refusal
        placement = Placement(figure, pose.canvas_to_photo, self.size, pose.likeness)
        floor = policy.min_in_frame_share if self._lies_free else policy.min_filling_in_frame_share
        framed = ledger.at_least("in_frame_share", self.in_frame_share(placement), floor, "in_frame", "out_of_frame")
        return placement if framed else rules.OUT_OF_FRAME

    def is_aligned(self, placement: Placement, policy: PartsPolicy) -> bool:
        """Whether the parts have one outline and one pattern. With a lone good part, the one being judged tells."""
        return (placement.likeness if self.likeness is None else self.likeness) >= policy.min_aligned_likeness

    def in_frame_share(self, placement: Placement) -> float:
        """The share of the part in the picture. With no backdrop, the part is the first picture but its corners."""
        part = self.first.silhouette if self.on_backdrop else cv2.getStructuringElement(cv2.MORPH_ELLIPSE, self.size)
        return cv2.countNonZero(cv2.bitwise_and(part, placement.seen)) / cv2.countNonZero(part)

    def specimen(self, photo: Photo, placement: Placement, policy: PartsPolicy) -> Specimen:
        """The part measured at the resolution of the first good part's photo."""
        scale = min(self.given_px, DETAIL_PX / max(self.stencil.figure.size))
        detail_size, canvas_size = (_scaled(each, scale) for each in (placement.figure.size, self.size))
        detail = resized(photo.detail(max(detail_size)), detail_size)
        to_detail = zoom(*np.divide(detail_size, placement.figure.size)) @ placement.canvas_to_photo
        image = lay(detail, to_detail @ zoom(*np.divide(self.size, canvas_size)), canvas_size)
        if not placement.seen.all():  # where the photo ends, the first good part stands in
            stand_in = cv2.convertScaleAbs(self.first.image, alpha=self.gain(self.first) / self.gain(placement))
            cv2.copyTo(resized(stand_in, canvas_size), resized(1 - placement.seen, canvas_size), image)
        on_part = self.first.silhouette | placement.silhouette
        return Specimen.of(
            image, placement.seen, on_part, self.gain(placement), aligned=self.is_aligned(placement, policy)
        )

    def gain(self, placement: Placement) -> float:
        """The factor that brings a picture to the light of the good parts."""
        return 1 / rules.part_light_ratio(placement.figure.lighting, self.lightings)

    def strays(self, placement: Placement) -> Mask:
        """A mask on the photo of what stands out from the backdrop, away from the part."""
        figure = placement.figure
        if not self.on_backdrop:
            return np.zeros_like(figure.solid)
        reach = square(2 * round(BESIDE_SHARE * max(self.size)) + 1)
        beside = cv2.dilate(cv2.bitwise_or(self.first.silhouette, placement.silhouette), reach)
        near = cv2.warpPerspective(beside, placement.canvas_to_photo, figure.size, flags=cv2.INTER_NEAREST)
        return cv2.subtract((figure.contrast > 2 * figure.backdrop.least_contrast).view(np.uint8), near)

    @cached_property
    def _lies_free(self) -> bool:
        """Whether the first good part keeps clear of the frame's edge."""
        silhouette = self.stencil.figure.silhouette
        return cv2.countNonZero(silhouette[2:-2, 2:-2]) == cv2.countNonZero(silhouette)

    def _pose(self, figure: Figure, policy: PartsPolicy) -> Pose:
        if self.posed:
            pose = self.stencil.find(figure)
            likely = self.likeness is not None and pose.likeness >= policy.min_likeness_share * self.likeness
            if self.on_backdrop or likely or rules.is_placed(pose, policy):
                return pose
        return Pose(self.stencil.frame_to_frame(figure), 0.0)

    def _judge_pose(self, figure: Figure, pose: Pose, policy: PartsPolicy, ledger: Ledger) -> Refusal | None:
        if not self.on_backdrop:
            return None
        one_shape = self.likeness is not None and self.likeness >= policy.min_rigid_likeness
        return rules.judge_pose(
            pose.likeness, self.stencil.mirror_likeness(figure), policy, ledger, one_shape=one_shape
        )


def _scaled(size: tuple[int, int], scale: float) -> tuple[int, int]:
    return round(size[0] * scale), round(size[1] * scale)
