"""Loading photos that were taken before: as baselines, or as history. A photo is never loaded into a view twice.

Each goes through the whole workflow. Of a view's history only the newest photo can open a review.
"""

import hashlib
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from typing import Literal

from pydantic import Field

from relook.assets.loading.paths import moment_in
from relook.checks.records.checks import Check, Outcome, Status
from relook.checks.records.subjects import View
from relook.checks.starting import NewCheck, draft_check, submit
from relook.messages import Message
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.backends.blobs import MissingBlob
from relook.platform.errors import NoRoom, NotFound, TooLate
from relook.platform.i18n import translate
from relook.platform.records import Value, derived_id, find, load
from relook.platform.records.people import Access
from relook.platform.tasks.work import ProgressReporter

VIEWS_AT_ONCE = 4  # so that a photo from someone on a round waits behind no more than these
PATIENCE_S = 240
SHOWN_PROBLEMS = 200
_BOOKMARK_EVERY_S = 10
_EARLIEST = datetime(1990, 1, 1, tzinfo=UTC)  # before it, a camera's clock was never set


class LoadPurpose(StrEnum):
    BASELINES = "baselines"
    HISTORY = "history"


class Placed(Value):
    path: str
    subject_id: str
    view_id: str
    modified_at: datetime


class LoadProblem(Value):
    path: str
    message: str


class LoadReport(Value):
    began_at: datetime
    views: int = 0
    baselines: int = 0
    unchanged: int = 0
    logged: int = Field(default=0, description="In the history as changed or doubtful, with nobody asked.")
    in_review: int = Field(default=0, description="In the review queue. Only a critical one is mailed.")
    loaded_before: int = 0
    not_needed: int = Field(default=0, description="As baselines: the view has one already.")
    failed: int = 0
    problems: tuple[LoadProblem, ...] = Field(default=(), description="Why the first of them failed.")


Fate = Literal["baselines", "unchanged", "logged", "in_review", "loaded_before", "not_needed"] | LoadProblem


@dataclass(frozen=True)
class _Dated:
    placed: Placed
    taken_at: datetime
    check_id: str


