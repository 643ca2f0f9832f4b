"""Loading stored photos and prepared baselines for the engine.

A photo's working copy is as large as its original, so it is not stored. One stage hands it to the next in memory, and
anything else decodes the original again.
"""

import hashlib
import threading
import zlib
from contextlib import suppress
from functools import cache, lru_cache, partial

from relook import engine
from relook.checks.records.photos import StoredPhoto, read_original
from relook.engine import Prepared
from relook.engine.resend import camera_moved
from relook.photos import Photo, open_photo, open_shots
from relook.platform.backends.blobs import Blobs, MissingBlob
from relook.platform.errors import UnreadablePhoto
from relook.policy import Policy

WARM_BASELINES = 8  # a few megabytes each
WARM_LIBRARIES = 4  # tens of megabytes each; one for each thread that runs checks

_warm: dict[tuple[Blobs, str], "PhotoLibrary"] = {}
_lock = threading.Lock()


class PhotoLibrary:
    """Fetches each photo at most once, and aligns each pair at most once. For one thread at a time."""

    def __init__(self, blobs: Blobs) -> None:
        self.blobs = blobs
        self.comparer = cache(engine.comparer_for)
        self._photos: dict[str, Photo] = {}

    @staticmethod
    def for_check(blobs: Blobs, check_id: str) -> "PhotoLibrary":
        """The library that the check's last stage left in this process, or a new one. Both give the same decisions."""
        with _lock:
            return _warm.pop((blobs, check_id), None) or PhotoLibrary(blobs)

    def keep_warm(self, check_id: str) -> None:
        """Leaves this library for the check's next stage, which another thread may run."""
        with _lock:
            _warm[self.blobs, check_id] = self
            if len(_warm) > WARM_LIBRARIES:
                del _warm[next(iter(_warm))]

    def add(self, stored: StoredPhoto, photo: Photo) -> None:
        """Takes a photo that is decoded already."""
        self._photos[stored.name] = photo

    def photo(self, stored: StoredPhoto) -> Photo:
        if stored.name not in self._photos:
            self._photos[stored.name] = open_shots(read_original(self.blobs, stored), vet=False)[stored.shot]
        return self._photos[stored.name]

    def may_be_copy_of(self, new: StoredPhoto, earlier: StoredPhoto, policy: Policy) -> bool:
        """False if the earlier photo's small picture for pages shows another viewpoint, which spares decoding it."""
        try:
            picture = open_photo(self.blobs.get(earlier.picture_key).data)
        except (MissingBlob, UnreadablePhoto):
            return True
        return not camera_moved(self.photo(new), picture, policy)

    def prepared(self, references: tuple[StoredPhoto, ...]) -> Prepared:
        prepared = self._fetch_prepared(references)
        self._photos.update(zip((stored.name for stored in references), prepared.photos, strict=True))
        return prepared

    def _fetch_prepared(self, references: tuple[StoredPhoto, ...]) -> Prepared:
        return _prepared_once(self.blobs, references)


class OriginalsLibrary(PhotoLibrary):
    """A library for replays. It works everything out again from the uploads, and writes nothing."""

    def __init__(self, blobs: Blobs) -> None:
        super().__init__(blobs)
        self._prepared: dict[tuple[StoredPhoto, ...], Prepared] = {}

    def _fetch_prepared(self, references: tuple[StoredPhoto, ...]) -> Prepared:
        if references not in self._prepared:
            self._prepared[references] = engine.prepare([self.photo(stored) for stored in references])
        return self._prepared[references]


@lru_cache(maxsize=WARM_BASELINES)
def _prepared_once(blobs: Blobs, references: tuple[StoredPhoto, ...]) -> Prepared:
    """The prepared baseline from its blob. If that is missing or damaged, it is prepared and stored."""
    names = hashlib.sha256(" ".join(stored.name for stored in references[1:]).encode()).hexdigest()[:12]
    key = f"prepared/{references[0].name}-{names}-{engine.PREPARED_VERSION}"
    with suppress(MissingBlob):
        data = blobs.get(key).data
        checksum, content = data[:4], data[4:]
        if checksum == _checksum(content):
            return Prepared.restore(content, [partial(read_original, blobs, stored) for stored in references])
    prepared = engine.prepare([PhotoLibrary(blobs).photo(stored) for stored in references])
    content = prepared.to_bytes()
    blobs.put(key, _checksum(content) + content)
    return prepared


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(4)
