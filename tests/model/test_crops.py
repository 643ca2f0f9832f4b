import io

import cv2
import numpy as np
import PIL.Image
import pytest

from relook.model import crops
from relook.model.errors import NoAnswer
from relook.model.pictures import Picture, load_pictures, save_pictures
from relook.photos import encode_jpeg, open_photo
from relook.platform.backends.local.blobs import FileBlobs
from tests.support.portrait import PORTRAIT, with_face
from tests.support.scenes import picture

SCENE = cv2.resize(picture(0), (1024, 768))


def pixels(shown):
    return cv2.imdecode(np.frombuffer(shown.jpeg, np.uint8), cv2.IMREAD_COLOR)


def unblurred(monkeypatch, cut):
    with monkeypatch.context() as patch:
        patch.setattr(crops, "without_faces", lambda image: image)
        return cut()


@pytest.mark.parametrize(
    "cut",
    [
        lambda photo: crops.photo_pictures(photo),
        lambda photo: crops.unaligned_pictures(photo, photo),
        lambda photo: crops.step_pictures(photo, photo, (0.3, 0.3, 0.7, 0.7)),
        lambda photo: crops.step_pictures(photo, photo, (0.36, 0.45, 0.46, 0.55)),
    ],
    ids=["first photo", "unaligned", "step", "a crop with a sliver of the face"],
)
def test_a_face_is_blurred_in_every_picture(cut, monkeypatch):
    photo = with_face(SCENE, (512, 384), 110)
    for sent, plain in zip(cut(photo), unblurred(monkeypatch, lambda: cut(photo)), strict=True):
        assert (cv2.absdiff(pixels(sent), pixels(plain)).max(axis=2) > 25).sum() > 300


def test_a_face_too_small_for_the_whole_photo_is_blurred_in_the_crop_that_enlarges_it(monkeypatch):
    photo, box = with_face(cv2.resize(SCENE, (4000, 3000)), (2000, 1500), 40), (0.49, 0.49, 0.51, 0.51)
    sent = crops.step_pictures(photo, photo, box)
    plain = unblurred(monkeypatch, lambda: crops.step_pictures(photo, photo, box))
    assert sent[2].jpeg == plain[2].jpeg
    assert sent[1].jpeg != plain[1].jpeg


def test_a_large_photo_with_metadata_goes_as_a_small_upright_jpeg_without_any():
    exif = PIL.Image.Exif()
    exif.update({0x0112: 6, 0x013B: "The photographer"})
    noisy = np.random.default_rng(0).integers(0, 256, (1800, 2400, 3), np.uint8)
    PIL.Image.fromarray(noisy).save(file := io.BytesIO(), "JPEG", quality=97, exif=exif)
    assert file.tell() > 4_500_000
    [sent] = crops.photo_pictures(open_photo(file.getvalue()).working)
    opened = PIL.Image.open(io.BytesIO(sent.jpeg))
    assert (opened.format, opened.size, sent.size) == ("JPEG", (576, 768), (576, 768))
    assert [marker for marker, _ in opened.applist] == ["APP0"]
    assert len(sent.jpeg) < 400_000


@pytest.mark.parametrize("box", [(0, 0, 0, 0), (1, 1, 1, 1), (-0.2, 0.9, 0.1, 1.3), (0, 0, 1, 1), (0, 0.5, 1, 0.51)])
def test_any_box_gives_crops_that_are_worth_looking_at_and_cheap(box):
    sizes = [shown.size for shown in crops.step_pictures(SCENE, SCENE, box)]
    assert min(map(min, sizes)) >= 150
    assert sum(width * height for width, height in sizes) <= 550_000


def test_with_no_detector_there_is_no_picture(tmp_path, monkeypatch):
    monkeypatch.setenv("RELOOK_FACES_DIR", str(tmp_path))
    monkeypatch.setattr("relook.photos.faces.has_compiled_detector", lambda: False)
    with pytest.raises(NoAnswer) as raised:
        crops.photo_pictures(SCENE)
    assert raised.value.cause == "faces"


def test_pictures_are_stored_and_a_photo_cannot_pass_for_one(tmp_path):
    blobs = FileBlobs(tmp_path / "blobs", tmp_path, b"secret")
    made = crops.unaligned_pictures(SCENE, SCENE)
    save_pictures(blobs, "checks/a/pictures", made)
    assert [vars(shown) for shown in load_pictures(blobs, "checks/a/pictures")] == [vars(shown) for shown in made]
    blobs.put("checks/a/photo.jpg", encode_jpeg(SCENE))
    for key in ("checks/a/photo.jpg", "checks/a/absent"):
        with pytest.raises(NoAnswer):
            load_pictures(blobs, key)
    with pytest.raises(TypeError, match="blurs faces first"):
        Picture("A face", PORTRAIT.read_bytes(), (512, 512))
