"""The photos whose cost is measured: real re-shots, enlarged to the size of a phone's."""

import math
from pathlib import Path

import cv2
import numpy as np

from eval.split import Side, load_cases
from relook.evaluation.cases import Case
from relook.photos import encode_jpeg, open_photo
from relook.vision.arrays import size_of

MEGAPIXELS = 12

Visits = list[bytes]  # the JPEGs of one view: its baseline, any history, and last the photo that is measured


def unchanged_views(suite: str, side: Side) -> list[Visits]:
    """The unchanged cases of a suite. Of two that only swap their photo and second shot, the first."""
    cases: dict[frozenset[Path | None], Case] = {}
    for case in load_cases([suite], side):
        if case.label == "same":
            cases.setdefault(frozenset((case.references[0], case.photo, case.second)), case)
    rng = np.random.default_rng(0)
    files = (filter(None, (case.references[0], case.second, case.photo)) for case in cases.values())
    return [[_as_from_a_phone(file, rng) for file in each] for each in files]


def _as_from_a_phone(file: Path, rng: np.random.Generator) -> bytes:
    """The picture as a large JPEG, with the grain that gives a phone's file its size."""
    image = open_photo(file).working
    scale = math.sqrt(MEGAPIXELS * 1e6 / math.prod(size_of(image)))
    large = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
    grain = rng.integers(-4, 5, tuple(large.shape)).astype(np.int8)
    return encode_jpeg(cv2.add(large, grain, dtype=cv2.CV_8U), quality=95)
