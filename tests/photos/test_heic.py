"""pillow-heif writes the files, and its libheif is the reference for reading them."""

import contextlib
import io
import struct
import subprocess
import sys

import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import Image

from relook import UnreadablePhoto
from relook.photos import WORKING_PX, open_photo
from relook.photos.colour import from_code_points, opaque_bgr
from relook.photos.heic import decode_heic
from relook.photos.heif import primary_item
from relook.photos.hevc_header import read_sequence_header
from relook.photos.taken import taken
from relook.vision.arrays import shrunk

LAYOUTS = pytest.mark.parametrize("tile_size", [0, 64], ids=["whole", "tiled"])


def written(mode="RGB", size=(160, 96), **options):
    patches = np.random.default_rng(0).integers(0, 256, (3, 4, len(mode.partition(";")[0])), np.uint8)
    pixels = cv2.resize(patches, size)
    if mode.endswith(";16"):
        pixels = pixels.astype(np.uint16) * 257
    file = io.BytesIO()
    pillow_heif.from_bytes(mode, size, pixels.tobytes()).save(file, enc_params={"preset": "ultrafast"}, **options)
    return file.getvalue()


def patched(data, after, offset, new):
    start = data.index(after) + len(after) + offset
    return data[:start] + new + data[start + len(new) :]


def assert_as_libheif(data, long_side_px=WORKING_PX):
    reference = pillow_heif.open_heif(io.BytesIO(data), bgr_mode=True)
    pixels = np.asarray(reference)
    expected = shrunk(opaque_bgr(pixels if pixels.dtype == np.uint8 else np.uint8(pixels >> 8)), long_side_px)
    image, size = decode_heic(primary_item(data), long_side_px)
    assert (size, image.shape, image.dtype) == (reference.size, expected.shape, np.uint8)
    assert cv2.absdiff(image, expected).mean() < 2


def test_camera_files_match_libheif(photos):
    paths = [path for path in (photos / "formats").rglob("*") if path.suffix in (".heic", ".heif", ".hif")]
    assert paths
    for path in paths:
        data = path.read_bytes()
        assert_as_libheif(data)
        item, info = primary_item(data), pillow_heif.open_heif(path).info
        assert item.icc() == info.get("icc_profile"), path.name
        assert (info["exif"] or b"").endswith(item.exif()), path.name
        assert bool(item.exif()) == bool(info["exif"]), path.name


@pytest.mark.parametrize("mode", ["RGB", "RGB;16"])
@pytest.mark.parametrize("full_range", [0, 1])
@pytest.mark.parametrize("matrix", [1, 6, 9])
def test_each_matrix_range_and_depth(matrix, full_range, mode):
    assert_as_libheif(written(mode, matrix_coefficients=matrix, full_range_flag=full_range))


@pytest.mark.parametrize(("chroma", "matrix"), [(422, 6), (444, 6), (444, 0)])
def test_finer_chroma(chroma, matrix):
    assert_as_libheif(written(chroma=chroma, matrix_coefficients=matrix))


@pytest.mark.parametrize("full_range", [0, 1])
@pytest.mark.parametrize("mode", ["L", "L;16", "LA", "RGBA", "RGBA;16"])
def test_monochrome_and_alpha(mode, full_range):
    assert_as_libheif(written(mode, full_range_flag=full_range))


@pytest.mark.parametrize("size", [(1, 1), (9, 7), (65, 63)])
def test_odd_sizes(size):
    assert_as_libheif(written(size=size))


@LAYOUTS
@pytest.mark.parametrize("orientation", range(1, 9))
def test_each_orientation(orientation, tile_size):
    exif = Image.Exif()
    exif[0x0112] = orientation
    data = written("RGBA" if orientation == 6 else "RGB", (159, 95), exif=exif.tobytes(), tile_size=tile_size)
    assert open_photo(data).size == ((95, 159) if orientation > 4 else (159, 95))
    assert_as_libheif(data)
    assert_as_libheif(data, long_side_px=50)


def test_a_crop_away_from_the_middle():
    aperture = struct.pack(">4IiIiI", 100, 1, 40, 1, -20, 1, 20, 2)
    assert_as_libheif(patched(written(size=(159, 95)), b"clap", 0, aperture))


def test_the_container_overrules_the_stream_on_colour():
    assert_as_libheif(patched(written(matrix_coefficients=6, full_range_flag=1), b"nclx", 4, b"\0\1\0"))


