"""QR codes: what an asset's label holds, and how a code is drawn. It needs neither OpenCV nor numpy."""

import io
import re

QUIET_MODULES = 4  # the blank border that the standard asks for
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


def svg_of(text: str) -> str:
    """The text's QR code as an SVG that fills the space it is given."""
    import segno  # the vision Lambda reads labels through this module, and has no segno

    svg = io.BytesIO()
    segno.make_qr(text).save(svg, kind="svg", light="#fff", omitsize=True, xmldecl=False, nl=False)
    return svg.getvalue().decode().replace("<svg ", '<svg shape-rendering="crispEdges" ', 1)  # no seams between rows
