"""QR codes: what an asset's label holds, and how a code is drawn. It needs neither OpenCV nor numpy."""

import re
from dataclasses import dataclass
from typing import Literal

_PREFIX = "relook:"
_LABEL = re.compile(re.escape(_PREFIX) + r"([A-Za-z0-9_-]{1,64})")


def label_text(subject_id: str) -> str:
    """The text to print as a QR code. It is short, since a coarse code reads from further away."""
    text = _PREFIX + subject_id
    if subject_in(text) is None:
        raise ValueError(f"{subject_id!r} is not a subject id: use 1 to 64 letters, digits, '-' and '_'")
    return text


def subject_in(text: str) -> str | None:
    """The subject that a scanned code names, or None for anybody else's code."""
    match = _LABEL.fullmatch(text)
    return match[1] if match else None


QUIET_MODULES = 4  # the blank border that the standard asks for


@dataclass(frozen=True)
class Code:
    side: int  # in modules, without the border
    bars: tuple[tuple[int, int, int], ...]  # runs of dark modules: column, row from the top, length


def code_of(text: str, correction: Literal["L", "M", "Q", "H"]) -> Code:
    import zxingcpp

    barcode = zxingcpp.create_barcode(text, zxingcpp.BarcodeFormat.QRCode, ec_level=correction)
    image = barcode.to_image(add_quiet_zones=False)
    side, pixels = image.shape[0], bytes(memoryview(image))  # type: ignore[arg-type]  # its stub omits the buffer
    rows = (pixels[row * side : (row + 1) * side] for row in range(side))
    runs = ((at, run) for at, row in enumerate(rows) for run in re.finditer(b"\0+", row))
    return Code(side, tuple((run.start(), at, len(run[0])) for at, run in runs))


def svg_of(text: str) -> str:
    """For a screen, which does not get dirty."""
    code = code_of(text, "L")
    corner, side = -QUIET_MODULES, code.side + 2 * QUIET_MODULES
    path = "".join(f"M{column} {row}h{length}v1h-{length}z" for column, row, length in code.bars)
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" shape-rendering="crispEdges" '
        f'viewBox="{corner} {corner} {side} {side}">'
        f'<rect x="{corner}" y="{corner}" width="{side}" height="{side}" fill="#fff"/><path d="{path}"/></svg>'
    )
