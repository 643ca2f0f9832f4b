import io
import json
import struct
import subprocess
import sys
import zlib
from itertools import product

import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageCms

from relook import UnreadablePhoto
from relook.photos import WORKING_PX, Photo, encode_jpeg, open_photo, open_shots
from relook.photos.colour import from_code_points
from relook.platform.limits import MAX_BYTES
from tests.support.scenes import picture as wall

FORMATS = ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF", "BMP", "PPM"]
STORED_AS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def quarters(size=(200, 120)):
    colours = np.uint8([[(200, 40, 40), (40, 200, 40)], [(40, 40, 200), (220, 220, 220)]])
    return Image.fromarray(colours).resize(size, Image.Resampling.NEAREST)


def saved(picture, name, **options):
    file = io.BytesIO()
    if name == "HEIF":
        pillow_heif.from_pillow(picture).save(file, **options)
    else:
        picture.save(file, name, **options)
    return file.getvalue()


def gap(working, picture):
    expected = np.asarray(picture.convert("RGB").resize(working.shape[1::-1]))[..., ::-1]
    return np.abs(working.astype(int) - expected).mean()


def test_every_listed_file_decodes_to_its_upright_size(photos):
    for entry in json.loads((photos / "formats.json").read_text()):
        photo = open_photo(photos / entry["photo"])
        height, width, _ = photo.working.shape
        assert list(photo.size) == entry["size"], entry["photo"]
        assert width / height == pytest.approx(photo.size[0] / photo.size[1], rel=0.01), entry["photo"]
        assert max(width, height) <= WORKING_PX


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_keeps_its_colours(name):
    assert gap(open_photo(saved(quarters((202, 120)), name)).working, quarters()) < 5


