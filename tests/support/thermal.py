"""A drawn switchboard as a thermal camera measures it."""

import io

import cv2
import numpy as np
from PIL import Image

SPOT = (0.4, 0.6)


def board(visit=0, spot_k=0.0, all_over_k=0.0, spot=SPOT):
    """Its temperatures at 160 by 120, from a slightly different place on each visit."""
    scene, layout = np.full((140, 180), 18, np.float32), np.random.default_rng(0)
    for _ in range(70):
        corner = layout.integers(0, (170, 130))
        cv2.rectangle(scene, corner.tolist(), (corner + layout.integers(5, 28, 2)).tolist(), layout.uniform(16, 28), -1)
    warmth = cv2.circle(np.zeros_like(scene), (round(10 + 160 * spot[0]), round(10 + 120 * spot[1])), 6, spot_k, -1)
    rng = np.random.default_rng(visit)
    left, top = (10, 10) if visit == 0 else rng.integers(7, 14, 2)
    seen = cv2.GaussianBlur(scene + warmth, (0, 0), 0.8)[top : top + 120, left : left + 160]
    return (seen + all_over_k + rng.normal(0, 0.05, seen.shape)).astype(np.float32)


def tiff(values, **tags):
    file = io.BytesIO()
    Image.fromarray(values).save(file, "TIFF", **tags)
    return file.getvalue()


def radiometric(*args, **more):
    return tiff(board(*args, **more))
