"""Reads the temperatures in a radiometric file: a FLIR JPEG, or a TIFF with one temperature for each pixel."""

import io
import re
import struct
from typing import NamedTuple

import cv2
import numpy as np
from PIL import ExifTags, ImageFile

from relook.photos.formats import Format
from relook.photos.stills import Size, decode_still, load_tiff, open_with_pillow, upright_as
from relook.platform.errors import UnreadablePhoto
from relook.vision.arrays import Floats, Image, grey, resized, shrunk, size_of
from relook.vision.palettes import painted

ZERO_C_IN_K = 273.15
PAINTED_PX = 640  # a coarser sensor's picture is enlarged to this long side

_FLIR_MARK = b"FLIR\0"
_LARGEST_SENSOR_PIXELS = 1280 * 1024
_MAX_FLIR_RECORDS = 1000  # cameras write a few dozen
_READABLE_C = (-150, 3000)  # beyond this, a value marks a pixel with no reading, as -9999 does
_MIN_READ_SHARE = 0.25
# Kelvin in one step of a 16-bit file: MicaSense and FLIR's Lepton and Duo, then FLIR's Tau, Vue Pro R and Duo Pro R.
_STEPS_K = (0.01, 0.04)
_STATED_STEP = re.compile(rb"TlinearGain\W{1,4}(\d+(?:\.\d+)?)")
_THERMAL_BAND = re.compile(rb"\bLWIR\b")
_THERMAL_MAKER = re.compile(r"flir|dji|micasense|workswell|optris|infratec|infiray|hikmicro|seek|testo|fluke", re.I)
# A TIFF that does not say what it holds is read as temperatures only if they would be those of a real scene.
_USUAL_C = (-60, 150)  # the median pixel
_MAX_SPREAD_K = 120  # between the 1st and the 99th percentile
_MAX_GRAIN_K = 0.5  # a camera for light has a grain of 0.3% of its level or more, which would be 1 K


class Thermogram(NamedTuple):
    celsius: Floats  # upright and at the sensor's size; NaN where a pixel has no reading
    picture: Image  # the temperatures in a palette, with none of the camera's overlays
    size: Size  # of the file's own picture, upright


def read_thermogram(data: bytes, file_format: Format, long_side_px: int, *, vet: bool) -> Thermogram | None:
    """The file's temperatures, or None if it holds none.

    With `vet`, damaged thermal data is an error. Without, such a file counts as a picture, as when it was accepted.
    """
    is_flir = file_format is Format.JPEG and _FLIR_MARK in data
    if not (is_flir or file_format is Format.TIFF):
        return None
    try:
        header = open_with_pillow(data, file_format)
    except Exception:  # decoding it as a picture will name the fault
        return None
    if not is_flir:
        celsius = _tiff_celsius(header, data, vet=vet)
        return None if celsius is None else _thermogram(celsius, size_of(celsius), long_side_px)
    still = decode_still(data, file_format, PAINTED_PX, vet=vet)
    try:
        celsius = _flir_celsius(header)
    except (MemoryError, ImportError):
        raise
    except Exception as error:  # the parser has many ways to fail on bad bytes
        if not vet:
            return None
        raise UnreadablePhoto("The thermal data in the file is damaged. Copy it from the camera again.") from error
    if celsius is None:
        return None
    return _thermogram(_turned_like(upright_as(celsius, header), still.image), still.size, long_side_px)


def _thermogram(celsius: Floats, size: Size, long_side_px: int) -> Thermogram:
    celsius = np.ascontiguousarray(shrunk(celsius, long_side_px))
    scale = max(1.0, PAINTED_PX / max(celsius.shape))
    width, height = size_of(celsius)
    return Thermogram(celsius, painted(celsius, (round(width * scale), round(height * scale))), size)


def _flir_celsius(jpeg: ImageFile.ImageFile) -> Floats | None:
    """The temperatures under the camera's own settings, such as emissivity. None for its visible-light photos."""
    from flyr import FlyrThermogram, records, thermal  # type: ignore[import-untyped]

    chunks = [content for name, content in jpeg.applist if name == "APP1" and content.startswith(_FLIR_MARK)]  # type: ignore[attr-defined]
    if not chunks:
        return None
    if [chunk[6] for chunk in chunks] != list(range(chunks[0][7] + 1)):
        raise ValueError("a chunk is missing")
    content = b"".join(chunk[8:] for chunk in chunks)
    if not content.startswith((b"FFF\0", b"AFF\0")) or not 0 < int.from_bytes(content[28:32]) <= _MAX_FLIR_RECORDS:
        raise ValueError("the list of records is damaged")
    stream = io.BytesIO(content)
    found = records.parse_flir_records(stream)
    if (raw_record := found.get(records.RecordIndex.RAW_DATA.value)) is None:
        return None
    *_, start, length = raw_record
    _check_raw_record(content[start : start + length])
    raw = thermal.parse_raw_data(stream, raw_record)[2]
    settings = thermal.parse_camera_info(stream, found[records.RecordIndex.CAMERA_INFO.value])
    with np.errstate(all="ignore"):  # a pixel below the camera's range has no logarithm
        celsius = _readings(FlyrThermogram(raw, settings).celsius)
    if celsius is None:
        raise ValueError("too few pixels have a reading")
    return celsius


