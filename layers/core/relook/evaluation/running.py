"""Runs relook on cases, with one shot and with the second shot when the first leaves it unsure."""

from dataclasses import dataclass, replace
from functools import lru_cache

from relook import engine
from relook.engine.modes import comparer_for
from relook.evaluation.cases import Case
from relook.evaluation.grading import Answer, Outcome
from relook.photos import Photo, open_shots
from relook.platform.errors import UnreadablePhoto
from relook.results import Comparison, Verdict


@dataclass(frozen=True)
class Examined:
    """A case with its photos and comparisons."""

    case: Case
    baseline: Photo
    photo: Photo
    first: Comparison
    last: Comparison  # the first again, unless a second shot was used

    @property
    def one_shot(self) -> Outcome:
        return Outcome(self.case, Answer.of(self.first))

    @property
    def outcome(self) -> Outcome:
        return Outcome(self.case, Answer.of(self.last))


@dataclass(frozen=True)
class Unread:
    """A case with a file that is not a picture. It is counted as deferred, so that one bad file ends no run."""

    case: Case
    message: str

    @property
    def outcome(self) -> Outcome:
        return Outcome(self.case, Answer("unreadable"))

    one_shot = outcome


class Examiner:
    """Runs relook on one case after another."""

    def __init__(self, settings: engine.Settings) -> None:
        self._settings = settings
        self._prepare = lru_cache(maxsize=2)(engine.prepare)  # the cases of a scene come in a row

    def examine(self, case: Case) -> Examined | Unread:
        settings = replace(self._settings, zones=case.zones)
        try:
            prepared = self._prepare(case.references)
            photo = engine.choose_shot(prepared, open_shots(case.photo), settings)
            comparer = comparer_for(prepared, photo, settings)
            first = last = comparer.from_one_shot()
            if first.verdict is Verdict.UNSURE and case.second:
                last = comparer.again(first, engine.choose_shot(prepared, open_shots(case.second), settings))
        except UnreadablePhoto as error:
            return Unread(case, str(error))
        return Examined(case, prepared.photos[0], photo, first, last)