@dataclass(frozen=True)
class Loader:
    backend: Backend
    caller: Caller
    purpose: LoadPurpose
    read: Callable[[Placed], bytes]  # raises OSError or MissingBlob

    def run(self, photos: Sequence[Placed], pace: ProgressReporter) -> LoadReport:
        self.caller.require(Access.ADMIN)
        by_view = defaultdict(list)
        for photo in photos:
            by_view[photo.subject_id, photo.view_id].append(photo)
        views = list(by_view.values())
        report = pace.bookmark(LoadReport) or LoadReport(began_at=self.backend.now())
        done, kept_s = sum(map(len, views[: report.views])), time.monotonic()
        while batch := views[report.views : report.views + VIEWS_AT_ONCE]:
            fates: list[Fate] = []
            for fate in _interleaved([self._load_view(view, report.began_at) for view in batch]):
                fates += filter(None, [fate])
                pace.progress(done + len(fates), len(photos), Message("Checking the photos"))
                if time.monotonic() - kept_s > _BOOKMARK_EVERY_S:  # one view's photos may outlast a run
                    pace.keep(report)
                    kept_s = time.monotonic()
            report, done = _counted(report, len(batch), fates), done + len(fates)
            pace.keep(report)
        return report

    def _load_view(self, photos: list[Placed], began_at: datetime) -> Iterator[Fate | None]:
        """Each photo's fate, and None whenever there is nothing to do but wait."""
        dated: dict[str, _Dated] = {}
        for placed in photos:
            try:
                photo = self._dated(placed)
            except (OSError, MissingBlob) as error:
                yield _unread(placed, error)
                continue
            yield "loaded_before" if dated.setdefault(photo.check_id, photo) is not photo else None
        in_order = sorted(dated.values(), key=lambda photo: (photo.taken_at, photo.placed.path))
        for photo in in_order[::-1] if self.purpose is LoadPurpose.BASELINES else in_order:
            try:
                yield from self._load(photo, began_at, newest=photo is in_order[-1])
            except NoRoom:
                raise  # the photo is not at fault, and the next would fare no better
            except (OSError, MissingBlob) as error:
                yield _unread(photo.placed, error)
            except (NotFound, TooLate) as refusal:  # the asset was retired or deleted meanwhile
                yield LoadProblem(path=photo.placed.path, message=translate(str(refusal)))

    def _dated(self, placed: Placed) -> _Dated:
        from relook.photos.taken import taken

        data, now = self.read(placed), self.backend.now()
        moments = ((stamp := taken(data)) and stamp.at, moment_in(placed.path), placed.modified_at)
        taken_at = next((moment for moment in moments if moment and moment >= _EARLIEST), now)
        check_id = derived_id("load", placed.subject_id, placed.view_id, hashlib.sha256(data).hexdigest())
        return _Dated(placed, taken_at, check_id)

    def _load(self, photo: _Dated, began_at: datetime, *, newest: bool) -> Iterator[Fate | None]:
        store, placed = self.backend.store, photo.placed
        check = find(store, Check, Check.at(photo.check_id))
        if check and check.created_at < began_at and check.status is not Status.RUNNING:
            yield "loaded_before"
            return
        if check is None:
            view = load(store, View, View.at(placed.subject_id, placed.view_id))
            if self.purpose is LoadPurpose.BASELINES and view.baseline:
                yield "not_needed"
                return
            check = self._drafted(photo, latest=newest and photo.taken_at >= (view.inspected_at or _EARLIEST))
        if check.status is Status.RUNNING:
            submit(self.backend, check, self.read(placed))
        until = time.monotonic() + PATIENCE_S
        while (check := load(store, Check, check.key)).status is Status.RUNNING and time.monotonic() < until:
            yield None
        yield _fate_of(check, placed)

    def _drafted(self, photo: _Dated, *, latest: bool) -> Check:
        new = NewCheck(
            subject_id=photo.placed.subject_id,
            view_id=photo.placed.view_id,
            captured_at=photo.taken_at,
            as_baseline=self.purpose is LoadPurpose.BASELINES,
        )
        return draft_check(self.backend, self.caller, new, photo.check_id).but(loaded="latest" if latest else "earlier")


def _interleaved(loads: list[Iterator[Fate | None]]) -> Iterator[Fate | None]:
    while loads:
        fates = []
        for each in list(loads):
            try:
                fates.append(next(each))
            except StopIteration:
                loads.remove(each)
        yield from fates
        if loads and not any(fates):
            time.sleep(0.05)


def _fate_of(check: Check, placed: Placed) -> Fate:
    if check.status is Status.RUNNING:
        return LoadProblem(
            path=placed.path, message=translate("It is still being checked. Look at its view's history later.")
        )
    if check.outcome is Outcome.SENT_BACK:
        why = check.refusal.instruction if check.refusal else check.comparison.message if check.comparison else ""
        return LoadProblem(path=placed.path, message=translate(why))
    if check.outcome is Outcome.BASELINE:
        return "baselines"
    if check.outcome is Outcome.UNCHANGED:
        return "unchanged"
    return "logged" if check.outcome is Outcome.LOGGED else "in_review"


def _unread(placed: Placed, error: OSError | MissingBlob) -> LoadProblem:
    why = (
        Message("It could not be read: {cause}.", cause=error.strerror)
        if isinstance(error, OSError)
        else Message("Its upload did not arrive.")
    )
    return LoadProblem(path=placed.path, message=translate(why))


def _counted(report: LoadReport, views: int, fates: list[Fate]) -> LoadReport:
    problems = [fate for fate in fates if isinstance(fate, LoadProblem)]
    counts = Counter(fate for fate in fates if isinstance(fate, str))
    return report.but(
        **{name: getattr(report, name) + count for name, count in counts.items()},
        views=report.views + views,
        failed=report.failed + len(problems),
        problems=(*report.problems, *problems)[:SHOWN_PROBLEMS],
    )
