"""Puts one defect of a given kind into a pair of pictures."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from eval.training.changes import real_object
from eval.training.defects import OBJECTS, PAINTERS
from eval.training.real_defects import RealDefect
from eval.training.scenes import random_square
from eval.training.shapes import blur, log_uniform
from relook.results import Kind
from relook.vision.arrays import Floats, Image, Mask, grey, size_of
from relook.vision.closeup import difference

Area = tuple[slice, slice]

FAINTEST_LEVELS = 15  # a defect that differs by less, on average, is not planted
OPAQUE_SHARE = 0.4  # of a defect's greatest opacity: where its true outline lies
TRIES = 5
SPOT_SIDES_PX = (6, 20)
SHORTEST_PX = 24  # for any other kind


@dataclass(frozen=True)
class Planted:
    """A planted defect's kind, and where it lies."""

    kind: Kind
    mask: Mask  # of the whole picture
    in_baseline: bool = False


def plant_drawn(
    rng: Generator, kind: Kind, baseline: Image, photo: Image, room: Area, donors: Sequence[Image], longest_px: int
) -> Planted | None:
    """Paints a drawn defect into one of the pictures, inside `room`. None if every try came out too faint."""
    for _ in range(TRIES):
        painter = PAINTERS[kind][rng.integers(len(PAINTERS[kind]))]
        in_baseline = kind is Kind.MISSING_PART and painter in OBJECTS
        picture = baseline if in_baseline else photo
        sides_px = SPOT_SIDES_PX if kind is Kind.SPOT else (max(SHORTEST_PX, longest_px // 4), longest_px)
        side_px = round(log_uniform(rng, *sides_px))
        place = _random_square_in(rng, room, side_px)
        other = max(
            (random_square(rng, donors[at], side_px) for at in rng.integers(len(donors), size=2)), key=_contrast
        )
        paint, opacity = painter(rng, picture[place].copy(), other)
        if (mask := _apply_paint(rng, picture, place, paint, opacity)) is not None:
            return Planted(kind, mask, in_baseline)
    return None


def plant_object(
    rng: Generator, kind: Kind, baseline: Image, photo: Image, room: Area, thing: Image, longest_px: int
) -> Planted | None:
    """Pastes a photographed object into the photo, or into the baseline if it is to be missing."""
    in_baseline = kind is Kind.MISSING_PART
    picture, place = (
        baseline if in_baseline else photo,
        _random_square_in(rng, room, round(log_uniform(rng, 20, longest_px))),
    )
    mask = _apply_paint(rng, picture, place, *real_object(rng, picture[place], thing))
    return None if mask is None else Planted(kind, mask, in_baseline)


def plant_real(rng: Generator, defect: RealDefect, baseline: Image, photo: Image, room: Area) -> Planted | None:
    """Pastes a real defect into the photo. Half the time its own surroundings go into both pictures first."""
    side_px = room[0].stop - room[0].start
    thin = defect.kind in (Kind.CRACK, Kind.SCRATCH)
    zoom = log_uniform(rng, 0.5, 1.2) * (1 if thin or defect.kind is Kind.SPOT else side_px / max(defect.mask.shape))
    middle = np.divide(size_of(defect.mask), 2)
    if thin:
        points = np.argwhere(defect.mask)
        middle = points[rng.integers(len(points)), ::-1].astype(float)
    placing = cv2.getRotationMatrix2D(middle.tolist(), rng.uniform(0, 360), zoom)
    placing[:, 2] += side_px / 2 - middle
    size, gains = (side_px, side_px), np.diag(log_uniform(rng, 0.7, 1.3) * np.exp(rng.normal(0, 0.05, 3)))
    before, after = (
        cv2.transform(cv2.warpAffine(each, placing, size, borderMode=cv2.BORDER_REFLECT), gains)
        for each in (defect.before, defect.after)
    )
    opacity = cv2.warpAffine(defect.mask.astype(np.float32), placing, size)
    if defect.kind is Kind.MISSING_PART or rng.random() < 0.5:
        baseline[room] = photo[room] = before
    paint = photo[room] * (after + 10.0) / (before + 10.0) if thin or defect.kind is Kind.STAIN else after
    mask = _apply_paint(rng, photo, room, paint, opacity)
    return None if mask is None else Planted(defect.kind, mask)


def _random_square_in(rng: Generator, room: Area, side_px: int) -> Area:
    top, left = (int(rng.integers(each.start, each.stop - side_px + 1)) for each in room)
    return slice(top, top + side_px), slice(left, left + side_px)


def _contrast(picture: Image) -> float:
    return float(cv2.meanStdDev(grey(picture))[1].item())


def _apply_paint(rng: Generator, picture: Image, place: Area, paint: Floats, opacity: Floats) -> Mask | None:
    """Paints the picture and returns the painted pixels. If it would be too faint, it paints nothing and gives None."""
    under = picture[place]
    step = ((np.clip(paint, 0, 255).astype(np.float32) - under) * opacity[..., None]).astype(np.float32)
    painted = cv2.add(under, blur(step, rng.uniform(0.3, 0.8)), dtype=cv2.CV_8U)
    inside = (opacity > OPAQUE_SHARE * opacity.max()).view(np.uint8)
    if cv2.countNonZero(inside) < 10 or cv2.mean(difference(painted, under), inside)[0] < FAINTEST_LEVELS:
        return None
    mask = np.zeros(picture.shape[:2], np.uint8)
    picture[place], mask[place] = painted, inside
    return mask
