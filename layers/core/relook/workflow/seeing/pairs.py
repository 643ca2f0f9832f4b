"""The engine's looks, with each pair of baseline and photo aligned and scored only once."""

from relook.engine import Prepared, Settings
from relook.engine.scene import SceneComparer
from relook.engine.staged import PartComparer, comparer_for
from relook.photos import Photo
from relook.results import Comparison


class Pairs:
    """For one thread at a time."""

    def __init__(self) -> None:
        self._comparers: dict[tuple[Prepared, Photo, Settings], SceneComparer | PartComparer] = {}

    def first_look(self, prepared: Prepared, photo: Photo, settings: Settings) -> Comparison:
        """From the working copies alone."""
        return self._at(prepared, photo, settings).first()

    def look_closer(self, prepared: Prepared, photo: Photo, first: Comparison, settings: Settings) -> Comparison:
        return self._at(prepared, photo, settings).closer(first)

    def look_again(
        self, prepared: Prepared, photo: Photo, first: Comparison, second: Photo, settings: Settings
    ) -> Comparison:
        """Settles an `unsure` with a second shot. The regions stay on the first photo."""
        return self._at(prepared, photo, settings).again(first, second)

    def _at(self, prepared: Prepared, photo: Photo, settings: Settings) -> SceneComparer | PartComparer:
        if (pair := (prepared, photo, settings)) not in self._comparers:
            self._comparers[pair] = comparer_for(*pair)
        return self._comparers[pair]
