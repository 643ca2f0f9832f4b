"""Loading photos that were taken before: as baselines, or as history. A photo is never loaded into a view twice.

Each goes through the whole workflow. Of a view's history only the newest usable photo can open a review.
"""

import hashlib
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from enum import StrEnum
from functools import cached_property, partial
from typing import Literal

from pydantic import Field

from relook.checks.lookup import baseline_of
from relook.checks.records.checks import Check, CheckEntry, Outcome, Status
from relook.checks.records.subjects import Subject, SubjectEntry, SubjectList, View
from relook.checks.starting import NewCheck, draft_check, submit
from relook.messages import Message
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.backends.blobs import MissingBlob
from relook.platform.backends.store import Store
from relook.platform.errors import NoRoom, NotFound, TooLate
from relook.platform.folders import time_in
from relook.platform.i18n import translate
from relook.platform.inputs import search_form
from relook.platform.records import Value, derived_id, find, load, scan
from relook.platform.records.people import Access
from relook.platform.sites import time_zone_of
from relook.platform.tasks.work import ProgressReporter

VIEWS_AT_ONCE = 4  # so that a photo from someone on a round waits behind no more than these
PATIENCE_S = 240
SHOWN_PROBLEMS = 200
_BOOKMARK_EVERY_S = 10
_EARLIEST = datetime(1990, 1, 1, tzinfo=UTC)  # before it, a camera's clock was never set


class LoadPurpose(StrEnum):
    BASELINES = "baselines"
    HISTORY = "history"


class PlacedPhoto(Value):
    """A file, and the view that its path names."""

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
    undated: int = Field(
        default=0,
        description="Of those loaded: dated only by their files. They inspect nothing, and a baseline is provisional.",
    )
    problems: tuple[LoadProblem, ...] = Field(default=(), description="Why the first of them failed.")


_Count = Literal["baselines", "unchanged", "logged", "in_review", "loaded_before", "not_needed", "undated"]
# A load runs as a generator. It yields what to count or to report, or None while it waits for a check.
_Progress = _Count | LoadProblem | None


@dataclass(frozen=True)
class _DatedPhoto:
    placed: PlacedPhoto
    sha256: str
    taken_at: datetime
    undated: bool  # `taken_at` is only the file's own time, which copying resets

    @property
    def check_id(self) -> str:
        return derived_id("load", self.placed.subject_id, self.placed.view_id, self.sha256)


@dataclass(frozen=True)
class _Predecessor:
    """A retired asset that a path would have named before the present one took its place."""

    retired_at: datetime
    photo_hashes: set[str]

    def may_be_in(self, photo: _DatedPhoto) -> bool:
        return photo.undated or photo.taken_at < self.retired_at or photo.sha256 in self.photo_hashes


