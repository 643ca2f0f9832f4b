"""The barcodes in a photo that are not relook's own labels."""

from relook.engine.identify import LABEL_DETAIL_PX
from relook.photos import Photo
from relook.vision import qr
from relook.vision.arrays import grey


def barcodes_in(photo: Photo) -> set[str]:
    """The text of each code in the picture that could hold an asset's tag."""
    pictures = [photo.working]
    if max(photo.size) > max(photo.working.shape):
        pictures.append(photo.detail(LABEL_DETAIL_PX))
    return {text for picture in pictures for text in qr.tag_codes(grey(picture))}
