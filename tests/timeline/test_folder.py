import os

import pytest
from PIL import ExifTags, Image

from relook.timeline import Order, folder
from relook.timeline.folder import PhotoFolder


def save(path, taken=None, modified=0):
    exif = Image.Exif()
    if taken:
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"2026:05:{taken:02} 09:00:00"
    Image.new("RGB", (64, 48)).save(path, exif=exif)
    os.utime(path, (modified, modified))


def names(photos):
    return [each.capture.name.removesuffix(".jpg") for each in photos.arrivals()]


@pytest.mark.parametrize(
    ("files", "order", "expected"),
    [
        ({"a": (9, 1), "b": (2, 2), "c": (5, 3)}, "taken", "b c a"),
        ({"a": (9, 1), "b": (2, 2), "c": (None, 3)}, "taken", "b c a"),
        ({"x-20260509": (None, 1), "y-20260502": (None, 2)}, "taken", "y-20260502 x-20260509"),
        ({"frame10": (None, 1), "frame9": (None, 2)}, "taken", "frame9 frame10"),
        ({"north": (None, 2), "south": (None, 1)}, "taken", "south north"),
        ({"a": (9, 2), "b": (2, 1)}, "name", "a b"),
        ({"a1": (1, 2), "a2": (2, 1)}, "modified", "a2 a1"),
    ],
)
def test_photos_come_in_the_order_of_capture(tmp_path, files, order, expected):
    for name, times in files.items():
        save(tmp_path / f"{name}.jpg", *times)
    assert names(PhotoFolder(tmp_path, Order(order), following=False)) == expected.split()


def test_following_waits_for_a_file_to_be_whole_and_sets_a_late_one_aside(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "QUIET_S", 0)
    photos = PhotoFolder(tmp_path, Order.TAKEN, following=True)
    (tmp_path / "b.jpg").write_bytes(b"\xff\xd8\xff")
    assert names(photos) == []
    save(tmp_path / "b.jpg", 5)
    assert (names(photos), names(photos)) == (["b"], [])
    save(tmp_path / "b.jpg", 6, modified=1)  # a webcam writes over one name
    assert names(photos) == ["b"]
    save(tmp_path / "a.jpg", 2)
    (tmp_path / "c.jpg").write_bytes(b"")
    monkeypatch.setattr(folder, "GIVE_UP_S", 0)
    late, empty = photos.arrivals()
    assert (late.photo, empty.photo) == (None, None)
    assert "arrived after later photos" in late.trouble
    assert "empty" in empty.trouble