def test_a_stream_that_names_no_colour_space_is_given_one():
    data = written()
    start = data.index(b"\x42\x01", data.index(b"hvcC"))
    header = read_sequence_header(data[start : start + int.from_bytes(data[start - 2 : start])])
    bits = header.before[: header.before.rindex("1")] + "001"  # no usability information, no extension, the end
    bits += "0" * (-len(bits) % 8)
    bare = read_sequence_header(int(bits, 2).to_bytes(len(bits) // 8).replace(b"\0\0", b"\0\0\3"))
    named = read_sequence_header(bare.with_colour(9, full_range=True))
    assert (bare.matrix, bare.full_range) == (2, False)
    assert (named.matrix, named.full_range, named.coded_size) == (9, True, header.coded_size)


@LAYOUTS
@pytest.mark.parametrize(("primaries", "transfer"), [(12, 13), (9, 16), (9, 18)])
def test_wide_and_hdr_colour_is_mapped_once(primaries, transfer, tile_size):
    data = written(color_primaries=primaries, transfer_characteristics=transfer, tile_size=tile_size)
    assert_as_libheif(data)
    unmapped, _ = decode_heic(primary_item(data), WORKING_PX)
    assert np.array_equal(open_photo(data).working, from_code_points(primaries, transfer)(unmapped))


def test_an_avif_files_code_points_are_read(photos):
    data = (photos / "formats/libavif/seine_hdr_rec2020.avif").read_bytes()
    assert primary_item(data).code_points()[:2] == (9, 16)


def test_the_capture_time_is_read():
    exif = Image.Exif()
    exif.get_ifd(0x8769)[0x9003] = "2024:05:01 12:00:00"
    assert taken(written(exif=exif.tobytes(), tile_size=64)).at.isoformat() == "2024-05-01T12:00:00+00:00"
    assert taken(written()) is None


@pytest.mark.parametrize(
    ("tile_size", "after", "offset", "new", "cause"),
    [
        (0, b"ispe", 4, struct.pack(">II", 20_000, 20_000), "20000 by 20000"),
        (0, b"ispe", 4, struct.pack(">II", 2, 2000), "damaged or cut off"),
        (0, b"pitm", 4, b"\xff\xff", "damaged or cut off"),
        (0, b"hvcC", 22, b"\0", "damaged or cut off"),
        (0, b"mdat", 0, b"\xff" * 4, "damaged or cut off"),
        (0, b"mdat", 20, b"\0\0\1", "damaged or cut off"),
        (0, b"infe", 8, b"iovl", "does not read"),
        (0, b"nclx", 4, b"\0\x08", "does not read"),
        (64, b"idat", 2, b"\xff\xff", "damaged or cut off"),
        (64, b"idat", 4, b"\xff" * 4, "65535 by 65535"),
        (64, b"dimg", 4, b"\xff\xff", "damaged or cut off"),
    ],
    ids=lambda value: value.decode() if isinstance(value, bytes) and value.isalpha() else "",
)
def test_a_bad_file_is_refused_quietly(tile_size, after, offset, new, cause, capfd):
    data = patched(written(tile_size=tile_size), after, offset, new)
    with pytest.raises(UnreadablePhoto, match=cause):
        open_photo(data)
    assert capfd.readouterr().err == ""


def test_a_stream_larger_than_its_container_says_never_reaches_the_decoder(monkeypatch):
    data = patched(written(size=(320, 320)), b"ispe", 4, struct.pack(">II", 64, 64))
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: pytest.fail("It was opened."))
    with pytest.raises(UnreadablePhoto, match="damaged"):
        open_photo(data)


def test_a_wrong_byte_gives_a_picture_or_a_refusal_quietly(capfd):
    data = written(size=(128, 64), tile_size=64)
    for position in range(0, len(data), 7):
        with contextlib.suppress(UnreadablePhoto):
            assert open_photo(data[:position] + b"\xff" + data[position + 1 :]).working.dtype == np.uint8
    assert capfd.readouterr().err == ""


def test_reading_needs_no_pillow_heif(tmp_path):
    (tmp_path / "a.heic").write_bytes(written())
    Image.new("RGB", (8, 8)).save(tmp_path / "a.avif")
    script = (
        "import sys; sys.modules['pillow_heif'] = None; import relook.photos.taken;"
        "print([relook.photos.open_photo(name).size for name in ('a.heic', 'a.avif')])"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("[(160, 96), (8, 8)]\n", "")
