"""What relook accepts as a photo. Plain values, so that a front end can check an upload without OpenCV."""

from relook.messages import Message

MAX_BYTES = 100_000_000
MAX_PIXELS = 250_000_000  # room for a 200 MP phone camera
MAX_CLIP_SECONDS = 60
MAX_FRAME_PIXELS = 36_000_000  # 8K video; a decoder holds many frames at once

FORMATS = Message("JPEG, HEIC, PNG, WebP, AVIF, TIFF, BMP, PGM, PPM, MP4 or MOV")
# For finding photos in a folder. A file's format is told by its content.
STILL_SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".heic", ".heif", ".hif", ".png", ".webp", ".avif"),
    *(".tif", ".tiff", ".bmp", ".dib", ".pgm", ".ppm", ".pnm"),
)
SUFFIXES = (*STILL_SUFFIXES, ".mp4", ".mov", ".m4v")
