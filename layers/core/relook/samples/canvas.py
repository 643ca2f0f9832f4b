"""A picture to paint on, with seeded randomness: soft shapes, shadows, lettering and surface grain."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from relook.vision.arrays import Floats, Image, Mask

WIDTH_PX, HEIGHT_PX = 1440, 1080
Colour = tuple[float, float, float]  # blue, green, red
Rect = tuple[int, int, int, int]  # x0, y0, x1, y1
WHOLE: Rect = (0, 0, WIDTH_PX, HEIGHT_PX)
BLACK: Colour = (0, 0, 0)
WHITE: Colour = (255, 255, 255)


def corners(rect: Rect) -> Floats:
    x0, y0, x1, y1 = rect
    return np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)], float)


def inset(rect: Rect, by_px: int) -> Rect:
    return rect[0] + by_px, rect[1] + by_px, rect[2] - by_px, rect[3] - by_px


def oval(centre: tuple[float, float], radii: tuple[float, float]) -> Floats:
    turn = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    return np.stack([centre[0] + radii[0] * np.cos(turn), centre[1] + radii[1] * np.sin(turn)], 1)


def toned(colour: Colour, gain: float) -> Colour:
    return colour[0] * gain, colour[1] * gain, colour[2] * gain


class Canvas:
    def __init__(self, seed: int, image: Image | None = None) -> None:
        self.rng = np.random.default_rng(seed)
        self.image = np.zeros((HEIGHT_PX, WIDTH_PX, 3), np.uint8) if image is None else image.copy()

    def at(self, rect: Rect) -> Image:
        return self.image[max(0, rect[1]) : rect[3], max(0, rect[0]) : rect[2]]

    def noise(self, rect: Rect, *octaves: tuple[float, float, float]) -> Floats:
        """Smooth noise. Each octave is a cell's width, its height and its strength."""
        rows, columns = self.at(rect).shape[:2]
        total = np.zeros((rows, columns), np.float32)
        for cell_width_px, cell_height_px, strength in octaves:
            cells = self.rng.standard_normal((int(rows / cell_height_px) + 2, int(columns / cell_width_px) + 2), "f4")
            total += cv2.resize(cells * np.float32(strength), (columns, rows), interpolation=cv2.INTER_CUBIC)
        return total

    def light(self, rect: Rect, gain: ArrayLike) -> None:
        """Multiplies by a gain for each pixel, row or column."""
        part = self.at(rect)
        spread = np.ascontiguousarray(np.broadcast_to(gain, part.shape[:2]), np.float32)
        part[:] = cv2.multiply(part, cv2.cvtColor(spread, cv2.COLOR_GRAY2BGR), dtype=cv2.CV_8U)

    def grain(self, rect: Rect, *octaves: tuple[float, float, float]) -> None:
        self.light(rect, 1 + self.noise(rect, *octaves))

    def wash(self, rect: Rect, colour: Colour, opacity: Floats) -> None:
        """Paints a colour over a rectangle, with an opacity for each pixel."""
        part = self.at(rect)
        weight = opacity.clip(0, 1).astype(np.float32)
        paint = cv2.repeat(np.clip([[colour]], 0, 255).astype(np.uint8), *weight.shape)
        part[:] = cv2.blendLinear(paint, part, weight, 1 - weight)

    def block(self, rect: Rect, colour: Colour) -> None:
        cv2.rectangle(self.image, rect[:2], (rect[2] - 1, rect[3] - 1), colour, cv2.FILLED)

    def shape(self, points: ArrayLike, colour: Colour, opacity: float = 1, blur_px: float = 0.6) -> None:
        self._stamp(points, colour, opacity, blur_px, 0, lambda m, p: cv2.fillPoly(m, [p], 255, cv2.LINE_AA, 3))

    def stroke(
        self, points: ArrayLike, colour: Colour, width_px: int, opacity: float = 1, blur_px: float = 0.5
    ) -> None:
        def draw(mask: Mask, path: Floats) -> None:
            cv2.polylines(mask, [path], False, 255, width_px, cv2.LINE_AA, 3)

        self._stamp(points, colour, opacity, blur_px, width_px, draw)

    def shadow(self, points: ArrayLike, height_px: float, opacity: float = 0.5) -> None:
        """Paints the shadow of a shape that stands so far off the surface. The sun is at the upper left."""
        self.shape(np.add(points, (height_px * 0.7, height_px)), BLACK, opacity, 1 + height_px / 3)

    def plate(self, rect: Rect, colour: Colour, height_px: float = 5) -> None:
        """A raised rectangle, with its lit and shaded edges."""
        edge = corners(rect)
        self.shadow(edge, height_px)
        self.block(rect, colour)
        self.light(rect, np.linspace(1.04, 0.93, len(self.at(rect)))[:, None])
        self.grain(rect, (25, 40, 0.012), (2, 2, 0.012))
        self.stroke(edge[[3, 0, 1]], toned(colour, 1.2), 2, 0.8)
        self.stroke(edge[[1, 2, 3]], toned(colour, 0.55), 2, 0.8)

    def write(self, text: str, centre: tuple[int, int], size_px: int, colour: Colour, weight: int = 700) -> None:
        font = cv2.FontFace("sans")
        width_px = cv2.getTextSize((0, 0), text, (0, 0), font, size_px, weight)[2]
        cv2.putText(
            self.image, text, (centre[0] - width_px // 2, centre[1] + size_px // 3), colour, font, size_px, weight
        )

    def wander(self, start: tuple[float, float], end: tuple[float, float], roughness: float) -> Floats:
        """A path that strays at every scale, as a crack or a twig does."""
        path = np.array([start, end], float)
        for _ in range(6):
            lengths = np.linalg.norm(np.diff(path, axis=0), axis=1, keepdims=True)
            middles = (path[1:] + path[:-1]) / 2 + self.rng.normal(0, roughness, (len(lengths), 2)) * lengths
            path = np.insert(path, range(1, len(path)), middles, axis=0)
        return path

    def patch(self, rect: Rect, raggedness: float) -> Floats:
        """A ragged blot that fills most of a rectangle: above 0 inside it, and about 1 at its heart."""
        rows, columns = self.at(rect).shape[:2]
        away = np.hypot(np.linspace(-1, 1, rows)[:, None], np.linspace(-1, 1, columns))
        rough = self.noise(rect, (34, 34, 1), (12, 12, 0.6), (4, 4, 0.35)) * raggedness
        return np.asarray(1 - away / 0.7 + rough * (1 - away**4).clip(0), np.float32)

    def _stamp(
        self,
        points: ArrayLike,
        colour: Colour,
        opacity: float,
        blur_px: float,
        width_px: int,
        draw: Callable[[Mask, Floats], object],
    ) -> None:
        path, margin_px = np.asarray(points, float), 3 * blur_px + width_px + 2
        x0, y0 = (path.min(0) - margin_px).clip(0).astype(int)
        x1, y1 = (path.max(0) + margin_px).clip(0).astype(int)
        mask = np.zeros(self.at((x0, y0, x1, y1)).shape[:2], np.uint8)
        if mask.size:
            draw(mask, ((path - (x0, y0)) * 8).astype(np.int32))  # eighths of a pixel
            self.wash((x0, y0, x1, y1), colour, cv2.GaussianBlur(mask, (0, 0), blur_px) * np.float32(opacity / 255))


@dataclass(frozen=True)
class Scene:
    """How to paint a sample: the place, its damage, and a foreign object."""

    place: Callable[[Canvas], None]
    damage: Callable[[Canvas], None]
    foreign_object: Callable[[Canvas], None]
    spoil: Callable[[Image], Image]  # what is wrong with the photo that gets a retake
    keystone: float = 0.0  # how much narrower the top of the frame looks, as when a roof is seen from its eaves
    thermal: bool = False  # painted in grey, as temperature
