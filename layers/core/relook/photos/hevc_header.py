"""Reads an HEVC sequence parameter set (SPS; ITU-T H.265, 7.3.2.2), and rewrites the colour space that it names.

OpenCV has no colour settings: FFmpeg converts as the SPS says. That may differ from what the container says, and
for wide or HDR colour FFmpeg would add a slow mapping of its own. So the SPS keeps only a matrix and a range.
"""

import re
from dataclasses import dataclass

_MAX_SPS_BYTES = 4096  # with every scaling list, a real one has about a quarter of this
_UNSPECIFIED = 2
_EXPLICIT_ASPECT = 255
_CENTRED_CHROMA = "1010010"  # present, then location 1 for both fields: as in a JPEG


@dataclass(frozen=True)
class SequenceHeader:
    """What relook needs of an SPS, and the bits around its colour description."""

    coded_size: tuple[int, int]
    chroma_format: int  # 0 to 3: monochrome, 4:2:0, 4:2:2, 4:4:4
    matrix: int
    full_range: bool
    # The bits before and after the video signal type and the chroma location, as zeros and ones.
    before: str
    after: str

    def with_colour(self, matrix: int, full_range: bool) -> bytes:
        """The NAL unit again, with this matrix and range, and unspecified primaries and transfer."""
        present, any_video_format = "1", "101"
        description = f"{_UNSPECIFIED:08b}{_UNSPECIFIED:08b}{matrix:08b}"
        signal_type = f"{present}{any_video_format}{full_range:b}{present}{description}"
        bits = self.before + signal_type + _CENTRED_CHROMA + self.after
        bits += "0" * (-len(bits) % 8)
        return re.sub(rb"\x00\x00(?=[\x00-\x03])", b"\0\0\3", int(bits, 2).to_bytes(len(bits) // 8))


class _Bits:
    def __init__(self, unit: bytes) -> None:
        self.text = "".join(f"{byte:08b}" for byte in unit.replace(b"\0\0\3", b"\0\0")).rstrip("0")
        self.position = 0

    def fixed(self, length: int) -> int:
        self.position += length
        if self.position > len(self.text):
            raise ValueError("The SPS ends early.")
        return int(self.text[self.position - length : self.position] or "0", 2)

    def flag(self) -> bool:
        return bool(self.fixed(1))

    def golomb(self) -> int:
        zeros = self.text.index("1", self.position, self.position + 32) - self.position
        return self.fixed(2 * zeros + 1) - 1

    def skip_golombs(self, count: int) -> None:
        for _ in range(count):
            self.golomb()


def read_sequence_header(unit: bytes) -> SequenceHeader:
    """Parses an SPS. Raises `ValueError` for a NAL unit that is none."""
    if len(unit) > _MAX_SPS_BYTES:
        raise ValueError("The SPS is too long.")
    bits = _Bits(unit)
    bits.fixed(20)  # the unit's header, and the id of its video parameter set
    sub_layers = bits.fixed(3)
    _skip_profile(bits, sub_layers)
    bits.golomb()  # its own id
    chroma_format = bits.golomb()
    bits.fixed(1 if chroma_format == 3 else 0)  # separate planes
    size = bits.golomb(), bits.golomb()
    _skip_coding_tools(bits, sub_layers)

    matrix, full_range = _UNSPECIFIED, False
    if not bits.flag():  # no video usability information: add some, with every other part absent
        before, after = bits.text[: bits.position - 1] + "100", "0" * 6 + bits.text[bits.position :]
        return SequenceHeader(size, chroma_format, matrix, full_range, before, after)
    if bits.flag() and bits.fixed(8) == _EXPLICIT_ASPECT:
        bits.fixed(32)
    if bits.flag():  # overscan
        bits.flag()
    before = bits.text[: bits.position]
    if bits.flag():
        bits.fixed(3)  # video format
        full_range = bits.flag()
        if bits.flag():
            bits.fixed(16)  # primaries and transfer
            matrix = bits.fixed(8)
    if bits.flag():  # chroma location
        bits.skip_golombs(2)
    return SequenceHeader(size, chroma_format, matrix, full_range, before, bits.text[bits.position :])


def _skip_profile(bits: _Bits, sub_layers: int) -> None:
    bits.fixed(1 + 88 + 8)  # temporal nesting, profile, level
    lengths = [88 * bits.flag() + 8 * bits.flag() for _ in range(sub_layers)]
    if sub_layers:
        bits.fixed(2 * (8 - sub_layers) + sum(lengths))


def _skip_coding_tools(bits: _Bits, sub_layers: int) -> None:
    if bits.flag():  # conformance window
        bits.skip_golombs(4)
    bits.skip_golombs(2)  # bit depths
    order_count_bits = bits.golomb() + 4
    bits.skip_golombs(3 * (sub_layers + 1) if bits.flag() else 3)  # buffering
    bits.skip_golombs(6)  # block sizes
    if bits.flag() and bits.flag():  # scaling lists are used, and are given here
        _skip_scaling_lists(bits)
    bits.fixed(2)  # asymmetric partitions, sample adaptive offset
    if bits.flag():  # uncompressed blocks
        bits.fixed(8)
        bits.skip_golombs(2)
        bits.flag()
    _skip_reference_sets(bits)
    if bits.flag():  # long-term references
        bits.fixed(bits.golomb() * (order_count_bits + 1))
    bits.fixed(2)  # temporal prediction, intra smoothing


def _skip_scaling_lists(bits: _Bits) -> None:
    for lists, coefficients in ((6, 16), (6, 64), (6, 65), (2, 65)):
        for _ in range(lists):
            bits.skip_golombs(coefficients if bits.flag() else 1)


def _skip_reference_sets(bits: _Bits) -> None:
    pictures = 0
    for index in range(bits.golomb()):
        if index and bits.flag():  # predicted from the set before
            bits.flag()
            bits.golomb()
            pictures = sum(bits.flag() or bits.flag() for _ in range(pictures + 1))
        else:
            pictures = bits.golomb() + bits.golomb()
            for _ in range(pictures):
                bits.golomb()
                bits.flag()
