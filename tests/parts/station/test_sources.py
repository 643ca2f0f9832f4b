"""Folders, videos and streams. No test opens a real device."""

import time
from contextlib import closing, suppress

import cv2
import numpy as np
import pytest

from relook.parts.station import inbox as watching
from relook.parts.station.desk import Desk, Order
from relook.parts.station.feeds import CameraFeed, FolderFeed, run_feed
from relook.parts.station.inbox import WatchedFolder
from relook.photos import cameras, encode_jpeg, open_photo
from relook.photos.cameras import CameraFault, Control, StillCamera, open_camera
from tests.support.client import until
from tests.support.parts import GOOD, STAINED, empty_belt, frame_of, png, station_in


def outcomes(station):
    return [(result.serial, result.outcome) for result in reversed(station.recent)]


@pytest.fixture
def inbox(tmp_path, monkeypatch):
    monkeypatch.setattr(watching, "QUIET_S", 0)
    (folder := tmp_path / "inbox").mkdir()
    return folder


def test_a_half_written_file_waits_and_none_is_inspected_twice(inbox, tmp_path):
    good = png(frame_of(GOOD))
    (inbox / "A.png").write_bytes(good[: len(good) // 2])
    (inbox / "B.png").write_bytes(png(frame_of(GOOD, 1)))
    (inbox / "notes.txt").write_text("not a part")
    with station_in(tmp_path) as station:
        feed = FolderFeed(WatchedFolder(inbox, station.journal), once=True)
        assert all(feed.tick(station, Desk()) for _ in range(4))
        assert outcomes(station) == [("B", "pass")]
        (inbox / "A.png").write_bytes(good)
        run_feed(feed, station, Desk())
        assert outcomes(station) == [("B", "pass"), ("A", "pass")]
    renamed = inbox.rename(tmp_path / "renamed")
    with station_in(tmp_path) as restarted:
        run_feed(FolderFeed(WatchedFolder(renamed, restarted.journal), once=True), restarted, Desk())
        assert (restarted.taken, restarted.journal.waiting) == (0, 2)


def test_whatever_is_skipped_is_named_once_and_holds_up_no_picture(inbox, tmp_path, caplog):
    (inbox / "A.jpg").symlink_to("A.jpg")
    cv2.imwrite(str(inbox / "B.bmp"), frame_of(GOOD))
    (inbox / "C.raw").write_bytes(b"raw")
    (inbox / "night.jpg").mkdir()
    with station_in(tmp_path) as station:
        run_feed(feed := FolderFeed(WatchedFolder(inbox, station.journal), once=True), station, Desk())
    assert outcomes(station) == [("B", "pass")]
    assert feed.trouble.endswith("(3): A.jpg, C.raw, night.jpg")
    assert caplog.text.count("C.raw") == 1


def test_a_frozen_camera_passes_one_part_only_even_with_a_clock_or_a_restart(tmp_path):
    def outcome(station, frame):
        result = station.record(*station.inspect(StillCamera(open_photo(frame))), Order("L1", ""))
        return result.outcome, result.passed

    ticked = frame_of(GOOD).copy()
    ticked[:12, :80] += 2
    with station_in(tmp_path) as station:
        frames = (frame_of(GOOD), ticked, frame_of(GOOD, 1), frame_of(GOOD))
        assert [outcome(station, frame) for frame in frames] == [("pass", True), ("review", False)] * 2
        assert station.recent[0].reason == "repeated_picture"
    with station_in(tmp_path) as restarted:
        assert outcome(restarted, frame_of(GOOD)) == ("review", False)


def test_a_file_that_never_becomes_whole_and_a_dark_one_go_to_a_person(inbox, tmp_path, monkeypatch):
    monkeypatch.setattr(watching, "GIVE_UP_S", 0)
    (inbox / "A.jpg").write_bytes(encode_jpeg(frame_of())[:5000])
    (inbox / "B.jpg").write_bytes(encode_jpeg(frame_of() // 3))
    with station_in(tmp_path) as station:
        run_feed(FolderFeed(WatchedFolder(inbox, station.journal), once=True), station, Desk())
    assert [(result.outcome, result.reason) for result in station.recent] == [
        ("review", "too_dark"),
        ("review", "error"),
    ]


def test_each_part_that_comes_to_rest_is_taken_once_and_an_empty_view_never(tmp_path):
    video = cv2.VideoWriter(
        str(path := tmp_path / "belt.avi"), cv2.CAP_OPENCV_MJPEG, cv2.VideoWriter.fourcc(*"MJPG"), 5, (640, 480)
    )
    for truth in (GOOD, STAINED):
        sliding = [np.roll(frame_of(truth), shift, axis=1) for shift in (60, 30, 10)]
        for frame in [empty_belt()] * 6 + sliding + [frame_of(truth)] * 12:
            video.write(frame)
    video.release()
    desk = Desk()
    desk.label(serial="Scanned")
    with station_in(tmp_path) as station, closing(open_camera(str(path))) as camera:
        run_feed(CameraFeed(camera, on_rest=True), station, desk)
    assert outcomes(station) == [("Scanned", "pass"), ("", "reject")]


def test_a_network_camera_is_reconnected_when_its_stream_breaks(receiver):
    levels = iter((60, 200))

    def stream(handler):
        level = next(levels, 200)
        handler.reply(200, Content_Type="multipart/x-mixed-replace; boundary=frame")
        jpeg = encode_jpeg(np.full((48, 64, 3), level, np.uint8))
        for _ in range(150):
            handler.wfile.write(
                b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n" % (len(jpeg), jpeg)
            )
            time.sleep(0.01)

    def brightens():
        with suppress(CameraFault):
            return camera.capture().mean() > 150

    receiver.answer = stream
    with closing(open_camera(f"{receiver.url}/video.mjpg")) as camera:
        assert camera.controls == {Control.CLOSE_UP}
        until(brightens)


def test_a_camera_that_will_not_open_is_named_without_its_password(receiver):
    receiver.answer = 404
    with pytest.raises(CameraFault, match=r"camera http://127.0.0.1:\d+/video\.$"):
        open_camera(receiver.url.replace("//", "//user:secret@") + "/video?token=secret")


class FakeDevice:
    """A Linux webcam with automatic exposure, and a lens that cannot be focused."""

    def __init__(self):
        self.values = {cv2.CAP_PROP_EXPOSURE: 100, cv2.CAP_PROP_AUTO_EXPOSURE: 3}
        self.isOpened, self.release, self.getBackendName = lambda: True, lambda: None, lambda: "V4L2"

    def get(self, name):
        return self.values.get(name, -1)

    def set(self, name, value):
        if name == cv2.CAP_PROP_AUTO_EXPOSURE or self.values[cv2.CAP_PROP_AUTO_EXPOSURE] == 1:
            self.values[name] = value

    def read(self):
        return True, np.full((4, 4, 3), self.values[cv2.CAP_PROP_EXPOSURE], np.uint8)


def test_a_usb_camera_has_the_controls_of_its_driver_and_is_put_back(monkeypatch):
    device = FakeDevice()
    monkeypatch.setattr(cv2, "VideoCapture", lambda _: device)
    monkeypatch.setattr(cameras, "SETTLING_S", 0)
    with closing(open_camera("0")) as camera:
        assert camera.controls == {Control.EXPOSURE, Control.CLOSE_UP}
        camera.adjust(Control.EXPOSURE, 1)
        assert camera.capture().mean() == 200
        camera.reset()
    assert device.values == FakeDevice().values
