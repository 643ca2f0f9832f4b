"""A simulated hand-held camera: no two shots share a viewpoint, an exposure or their sensor noise."""

import cv2
import numpy as np

from relook.vision.arrays import Floats, Image, size_of

SIZE_PX = (1280, 960)
_GRID = (40, 30)  # the lens varies slowly, so it is computed coarsely and enlarged


def _lens_grid() -> tuple[Floats, Floats]:
    """Coarse grids of the position across and down the frame, each from -1 to 1."""
    across, down = np.meshgrid(*(np.linspace(-1, 1, count, dtype=np.float32) for count in _GRID))
    return across, down


def hand_held(world: Image, rng: np.random.Generator, keystone: float) -> Image:
    """A shot of the scene from about the usual spot. The foot of the frame is nearer, which gives parallax."""
    across, down = _lens_grid()
    shift, tilt = rng.uniform(-0.025, 0.025, 2), rng.uniform(-0.012, 0.012, 2)
    roll, reach = rng.uniform(-0.025, 0.025), rng.uniform(0.86, 0.9)
    depth = 1 + tilt[0] * across + (tilt[1] + keystone / 2) * down
    nearness = 1 + 0.25 * (down - 0.4).clip(0)
    x = reach * (across - roll * down * 0.75) / depth + shift[0] * nearness
    y = reach * (down + roll * across / 0.75) / depth + shift[1] * nearness
    maps = [_enlarged((axis + 1) * side / 2) for axis, side in zip((x, y), size_of(world), strict=True)]
    return cv2.remap(world, maps[0], maps[1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def _enlarged(coarse: Floats) -> Floats:
    """A coarse grid, enlarged to the frame's size."""
    scale = np.subtract(_GRID, 1) / np.subtract(SIZE_PX, 1)
    to_coarse = np.array([[scale[0], 0, 0], [0, scale[1], 0]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(coarse.astype(np.float32), to_coarse, SIZE_PX, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def exposed(image: Image, rng: np.random.Generator) -> Image:
    """The image with one day's light and white balance, and the lens's darker corners."""
    across, down = _lens_grid()
    falloff = rng.uniform(0.92, 1.06) * (1 - 0.07 * (across**2 + down**2) + rng.uniform(-0.03, 0.03) * across)
    balance = 1 + rng.uniform(-0.035, 0.035) * np.array([-1, 0, 1])
    return cv2.multiply(image, _enlarged(falloff[..., None] * balance), dtype=cv2.CV_8U)


def with_noise(image: Image, rng: np.random.Generator) -> Image:
    noise = rng.standard_normal(image.shape[:2], np.float32) * 2.2
    return cv2.add(cv2.GaussianBlur(image, (3, 3), 0.5), cv2.cvtColor(noise, cv2.COLOR_GRAY2BGR), dtype=cv2.CV_8U)


def shaken(image: Image) -> Image:
    streak = cv2.line(np.zeros((31, 31), np.float32), (0, 6), (30, 24), 1, 2)
    return cv2.filter2D(image, -1, streak / streak.sum())


def out_of_focus(image: Image) -> Image:
    return cv2.GaussianBlur(image, (0, 0), 6)


def too_dark(image: Image) -> Image:
    return cv2.convertScaleAbs(image, alpha=0.07)


def washed_out(image: Image) -> Image:
    return cv2.convertScaleAbs(image, alpha=2.8, beta=70)
