"""Decodes a still picture: as little of it as the wanted size needs, then upright and in sRGB. Also writes JPEGs."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import NamedTuple

import cv2
import numpy as np
from PIL import ExifTags, ImageFile
from PIL import Image as Pillow

from relook.messages import Message
from relook.photos import colour
from relook.photos.colour import opaque_bgr
from relook.photos.depth import load_in_8_bits
from relook.photos.formats import Format, check_size, cut_off, damaged, several_pictures
from relook.photos.heic import decode_heic
from relook.photos.heif import CodePoints, primary_item
from relook.photos.jpeg import decode_sound_jpeg, with_end_marker
from relook.platform.errors import UnreadablePhoto
from relook.platform.limits import MAX_PIXELS
from relook.vision.arrays import Image, resized, shrunk, size_of

Size = tuple[int, int]

# A JPEG decodes at a half, a quarter or an eighth. Falling this far short of the wanted side beats decoding
# four times the pixels: a 12 MP photo comes to 1,000 to 1,020 px.
_NEAR_ENOUGH = 7 / 8
_STRIP_PIXELS = 65_536  # they stay in the cache
# Pillow's readers, taken directly: `Image.open` would load all of them, and apply a size limit of its own.
_READERS = {
    Format.JPEG: "Jpeg",
    Format.PNG: "Png",
    Format.WEBP: "WebP",
    Format.TIFF: "Tiff",
    Format.AVIF: "Avif",
    Format.BMP: "Bmp",
    Format.PNM: "Ppm",
}
_TIFF_PREVIEW_OR_MASK = 0b101  # flags of a page
_MAX_TIFF_PREVIEWS = 32
# For each EXIF orientation: whether rows and columns swap, then OpenCV's code for the flip.
_UPRIGHT = {2: (False, 1), 3: (False, -1), 4: (False, 0), 5: (True, None), 6: (True, 1), 7: (True, -1), 8: (True, 0)}

# Many cameras write odd metadata, which Pillow reads as far as it can and then warns about.
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.TiffImagePlugin")


class Still(NamedTuple):
    image: Image
    size: Size  # of the original, upright
    bit_depth: int = 0  # as in `Photo`


def decode_still(
    data: bytes, file_format: Format, long_side_px: int, bit_depth: int = 0, *, vet: bool = False
) -> Still:
    """The picture, no longer than the given side. `bit_depth` says how many bits of a 16-bit file are in use.

    With `vet`, a file is also refused if it decodes but is damaged, or holds more pictures than the one returned.
    """
    with _named_faults(file_format):
        if file_format is Format.HEIC:
            return _decode_heic(data, long_side_px)
        return _decode_other(data, file_format, long_side_px, bit_depth, vet=vet)


def load_tiff(data: bytes, *, vet: bool) -> Pillow.Image:
    """A TIFF with its values as they are stored, upright."""
    with _named_faults(Format.TIFF):
        picture = open_with_pillow(data, Format.TIFF)
        check_size(picture.size, MAX_PIXELS)
        _ready_tiff(picture, len(data))
        if vet:
            _vet(data, Format.TIFF)
        picture.load()
    return picture


@contextmanager
def _named_faults(file_format: Format) -> Iterator[None]:
    """Turns a decoder's failure into `UnreadablePhoto`."""
    try:
        yield
    except (UnreadablePhoto, MemoryError, ImportError):
        raise
    except Exception as error:  # each decoder has its own ways to fail on bad bytes
        raise (cut_off if "truncated" in str(error).lower() else damaged)(file_format) from error


def from_pillow(picture: Pillow.Image) -> Image:
    """A caller's Pillow image at full size, read as its file would be: upright, and in sRGB."""
    check_size(picture.size, MAX_PIXELS)
    try:
        loaded = load_in_8_bits(picture, b"", Format.BMP, 0)[0]  # a format whose bytes need no second look
    except (OSError, ValueError) as error:
        raise UnreadablePhoto(Message("The Pillow image cannot be loaded: {cause}", cause=error)) from error
    if picture.mode in ("F", "I"):
        return colour.from_array(np.asarray(picture))
    image = _small_bgr(loaded, max(picture.size))
    if picture.mode != "CMYK":
        image = _to_srgb(picture.info.get("icc_profile"), None)(image)
    return _upright(Still(image, picture.size), picture).image


def encode_jpeg(image: Image, quality: int = 90) -> bytes:
    """The image as a JPEG with no metadata."""
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def _decode_heic(data: bytes, long_side_px: int) -> Still:
    item = primary_item(data)
    image, size = decode_heic(item, long_side_px)
    return Still(_to_srgb(item.icc(), item.code_points())(image), size)


def open_with_pillow(data: bytes, file_format: Format) -> ImageFile.ImageFile:
    """The picture with only its header read."""
    name = _READERS[file_format]
    reader: type[ImageFile.ImageFile] = getattr(import_module(f"PIL.{name}ImagePlugin"), f"{name}ImageFile")
    return reader(io.BytesIO(data))


