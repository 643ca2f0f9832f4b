"""The ways in which a file fails to be a photo, each worded once."""

from relook.platform.errors import UnreadablePhoto


def cut_off(format_name: str) -> UnreadablePhoto:
    return UnreadablePhoto(f"The {format_name} file is cut off. Send it again.")


def damaged(format_name: str) -> UnreadablePhoto:
    return UnreadablePhoto(f"The {format_name} file is damaged or cut off. Send it again.")


def unsupported(format_name: str) -> UnreadablePhoto:
    return UnreadablePhoto(f"The {format_name} file is damaged, or of a kind that relook does not read. Send a JPEG.")


def check_size(size: tuple[int, int], max_pixels: int) -> None:
    width, height = size
    if width * height == 0:
        raise UnreadablePhoto(f"The picture is empty: {width} by {height} pixels.")
    if width * height > max_pixels:
        raise UnreadablePhoto(
            f"The picture is too large: {width} by {height} pixels, and the limit is {max_pixels // 10**6} megapixels."
        )
