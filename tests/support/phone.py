"""Chromium as a phone, whose camera sees whatever picture a test puts before it."""

import base64
from contextlib import contextmanager

import cv2
import numpy as np
import pytest
import zxingcpp
from playwright.sync_api import expect

from relook.photos import encode_jpeg
from tests.support.browsing import PHONE, a_page, module

# A real MediaStream, drawn from a canvas. `lens.trouble` makes the camera "denied", or "dead" with no frames.
_LENS = """
window.lens = { canvas: document.createElement("canvas"), picture: null, trouble: null, torch: false };
lens.see = async (base64) => {
  lens.picture = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (char) => char.charCodeAt(0))]));
  Object.assign(lens.canvas, { width: lens.picture.width, height: lens.picture.height });
  lens.draw();
};
lens.draw = () => lens.picture && lens.canvas.getContext("2d").drawImage(lens.picture, 0, 0);
if (navigator.mediaDevices) navigator.mediaDevices.getUserMedia = async () => {
  if (lens.trouble === "denied") throw new DOMException("", "NotAllowedError");
  if (lens.trouble === "dead") return document.createElement("canvas").captureStream(0);
  const stream = lens.canvas.captureStream();
  const track = (lens.track = stream.getVideoTracks()[0]);
  track.getCapabilities = () => ({ torch: true });
  track.applyConstraints = async ({ advanced }) => void (lens.torch = advanced[0].torch);
  const drawing = setInterval(() => (track.readyState === "live" ? lens.draw() : clearInterval(drawing)), 250);
  lens.draw();
  return stream;
};
"""


class Phone:
    def __init__(self, page):
        self.page, self.context = page, page.context
        self.camera, self.sheet = page.locator("dialog.camera"), page.locator("dialog.sheet")

    def open_round(self, link):
        """Signs in, and waits until the page would open with no signal."""
        self.page.goto(link)
        self.page.wait_for_url("**/round")
        expect(self.page.locator("body")).to_have_attribute("data-kept", "true")

    def see(self, jpeg):
        self.page.evaluate("(picture) => lens.see(picture)", base64.b64encode(jpeg).decode())

    def press(self, name, within=None):
        place = within or self.page
        place.get_by_role("button", name=name).or_(place.get_by_role("link", name=name)).first.click()

    def hints(self, text):
        expect(self.camera.get_by_role("status")).to_have_text(text)

    def shoot(self):
        self.press("Take the photo")

    def pick(self, label, jpeg):
        self.page.get_by_label(label).set_input_files({"name": "a.jpg", "mimeType": "image/jpeg", "buffer": jpeg})

    def shows(self, heading):
        expect(self.page.get_by_role("heading", name=heading).first).to_be_visible()
        assert self.page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

    def stored(self, store):
        """How many things one of its IndexedDB stores holds."""
        count = f"async (name) => {module('phone/storage.js')}.read((stores) => stores[name].count())"
        return self.page.evaluate(count, store)


@contextmanager
def a_phone(browser, **options):
    with a_page(browser, has_touch=True, is_mobile=True, **options) as page:
        page.add_init_script(_LENS)
        yield Phone(page)


@pytest.fixture
def phone(browser):
    with a_phone(browser) as phone:
        yield phone


def qr_cells(text, **options):
    code = zxingcpp.create_barcode(text, zxingcpp.BarcodeFormat.QRCode, **options)
    return np.array(zxingcpp.write_barcode_to_image(code))


def held_up(label, side_px=300, turn_degrees=12, slant=0.08):
    """A label as a hand-held camera sees it: turned, slanted, a little soft, and lit from one side."""
    label = cv2.resize(label, None, fx=600 / label.shape[1], fy=600 / label.shape[1], interpolation=cv2.INTER_NEAREST)
    height, width = label.shape
    corners = np.float32([(0, 0), (width, 0), (width, height), (0, height)])
    upright = ((corners - (width / 2, height / 2)) * side_px / width) @ (1, 1j)
    seen = upright * (1 - slant * np.sign(upright.real)) * np.exp(1j * np.radians(turn_degrees)) + (400 + 300j)
    matrix = cv2.getPerspectiveTransform(corners, np.float32([seen.real, seen.imag]).T.copy())
    picture = cv2.GaussianBlur(cv2.warpPerspective(label, matrix, (800, 600), borderValue=120), (0, 0), 0.9)
    return encode_jpeg((25 + picture * np.linspace(0.45, 0.85, 800)).astype(np.uint8))
