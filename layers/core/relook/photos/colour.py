"""Brings a picture from the channels and the colour space that it was saved in to 8-bit sRGB, in BGR order."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image as Pillow
from PIL import ImageCms

from relook.messages import Message
from relook.photos.formats import check_size
from relook.platform.errors import UnreadablePhoto
from relook.platform.limits import MAX_PIXELS
from relook.vision.arrays import Floats, Image, size_of

ToSrgb = Callable[[Image], Image]

_SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))
_LEVELS = np.arange(256) / 255
_OVERSHOOT = 0.25  # of white: how far resizing or sharpening may carry floats past black and white
_LINEAR_MAX = 65535
_SHORTCUT_TOLERANCE_LEVELS = 1.0  # mean error at which a curve and a matrix may stand in for a profile

# Code points of ITU-T H.273. Primaries that are not listed are sRGB's, or within a few levels of them.
_PQ, _HLG = 16, 18
_P3_TO_SRGB = [[1.2249, -0.2249, 0.0], [-0.0421, 1.0421, 0.0], [-0.0196, -0.0786, 1.0982]]
_REC2020_TO_SRGB = [[1.6605, -0.5876, -0.0729], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1188]]
_PRIMARIES_TO_SRGB = {9: _REC2020_TO_SRGB, 12: _P3_TO_SRGB}
_HDR_WHITE_NITS = 203  # ITU-R BT.2408
_HDR_KNEE = 0.5  # of that white; brighter light is eased into what is left


def unchanged(image: Image) -> Image:
    return image


@lru_cache(maxsize=16)
def from_profile(icc: bytes) -> ToSrgb:
    """The conversion to sRGB for an ICC profile of RGB. One that cannot be read is ignored, as viewers do."""
    try:
        profile = ImageCms.ImageCmsProfile(io.BytesIO(icc))
        # Without its one-pixel cache a transform may be shared between threads.
        transform = ImageCms.buildTransform(profile, _SRGB, "RGB", "RGB", flags=ImageCms.Flags.NOCACHE)
    except (OSError, ImageCms.PyCMSError):
        return unchanged
    exact = partial(_through_lcms, transform)

    steps = np.linspace(0, 255, 12).astype(np.uint8)
    probe = np.stack(np.meshgrid(steps, steps, steps), axis=-1).reshape(1, -1, 3)
    expected = exact(probe)
    shortcuts: list[ToSrgb] = [unchanged]
    if profile.profile.is_matrix_shaper:
        greys = exact(cv2.merge([np.arange(256, dtype=np.uint8)[None]] * 3))[0, :, 1]
        matrix = np.linalg.solve(_colorants(_SRGB), _colorants(profile))
        shortcuts.append(_CurveAndMatrix.of(_srgb_to_linear(greys / 255), matrix))
    fitting = (way for way in shortcuts if cv2.absdiff(way(probe), expected).mean() <= _SHORTCUT_TOLERANCE_LEVELS)
    return next(fitting, exact)


@lru_cache(maxsize=16)
def from_code_points(primaries: int, transfer: int) -> ToSrgb:
    """The conversion to sRGB for a HEIC or AVIF file that names its colour space. HDR is tone-mapped."""
    if transfer in (_PQ, _HLG):
        nits = _pq_to_nits(_LEVELS) if transfer == _PQ else _hlg_to_nits(_LEVELS)
        curve = _eased(nits / _HDR_WHITE_NITS)
    elif primaries in _PRIMARIES_TO_SRGB:
        curve = _srgb_to_linear(_LEVELS)
    else:
        return unchanged
    return _CurveAndMatrix.of(curve, np.array(_PRIMARIES_TO_SRGB.get(primaries, np.eye(3))))


def inks_to_srgb(picture: Pillow.Image, icc: bytes) -> Pillow.Image:
    """A CMYK picture in sRGB, through its profile where that can be read."""
    try:
        transform = ImageCms.buildTransform(io.BytesIO(icc), _SRGB, "CMYK", "RGB")
    except ImageCms.PyCMSError:
        return picture.convert("RGB")
    return transform.apply(picture)


@dataclass(frozen=True)
class _CurveAndMatrix:
    """A conversion to sRGB by a tone curve and a matrix. It serves for most profiles, at a fraction of the cost."""

    to_linear: Image
    bgr_matrix: Floats

    @classmethod
    def of(cls, curve: Floats, rgb_matrix: Floats) -> "_CurveAndMatrix":
        return cls(np.rint(curve * _LINEAR_MAX).astype(np.uint16), rgb_matrix[::-1, ::-1].astype(np.float32))

    def __call__(self, image: Image) -> Image:
        result = np.empty_like(image)
        for top in range(0, len(image), 32):  # strips stay in the cache
            linear = cv2.transform(cv2.LUT(image[top : top + 32], self.to_linear), self.bgr_matrix)
            cv2.LUT(linear, _linear_to_srgb_table(), result[top : top + 32])
        return result


def _through_lcms(transform: ImageCms.ImageCmsTransform, image: Image) -> Image:
    picture = transform.apply(Pillow.fromarray(cv2.cvtColor(image, cv2.COLOR_BGR2RGB)))
    return cv2.cvtColor(np.asarray(picture), cv2.COLOR_RGB2BGR)


def _colorants(profile: ImageCms.ImageCmsProfile) -> Floats:
    colorants = (profile.profile.red_colorant, profile.profile.green_colorant, profile.profile.blue_colorant)
    return np.array([colorant[0] if colorant else (0, 0, 0) for colorant in colorants]).T


def _srgb_to_linear(signal: Floats) -> Floats:
    return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)


@lru_cache(maxsize=1)
def _linear_to_srgb_table() -> Image:
    borders = _srgb_to_linear((np.arange(255) + 0.5) / 255) * _LINEAR_MAX
    return np.searchsorted(borders, np.arange(_LINEAR_MAX + 1)).astype(np.uint8)


def _pq_to_nits(signal: Floats) -> Floats:
    root = signal ** (32 / 2523)
    nits: Floats = 10_000 * (np.maximum(root - 107 / 128, 0) / (2413 / 128 - 2392 / 128 * root)) ** (8192 / 1305)
    return nits


def _hlg_to_nits(signal: Floats) -> Floats:
    scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
    return 1000 * scene**1.2


def _eased(light: Floats) -> Floats:
    """HDR light with its highlights compressed below 1."""
    excess = np.maximum(light - _HDR_KNEE, 0) / (1 - _HDR_KNEE)
    eased: Floats = np.minimum(light, _HDR_KNEE) + (1 - _HDR_KNEE) * excess / (1 + excess)
    return eased


def from_array(array: NDArray[Any]) -> Image:
    """A caller's array as a BGR image. It is a copy, since a camera loop fills the same buffer again."""
    is_float = array.dtype.kind == "f"
    if not (array.dtype == np.uint8 or is_float) or array.ndim < 2 or array.shape[2:] not in ((), (1,), (3,), (4,)):
        raise UnreadablePhoto(
            Message(
                "An array must be uint8 or float, rows by columns, in grey, BGR or BGRA. "
                "This one is {type} of shape {shape}.",
                type=array.dtype,
                shape=array.shape,
            )
        )
    check_size(size_of(array), MAX_PIXELS)
    return opaque_bgr(_floats_as_levels(array) if is_float else np.array(array, order="C"))


