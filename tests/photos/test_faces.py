import ctypes
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np
import pytest

from relook.checks.canary import face_fault
from relook.photos import faces
from relook.photos.faces import FOR_PAGES, NoDetector, blur_faces, find_faces, without_faces
from relook.platform import face_model
from tests.support.portrait import with_face
from tests.support.scenes import picture


def detail(image, centre, half):
    x, y = centre
    return cv2.Laplacian(image[max(0, y - half) : y + half, max(0, x - half) : x + half], cv2.CV_32F).std()


@pytest.mark.parametrize(
    ("centre", "width", "degrees"),
    [((300, 300), 60, 0), ((300, 300), 120, 30), ((400, 300), 300, 0), ((25, 200), 120, 0)],
    ids=["small", "tilted", "large", "cut by the edge"],
)
def test_a_real_face_is_blurred_on_a_copy_and_nothing_else_is(centre, width, degrees):
    photo = with_face(picture(0), centre, width, degrees)
    kept = photo.copy()
    blurred = blur_faces(photo)
    assert np.array_equal(photo, kept)
    assert detail(blurred, centre, width // 3) < detail(photo, centre, width // 3) / 2
    rows, columns = np.nonzero((blurred != photo).any(axis=2))
    assert np.hypot(columns - centre[0], rows - centre[1]).max() < 1.3 * width


def test_a_faint_face_is_blurred_only_if_a_closer_look_confirms_it(monkeypatch):
    photo = with_face(np.full((768, 1024, 3), 120, np.uint8), (512, 384), 42)
    [face] = find_faces(photo, FOR_PAGES)
    assert face.score < FOR_PAGES.sure_score
    monkeypatch.setattr("relook.photos.faces._close_up", lambda _image, _face: picture(0)[:160, :160])
    assert blur_faces(photo) is photo


def test_every_face_of_several_is_found():
    photo = with_face(with_face(picture(0), (150, 200), 90), (500, 300), 140)
    assert len(find_faces(photo)) == 2
    assert find_faces(photo[:, ::-1]), "an array need not be contiguous"


@pytest.mark.parametrize("shape", [(1, 1, 3), (3, 2000, 3), (2000, 3, 3), (480, 640, 3)])
def test_a_picture_without_a_face_comes_back_as_it_is(shape):
    plain = np.full(shape, 128, np.uint8)
    assert without_faces(plain) is plain


class Blind:
    def find(self, _image, _min_score):
        return []


@pytest.mark.parametrize("fault", ["missing", "damaged", "blind"])
def test_a_failed_detector_hides_the_whole_picture_and_the_canary_notices(fault, tmp_path, monkeypatch):
    assert face_fault() == ""
    monkeypatch.setenv("RELOOK_FACES_DIR", str(tmp_path))
    monkeypatch.setattr("relook.photos.faces.has_compiled_detector", lambda: fault != "missing")
    monkeypatch.setattr("relook.photos.faces._Compiled", Blind)
    if fault == "damaged":
        (tmp_path / face_model.FILE).write_text("cut short")
    photo = with_face(picture(0), (400, 300), 300)
    hidden = blur_faces(photo)
    assert hidden.shape == photo.shape
    assert detail(hidden, (400, 300), 100) < detail(photo, (400, 300), 100) / 2
    assert "relook model fetch-faces" in face_fault()
    with pytest.raises(NoDetector, match="relook model fetch-faces"):
        without_faces(photo)


def test_a_damaged_file_is_named_and_never_taken_to_mean_no_face(tmp_path, monkeypatch):
    monkeypatch.setenv("RELOOK_FACES_DIR", str(tmp_path))
    (tmp_path / face_model.FILE).write_text("version https://git-lfs.github.com/spec/v1")
    with pytest.raises(NoDetector, match="is not a YuNet model"):
        without_faces(picture(0))


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Serves `hub.body` from behind a redirect, as the real one does."""

    class Hub(BaseHTTPRequestHandler):
        body, downloads = b"weights", 0

        def do_GET(self):
            named = self.path == f"/opencv/face_detection_yunet/resolve/main/{face_model.FILE}"
            self.send_response(302 if named else 200 if self.path == "/blob" and Hub.body else 403)
            self.send_header("Location", "/blob")
            self.end_headers()
            if not named:
                Hub.downloads += 1
                self.wfile.write(Hub.body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("RELOOK_FACES_DIR", str(tmp_path / "faces"))
        monkeypatch.setattr(face_model, "SHA256", hashlib.sha256(b"weights").hexdigest())
        yield Hub
        server.shutdown()


def test_a_server_fetches_the_file_once_and_only_when_it_has_no_detector(hub, monkeypatch):
    monkeypatch.setattr(face_model, "has_compiled_detector", lambda: True)
    face_model.ensure()
    assert hub.downloads == 0
    monkeypatch.setattr(face_model, "has_compiled_detector", lambda: False)
    face_model.ensure()
    assert face_model.fetch().read_bytes() == b"weights"
    assert hub.downloads == 1


@pytest.mark.usefixtures("hub")
def test_the_first_picture_that_is_to_be_shown_fetches_the_detector(monkeypatch):
    """As for a condition report or a timeline, where no server has done so."""
    monkeypatch.setattr(face_model, "has_compiled_detector", lambda: False)
    faces._fetch_once.cache_clear()
    blur_faces(picture(0))
    assert face_model.model_file().read_bytes() == b"weights"


@pytest.mark.parametrize(("body", "told"), [(b"other weights", "checksum"), (b"", "403")])
def test_a_wrong_or_refused_download_leaves_no_file(hub, body, told):
    hub.body = body
    with pytest.raises(face_model.NotFetched, match=told):
        face_model.fetch()
    assert face_model.model_file() is None


needs_compiled = pytest.mark.skipif(not face_model.has_compiled_detector(), reason="yuface has no build for here")


@needs_compiled
def test_the_compiled_detector_finds_what_its_package_finds():
    import yuface

    two = np.hstack([faces._drawn_face(), faces._drawn_face()[:, ::-1]])
    percents, boxes, _ = yuface.detect(two, faces.CANDIDATE_SCORE)
    found = faces._Compiled().find(two, faces.CANDIDATE_SCORE)
    assert len(found) == 2
    assert [(round(100 * face.score), round(320 * face.x0), round(160 * face.y1)) for face in found] == [
        (percent, x, y + height) for percent, (x, y, _, height) in zip(percents, boxes, strict=True)
    ]


@needs_compiled
def test_looking_for_faces_keeps_no_memory():
    class Heap(ctypes.Structure):
        _fields_ = [("others", ctypes.c_size_t * 7), ("used_bytes", ctypes.c_size_t), ("more", ctypes.c_size_t * 2)]

    heap, face, kept_bytes = ctypes.CDLL(None).mallinfo2, faces._drawn_face(), []
    heap.restype = Heap
    for _ in range(21):
        before = heap().used_bytes
        faces._Compiled().find(face, faces.CANDIDATE_SCORE)
        kept_bytes.append(heap().used_bytes - before)
    assert np.median(kept_bytes) < 10_000
