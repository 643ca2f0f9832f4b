"""How much good parts differ from one another, place by place, and a new part measured against that."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import cv2
import numpy as np

from relook.vision.arrays import Floats, Image, Mask, pixel_grid, resized, sample, size_of, square
from relook.vision.parts.bend import bend_between
from relook.vision.parts.form import form_of, strangeness
from relook.vision.parts.surface import RIGID_PLAY_PX, Skin, Surface, evened, tint_between

RIGID_BEND_PX = 2.2  # noise and grain alone give 1.1
# Of the canvas's long side, for parts that are not rigid: the most that they are bent, and the play that is left.
BEND_SHARES = (0.01, 0.05)
PLAY_SHARES = (0.005, 0.018)
PLAIN_LEVELS = 20
TILES = 6  # a side


class Sign(StrEnum):
    """The ways in which a part is measured."""

    LINE = "line"
    SPOT = "spot"
    STAIN = "stain"
    FORM = "form"
    TINT = "tint"


Signs = dict[Sign, Floats]  # maps at half the canvas's size


@dataclass(frozen=True)
class Specimen:
    """One part on the canvas, bent onto the first good one."""

    image: Image
    skin: Skin
    form: Floats
    bend_px: float
    moves: Floats | None  # a small field, where it was bent

    @classmethod
    def of(cls, laid: Image, first: Image, face: Mask, most_bend_px: float) -> "Specimen":
        laid = evened(laid, first, face)
        moves, bend_px = bend_between(first, laid, most_bend_px) if most_bend_px else (None, 0.0)
        if moves is None or bend_px <= RIGID_BEND_PX:
            return cls(laid, Skin.of(laid), form_of(laid), bend_px, None)
        laid = _bent(laid, moves)
        return cls(laid, Skin.of(laid), form_of(laid), bend_px, moves)

    def bent(self, picture: Image) -> Image:
        """Another picture on the canvas, bent the same way."""
        return picture if self.moves is None else _bent(picture, self.moves)


def _bent(picture: Image, moves: Floats) -> Image:
    return sample(picture, pixel_grid(size_of(picture)) + cv2.resize(moves, size_of(picture)))


@dataclass(frozen=True)
class Spread:
    """What good parts reach in one sign."""

    usual: float  # four tiles in five peak below this
    peak: float  # the median of their highest peaks
    by_place: Floats  # the most that any reaches near each place

    @classmethod
    def of(cls, maps: Sequence[Floats], face: Mask) -> "Spread":
        height, width = face.shape
        side = max(4, round((height * width) ** 0.5 / TILES))
        tiles = [np.s_[y : y + side, x : x + side] for y in range(0, height, side) for x in range(0, width, side)]
        tiles = [tile for tile in tiles if face[tile].mean() > 0.25] or [np.s_[0:height, 0:width]]
        usual = np.quantile([each[tile].max() for each in maps for tile in tiles], 0.8)
        reach = max(3, max(width, height) // 25) | 1
        by_place = cv2.blur(cv2.dilate(np.max(maps, axis=0), square(reach)), (reach, reach))
        return cls(float(usual), float(np.median([each.max() for each in maps])), by_place)


@dataclass(frozen=True)
class Variation:
    good: tuple[Specimen, ...]
    face: Mask  # the material, on the canvas
    bend_px: float  # the most between the good ones
    surface: Surface

    @classmethod
    def of(cls, good: Sequence[Specimen], face: Mask, bend_px: float) -> "Variation":
        skins = [each.skin for each in good]
        return cls(tuple(good), face, bend_px, Surface.of(skins, face, _play_px(bend_px, max(face.shape))))

    @property
    def rigid(self) -> bool:
        return self.bend_px <= RIGID_BEND_PX

    @property
    def play_px(self) -> float:
        return _play_px(self.bend_px, max(self.face.shape))

    @property
    def most_bend_px(self) -> float:
        """A new part may bend three times as far as these do. One good part tells nothing, so allows the most."""
        least, most = np.multiply(BEND_SHARES, max(self.face.shape))
        return float(most if len(self.good) == 1 else 0 if self.rigid else np.clip(3 * self.bend_px, least, most))

    @property
    def plain(self) -> Mask:
        """The material, well away from any edge or pattern that good parts show."""
        sharp = self.surface.sharp
        patterned = (sharp.high - sharp.low > PLAIN_LEVELS).view(np.uint8) | (1 - self.face)
        return 1 - cv2.dilate(cv2.morphologyEx(patterned, cv2.MORPH_OPEN, square(2)), square(13))

    def signs(self, specimen: Specimen, on_part: Mask) -> Signs:
        """Marks count only `on_part`, so that dust on the backdrop rejects nothing."""
        marks = self.surface.marks(specimen.skin)
        form = strangeness(specimen.form, [each.form for each in self.good], size_of(marks[0]))
        near = resized(on_part, size_of(form))
        tint = min(tint_between(specimen.skin, each.skin, self.surface.face) for each in self.good)
        maps = (*(each * near for each in marks), form, np.float32(tint) * self.surface.face)
        return dict(zip(Sign, maps, strict=True))

    def bending(self, bend_px: float) -> "Variation":
        """As if the good parts bent so far. The surface is learnt again only if that changes the play."""
        bent = replace(self, bend_px=bend_px)
        return bent if bent.play_px == self.play_px else Variation.of(self.good, self.face, bend_px)

    def without(self, index: int) -> "Variation":
        return Variation.of(self.good[:index] + self.good[index + 1 :], self.face, self.bend_px)


def _play_px(bend_px: float, long_side_px: int) -> float:
    if bend_px <= RIGID_BEND_PX:
        return RIGID_PLAY_PX
    return float(np.clip(round(2.4 * bend_px), *np.ceil(np.multiply(PLAY_SHARES, long_side_px))))