def _check_raw_record(record: bytes) -> None:
    """Raises if the sensor's picture is absurdly large, or is a PNG of another size or with a wrong checksum."""
    width, height = struct.unpack_from("<2x2H", record)
    if width * height > 4 * _LARGEST_SENSOR_PIXELS:  # some cameras double the sensor's sides
        raise ValueError("the sensor is too large")
    if record[32:].startswith(b"\x89PNG"):
        png = open_with_pillow(record[32:], Format.PNG)
        if png.size != (width, height):
            raise ValueError("the sizes disagree")
        png.verify()


def _turned_like(celsius: Floats, picture: Image) -> Floats:
    """The temperatures, turned as the picture is. A camera that is held upright turns only its picture."""
    (width, height), (columns, rows) = size_of(picture), size_of(celsius)
    if (width - height) * (columns - rows) >= 0:
        return celsius

    def likeness(turned: Floats) -> float:
        heat, shown = (resized(grey(each), (32, 32)) for each in (painted(turned, (32, 32)), picture))
        return float(cv2.matchTemplate(heat, shown, cv2.TM_CCOEFF_NORMED)[0, 0])

    return max((np.ascontiguousarray(np.rot90(celsius, turns)) for turns in (1, -1)), key=likeness)


def _tiff_celsius(tiff: ImageFile.ImageFile, data: bytes, *, vet: bool) -> Floats | None:
    """A TIFF's temperatures: in the unit that its XMP states, or else in the one that gives a real scene's."""
    if tiff.mode != "F" and not tiff.mode.startswith("I;16"):
        return None
    tags = tiff.getexif()
    xmp, maker = tiff.info.get("xmp", b""), str(tags.get(ExifTags.Base.Make, "")).strip("\0 ")
    xmp = xmp if isinstance(xmp, bytes) else str(xmp).encode()
    stated = _STATED_STEP.search(xmp)
    is_marked = bool(stated or _THERMAL_BAND.search(xmp))
    by_other_maker = bool(maker) and not _THERMAL_MAKER.search(maker)
    if not is_marked and (by_other_maker or tiff.width * tiff.height > _LARGEST_SENSOR_PIXELS):
        return None
    values = np.asarray(load_tiff(data, vet=vet), np.float32)
    if tiff.mode == "F":
        units = [(1.0, 0.0), (1.0, ZERO_C_IN_K)]
    elif stated:  # a step of 0 says that the values are the sensor's raw counts
        return _readings(values * float(stated[1]) - ZERO_C_IN_K)
    else:
        units = [(step, ZERO_C_IN_K) for step in _STEPS_K]
    for step, zero in units:
        celsius = _readings(values * step - zero)
        if celsius is None or not _USUAL_C[0] <= np.nanmedian(celsius) <= _USUAL_C[1]:
            continue
        if is_marked or not _looks_like_light(values, celsius, is_float=tiff.mode == "F"):
            return celsius
    return None


def _readings(celsius: Floats) -> Floats | None:
    """The temperatures with NaN where there is no reading. None if too few are left."""
    is_read = (celsius >= _READABLE_C[0]) & (celsius <= _READABLE_C[1])
    return np.where(is_read, celsius, np.nan).astype(np.float32) if is_read.mean() >= _MIN_READ_SHARE else None


def _looks_like_light(values: Floats, celsius: Floats, *, is_float: bool) -> bool:
    """Whether a TIFF's values are more like an ordinary picture's levels than like these temperatures."""
    is_read = np.isfinite(celsius)
    read = values[is_read]
    if is_float:
        has_a_pictures_levels = (read.min() > -0.5 and read.max() < 1.5) or not (read % 1).any()
    else:  # a dark part, or fewer bits that were shifted or stretched to 16
        has_a_pictures_levels = values[~is_read].any() or not all((read % factor).any() for factor in (16, 257))
    low, high = np.percentile(celsius[is_read], (1, 99))
    steps = np.abs(celsius - cv2.blur(np.nan_to_num(celsius), (3, 3)))[is_read]
    return bool(has_a_pictures_levels or high == low or high - low > _MAX_SPREAD_K or np.median(steps) > _MAX_GRAIN_K)
