"""Thermal palettes: temperatures painted in one, and a painted picture read back as levels of heat."""

from functools import cache

import cv2
import numpy as np

from relook.vision.arrays import Floats, Grey, Image, Mask, grey, resized, size_of, square

# FLIR's palettes from cold to hot, at 17 even steps: iron, rainbow, and high-contrast rainbow.
_FLIR_PALETTES = (
    "000000 0a025e 3e008e 6a00a4 8f02a8 af109a ca2282 de3863 ef5240 fc6d22 ff890a ffa400 ffbf00 ffd618 ffeb46 fbfa94 "
    "ffffff",
    "010349 000e5d 003890 0050be 006ddf 0688c0 33a54f 86c30d c9d502 ead307 fcb812 ff881e fc2d38 f8194e fa616e ffa896 "
    "ffe7cd",
    "000000 6f006e e700e7 6f00be 01099c 007fc3 00dbd5 018c5d 195f00 86a800 ded700 a96900 7d0202 ab1918 d93536 eb9796 "
    "fcf8f7",
)
_OPENCV_PALETTES = (cv2.COLORMAP_INFERNO, cv2.COLORMAP_HOT, cv2.COLORMAP_JET, cv2.COLORMAP_TURBO)
_FITTING_LEVELS = 24  # a palette fits a picture whose usual colour lies this near to it
_FOREIGN_LEVELS = 60  # a colour this far from the palette was drawn over the picture
_STROKE_LEVELS = 70  # by how much a white stroke stands out
# As shares of the long side: the widest stroke of a letter, the shortest line, and the margin round each.
_STROKE_SHARE, _LINE_SHARE, _MARGIN_SHARE = 0.02, 0.035, 0.012
_RIM_SHARE = 0.2  # cameras put their text, logo and scale this near the edges


def spread_levels(heat: Floats, size: tuple[int, int]) -> Grey:
    """The heat at that size, spread over 255 levels so that its structure shows whatever its range and its extremes."""
    knots = np.nanquantile(heat, np.linspace(0, 1, 65))
    levels = np.cumsum(np.cbrt(np.diff(knots, prepend=knots[0])))  # between even steps and even counts
    spread = np.interp(np.nan_to_num(heat, nan=knots[32]), knots, 255 * levels / max(levels[-1], 1e-6))
    return enlarged(spread.astype(np.float32), size).round().clip(0, 255).astype(np.uint8)


def enlarged(heat: Floats, size: tuple[int, int]) -> Floats:
    """The heat at that size, with a coarse sensor's pixels rounded off."""
    return cv2.resize(heat, size, interpolation=cv2.INTER_CUBIC) if size[0] > heat.shape[1] else resized(heat, size)


def painted(celsius: Floats, size: tuple[int, int]) -> Image:
    """The temperatures as a picture, from black for the coldest to pale yellow for the hottest."""
    return cv2.applyColorMap(spread_levels(celsius, size), cv2.COLORMAP_INFERNO)


def read_levels(picture: Image) -> Floats:
    """Each pixel's place in the picture's palette, from 0 to 255. NaN where the camera drew over it.

    In a palette that is not known, brighter is taken to be warmer.
    """
    smooth = cv2.medianBlur(picture, 3)
    colours = resized(smooth, (64, 48)).reshape(-1, 3)
    misfit, palette = min(
        ((np.quantile(_nearest(colours, each)[1], 0.7), each) for each in _palettes()), key=lambda fit: fit[0]
    )
    if misfit > _FITTING_LEVELS:
        levels, foreign = grey(smooth).astype(np.float32), np.zeros(picture.shape[:2], bool)
    else:
        levels, distances = _nearest(smooth.reshape(-1, 3), palette)
        levels, foreign = levels.reshape(picture.shape[:2]), distances.reshape(picture.shape[:2]) > _FOREIGN_LEVELS
    return np.where(_overlays(picture, foreign), np.float32(np.nan), levels)


def rim_of(size: tuple[int, int]) -> Mask:
    """A mask of the band along the edges in which cameras write."""
    rim = np.ones(size[::-1], bool)
    columns, rows = (round(_RIM_SHARE * side) for side in size)
    rim[rows:-rows, columns:-columns] = False
    return rim


def _overlays(picture: Image, foreign: Mask) -> Mask:
    """A mask of text, logos, scales and cross-hairs: thin white strokes, and colours that the palette lacks."""
    stroke, line, margin = (
        max(1, round(share * max(picture.shape))) for share in (_STROKE_SHARE, _LINE_SHARE, _MARGIN_SHARE)
    )
    whiteness, rim = picture.min(axis=2), rim_of(size_of(picture))
    drawn = cv2.morphologyEx(whiteness, cv2.MORPH_TOPHAT, square(stroke | 1)) > _STROKE_LEVELS
    # A stroke is drawn with a dark outline or on a dark box, where a hot spot has a warm glow.
    drawn &= cv2.erode(picture.max(axis=2), square(stroke | 1)) < 128
    # Away from the rim, a solid patch of a strange colour may be an alarm colour, and is left to be compared.
    solid = cv2.morphologyEx(foreign.view(np.uint8), cv2.MORPH_OPEN, square(stroke | 1))
    drawn |= foreign & (rim | (cv2.dilate(solid, square(3)) == 0))
    _, pieces, stats, _ = cv2.connectedComponentsWithStats(cv2.dilate(drawn.view(np.uint8), square(3)))
    is_long = stats[:, [cv2.CC_STAT_WIDTH, cv2.CC_STAT_HEIGHT]].max(axis=1) >= line
    drawn &= is_long[pieces]
    words = cv2.morphologyEx((drawn & rim).view(np.uint8), cv2.MORPH_CLOSE, square(2 * line + 1))
    return np.asarray(cv2.dilate(words | drawn, square(2 * margin + 1)) > 0)


def _nearest(colours: Image, palette: Floats) -> tuple[Floats, Floats]:
    """For each colour, the level of the nearest one in the palette, and how far that is."""
    coarse = (colours >> 2).astype(np.int32)  # a picture has a few thousand of these
    codes, places = np.unique(coarse[:, 0] << 12 | coarse[:, 1] << 6 | coarse[:, 2], return_inverse=True)
    distinct = (np.column_stack([codes >> 12, codes >> 6 & 63, codes & 63]) * 4 + 1.5).astype(np.float32)
    distances, levels = cv2.batchDistance(distinct, palette, cv2.CV_32F, K=1)
    return levels[places, 0].astype(np.float32), distances[places, 0]


@cache
def _palettes() -> list[Floats]:
    """The known palettes, each as 256 colours from cold to hot. The first is white-hot."""
    ramp = np.arange(256, dtype=np.uint8)
    palettes = [np.column_stack([ramp] * 3), *(cv2.applyColorMap(ramp, each)[:, 0] for each in _OPENCV_PALETTES)]
    for steps in _FLIR_PALETTES:
        red_green_blue = np.frombuffer(bytes.fromhex(steps), np.uint8).reshape(-1, 3).T
        places = np.linspace(0, 255, red_green_blue.shape[1])
        palettes.append(np.column_stack([np.interp(ramp, places, each) for each in red_green_blue[::-1]]))
    return [each.astype(np.float32) for each in palettes]