@dataclass(frozen=True)
class Loader:
    backend: Backend
    caller: Caller
    purpose: LoadPurpose
    read: Callable[[PlacedPhoto], bytes]  # raises OSError or MissingBlob

    def run(self, photos: Sequence[PlacedPhoto], pace: ProgressReporter) -> LoadReport:
        """Loads the photos, a few views at a time. It goes on from its bookmark after an interruption."""
        self.caller.require(Access.ADMIN)
        by_view = defaultdict(list)
        for photo in photos:
            by_view[photo.subject_id, photo.view_id].append(photo)
        views = list(by_view.values())
        report = pace.bookmark(LoadReport) or LoadReport(began_at=self.backend.now())
        done, kept_s = sum(map(len, views[: report.views])), time.monotonic()
        while batch := views[report.views : report.views + VIEWS_AT_ONCE]:
            results: list[_Count | LoadProblem] = []
            for result in _interleaved([self._load_view(view, report.began_at) for view in batch]):
                if result:
                    results.append(result)
                if result and result != "undated":  # which is counted beside a photo's outcome
                    done += 1
                pace.progress(done, len(photos), Message("Checking the photos"))
                if time.monotonic() - kept_s > _BOOKMARK_EVERY_S:  # one view's photos may outlast a run
                    pace.keep(report)
                    kept_s = time.monotonic()
            report = _add_to_report(report, len(batch), results)
            pace.keep(report)
        return report

    def _load_view(self, files: list[PlacedPhoto], began_at: datetime) -> Iterator[_Progress]:
        dated: dict[str, _DatedPhoto] = {}
        subject = find(self.backend.store, Subject, Subject.at(files[0].subject_id))
        zone = time_zone_of(self.backend.store, subject.site if subject else None)
        for placed in files:
            try:
                photo = self._read_date(placed, zone)
            except (OSError, MissingBlob) as error:
                yield _unreadable(placed, error)
                continue
            yield "loaded_before" if photo.sha256 in dated else None
            dated.setdefault(photo.sha256, photo)
        waiting = deque(sorted(dated.values(), key=lambda photo: (photo.taken_at, photo.placed.path)))
        load_photo = partial(self._try_to_load, began_at, self._predecessors(files[0].subject_id))
        if self.purpose is LoadPurpose.BASELINES:
            for photo in reversed(waiting):
                yield from load_photo(photo, newest=photo is waiting[-1])
            return
        # The oldest usable photo is what the others are compared with.
        while waiting and not self._has_baseline(waiting[0].placed):
            photo = waiting.popleft()
            yield from load_photo(photo, newest=not waiting)
        # The newest usable photo is the one to open a review. Only its check tells whether a photo is usable.
        found_newest = False
        while waiting and not found_newest:
            found_newest = yield from load_photo(waiting.pop(), newest=True)
        for photo in waiting:
            yield from load_photo(photo, newest=False)

    def _read_date(self, placed: PlacedPhoto, zone: tzinfo) -> _DatedPhoto:
        """The photo with its time: from its metadata, else from its path, else the file's own. `zone` is its site's."""
        from relook.photos.taken import taken

        data = self.read(placed)
        sha256, stamp = hashlib.sha256(data).hexdigest(), taken(data)
        for moment in (stamp.at_site(zone) if stamp else None, time_in(placed.path, zone)):
            if moment and moment >= _EARLIEST:
                return _DatedPhoto(placed, sha256, moment, undated=False)
        modified_at = placed.modified_at if placed.modified_at >= _EARLIEST else self.backend.now()
        return _DatedPhoto(placed, sha256, modified_at, undated=True)

    def _has_baseline(self, placed: PlacedPhoto) -> bool:
        view = find(self.backend.store, View, View.at(placed.subject_id, placed.view_id))
        return bool(view and view.baseline)

    @cached_property
    def _retired_ids(self) -> dict[tuple[str, str], list[str]]:
        """The retired assets, by site and by their tag or, where they have none, their name."""
        ids = defaultdict(list)
        for entry in scan(self.backend.store, SubjectEntry, SubjectEntry.all(SubjectList.RETIRED)):
            ids[entry.site, search_form(entry.tag or entry.name)].append(entry.id)
        return ids

    def _predecessors(self, subject_id: str) -> list[_Predecessor]:
        store = self.backend.store
        if (subject := find(store, Subject, Subject.at(subject_id))) is None:
            return []
        namesakes = self._retired_ids.get((subject.site, search_form(subject.tag or subject.name)), [])
        predecessors = []
        for old_id in {subject.replaces, *namesakes} - {"", subject.id}:
            if (old := find(store, Subject, Subject.at(old_id))) and old.retired_at:
                history = scan(store, CheckEntry, CheckEntry.all(old.id))
                predecessors.append(_Predecessor(old.retired_at, {each.photo.sha256 for each in history if each.photo}))
        return predecessors

    def _try_to_load(
        self, began_at: datetime, predecessors: list[_Predecessor], photo: _DatedPhoto, *, newest: bool
    ) -> Generator[_Progress, None, bool]:
        """Loads one photo or reports why not, and returns whether it is in the view as a usable one."""
        try:
            return (yield from self._load(began_at, predecessors, photo, newest=newest))
        except NoRoom:
            raise  # the photo is not at fault, and the next would fare no better
        except (OSError, MissingBlob) as error:
            yield _unreadable(photo.placed, error)
        except (NotFound, TooLate) as refusal:
            yield LoadProblem(path=photo.placed.path, message=translate(str(refusal)))
        return False

    def _load(
        self, began_at: datetime, predecessors: list[_Predecessor], photo: _DatedPhoto, *, newest: bool
    ) -> Generator[_Progress, None, bool]:
        store, placed = self.backend.store, photo.placed
        check = find(store, Check, Check.at(photo.check_id))
        if check and check.created_at < began_at and check.status is not Status.RUNNING:
            yield "loaded_before"
            return _was_usable(check)
        if check is None:
            view = load(store, View, View.at(placed.subject_id, placed.view_id))
            if self.purpose is LoadPurpose.BASELINES and view.baseline:
                yield "not_needed"
                return False
            _require_present_unit(photo, predecessors)
            _require_later_than_baseline(store, photo, view)
            check = self._draft(photo, latest=newest and photo.taken_at >= (view.inspected_at or _EARLIEST))
        if check.status is Status.RUNNING:
            submit(self.backend, check, self.read(placed))
        until = time.monotonic() + PATIENCE_S
        while (check := load(store, Check, check.key)).status is Status.RUNNING and time.monotonic() < until:
            yield None
        yield _result_of(check, placed)
        if check.undated and _was_usable(check):
            yield "undated"
        return _was_usable(check)

    def _draft(self, photo: _DatedPhoto, *, latest: bool) -> Check:
        new = NewCheck(
            subject_id=photo.placed.subject_id,
            view_id=photo.placed.view_id,
            captured_at=photo.taken_at,
            as_baseline=self.purpose is LoadPurpose.BASELINES,
        )
        check = draft_check(self.backend, self.caller, new, photo.check_id)
        return check.but(loaded="latest" if latest else "earlier", undated=photo.undated)


