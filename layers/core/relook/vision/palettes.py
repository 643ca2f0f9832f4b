"""Thermal palettes: temperatures painted in one, and a painted picture read back as levels of heat."""

from functools import cache

import cv2
import numpy as np

from relook.vision.arrays import Floats, Grey, Image, Mask, grey, resized, square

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
_FOREIGN_LEVELS = 60  # a colour this far from a palette is an overlay, however much further it lies
_WHITE_LEVEL = 180
_STROKE_LEVELS, _HAIR_LEVELS = 70, 40  # by how much a letter, and a fine line, is whiter than what is beside it
# As shares of the long side: the widest stroke of a letter, the widest fine line, and the shortest word or line.
_STROKE_SHARE, _HAIR_SHARE, _LINE_SHARE = 0.02, 0.008, 0.035
_BOX_SHARE = 0.04  # of the long side: how far a box reaches past its text
_RIM_SHARE = 0.2  # cameras put their text, logo and scale this near the edges
_SCALE_LENGTH_SHARE, _SCALE_WIDTH_SHARE = 0.2, 0.08  # of the frame: a scale's bar is longer, and narrower
_SCALE_LEVELS = 128  # and it runs through more of the palette than this
_RAMP_MISFIT_LEVELS = 5


def spread_levels(heat: Floats, size: tuple[int, int]) -> Grey:
    """The heat at that size, spread over 255 levels so that its structure shows whatever its range and its extremes."""
    knots = np.nanquantile(heat, np.linspace(0, 1, 65))
    levels = np.cumsum(np.cbrt(np.diff(knots, prepend=knots[0])))  # between even steps and even counts
    spread = np.interp(np.nan_to_num(heat, nan=knots[32]), knots, 255 * levels / max(levels[-1], 1e-6))
    smooth = cv2.resize(
        spread.astype(np.float32), size, interpolation=cv2.INTER_CUBIC if size[0] > heat.shape[1] else cv2.INTER_AREA
    )
    return np.asarray(smooth.round().clip(0, 255), np.uint8)


def painted(celsius: Floats, size: tuple[int, int]) -> Image:
    """The temperatures as a picture, from black for the coldest to pale yellow for the hottest."""
    return cv2.applyColorMap(spread_levels(celsius, size), cv2.COLORMAP_INFERNO)


def read_levels(picture: Image) -> Floats:
    """Each pixel's place in the picture's palette, from 0 to 255. NaN where the camera drew over it.

    In a palette that is not known, brighter is taken to be warmer.
    """
    smooth = cv2.medianBlur(picture, 3)
    colours = resized(smooth, (64, 48)).reshape(-1, 3)
    # Each colour counts once, since two palettes may share the few that fill most of the picture.
    distinct = np.unique(colours & 0xF0 | 8, axis=0)
    palette = min(_palettes(), key=lambda each: _nearest(distinct, each)[1].clip(max=_FOREIGN_LEVELS).mean())
    if np.quantile(_nearest(colours, palette)[1], 0.7) > _FITTING_LEVELS:
        levels = grey(smooth).astype(np.float32)
    else:
        levels = _nearest(smooth.reshape(-1, 3), palette)[0].reshape(picture.shape[:2])
    drawn = _writing(picture) | _scale_bar(levels) | _scale_bar(np.ascontiguousarray(levels.T)).T
    return np.where(drawn, np.float32(np.nan), levels)


