"""Real defects, each with a "before" that is made by painting it out.

A defect's mask is its dataset's, where there is one. Otherwise real_defects.csv gives a model-labelled box, and the
rule that picks the defect's pixels inside it.
"""

import csv
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from eval.split import PHOTOS, Side, side_of
from relook.photos import open_photo
from relook.results import Kind
from relook.vision.arrays import Floats, Image, Mask, grey, resized, shrunk, size_of, square

LONGEST_PX = 320
KINDS = {
    "crack": Kind.CRACK,
    "scratch": Kind.SCRATCH,
    "rust": Kind.RUST,
    "stain": Kind.STAIN,
    "algae": Kind.SOILING,
    "bird-droppings": Kind.SOILING,
    "burn-mark": Kind.HOT_SPOT,
    "peeling": Kind.DELAMINATION,
    "spalling": Kind.DELAMINATION,
    "blowhole": Kind.SPOT,
    "chip": Kind.MISSING_PART,
}


@dataclass(frozen=True)
class RealDefect:
    photo: str
    kind: Kind
    before: Image
    after: Image
    mask: Mask


def load_real_defects(side: Side) -> list[RealDefect]:
    """The defects of defects.json. They are for measuring only."""
    rows = json.loads((PHOTOS / "defects.json").read_text())
    return [
        defect
        for row in rows
        if row["label"] in KINDS and side_of(row["photo"]) == side
        for defect in _defects_in(row["photo"], KINDS[row["label"]], row.get("mask"))
    ]


def load_training_cracks() -> list[RealDefect]:
    """Real cracks, which are the only real defects that allow commercial use."""
    paths = [path.relative_to(PHOTOS).as_posix() for path in sorted(PHOTOS.glob("train/defects/crack/*/*.jpg"))]
    return [each for path in paths for each in _defects_in(path, Kind.CRACK, path.replace(".jpg", "_mask.png"))]


def _defects_in(path: str, kind: Kind, mask_path: str | None) -> Iterator[RealDefect]:
    with Path(__file__).with_name("real_defects.csv").open(encoding="utf-8") as lines:
        boxes = [row[1:] for row in csv.reader(lines) if row[0] == path]
    if not (boxes or mask_path):
        return
    picture = open_photo(PHOTOS / path).working
    if mask_path:
        mask = resized(open_photo(PHOTOS / mask_path).working[..., 0], size_of(picture))
        yield _crop_defect(path, kind, picture, _largest_parts(mask > 127, 0.5))
    for *percents, rule in boxes:
        left, top, right, bottom = (np.array(percents, int) * np.tile(size_of(picture), 2) // 100).tolist()
        mask = np.zeros(picture.shape[:2], np.uint8)
        mask[top:bottom, left:right] = _pick_pixels(picture[top:bottom, left:right], rule)
        yield _crop_defect(path, kind, picture, mask)


def _pick_pixels(box: Image, rule: str) -> Mask:
    """The defect's pixels in its box, by one of the rules of real_defects.csv."""
    smooth = cv2.GaussianBlur(box, (0, 0), 1.5)
    level, lab = grey(smooth), cv2.cvtColor(smooth, cv2.COLOR_BGR2LAB).astype(np.float32)
    rim = np.median(np.concatenate([lab[0], lab[-1], lab[:, 0], lab[:, -1]]), axis=0)
    measures: dict[str, Callable[[], Floats]] = {
        "dark-line": lambda: cv2.subtract(cv2.medianBlur(level, 61), level).astype(np.float32) ** 1.5,
        "light-line": lambda: cv2.subtract(level, cv2.medianBlur(level, 61)),
        "darker": lambda: 255 - level,
        "lighter": lambda: level,
        "redder": lambda: lab[..., 1] + lab[..., 2],
        "unlike": lambda: np.sqrt(np.linalg.norm((lab - rim) * (0.4, 1, 1), axis=2)),
    }
    measure = measures[rule]().astype(np.float32)
    levels = ((measure - measure.min()) * 255 / np.ptp(measure)).astype(np.uint8)
    return _largest_parts(cv2.threshold(levels, 0, 1, cv2.THRESH_OTSU)[1] > 0, 0.15)


def _largest_parts(inside: Mask, least_share: float) -> Mask:
    """The mask without the parts that are small beside its largest."""
    _, parts, stats, _ = cv2.connectedComponentsWithStats(inside.view(np.uint8))
    areas = stats[:, cv2.CC_STAT_AREA]
    return np.asarray(inside & (areas >= least_share * areas[1:].max())[parts], np.uint8)


def _crop_defect(path: str, kind: Kind, picture: Image, mask: Mask) -> RealDefect:
    left, top, width, height = cv2.boundingRect(mask)
    margin = 24 + max(width, height) // 4
    place = np.s_[max(0, top - margin) : top + height + margin, max(0, left - margin) : left + width + margin]
    after = shrunk(picture[place], LONGEST_PX).copy()
    mask = (resized(mask[place] * np.uint8(255), size_of(after)) > 100).view(np.uint8)
    return RealDefect(path, kind, _paint_out(after, mask), after, mask)


def _paint_out(picture: Image, mask: Mask) -> Image:
    """The picture with the mask filled in. The filling gets its surroundings' grain, or smoothness would mark it."""
    hole = cv2.dilate(mask, square(5))
    small = shrunk(picture, 80)
    small_hole = (resized(cv2.dilate(hole, square(3)) * np.uint8(255), size_of(small)) > 0).view(np.uint8)
    filling = cv2.resize(cv2.inpaint(small, small_hole, 3, cv2.INPAINT_TELEA), size_of(picture)).astype(np.float32)
    grain = (picture.astype(np.float32) - cv2.GaussianBlur(picture, (0, 0), 2)) * (1 - hole[..., None])
    unfilled = hole.copy()
    for shift in np.random.default_rng(0).integers(0, hole.shape, (6, 2)):
        filling += np.roll(grain, shift, (0, 1)) * unfilled[..., None]
        unfilled = unfilled * np.roll(hole, shift, (0, 1))
    weight = cv2.blur(hole.astype(np.float32), (3, 3))
    return cv2.blendLinear(filling.clip(0, 255).astype(np.uint8), picture, weight, 1 - weight)