def _require_present_unit(photo: _DatedPhoto, predecessors: list[_Predecessor]) -> None:
    """Raises TooLate for a photo that may show a unit which has since been replaced."""
    for old in predecessors:
        if old.may_be_in(photo):
            raise TooLate(
                Message(
                    "It may show the earlier unit, which was retired on {day}. "
                    "If it shows the new one, send it from the asset's page.",
                    day=old.retired_at.date(),
                )
            )


def _require_later_than_baseline(store: Store, photo: _DatedPhoto, view: View) -> None:
    """Raises TooLate for a photo from before the view's baseline, in which new damage would look like a repair."""
    if not view.baseline:
        return
    first = baseline_of(store, view, view.baseline).references[0]
    baseline_check = find(store, Check, Check.at(first.check_id))
    if baseline_check and photo.taken_at < baseline_check.captured_at:
        raise TooLate(
            Message(
                "It is older than the view's baseline of {day}, so it would be compared backwards. "
                "Load a history before any baseline, or into a new view.",
                day=baseline_check.captured_at.date(),
            )
        )


def _was_usable(check: Check) -> bool:
    return check.status is not Status.RUNNING and check.outcome is not Outcome.SENT_BACK


def _interleaved(loads: list[Iterator[_Progress]]) -> Iterator[_Progress]:
    """Advances several views' loads in turn, and pauses when all are waiting."""
    while loads:
        results = []
        for each in list(loads):
            try:
                results.append(next(each))
            except StopIteration:
                loads.remove(each)
        yield from results
        if loads and not any(results):
            time.sleep(0.05)


def _result_of(check: Check, placed: PlacedPhoto) -> _Count | LoadProblem:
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


def _unreadable(placed: PlacedPhoto, error: OSError | MissingBlob) -> LoadProblem:
    why = (
        Message("It could not be read: {cause}.", cause=error.strerror)
        if isinstance(error, OSError)
        else Message("Its upload did not arrive.")
    )
    return LoadProblem(path=placed.path, message=translate(why))


def _add_to_report(report: LoadReport, views: int, results: list[_Count | LoadProblem]) -> LoadReport:
    problems = [result for result in results if isinstance(result, LoadProblem)]
    counts = Counter(result for result in results if isinstance(result, str))
    return report.but(
        **{name: getattr(report, name) + count for name, count in counts.items()},
        views=report.views + views,
        failed=report.failed + len(problems),
        problems=(*report.problems, *problems)[:SHOWN_PROBLEMS],
    )