def _writing(picture: Image) -> Mask:
    """A mask of text, logos, their boxes and cross-hairs."""
    stroke, hair, line = (
        square(max(3, round(share * max(picture.shape)) | 1)) for share in (_STROKE_SHARE, _HAIR_SHARE, _LINE_SHARE)
    )
    whiteness, rim = picture.min(axis=2), np.ones(picture.shape[:2], bool)
    rows, columns = (round(_RIM_SHARE * side) for side in picture.shape[:2])
    rim[rows:-rows, columns:-columns] = False
    # A letter has a dark outline or lies on a dark box, where a hot spot has a warm glow.
    is_by_dark, is_pale = cv2.erode(grey(picture), stroke) < 100, whiteness > 0.5 * picture.max(axis=2)
    strokes = (cv2.morphologyEx(whiteness, cv2.MORPH_TOPHAT, stroke) > _STROKE_LEVELS) & is_by_dark & is_pale
    hairs = ((cv2.morphologyEx(whiteness, cv2.MORPH_TOPHAT, hair) > _HAIR_LEVELS) & is_pale).view(np.uint8)
    # Away from the rim only upright and level lines count, and strokes beside them, since a hot wire is thin too.
    level, upright = (cv2.morphologyEx(hairs, cv2.MORPH_OPEN, each) for each in (line[:1], line[:, :1]))
    lines = (strokes | hairs) & cv2.dilate(cv2.max(level, upright), line)
    spaces = np.ones((len(stroke), 2 * len(line) + 1), np.uint8)
    is_white = (whiteness > _WHITE_LEVEL) & (cv2.morphologyEx(whiteness, cv2.MORPH_TOPHAT, stroke) > 2 * _STROKE_LEVELS)
    letters = cv2.morphologyEx(((strokes | is_white) & rim).view(np.uint8), cv2.MORPH_CLOSE, spaces)
    drawn = cv2.dilate(lines, stroke) > 0
    for left, top, width, height, _ in cv2.connectedComponentsWithStats(letters)[2][1:]:
        if width >= len(line) and height >= len(hair):
            drawn[_with_box(drawn.shape, (top, left), (height, width))] = True
    return np.asarray(drawn)


def _with_box(shape: tuple[int, ...], corner: tuple[int, int], sides: tuple[int, int]) -> tuple[slice, ...]:
    """The rows and columns of an overlay, with room for the tinted box that a camera draws under it."""
    margin = round(_BOX_SHARE * max(shape))
    return tuple(
        slice(
            start - margin if start > 2 * margin else 0,
            start + side + margin if start + side < end - 2 * margin else end,
        )
        for start, side, end in zip(corner, sides, shape, strict=True)
    )


def _scale_bar(levels: Floats) -> Mask:
    """A mask of an upright scale near the left or right edge: a narrow strip that steadily climbs the palette."""
    height, width = levels.shape
    step = max(2, height // 40)
    climb = (np.roll(levels, step, axis=0) - np.roll(levels, -step, axis=0)) * height / (2 * step * 255)
    bars, run = np.zeros(levels.shape, bool), np.ones((round(_SCALE_LENGTH_SHARE * height) | 1, 1), np.uint8)
    for signed in (climb, -climb):  # in whole palettes for the frame's height
        steady = ((signed > 0.3) & (signed < 2 / _SCALE_LENGTH_SHARE)).view(np.uint8)
        steady = cv2.morphologyEx(cv2.medianBlur(steady, 3), cv2.MORPH_OPEN, run)
        _, _, stats, middles = cv2.connectedComponentsWithStats(steady)
        for number, (left, top, columns, rows, _) in enumerate(stats[1:], 1):
            is_narrow_strip = (
                columns <= _SCALE_WIDTH_SHARE * width and abs(middles[number, 0] / width - 0.5) > 0.5 - _RIM_SHARE
            )
            if is_narrow_strip and _is_a_ramp(levels[top : top + rows, left : left + columns]):
                bars[_with_box(bars.shape, (top - 2 * step, left), (rows + 4 * step, columns))] = True
    return bars


def _is_a_ramp(strip: Floats) -> bool:
    """Whether several columns of a strip run evenly through much of the palette, and all alike."""
    places = np.linspace(-0.5, 0.5, len(strip))
    slopes, middles = np.polyfit(places, strip, 1)
    misfits = np.median(np.abs(strip - middles - slopes * places[:, None]), axis=0)
    is_ramp = (np.abs(slopes) >= _SCALE_LEVELS) & (misfits <= _RAMP_MISFIT_LEVELS)
    return bool(is_ramp.sum() >= 2 and np.median(np.abs(np.diff(middles[is_ramp]))) <= 1)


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
    palettes = [np.column_stack([ramp] * 3), *(cv2.applyColorMap(ramp[None], each)[0] for each in _OPENCV_PALETTES)]
    for steps in _FLIR_PALETTES:
        red_green_blue = np.frombuffer(bytes.fromhex(steps), np.uint8).reshape(-1, 3).T
        places = np.linspace(0, 255, red_green_blue.shape[1])
        palettes.append(np.column_stack([np.interp(ramp, places, each) for each in red_green_blue[::-1]]))
    return [each.astype(np.float32) for each in palettes]
