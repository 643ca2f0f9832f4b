"""What the phone works out by itself: labels, the way to line up, and blur and darkness."""

import base64
from pathlib import Path

import cv2
import numpy as np
import pytest
import zxingcpp

import relook
from relook.photos import encode_jpeg
from tests.support.phone import held_up, qr_cells
from tests.support.scenes import LEFT, picture

WEB = Path(relook.__file__).parent / "web"
ORIGIN = "http://localhost"  # every request is answered from disk, and none leaves the browser
LABEL = "relook:3f9a0c61b27d4e85"
LOAD = """async () => {
  const names = ["grey", "clarity", "lineup", "advice", "barcodes"];
  Object.assign(window, ...(await Promise.all(names.map((name) => import(`/static/phone/${name}.js`)))));
  window.grey = async (jpeg, sidePx = MEASURED_PX) => greyOf(await imageOf(`data:image/jpeg;base64,${jpeg}`), sidePx);
  await loadReader();
}"""


def from_disk(route):
    if name := route.request.url.removeprefix(f"{ORIGIN}/"):
        route.fulfill(path=WEB / name)
    else:
        route.fulfill(content_type="text/html", body="")


@pytest.fixture(scope="module")
def run(browser):
    page = browser.new_page()
    page.route("**/*", from_disk)
    page.goto(ORIGIN)
    page.evaluate(LOAD)
    return lambda script, *jpegs: page.evaluate(
        f"async ([a, b]) => {script}",
        [base64.b64encode(each).decode() if isinstance(each, bytes) else each for each in jpegs],
    )


def read(run, jpeg, symbology="QRCode"):
    return run("(await codesIn(await imageOf(`data:image/jpeg;base64,${a}`), 800, [b]))[0] ?? null", jpeg, symbology)


@pytest.mark.parametrize("symbology", ["Code128", "Code39", "DataMatrix"])
def test_a_plants_own_barcode_is_read_only_when_asked_for(run, symbology):
    code = zxingcpp.create_barcode("PUMP-7", getattr(zxingcpp.BarcodeFormat, symbology))
    cells = np.pad(zxingcpp.write_barcode_to_image(code), 4, constant_values=255)
    photo = held_up(cells, side_px=450, turn_degrees=4, slant=0.02)
    assert (read(run, photo, symbology), read(run, photo)) == ("PUMP-7", None)


def test_a_scratch_is_corrected_and_a_ruined_code_is_never_misread(run):
    cells, random = qr_cells(LABEL, ec_level="Q"), np.random.default_rng(0)
    cells[17:19, 6:30] = 255
    assert read(run, held_up(cells)) == LABEL
    for _ in range(5):
        cells[13:-4, 13:-4] = random.choice([0, 255], cells[13:-4, 13:-4].shape)
        assert read(run, held_up(cells)) is None


@pytest.mark.parametrize(
    ("side_px", "turn", "slant"), [(130, 0, 0), (200, 45, 0.04), (300, 100, 0.1), (420, 190, 0.06)]
)
def test_a_label_is_found_however_it_is_held(run, side_px, turn, slant):
    assert read(run, held_up(qr_cells(LABEL, ec_level="Q"), side_px, turn, slant)) == LABEL


def test_a_picture_with_no_label_gives_none(run):
    assert read(run, encode_jpeg(picture(0))) is None


def moved(image, right=0.0, down=0.0, zoom=1.0, clockwise=0.0):
    """The picture's content, not the camera."""
    height, width = image.shape[:2]
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), -clockwise, zoom)
    matrix[:, 2] += right * width, down * width
    return cv2.warpAffine(image, matrix, (width, height), borderMode=cv2.BORDER_REFLECT)


@pytest.mark.parametrize(
    ("photo", "hint"),
    [
        (picture(1), "aligned"),
        (picture(1, LEFT) // 2, "aligned"),
        (picture(1, aside=0.11), "left"),
        (moved(picture(1), right=0.3), "right"),
        (moved(picture(1), down=0.12), "down"),
        (moved(picture(1), down=-0.12), "up"),
        (moved(picture(1), zoom=1.4), "back"),
        (moved(picture(1), zoom=0.7), "closer"),
        (moved(picture(1), clockwise=12), "clockwise"),
        (moved(picture(1), clockwise=-12), "anticlockwise"),
        (picture(1, place=2), "lost"),
        (np.full((420, 560), 180, np.uint8), "lost"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_hint_names_the_move_that_lines_up(run, photo, hint):
    assert run("moveFor(lineUp(await grey(a), await grey(b)))", encode_jpeg(picture(0)), encode_jpeg(photo)) == hint


def plain_panel():
    return cv2.circle(np.full((3000, 4000), 235, np.uint8), (1200, 900), 40, 60, -1)


@pytest.mark.parametrize(
    ("photo", "fault"),
    [
        (picture(1), None),
        (plain_panel(), None),
        (picture(1) // 6, "dark"),
        (cv2.GaussianBlur(picture(1), (0, 0), 4), "blurred"),
        (cv2.blur(picture(1), (21, 1)), "blurred"),
    ],
    ids=["sharp", "plain", "dark", "out of focus", "shaken"],
)
def test_blur_and_darkness_are_told_from_a_plain_surface(run, photo, fault):
    assert (
        run("faultOf(clarityOf(await grey(a)), clarityOf(await grey(b)))", encode_jpeg(photo), encode_jpeg(picture(0)))
        == fault
    )
