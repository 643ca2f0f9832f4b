"""Finds writing that one picture has and another lacks. It reads nothing: a row of letter-like shapes is enough."""

import cv2
import numpy as np

from relook.vision.arrays import Floats, Grey, Image, grey

LETTER_HEIGHTS_PX = (7, 120)  # of a working copy; a model is sent too few pixels to read smaller
FEWEST_IN_A_ROW = 3
MOST_SHAPES = 1500  # the largest; pairs of them are compared
TWO_TONED_SHARE = 0.72  # of the variance, explained by two tones; noise gives 0.64 and an even ramp 0.75
SLIDE_PX = 16  # how far parallax may have moved a row that was there before
SAME_ROW_CORRELATION = 0.6


def new_letters(before: Image, after: Image) -> int:
    """How many letters `after` has in rows that `before` lacks.

    The two are aligned. Rows may run across or down, dark on light or light on dark.
    """
    old, new = grey(before), grey(after)
    turned = ((old, new), (cv2.transpose(old), cv2.transpose(new)))
    return max(
        sum(len(row) for row in _rows(_letters(ink)) if _on_plain_ground(row, now) and not _was_there(row, was, now))
        for was, now in turned
        for ink in (now, 255 - now)
    )


def _letters(picture: Grey) -> Floats:
    """The boxes of dark shapes of a letter's size, as x, y, width and height."""
    ink = cv2.adaptiveThreshold(picture, 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 41, 25)
    stats = cv2.connectedComponentsWithStats(ink)[2][1:]
    width, height, area = stats[:, 2], stats[:, 3], stats[:, 4]
    sized = (height >= LETTER_HEIGHTS_PX[0]) & (height <= LETTER_HEIGHTS_PX[1]) & (width <= 2 * height)
    kept = stats[sized & (area >= 0.15 * width * height)]
    return np.asarray(kept[np.argsort(-kept[:, 4], kind="stable")[:MOST_SHAPES], :4], np.float32)


def _rows(boxes: Floats) -> list[Floats]:
    """Chains of shapes of like height, side by side and level."""
    x, y, width, height = boxes.T
    taller, shorter = np.maximum.outer(height, height), np.minimum.outer(height, height)
    gap = np.subtract.outer(x, x + width).T  # from the right of the row's shape to the left of the column's
    level = np.abs(np.subtract.outer(y + height / 2, y + height / 2)) < 0.35 * taller
    follows = level & (shorter > 0.6 * taller) & (gap > -0.2 * shorter) & (gap < 0.8 * taller)
    np.fill_diagonal(follows, val=False)
    row_of = np.arange(len(boxes))
    for left, right in np.argwhere(follows):
        row_of[row_of == row_of[right]] = row_of[left]
    return [boxes[row_of == row] for row in np.flatnonzero(np.bincount(row_of) >= FEWEST_IN_A_ROW)]


def _on_plain_ground(row: Floats, picture: Grey) -> bool:
    """Whether a row has two tones, as ink on paper has. Leaves and cloth have all those between."""
    x0, y0, x1, y1 = _bounds(row)
    patch = picture[y0:y1, x0:x1]
    light = patch > cv2.threshold(patch, 0, 255, cv2.THRESH_OTSU)[0]
    share = light.mean()
    if not 0 < share < 1:
        return False
    between = share * (1 - share) * (patch[light].mean() - patch[~light].mean()) ** 2
    return bool(between >= TWO_TONED_SHARE * patch.var())


def _bounds(row: Floats) -> tuple[int, int, int, int]:
    (x0, y0), (x1, y1) = row[:, :2].min(0), (row[:, :2] + row[:, 2:]).max(0)
    return int(x0), int(y0), int(x1), int(y1)


def _was_there(row: Floats, before: Grey, after: Grey) -> bool:
    x0, y0, x1, y1 = _bounds(row)
    around = before[max(0, y0 - SLIDE_PX) : y1 + SLIDE_PX, max(0, x0 - SLIDE_PX) : x1 + SLIDE_PX]
    return bool(cv2.matchTemplate(around, after[y0:y1, x0:x1], cv2.TM_CCOEFF_NORMED).max() >= SAME_ROW_CORRELATION)
