"""The in-memory index that finds a view by its picture. After the first load it fetches only what changed."""

import logging
import threading
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache

from relook.checks.photo_library import PhotoLibrary
from relook.checks.records.baselines import DESCRIPTOR_CHANGES, DESCRIPTORS, Description, Descriptor, DescriptorChange
from relook.engine import identify
from relook.photos import Photo
from relook.platform.backends import Backend
from relook.platform.backends.blobs import MissingBlob
from relook.platform.backends.store import Conflict
from relook.platform.records import find, save, scan, sortable_time
from relook.policy.identity import ViewKey

log = logging.getLogger(__name__)

LATE_WRITES = timedelta(minutes=5)  # a change may land this long after the time that it carries


def describe_photo(photo: Photo) -> Description:
    """The descriptor by which the index finds a view that has this photo as its baseline."""
    return Description(version=str(identify.DESCRIPTOR_VERSION), data=identify.describe(photo))


class ViewIndex:
    """Keeps an `identify.Index` in step with the stored descriptors. Safe to share between threads."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._index = identify.Index()
        self._written_at: dict[ViewKey, datetime] = {}
        self._erasures: set[datetime] = set()
        self._refreshed_at: datetime | None = None
        self._lock = threading.Lock()

    def index(self) -> identify.Index:
        """The index, brought up to date."""
        with self._lock:
            began = self._backend.now()
            if self._refreshed_at is None:
                self._load_all()
            else:
                self._load_changes(self._refreshed_at - LATE_WRITES)
            self._refreshed_at = began
        return self._index

    def _load_all(self) -> None:
        gone = set(self._written_at)
        for descriptor in scan(self._backend.store, Descriptor, DESCRIPTORS):
            gone.discard(ViewKey(descriptor.subject_id, descriptor.view_id))
            self._load(descriptor)
        for view in gone:
            self._index.remove(view)
            del self._written_at[view]

    def _load_changes(self, since: datetime) -> None:
        store = self._backend.store
        for change in scan(store, DescriptorChange, DESCRIPTOR_CHANGES, after=sortable_time(since)):
            if not change.subject_id:  # an erasure leaves no id, so only a full load shows which views are gone
                if change.written_at not in self._erasures:
                    self._load_all()
                    self._erasures.add(change.written_at)
                continue
            is_loaded = self._written_at.get(ViewKey(change.subject_id, change.view_id)) == change.written_at
            if not is_loaded and (
                descriptor := find(store, Descriptor, Descriptor.at(change.subject_id, change.view_id))
            ):
                self._load(descriptor)

    def _load(self, descriptor: Descriptor) -> None:
        view = ViewKey(descriptor.subject_id, descriptor.view_id)
        if description := self._current_description(descriptor):
            self._index.put(view, description.data)
        elif view in self._index:
            self._index.remove(view)
        self._written_at[view] = descriptor.written_at

    def _current_description(self, descriptor: Descriptor) -> Description | None:
        """The view's description, made again if it is missing or of an older version. None for a retired view."""
        if descriptor.photo is None:
            return None
        if descriptor.description and descriptor.description.version == str(identify.DESCRIPTOR_VERSION):
            return descriptor.description
        try:
            description = describe_photo(PhotoLibrary(self._backend.blobs).photo(descriptor.photo))
        except MissingBlob:  # one lost file must not stop every other view from being found
            log.exception("The baseline of view %s of subject %s is missing", descriptor.view_id, descriptor.subject_id)
            return None
        with suppress(Conflict):
            save(self._backend.store, descriptor.but(description=description))
        return description


@lru_cache(maxsize=1)
def view_index_of(backend: Backend) -> ViewIndex:
    return ViewIndex(backend)
