"""Reading the temperatures in radiometric files, and taking no other file for one."""

import json

import cv2
import numpy as np
import pytest

from relook.photos import Photo, open_photo, open_shots
from relook.platform.errors import UnreadablePhoto
from tests.support.thermal import board, tiff

CELSIUS = board()
KELVIN = CELSIUS + 273.15
MAKE, XMP, ORIENTATION = 271, 700, 274


def steps(step_k):
    return (KELVIN / step_k).round().astype(np.uint16)


def grainy(level, grain):
    return level + 20 * (CELSIUS - 22) * grain / 10 + np.random.default_rng(0).normal(0, grain, CELSIUS.shape)


@pytest.fixture
def flir(photos):
    return (photos / "thermal/flir-infracam-wires-a.jpg").read_bytes()


def test_each_real_flir_file_gives_its_temperatures_upright(photos):
    for name, truth in json.loads((photos / "thermal/truth.json").read_text()).items():
        photo = open_photo(photos / "thermal" / name)
        assert (photo.celsius.min(), photo.celsius.max()) == pytest.approx((truth["min_c"], truth["max_c"]), abs=0.05)
        assert photo.celsius.shape[1] / photo.celsius.shape[0] == pytest.approx(photo.size[0] / photo.size[1])


@pytest.mark.parametrize(
    ("values", "tags", "step_k"),
    [
        (CELSIUS, {}, 0),
        (KELVIN, {}, 0),
        (steps(0.01), {}, 0.01),
        (steps(0.04), {MAKE: "FLIR"}, 0.04),
        (steps(0.4), {XMP: b'<rdf:Description FLIR:TlinearGain="0.4"/>'}, 0.4),
        (steps(0.04), {XMP: b"<FLIR:TlinearGain>0.04</FLIR:TlinearGain>", MAKE: "A drone maker"}, 0.04),
    ],
)
def test_a_tiff_is_read_in_the_unit_that_it_has(values, tags, step_k):
    assert open_photo(tiff(values, tiffinfo=tags)).celsius == pytest.approx(CELSIUS, abs=step_k / 2 + 0.001)


@pytest.mark.parametrize(
    ("values", "tags"),
    [
        (grainy(30000, 200), {}),  # the levels of 27 °C, with the grain of light
        (grainy(7400, 60), {}),
        (np.interp(CELSIUS, (16, 28), (0, 65535)), {}),
        (np.interp(CELSIUS, (16, 28), (0, 4095)), {}),
        (steps(0.01) // 16 * 16, {}),
        (steps(0.01) // 257 * 257, {}),
        (steps(0.01), {MAKE: "Basler"}),
        (cv2.resize(steps(0.01), (1600, 1200)), {}),
        (steps(0.04), {XMP: b'FLIR:TlinearGain="0.00"'}),  # raw counts
    ],
)
def test_an_ordinary_16_bit_picture_holds_no_temperatures(values, tags):
    assert open_photo(tiff(values.astype(np.uint16), tiffinfo=tags)).celsius is None


@pytest.mark.parametrize(
    "values", [(CELSIUS - 15) / 14, CELSIUS.round(), grainy(90, 2), np.interp(CELSIUS, (16, 28), (0, 255))]
)
def test_an_ordinary_float_picture_holds_none_either(values):
    with pytest.raises(UnreadablePhoto, match="measurements"):
        open_photo(tiff(values.astype(np.float32)))


def test_a_pixel_without_a_reading_is_unknown_and_a_turned_file_comes_upright():
    values = CELSIUS.copy()
    values[:10], values[10:20] = -9999, np.nan
    celsius = open_photo(tiff(values, tiffinfo={ORIENTATION: 3})).celsius
    assert np.isnan(celsius[-20:]).all()
    assert np.array_equal(celsius[:-20], CELSIUS[20:][::-1, ::-1])


def test_a_stored_working_copy_keeps_its_temperatures():
    photo = open_photo(tiff(CELSIUS))
    restored = Photo.restore(photo.to_bytes(), bytes)
    assert np.array_equal(restored.celsius, CELSIUS)
    assert np.array_equal(restored.detail(4096), photo.working)


@pytest.mark.parametrize(
    ("mark", "offset", "junk"),
    [(b"FFF\0", 0, b"junk"), (b"FFF\0", 28, b"\xff" * 4), (b"FLIR\0\x01", 7, b"\x09"), (b"IDAT", 200, bytes(40))],
)
def test_damaged_thermal_data_is_named(photos, mark, offset, junk):
    data = (photos / "thermal/flir-c2-breakers.jpg").read_bytes()
    at = data.index(mark) + offset
    damaged = data[:at] + junk + data[at + len(junk) :]
    with pytest.raises(UnreadablePhoto, match="thermal data in the file is damaged"):
        open_photo(damaged)
    assert open_shots(damaged, vet=False)[0].celsius is None  # accepted before temperatures were read


def test_a_cut_off_file_is_named(flir):
    for data in (flir[:20_000], flir[:-500], tiff(CELSIUS)[:5000]):
        with pytest.raises(UnreadablePhoto, match="cut off"):
            open_photo(data)