@pytest.mark.parametrize("orientation", STORED_AS)
@pytest.mark.parametrize("name", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"])
def test_orientation_is_applied_once(name, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    photo = open_photo(saved(quarters().transpose(STORED_AS[orientation]), name, exif=exif))
    assert photo.size == (200, 120)
    assert gap(photo.working, quarters()) < 5


def test_display_p3_comes_out_as_a_colour_engine_gives_it(photos):
    with Image.open(photos / "formats/libultrahdr/apple_gainmap_new.jpg") as original:
        icc = original.info["icc_profile"]
    picture = Image.fromarray(np.random.default_rng(0).integers(0, 256, (70, 90, 3), np.uint8))
    expected = ImageCms.profileToProfile(picture, io.BytesIO(icc), ImageCms.createProfile("sRGB"))
    assert gap(open_photo(saved(picture, "PNG", icc_profile=icc)).working, expected) < 0.5
    assert gap(open_photo(saved(picture, "PNG")).working, expected) > 5


@pytest.mark.parametrize(("transfer", "paper_white"), [(16, 148), (18, 191)])
def test_hdr_keeps_room_above_paper_white(transfer, paper_white):
    black, paper, sun = from_code_points(9, transfer)(np.uint8([[(0,) * 3, (paper_white,) * 3, (255,) * 3]]))[0, :, 1]
    assert black == 0
    assert 215 < paper < 235 < sun


def test_a_broken_profile_is_ignored():
    assert gap(open_photo(saved(quarters(), "PNG", icc_profile=b"nonsense")).working, quarters()) == 0


@pytest.mark.parametrize(
    ("mode", "name"), [("CMYK", "JPEG"), ("P", "PNG"), ("L", "JPEG"), ("1", "TIFF"), ("LA", "PNG")]
)
def test_other_modes_look_as_they_do_in_a_viewer(mode, name):
    picture = quarters().convert(mode)
    assert gap(open_photo(saved(picture, name)).working, picture) < 3


@pytest.mark.parametrize("name", ["PNG", "TIFF"])
def test_sixteen_bit_grey_is_scaled_not_clipped(name):
    assert (open_photo(saved(Image.fromarray(np.full((8, 8), 100 * 257, np.uint16)), name)).working == 100).all()


@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
@pytest.mark.parametrize(
    ("suffix", "channels"), [(".tif", 0), (".png", 0), (".pgm", 0), *product((".tif", ".png", ".ppm"), [slice(3)])]
)
def test_any_depth_in_a_16_bit_file_is_read_as_its_8_bit_twin(suffix, channels, bits):
    twin = np.asarray(quarters())[..., channels]
    data = cv2.imencode(suffix, twin.astype(np.uint16) << (bits - 8))[1].tobytes()
    assert np.array_equal(open_photo(data).working, open_photo(twin).working)


def test_a_pgm_that_names_its_white_is_taken_at_its_word():
    dim = b"P5\n# a camera\n8 8\n4095\n" + np.full((8, 8), 160, ">u2").tobytes()
    assert (open_photo(dim).working == 10).all()


def test_a_stored_16_bit_photo_can_be_read_again_at_another_depth():
    data = saved(Image.fromarray(np.full((8, 8), 800, np.uint16)), "TIFF")
    restored = Photo.restore(open_photo(data).to_bytes(), lambda: data)
    assert [restored.at_bit_depth(bits).working.max() for bits in (0, 8, 10, 12)] == [200, 255, 200, 50]


@pytest.mark.parametrize("name", ["TIFF", "PNG", "WEBP", "AVIF"])
def test_a_file_with_a_second_page_or_frame_is_refused_unless_it_was_accepted_earlier(name):
    data = saved(quarters(), name, save_all=True, append_images=[quarters().rotate(180)])
    with pytest.raises(UnreadablePhoto, match="several pages or frames"):
        open_photo(data)
    assert gap(open_shots(data, vet=False)[0].working, quarters()) < 5


def test_a_tiffs_preview_is_no_second_page():
    preview = quarters((50, 30))
    preview.encoderinfo = {"tiffinfo": {254: 1}}
    assert open_photo(saved(quarters(), "TIFF", save_all=True, append_images=[preview])).size == (200, 120)


@pytest.mark.parametrize("name", ["JPEG", "PNG"])
@pytest.mark.parametrize("damage", ["zeroed", "dropped", "repeated"])
def test_a_file_that_is_damaged_in_the_middle_is_refused(name, damage):
    data = saved(Image.fromarray(wall(1)), name)
    start, end = len(data) // 2, len(data) // 2 + 1000
    middle = {"zeroed": bytes(1000), "dropped": b"", "repeated": data[start:end] * 2}[damage]
    with pytest.raises(UnreadablePhoto, match="damaged"):
        open_photo(data[:start] + middle + data[end:])


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
def test_a_jpeg_is_read_if_every_pixel_is_there_however_it_ends(mode, progressive):
    data = saved(Image.fromarray(wall(1)).convert(mode), "JPEG", progressive=progressive)
    whole = open_photo(data).working
    for ending in (b"", b"\xff", bytes(500) + b"\xff\xd9", b"\xff\xd9 a trailer"):
        assert np.array_equal(open_photo(data[:-2] + ending).working, whole)
    with pytest.raises(UnreadablePhoto, match="cut off"):
        open_photo(data[:-200])


def test_what_is_transparent_shows_as_white():
    clear = np.zeros((8, 8, 4), np.uint8)
    assert (open_photo(clear).working == 255).all()
    assert (open_photo(saved(Image.fromarray(clear), "PNG")).working == 255).all()


@pytest.mark.parametrize("shape", [(30, 40), (30, 40, 1), (30, 40, 3)])
def test_an_array_is_copied(shape):
    array = np.full(shape, 9, np.uint8)
    photo = open_photo(array)
    array[:] = 0
    assert photo.size == (40, 30)
    assert np.array_equal(photo.working, np.full((30, 40, 3), 9))


def test_a_restored_photo_reads_its_original_only_for_detail():
    data, reads = saved(quarters((4032, 3024)), "JPEG"), []
    photo = open_photo(data)
    restored = Photo.restore(photo.to_bytes(), lambda: reads.append(1) or data)
    assert restored.working.shape == (756, 1008, 3)
    assert np.array_equal(restored.working, photo.working)
    assert (restored.size, restored.file_format, reads) == ((4032, 3024), "JPEG", [])
    assert [restored.detail(side).shape[1] for side in (500, 2048, 9000)] == [500, 2016, 4032]
    with pytest.raises(UnreadablePhoto, match="damaged"):
        Photo.restore(photo.to_bytes()[:-1], lambda: data)


def test_an_encoded_jpeg_has_no_metadata():
    with Image.open(io.BytesIO(encode_jpeg(np.zeros((8, 8, 3), np.uint8)))) as picture:
        assert [marker for marker, _ in picture.applist] == ["APP0"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (b"", "empty"),
        (b"BMW service book, page one", "not a picture"),
        (b"a shopping list", "not a picture"),
        (b"#EXTM3U\n#EXTINF:1,\nclip.mp4\n", "not a picture"),
        ("no/such/photo.jpg", "No such file"),
        (".", "directory"),
        (None, "not NoneType"),
        (np.zeros((8, 8, 3), np.int64), "int64"),
        (np.zeros((3, 8, 8), np.uint8), "shape"),
        (np.zeros((0, 8, 3), np.uint8), "empty"),
        (saved(Image.new("F", (8, 8)), "TIFF"), "measurements"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_names_its_cause(source, cause):
    with pytest.raises(UnreadablePhoto, match=cause):
        open_photo(source)


@pytest.mark.parametrize("name", FORMATS)
def test_a_file_cut_off_anywhere_is_refused_quietly(name, capfd):
    noise = np.random.default_rng(0).integers(0, 256, (96, 96, 3), np.uint8)
    data = saved(Image.fromarray(noise), name)
    for length in (20, 100, len(data) // 2, len(data) * 9 // 10):
        with pytest.raises(UnreadablePhoto, match="cut off"):
            open_photo(data[:length])
    assert capfd.readouterr().err == ""


def test_odd_metadata_gives_no_warning(tmp_path):
    path = tmp_path / "odd.jpg"
    path.write_bytes(saved(quarters(), "JPEG", exif=b"Exif\0\0II*\0\x08\0\0\0\x09\0cut"))
    script = "import sys; from relook.photos import open_photo; print(open_photo(sys.argv[1]).size)"
    done = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("(200, 120)\n", "")


def test_too_many_pixels_are_refused_from_the_header():
    png = bytearray(cv2.imencode(".png", np.zeros((8, 8), np.uint8))[1])
    png[16:24] = struct.pack(">II", 20_000, 20_000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    with pytest.raises(UnreadablePhoto, match="20000 by 20000"):
        open_photo(bytes(png))


def test_a_tiff_past_pillows_own_limit_is_read(monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    assert open_photo(saved(quarters(), "TIFF", compression="tiff_lzw")).size == (200, 120)


def test_too_many_bytes_are_refused(tmp_path):
    with (tmp_path / "huge.jpg").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(UnreadablePhoto, match="100 MB"):
        open_photo(tmp_path / "huge.jpg")
