"""Barcodes in a picture, and signs of a QR code that is too small to read."""

import cv2
import numpy as np
import zxingcpp

from relook.vision.arrays import Floats, Grey, square

SPECK_SIDE_PX = (10, 48)  # a smaller code is unreadable even at four times the size; a larger one reads as it is


def codes(picture: Grey) -> list[str]:
    """The text of each QR code in the picture."""
    found = zxingcpp.read_barcodes(
        picture, formats=zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.QRCode), try_invert=False
    )
    return [code.text for code in found]


def tag_codes(picture: Grey) -> list[str]:
    """The text of each code of the kinds that owners put on their assets. The phone's scanner reads the same kinds."""
    kind = zxingcpp.BarcodeFormat
    kinds = zxingcpp.BarcodeFormats([kind.QRCode, kind.DataMatrix, kind.Code128, kind.Code39Std])
    return [code.text for code in zxingcpp.read_barcodes(picture, formats=kinds)]


def small_codes(picture: Grey) -> list[str]:
    """The text of each QR code in the enlarged picture, where the reader can sample cells of under two pixels."""
    return codes(cv2.resize(picture, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC))


def code_like_specks(picture: Grey) -> int:
    """How many small, mottled grey squares lie on a lighter margin, which is how a code looks from afar."""
    paper = cv2.dilate(picture, square(15))
    inked = cv2.compare(cv2.blur(picture, (2, 2)), cv2.convertScaleAbs(paper, alpha=0.84), cv2.CMP_LT)
    contours = cv2.findContours(inked, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    shortest, longest = SPECK_SIDE_PX
    return sum(
        _is_square_blot(contour) and _is_mottled(picture, paper, contour)
        for contour in contours
        if 2.8 * shortest <= len(contour) <= 12 * longest
    )


def _is_square_blot(contour: Floats) -> bool:
    """Whether a contour is a filled square of a speck's size."""
    narrow, wide = sorted(cv2.minAreaRect(contour)[1])
    sized = narrow >= SPECK_SIDE_PX[0] and wide <= min(1.25 * SPECK_SIDE_PX[1], 1.7 * narrow)
    # Holes wind the other way, so their signed area is positive.
    return sized and -cv2.contourArea(contour, oriented=True) >= 0.68 * narrow * wide


def _is_mottled(picture: Grey, paper: Grey, contour: Floats) -> bool:
    """Whether the inside of a contour is about half ink, spread evenly in fine grains."""
    (x, y), sides, _ = cv2.minAreaRect(contour)
    side_px = max(5, round(min(sides) * 0.6))
    patch = cv2.getRectSubPix(picture, (side_px, side_px), (x, y), patchType=cv2.CV_32F)
    heart = patch / max(1.0, float(paper[contour[:, 0, 1], contour[:, 0, 0]].mean()))
    grain = min(np.abs(np.diff(heart, axis=axis)).mean() for axis in (0, 1))
    return bool(0.35 <= heart.mean() <= 0.8 and grain >= 0.02)