def _decode_other(data: bytes, file_format: Format, long_side_px: int, bit_depth: int, *, vet: bool) -> Still:
    picture = open_with_pillow(data, file_format)
    width, height = picture.size
    check_size(picture.size, MAX_PIXELS)
    if file_format is Format.JPEG:
        image, bit_depth = _small_jpeg(picture, data, long_side_px, vet=vet), 0
    else:
        if file_format is Format.TIFF:
            if picture.mode in ("F", "I"):
                raise UnreadablePhoto(
                    "The TIFF file holds measurements, not a picture. Export it with 8 or 16 bits a channel."
                )
            _ready_tiff(picture, len(data))
        if vet:
            _vet(data, file_format)
        loaded, bit_depth = load_in_8_bits(picture, data, file_format, bit_depth)  # a TIFF comes upright
        image = _small_bgr(loaded, long_side_px)
    if picture.mode != "CMYK":
        code_points = primary_item(data).code_points() if file_format is Format.AVIF else None  # Pillow omits them
        image = _to_srgb(picture.info.get("icc_profile"), code_points)(image)
    return _upright(Still(image, (width, height), bit_depth), picture)


def upright_as(values: Image, picture: Pillow.Image) -> Image:
    """An array on the picture's grid, turned as the picture's metadata says."""
    return _upright(Still(values, picture.size), picture).image


def _upright(still: Still, picture: Pillow.Image) -> Still:
    """The still, turned as the picture's metadata says."""
    image, (width, height), bit_depth = still
    swapped, flip = _UPRIGHT.get(_orientation(picture), (False, None))
    if swapped:
        image, width, height = cv2.transpose(image), height, width
    return Still(image if flip is None else cv2.flip(image, flip), (width, height), bit_depth)


def _small_jpeg(picture: ImageFile.ImageFile, data: bytes, long_side_px: int, *, vet: bool) -> Image:
    """A JPEG as a BGR array, no longer than the given side. `picture` is its header."""
    factor = max(1, int(max(picture.size) / (long_side_px * _NEAR_ENOUGH)))
    least_size = (max(1, picture.width // factor), max(1, picture.height // factor))
    picture.draft(None, least_size)  # which sets its size to the one that can be decoded
    image = decode_sound_jpeg(data, picture.size, refuse_damage=vet)
    if image is not None and picture.mode != "CMYK" and size_of(image) == picture.size:
        return shrunk(image, long_side_px)
    picture = open_with_pillow(with_end_marker(data), Format.JPEG)
    picture.draft(None, least_size)
    return _small_bgr(picture, long_side_px)


def _vet(data: bytes, file_format: Format) -> None:
    """Refuses a file with several pages or frames, of which only the first would be compared, and a damaged PNG."""
    picture = open_with_pillow(data, file_format)
    if _has_more_pages(picture) if file_format is Format.TIFF else getattr(picture, "is_animated", False):
        raise several_pictures(file_format)
    if file_format is Format.PNG:
        with suppress(OSError):  # it lacks its end, and decoding will tell whether any pixels are missing
            picture.verify()


def _has_more_pages(tiff: ImageFile.ImageFile) -> bool:
    """Whether a TIFF has a second page. Its previews and masks are none."""
    for number in range(1, _MAX_TIFF_PREVIEWS):
        try:
            tiff.seek(number)
        except EOFError:
            return False
        if not tiff.getexif().get(ExifTags.Base.NewSubfileType, 0) & _TIFF_PREVIEW_OR_MASK:
            return True
    return True


def _ready_tiff(picture: ImageFile.ImageFile, file_bytes: int) -> None:
    tags, base = picture.getexif(), ExifTags.Base
    starts = tags.get(base.StripOffsets, tags.get(base.TileOffsets, 0))
    lengths = tags.get(base.StripByteCounts, tags.get(base.TileByteCounts, 0))
    if np.add(starts, lengths).max() > file_bytes:
        raise cut_off(Format.TIFF)
    # Given its memory, the reader skips Pillow's own size limit, which is lower than ours and process-wide.
    picture.im = Pillow.new(picture.mode, (tags[base.ImageWidth], tags[base.ImageLength]), None).im


def _small_bgr(picture: Pillow.Image, long_side_px: int) -> Image:
    """The picture as a BGR array, no longer than the given side."""
    scale = min(1.0, long_side_px / max(picture.size))
    size = (max(1, round(picture.width * scale)), max(1, round(picture.height * scale)))
    icc = picture.info.get("icc_profile")
    if picture.has_transparency_data:
        picture = picture if picture.mode == "RGBA" else picture.convert("RGBA")
    elif picture.mode not in ("RGB", "L", "CMYK"):
        picture = picture.convert("L" if picture.mode == "1" else "RGB")
    if scale <= 0.5:  # before the pixels are copied out of Pillow
        picture = picture.reduce(int(1 / scale))
    if picture.mode == "CMYK":
        picture = colour.inks_to_srgb(picture, icc or b"")
    return resized(_bgr(picture), size)


def _bgr(picture: Pillow.Image) -> Image:
    """The picture as a BGR array.

    It is copied strip by strip, since Pillow makes two more copies of what it hands over.
    """
    order = {"L": cv2.COLOR_GRAY2BGR, "RGB": cv2.COLOR_RGB2BGR, "RGBA": cv2.COLOR_RGBA2BGRA}[picture.mode]
    image, rows = np.empty((picture.height, picture.width, 3), np.uint8), max(1, _STRIP_PIXELS // picture.width)
    for top in range(0, picture.height, rows):
        strip = picture.crop((0, top, picture.width, min(top + rows, picture.height)))
        image[top : top + rows] = opaque_bgr(cv2.cvtColor(np.asarray(strip), order))
    return image


def _orientation(picture: Pillow.Image) -> int:
    try:
        return int(picture.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # broken metadata leaves the pixels usable
        return 1


def _to_srgb(icc: bytes | None, code_points: CodePoints | None) -> colour.ToSrgb:
    if icc:
        return colour.from_profile(icc)
    if code_points:
        return colour.from_code_points(code_points.primaries, code_points.transfer)
    return colour.unchanged
