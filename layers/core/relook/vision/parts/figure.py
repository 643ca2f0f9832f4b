"""One picture of a part, at the size at which it is placed, and how well it is lit and focused."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from relook.vision.arrays import Floats, Grey, Image, Mask, grey, size_of, square
from relook.vision.parts.backdrop import Backdrop, material, silhouette

CLIPPED_LEVEL = 250
HALO_LEVEL = 200
HALO_PX = 21


@dataclass(frozen=True)
class Figure:
    image: Image
    backdrop: Backdrop
    contrast: Grey
    solid: Mask  # what is not backdrop
    silhouette: Mask
    on_backdrop: bool

    @classmethod
    def of(cls, image: Image, *, on_backdrop: bool = True) -> "Figure":
        """Finds the part in a picture. Without a backdrop, the part is all of it."""
        backdrop = Backdrop.of(image)
        if not on_backdrop:
            everything = np.ones(image.shape[:2], np.uint8)
            return cls(image, backdrop, grey(image), everything, everything, on_backdrop=False)
        contrast = backdrop.contrast(image)
        solid = material(contrast, backdrop.least_contrast)
        return cls(image, backdrop, contrast, solid, silhouette(solid), on_backdrop=True)

    @property
    def size(self) -> tuple[int, int]:
        return size_of(self.image)

    @property
    def area_share(self) -> float:
        return cv2.countNonZero(self.silhouette) / self.silhouette.size

    @property
    def part_contrast(self) -> float:
        """How far the part stands out from its backdrop, in levels."""
        inside = self.contrast[::4, ::4][self.silhouette[::4, ::4] > 0]
        return float(np.median(inside)) if inside.size else 0.0

    @cached_property
    def middle_xy(self) -> Floats:
        moments = cv2.moments(self.silhouette, binaryImage=True)
        return np.asarray(np.array([moments["m10"], moments["m01"]]) / max(moments["m00"], 1))

    @cached_property
    def lighting(self) -> "Lighting":
        left, top, width, height = cv2.boundingRect(self.silhouette)
        place = np.s_[max(top - 8, 0) : top + height + 8, max(left - 8, 0) : left + width + 8]
        levels = grey(self.image[place])
        material = (self.solid & self.silhouette)[place] > 0
        face = levels[::2, ::2][material[::2, ::2]]
        backdrop_level = float(self.backdrop.colour.mean()) if self.on_backdrop else 0
        if not face.size:
            return Lighting((), backdrop_level, 0, 0)
        return Lighting(
            part_levels=tuple(np.quantile(face, (0.25, 0.5, 0.8)).clip(1).tolist()),
            backdrop_level=backdrop_level,
            glare_share=float(_glare(levels, material)[material].mean()),
            crispness=_crispness(levels),
        )


@dataclass(frozen=True)
class Lighting:
    part_levels: tuple[float, ...]  # of its dark, middling and bright places; empty if there is no part
    backdrop_level: float  # 0 if there is none
    glare_share: float  # of the part
    crispness: float  # 1 where the strong edges are steps, and towards 0 as they blur


def _glare(levels: Grey, material: Mask) -> Mask:
    """A mask of what is burnt out and has a halo. White paint and glints end sharply, and are judged as marks."""
    darkest_near = cv2.erode(np.where(cv2.erode(material.view(np.uint8), square(5)), levels, 255), square(HALO_PX))
    return np.asarray((levels >= CLIPPED_LEVEL) & (darkest_near >= HALO_LEVEL))


def _crispness(levels: Grey) -> float:
    """The share of an edge's height that its steepest three pixels climb."""
    steep, height = (cv2.morphologyEx(levels, cv2.MORPH_GRADIENT, square(side)) for side in (3, 13))
    steepest, height = cv2.dilate(steep, square(13))[::3, ::3], height[::3, ::3]
    strong = height >= max(0.6 * float(np.quantile(height, 0.97)), 1)
    return float(np.median(steepest[strong] / height[strong])) if strong.any() else 0.0