def _floats_as_levels(array: NDArray[Any]) -> Image:
    """Floats as 8-bit levels. White is 1, or else 255 if they reach past that."""
    low, high = float(array.min()), float(array.max())
    white = 1 if high <= 1 + _OVERSHOOT else 255
    if not -_OVERSHOOT * max(1, high) <= low <= high <= (1 + _OVERSHOOT) * white:  # or is not a number
        raise UnreadablePhoto(
            Message(
                "A float array must run from 0 to 1, or from 0 to 255. This one runs from {low} to {high}.",
                low=f"{low:.3g}",
                high=f"{high:.3g}",
            )
        )
    return np.ascontiguousarray(np.rint(array * np.float32(255 / white)).clip(0, 255), np.uint8)


def opaque_bgr(pixels: NDArray[Any]) -> Image:
    """Grey, BGR or BGRA pixels as BGR. What is transparent shows as white, as on a page."""
    if pixels.shape[2:] in ((), (1,)):
        return cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR)
    if pixels.shape[2] == 3:
        return pixels
    ink = cv2.bitwise_not(cv2.cvtColor(pixels, cv2.COLOR_BGRA2BGR))
    opacity = cv2.cvtColor(cv2.extractChannel(pixels, 3), cv2.COLOR_GRAY2BGR)
    return cv2.bitwise_not(cv2.multiply(ink, opacity, scale=1 / 255))
