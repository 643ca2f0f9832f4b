"""Tells a part from the plain backdrop that it lies on."""

from dataclasses import dataclass

import cv2
import numpy as np

from relook.vision.arrays import Floats, Grey, Image, Mask, pixel_grid, resized, size_of, square

FIT_PX = 64
RIM_PX = 2  # of those
LEAST_CONTRAST_LEVELS = 12
PLAIN_LEVELS = 20  # a black table before a black wall is one backdrop
PIECE_SHARE = 0.05  # of the largest piece; a smaller one is not of the part

_X, _Y = (pixel_grid((FIT_PX, FIT_PX)).reshape(-1, 2) / FIT_PX - 0.5).T
_TERMS = np.stack([np.ones_like(_X), _X, _Y, _X * _Y, _X * _X + _Y * _Y], axis=1)  # a tilt and a vignette
_RIM = np.pad(np.zeros((FIT_PX - 2 * RIM_PX,) * 2, bool), RIM_PX, constant_values=True).ravel()


@dataclass(frozen=True)
class Backdrop:
    colours: Image  # small, and spanning the frame
    plain_share: float  # of the frame's rim
    roughness_levels: float  # where it is plain

    @classmethod
    def of(cls, picture: Image) -> "Backdrop":
        # Single pixels, since averages would hide a fine pattern.
        sampled = cv2.resize(picture, (FIT_PX, FIT_PX), interpolation=cv2.INTER_NEAREST)
        rim = sampled.reshape(-1, 3)[_RIM].astype(np.float32)
        misfit = np.abs(rim - np.median(rim, axis=0)).max(axis=1)
        for _ in range(3):
            kept = misfit <= 3 * np.median(misfit) + 2
            fitted = _TERMS @ np.linalg.lstsq(_TERMS[_RIM][kept], rim[kept])[0]
            misfit = np.abs(rim - fitted[_RIM]).max(axis=1)
        colours = fitted.reshape(FIT_PX, FIT_PX, 3).round().clip(0, 255).astype(np.uint8)
        roughness = float(np.median(misfit))
        return cls(colours, float((misfit <= max(PLAIN_LEVELS, 4 * roughness)).mean()), roughness)

    @property
    def colour(self) -> Floats:
        return np.asarray(cv2.mean(self.colours)[:3])

    def contrast(self, picture: Image) -> Grey:
        """How far each pixel lies from the backdrop, in the channel where it lies farthest."""
        blue, green, red = cv2.split(cv2.absdiff(picture, resized(self.colours, size_of(picture))))
        return cv2.max(cv2.max(blue, green), red)

    @property
    def least_contrast(self) -> float:
        return max(LEAST_CONTRAST_LEVELS, 5 * self.roughness_levels)


def material(contrast: Grey, least: float) -> Mask:
    """A mask of what has a fifth of the strongest contrast or more, which leaves out soft shadows and halos."""
    strong = contrast[::4, ::4][contrast[::4, ::4] > least]
    return (contrast > max(least, 0.2 * float(np.quantile(strong, 0.9)) if strong.size else 0)).view(np.uint8)


def silhouette(solid: Mask) -> Mask:
    """A mask of the main pieces, with their holes filled."""
    joined = cv2.morphologyEx(cv2.morphologyEx(solid, cv2.MORPH_CLOSE, square(7)), cv2.MORPH_OPEN, square(3))
    lines = cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    areas = [cv2.contourArea(line) for line in lines]
    pieces = [line for line, area in zip(lines, areas, strict=True) if area >= PIECE_SHARE * max(areas)]
    return cv2.drawContours(np.zeros_like(solid), pieces, -1, (1,), cv2.FILLED)
