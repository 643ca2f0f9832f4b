"""The photos whose cost is measured: a drawn wall, and real re-shots enlarged to the size of a phone's."""

import math

import cv2
import numpy as np

from eval.split import load_cases
from relook.photos import encode_jpeg, open_photo
from relook.samples import camera
from relook.samples.canvas import Canvas
from relook.samples.wall import WALL
from relook.vision.arrays import Image, size_of

MEGAPIXELS = 12

Visits = list[bytes]  # the JPEGs of one view: its baseline, any history, and last the photo that is measured


def drawn_wall(count: int, megapixels: float = MEGAPIXELS) -> Visits:
    """Shots of one drawn wall, each from a slightly different spot."""
    WALL.place(canvas := Canvas(1))
    shots = []
    for number in range(count):
        rng = np.random.default_rng(number)
        shot = camera.with_noise(camera.exposed(camera.hand_held(canvas.image, rng, WALL.keystone), rng), rng)
        shots.append(_as_from_a_phone(shot, megapixels, rng))
    return shots


def real_views(suite: str) -> list[Visits]:
    """The held-out unchanged cases of a suite. Of two that only swap their photo and second shot, the first."""
    cases = {}
    for case in load_cases([suite], "held-out"):
        if case.label == "same":
            cases.setdefault(frozenset((case.references[0], case.photo, case.second)), case)
    rng = np.random.default_rng(0)
    files = (filter(None, (case.references[0], case.second, case.photo)) for case in cases.values())
    return [[_as_from_a_phone(open_photo(file).working, MEGAPIXELS, rng) for file in each] for each in files]


def _as_from_a_phone(image: Image, megapixels: float, rng: np.random.Generator) -> bytes:
    """The picture as a JPEG of this many pixels, with the grain that gives a phone's file its size."""
    scale = math.sqrt(megapixels * 1e6 / math.prod(size_of(image)))
    large = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
    return encode_jpeg(cv2.add(large, rng.integers(-4, 5, large.shape, dtype=np.int8), dtype=cv2.CV_8U), quality=95)
