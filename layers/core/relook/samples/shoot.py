"""Paints a sample's scene as it stands at one visit, and photographs it."""

import zlib
from functools import lru_cache

import cv2
import numpy as np

from relook.photos import encode_jpeg
from relook.samples import camera, solar
from relook.samples.canvas import Canvas
from relook.samples.tank import TANK
from relook.samples.wall import WALL
from relook.vision.arrays import Image, grey

_SCENES = {
    "cracked-wall": WALL,
    "rusting-tank": TANK,
    "solar-cracked-glass": solar.CRACKED_GLASS,
    "solar-delamination": solar.DELAMINATION,
    "solar-hot-spot": solar.HOT_SPOT,
}


@lru_cache(maxsize=2)
def _place(slug: str) -> Image:
    canvas = Canvas(zlib.crc32(slug.encode()))
    _SCENES[slug].place(canvas)
    return canvas.image


def shoot(slug: str, visit: int, *, damaged: bool, foreign_object: bool, spoiled: bool) -> bytes:
    """A JPEG of the scene. `visit` seeds the camera's place and noise."""
    scene, canvas = _SCENES[slug], Canvas(1, _place(slug))
    if damaged:
        scene.damage(canvas)
    if foreign_object:
        scene.foreign_object(canvas)
    rng = np.random.default_rng([visit, *slug.encode()])
    image = camera.hand_held(canvas.image, rng, scene.keystone)
    # A thermal camera keeps a fixed temperature scale, and its sensor is coarse.
    image = cv2.GaussianBlur(image, (0, 0), 1) if scene.thermal else camera.exposed(image, rng)
    image = camera.with_noise(scene.spoil(image) if spoiled else image, rng)
    return encode_jpeg(cv2.applyColorMap(grey(image), cv2.COLORMAP_INFERNO) if scene.thermal else image)
