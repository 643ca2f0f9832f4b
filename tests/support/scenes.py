"""A small drawn wall, photographed afresh on each call. Its changes are blatant, so no retraining can blur them."""

from functools import cache

import cv2
import numpy as np

from relook.photos import encode_jpeg
from relook.platform.qr import label_text

SIZE = (560, 420)
LEFT, RIGHT = (0.27, 0.5), (0.73, 0.5)  # where things can be put, in fractions of the frame


@cache
def _wall(place):
    rng = np.random.default_rng(place)
    coarse = rng.uniform(120, 190, (6, 8, 3)).astype(np.uint8)
    wall = cv2.resize(coarse, (1400, 1050), interpolation=cv2.INTER_CUBIC)
    for _ in range(420):
        corner, colour = rng.integers(0, (1400, 1050)), (rng.integers(70, 215) + rng.integers(-20, 20, 3)).tolist()
        cv2.fillConvexPoly(wall, corner + rng.integers(-42, 42, (3, 2)), colour, cv2.LINE_AA)
    return wall


def _put_crate(wall, spot):
    x, y = (round(700 + (spot[0] - 0.5) * 1120), round(525 + (spot[1] - 0.5) * 840))
    cv2.rectangle(wall, (x - 95, y - 110), (x + 95, y + 110), (25, 30, 190), -1)
    for step in range(-80, 100, 40):
        cv2.line(wall, (x - 95, y + step), (x + 95, y + step + 12), (20, 20, 50), 7, cv2.LINE_AA)


def picture(seed, *crates, place=1, aside=0.0):
    """`aside` moves the camera to the right, by that share of the frame."""
    rng, wall = np.random.default_rng([seed, place]), _wall(place).copy()
    for spot in crates:
        _put_crate(wall, spot)
    frame = np.float32([(0, 0), (1, 0), (1, 1), (0, 1)])
    seen = frame * (1120, 840) + (140 + 1120 * aside, 105) + rng.uniform(-16, 16, (4, 2))
    matrix = cv2.getPerspectiveTransform(np.float32(seen), np.float32(frame * (1120, 840)))
    image = cv2.resize(cv2.warpPerspective(wall, matrix, (1120, 840)), SIZE, interpolation=cv2.INTER_AREA)
    noise = rng.normal(0, 2.5, image.shape[:2])[..., None]
    return (image * rng.uniform(0.96, 1.04) + noise).clip(0, 255).astype(np.uint8)


@cache
def shot(seed, *crates, **where):
    return encode_jpeg(picture(seed, *crates, **where))


def dark(seed):
    return encode_jpeg(picture(seed) // 24)


def labelled(seed, subject_id, **where):
    image = picture(seed, **where)
    code = cv2.QRCodeEncoder.create().encode(label_text(subject_id))
    code = np.pad(np.kron(code, np.ones((4, 4), np.uint8)), 8, constant_values=255)
    image[10 : 10 + code.shape[0], 10 : 10 + code.shape[1]] = code[..., None]
    return encode_jpeg(image)
