"""Takes a folder's photos in order, and turns them into events."""

import itertools
from collections import Counter
from dataclasses import dataclass, replace
from enum import StrEnum

from relook import engine
from relook.photos import Photo
from relook.results import Comparison, Mode, Verdict
from relook.timeline.events import Capture, Event, EventKind, picture_of
from relook.timeline.view import Visit, WatchedView

MOST_VIEWS = 3  # the first, and those that were seen last


class Status(StrEnum):
    """What became of one photo."""

    FIRST = "first of its view"
    CHANGED = "changed"
    NOTHING_NEW = "nothing new"
    UNSURE = "unsure"
    NOT_COMPARED = "not compared"


@dataclass
class Row:
    capture: Capture
    status: Status
    note: str = ""


class Timeline:
    """All that has happened in a sequence so far."""

    def __init__(self, settings: engine.Settings) -> None:
        self._settings = replace(settings, mode=Mode.SCENE)
        self._views: list[WatchedView] = []
        self._numbers = itertools.count(1)
        self._refused_for = ""  # why the photo before was not compared
        self.events: list[Event] = []
        self.rows: list[Row] = []

    @property
    def verdict(self) -> Verdict:
        """`changed` if anything did, and `same` only if every later photo was compared with the first, and cleared."""
        counts = Counter(row.status for row in self.rows)
        if counts[Status.CHANGED]:
            return Verdict.CHANGED
        return Verdict.SAME if 0 < counts[Status.NOTHING_NEW] == len(self.rows) - 1 else Verdict.UNSURE

    @property
    def summary(self) -> str:
        counts = Counter(row.status for row in self.rows)
        changes = sum(event.kind is EventKind.CHANGE for event in self.events)
        listed = ", ".join(f"{counts[status]} {status}" for status in Status if counts[status])
        return f"{_counted(changes, 'change')} in {_counted(len(self.rows), 'photo')}: {listed}."

    def add(self, capture: Capture, photo: Photo) -> list[Event]:
        """The events that the next photo brings."""
        refusals: list[Comparison] = []
        for view in self._views:
            comparison = view.compare(photo)
            if comparison.verdict not in (Verdict.RETAKE, Verdict.DIFFERENT):
                return self._see(view, Visit(capture, photo, comparison))
            refusals.append(comparison)
        if poor := next((each for each in refusals if not _shows_elsewhere(each)), None):
            return self.skip(capture, poor.message, poor.reason)
        return self._start_view(capture, photo)

    def skip(self, capture: Capture, why: str, reason: str = "") -> list[Event]:
        """Notes a photo that is not compared. A run of them with the same `reason`, such as a night, is one event."""
        repeated = bool(reason) and reason == self._refused_for
        events = [] if repeated else [Event(EventKind.NOT_COMPARED, capture, message=why)]
        return self._note(Row(capture, Status.NOT_COMPARED, why), events, reason)

    def _see(self, view: WatchedView, visit: Visit) -> list[Event]:
        events, settled = view.see(visit)
        changed_in = {event.capture for event in events if event.number}
        for row in self.rows[-self._settings.policy.sequence.photos_in_a_row :] if changed_in else ():
            if row.capture in changed_in:  # it was in doubt until now
                row.status = Status.CHANGED
        status = Status.CHANGED if changed_in else Status.NOTHING_NEW if settled else Status.UNSURE
        return self._note(Row(visit.capture, status), events)

    def _start_view(self, capture: Capture, photo: Photo) -> list[Event]:
        # Zones lie on the first view's photo, and mean nothing on another.
        settings = replace(self._settings, zones=()) if self._views else self._settings
        first = engine.prepare(photo)
        if (fitness := engine.judge_baseline(first, settings)).verdict is not Verdict.SAME:
            return self.skip(capture, fitness.message, fitness.reason)
        kind = EventKind.NEW_VIEW if self._views else EventKind.START
        self._views.insert(1, WatchedView(first, settings, self._numbers))
        del self._views[MOST_VIEWS:]
        return self._note(Row(capture, Status.FIRST), [Event(kind, capture, picture=picture_of(photo))])

    def _note(self, row: Row, events: list[Event], refused_for: str = "") -> list[Event]:
        self.rows.append(row)
        self.events += events
        self._refused_for = refused_for
        return events


def _shows_elsewhere(refusal: Comparison) -> bool:
    """Whether a photo was refused for where the camera stood. A camera that was moved stays moved."""
    return refusal.verdict is Verdict.DIFFERENT or refusal.reason in ("out_of_frame", "too_far")


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"
