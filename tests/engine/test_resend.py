from itertools import combinations

import cv2
import numpy as np
import pytest
from PIL import Image

from relook.engine.resend import fingerprint, judge_resend, shortlist
from relook.photos import encode_jpeg, open_photo
from relook.policy import Policy
from relook.policy.ledger import Ledger
from relook.samples import SAMPLES
from tests.support.scenes import picture, shot

SENT = open_photo(shot(1))


def resent(source, earlier=SENT):
    return judge_resend(open_photo(source), open_photo(earlier), Policy(), Ledger()) is not None


def drawn_on(image):
    image = cv2.circle(image.copy(), (280, 210), 90, (0, 0, 255), 5)
    return cv2.putText(image, "FIXED", (60, 360), cv2.FONT_HERSHEY_SIMPLEX, 2, (255, 255, 255), 4)


def moved(image, affine):
    return cv2.warpAffine(image, affine, image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


HALF_A_DEGREE = cv2.getRotationMatrix2D((280, 210), 0.5, 1)
EDITS = {
    "as it was": lambda image: shot(1),
    "as PNG": lambda image: cv2.imencode(".png", image)[1].tobytes(),
    "as WebP": lambda image: cv2.imencode(".webp", image, [cv2.IMWRITE_WEBP_QUALITY, 85])[1].tobytes(),
    "saved again": lambda image: encode_jpeg(image, 60),
    "saved twice": lambda image: encode_jpeg(open_photo(encode_jpeg(image, 70)).working, 95),
    "halved": lambda image: encode_jpeg(cv2.resize(image, (280, 210), interpolation=cv2.INTER_AREA)),
    "enlarged": lambda image: encode_jpeg(cv2.resize(image, (800, 600), interpolation=cv2.INTER_CUBIC)),
    "cropped": lambda image: encode_jpeg(image[37:, 21:-60]),
    "drawn on": lambda image: encode_jpeg(drawn_on(image)),
    "brightened": lambda image: encode_jpeg(cv2.convertScaleAbs(image, alpha=1.15)),
    "turned": lambda image: encode_jpeg(cv2.warpAffine(image, cv2.getRotationMatrix2D((280, 210), 3, 1), (560, 420))),
    "shifted": lambda image: encode_jpeg(np.roll(image, 3, axis=1)),
    "shifted by part of a pixel": lambda image: encode_jpeg(moved(image, np.float32([[1, 0, 2.5], [0, 1, 0.4]]))),
    "turned a little": lambda image: encode_jpeg(moved(image, HALF_A_DEGREE)),
    "turned without smoothing": lambda image: encode_jpeg(np.asarray(Image.fromarray(image).rotate(0.5)), 75),
    "screenshot": lambda image: encode_jpeg(np.pad(image, ((200, 200), (0, 0), (0, 0)))),
}


@pytest.mark.parametrize("edit", EDITS)
def test_a_copy_is_shortlisted_and_refused(edit):
    copy = open_photo(EDITS[edit](SENT.working))
    history = [fingerprint(open_photo(shot(seed))) for seed in (2, 3, 4, 1, 5, 6)]
    assert 3 in shortlist(fingerprint(copy), history)
    assert resent(copy)


def test_the_shortlist_is_short():
    known = fingerprint(SENT)
    assert len(known) <= 128
    assert shortlist(known, []) == []
    assert shortlist(known, [known] * 9) == [0, 1, 2]


@pytest.mark.parametrize("seed", range(2, 8))
def test_a_new_shot_from_the_same_spot_is_not_refused(seed):
    assert not resent(shot(seed))


@pytest.mark.parametrize("quality", [75, 95])
@pytest.mark.parametrize("scene", [picture(1), np.full((420, 560, 3), 170)], ids=["textured", "blank"])
def test_a_fixed_camera_is_not_refused(scene, quality):
    rng = np.random.default_rng(0)
    first, second = (
        encode_jpeg((scene + rng.normal(0, 2, (420, 560, 1))).clip(0, 255).astype(np.uint8), quality) for _ in range(2)
    )
    assert not resent(second, first)


@pytest.mark.parametrize("nudge", [np.float32([[1, 0, 3], [0, 1, 0]]), HALF_A_DEGREE], ids=["shifted", "turned"])
def test_a_fixed_camera_that_was_nudged_is_not_refused(nudge):
    rng = np.random.default_rng(0)
    first, second = (
        encode_jpeg((scene + rng.normal(0, 2, (420, 560, 1))).clip(0, 255).astype(np.uint8))
        for scene in (picture(1), moved(picture(1), nudge))
    )
    assert not resent(second, first)


def test_a_turned_copy_that_is_larger_than_its_working_copy_is_refused():
    noise = np.random.default_rng(0).normal(0, 3, (1680, 2240, 1))
    large = (cv2.resize(picture(1), (2240, 1680)) + noise).clip(0, 255).astype(np.uint8)
    assert resent(encode_jpeg(moved(large, HALF_A_DEGREE)), encode_jpeg(large, 100))


@pytest.mark.parametrize("shape", [(1, 1), (40, 900), (200, 200)])
def test_a_blank_or_tiny_picture_is_no_copy(shape):
    blank = np.full(shape, 128, np.uint8)
    assert shortlist(fingerprint(open_photo(blank)), [fingerprint(SENT)]) == [0]
    assert not resent(blank)
    assert not resent(SENT, blank)
    assert not resent(blank, blank + 1)


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.slug)
def test_no_sample_shot_is_taken_for_another(sample):
    shots = [open_photo(each.jpeg()) for each in sample.shots]
    assert not any(resent(later, earlier) for earlier, later in combinations(shots, 2))


@pytest.mark.parametrize("scene", ["Ds-1", "Ds-2", "Ds-3", "Ds-4"])
def test_a_real_fixed_camera_is_not_refused(photos, scene):
    assert not resent(photos / f"changed/fgcd/{scene}/after.jpg", photos / f"changed/fgcd/{scene}/before.jpg")
