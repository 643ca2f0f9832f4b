import io
import json
import pickle
from dataclasses import asdict, replace

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

import relook
from relook.photos import open_photo
from tests.support.scenes import LEFT, RIGHT, SIZE, picture, shot


@pytest.fixture(scope="module")
def result():
    return relook.compare(Image.open(io.BytesIO(shot(1))), io.BytesIO(shot(2, LEFT)))


def test_the_mask_covers_the_change_and_nothing_else(result):
    mask = result.mask()
    assert (mask.shape, mask.dtype) == (SIZE[::-1], bool)
    at = {spot: mask[round(spot[1] * SIZE[1]), round(spot[0] * SIZE[0])] for spot in (LEFT, RIGHT)}
    assert at == {LEFT: True, RIGHT: False}
    assert mask.mean() < 0.1
    doubted = replace(result, regions=tuple(replace(each, doubtful=True) for each in result.regions))
    assert (doubted.mask() == mask).all()
    assert not doubted.mask(doubtful=False).any()


def test_a_result_is_a_comparison_that_travels_and_draws_itself(result):
    assert isinstance(result, relook.Comparison)
    assert result.to_dict() == json.loads(json.dumps(asdict(result)))
    assert type(result.to_dict()["verdict"]) is str
    copy = pickle.loads(pickle.dumps(result))
    assert copy == result
    assert (copy.draw() == result.draw()).all()
    shown = cv2.imdecode(np.frombuffer(result._repr_png_(), np.uint8), cv2.IMREAD_COLOR)
    assert shown.shape[1] > 2 * SIZE[0]


def turned(image):
    exif, file = Image.Exif(), io.BytesIO()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(image[..., ::-1])).save(file, "PNG", exif=exif)
    return Image.open(file)


def just_written(image):
    file = io.BytesIO()
    file.write(cv2.imencode(".png", image)[1])
    return file


FORMS = {
    "pillow": lambda image: Image.fromarray(image[..., ::-1]),
    "pillow with alpha": lambda image: Image.fromarray(image[..., ::-1]).convert("RGBA"),
    "pillow on its side": turned,
    "open file": just_written,
    "floats to 1": lambda image: image / 255,
    "floats to 255": lambda image: image.astype(np.float32),
    "half floats by columns": lambda image: np.asfortranarray(image / 255, np.float16),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_an_image_gives_the_same_pixels(form):
    image = picture(1)
    assert (open_photo(FORMS[form](image)).working == image).all()


@pytest.mark.parametrize("as_levels", [np.uint8, lambda grey: grey.astype(np.uint16) << 8, np.float32])
def test_a_grey_pillow_image_of_any_depth_is_read(as_levels):
    grey = picture(1)[..., 1]
    assert (open_photo(Image.fromarray(as_levels(grey))).working[..., 0] == grey).all()


def closed():
    with io.BytesIO(shot(1)) as file:
        return file


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: np.full((80, 80), np.nan), "from nan to nan"),
        (lambda: picture(1) / 64 - 2, "from 0 to 1, or from 0 to 255"),
        (lambda: picture(1) * 256.0, "from 0 to 1, or from 0 to 255"),
        (lambda: io.StringIO("text"), "open as text"),
        (closed, "closed file"),
        (lambda: Image.open(io.BytesIO(shot(1)[:9000])), "truncated"),
    ],
)
def test_an_image_that_cannot_be_read_says_why(make, cause):
    with pytest.raises(relook.UnreadablePhoto, match=cause):
        open_photo(make())
