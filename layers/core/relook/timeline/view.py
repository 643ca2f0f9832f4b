"""Follows the changes in one view, photo by photo.

Every photo is compared with the first, so slow decay adds up. The remembered light can only hold a difference back
until it has lasted. A change that was reported is then followed against the photo of the latest report.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

from relook import engine
from relook.checks.geometry import Outline, inverse, joint_area, near, transform_outline, transform_zones
from relook.engine.verdicts import DOUBTS, FADED
from relook.photos import Photo
from relook.results import Comparison, Region, Verdict
from relook.timeline.events import Capture, Event, EventKind, marked_picture
from relook.timeline.light import LightMemory


@dataclass(frozen=True, eq=False)
class Visit:
    """A photo, and its comparison with the view's first."""

    capture: Capture
    photo: Photo
    comparison: Comparison

    @cached_property
    def prepared(self) -> engine.Prepared:
        return engine.prepare(self.photo)

    def on_first(self, region: Region) -> Outline:
        """Where a region of this photo lies on the first."""
        assert self.comparison.photo_to_baseline
        return transform_outline(region.outline, self.comparison.photo_to_baseline)


@dataclass
class Change:
    """A change that has been reported."""

    number: int
    outlines: list[Outline]  # on the first photo
    gone: bool = False


@dataclass
class Suspicion:
    """A place that may have changed, and how long it has looked so."""

    visit: Visit  # since which it has been a doubt, or since which it has been a sure change from the first photo
    region: Region
    photos: int = 1  # in a row, either way
    photos_since_visit: int = 1

    @property
    def sure_photos(self) -> int:
        return 0 if self.region.doubtful else self.photos_since_visit

    def seen_again(self, visit: Visit, region: Region) -> "Suspicion":
        if region.doubtful != self.region.doubtful:
            return Suspicion(visit, region, self.photos + 1)
        return replace(self, photos=self.photos + 1, photos_since_visit=self.photos_since_visit + 1)


class WatchedView:
    def __init__(self, first: engine.Prepared, settings: engine.Settings, numbers: Iterator[int]) -> None:
        self._first, self._settings, self._numbers = first, settings, numbers
        self._policy = settings.policy.sequence
        self._light = LightMemory(self._first.references[0], self._policy.remembered_photos)
        self._changes: list[Change] = []
        self._latest_report: Visit | None = None
        self._previous: Visit | None = None
        self._suspicions: list[Suspicion] = []
        self._reported_doubts: list[Outline] = []
        self._unsettled: list[Photo] = []  # photos with doubts, whose light is learnt if the next shows none
        self._faded: list[Visit] = []
        self._fading_reported = False

    def compare(self, photo: Photo) -> Comparison:
        """The photo against the first. Where that is refused, as in very different light, against all remembered."""
        comparison = _compare(self._first, photo, self._settings)
        if comparison.verdict in (Verdict.RETAKE, Verdict.DIFFERENT) and (remembered := self._light.prepared):
            return _compare(remembered, photo, self._settings)
        return comparison

    def see(self, visit: Visit) -> tuple[list[Event], bool]:
        """The events of a photo that `compare` lined up, and whether it leaves no doubt."""
        regions = visit.comparison.regions
        unknown = [each for each in regions if not self._change_at(each.baseline_outline)]
        settled = visit.comparison.verdict is Verdict.SAME or bool(regions and not unknown)
        in_known_light = None if settled else self._in_known_light(visit)
        events = [*self._follow_changes(visit), *self._find_changes(visit, unknown, in_known_light)]
        events += self._follow_fading(visit)
        if in_known_light:
            remaining = in_known_light.regions
            explained = in_known_light.verdict is Verdict.SAME or bool(remaining)
            settled = explained and all(self._change_at(each.baseline_outline) for each in remaining)
        settled = settled and not self._faded and not any(each.sure_photos for each in self._suspicions)
        if any(each.number for each in events):
            self._latest_report = visit
        self._learn(visit, settled=settled, reported=bool(events))
        self._previous = visit
        return events, settled

    def _in_known_light(self, visit: Visit) -> Comparison | None:
        """The photo against all the remembered ones. None if there are none, or if they do not fit."""
        remembered = self._light.prepared
        comparison = remembered and _compare(remembered, visit.photo, self._settings)
        return comparison if comparison and comparison.verdict not in (Verdict.RETAKE, Verdict.DIFFERENT) else None

    def _find_changes(self, visit: Visit, unknown: list[Region], in_known_light: Comparison | None) -> Iterator[Event]:
        """Reports a sure change at once. What known light explains, or is in doubt, is reported if it lasts."""
        earlier, self._suspicions = self._suspicions, []
        unexplained = in_known_light.regions if in_known_light else unknown
        for region in unknown:
            place = region.baseline_outline
            if change := self._change_at(place):  # another piece of one that was just reported
                change.outlines.append(place)
                continue
            still_there = [each for each in unexplained if self._near(place, [each.baseline_outline])]
            if region.doubtful and not still_there:
                continue
            before = next((each for each in earlier if self._near(place, [each.region.baseline_outline])), None)
            suspicion = before.seen_again(visit, region) if before else Suspicion(visit, region)
            if not region.doubtful and any(not each.doubtful for each in still_there):
                yield self._report(visit, region)
            elif suspicion.sure_photos >= self._policy.photos_in_a_row:
                yield self._report(suspicion.visit, suspicion.region, also_at=place)
            else:
                self._suspicions.append(suspicion)
                if suspicion.photos >= self._policy.photos_in_a_row and not self._near(place, self._reported_doubts):
                    self._reported_doubts.append(place)
                    yield self._event(EventKind.DOUBT, suspicion.visit, replace(suspicion.region, doubtful=True))

    def _report(self, visit: Visit, region: Region, also_at: Outline = ()) -> Event:
        change = Change(next(self._numbers), [region.baseline_outline, also_at])
        self._changes.append(change)
        return self._event(EventKind.CHANGE, visit, region, change.number)

    def _follow_changes(self, visit: Visit) -> Iterator[Event]:
        """What has become of the reported changes. One that only deepens is not reported again."""
        report, previous = self._latest_report, self._previous
        if not (report and previous):
            return
        regions_since = cache(lambda earlier: self._compare_with(earlier, visit).regions)

        def differing(earlier: Visit, places: list[Outline]) -> Region | None:
            sure = (each for each in regions_since(earlier) if not each.doubtful)
            return next((each for each in sure if self._near(visit.on_first(each), places)), None)

        for change in self._changes:
            shown = [each for each in visit.comparison.regions if self._near(each.baseline_outline, change.outlines)]
            sure = [each for each in shown if not each.doubtful]
            outlines = [each.baseline_outline for each in sure]
            if not (shown or change.gone) and (left := differing(report, change.outlines)):
                change.gone = True
                yield self._event(EventKind.GONE, visit, left, change.number, report)
            elif sure and change.gone:
                change.outlines, change.gone = outlines, False
                yield self._event(EventKind.BACK, visit, sure[0], change.number)
            elif sure:
                grown = joint_area(outlines) >= self._policy.grown_ratio * joint_area(change.outlines)
                if (grown or differing(previous, outlines)) and differing(report, outlines):
                    change.outlines = outlines
                    yield self._event(EventKind.CHANGED_AGAIN, visit, sure[0], change.number)

    def _compare_with(self, earlier: Visit, visit: Visit) -> Comparison:
        assert earlier.comparison.photo_to_baseline
        zones = transform_zones(self._settings.zones, inverse(earlier.comparison.photo_to_baseline))
        return _compare(earlier.prepared, visit.photo, replace(self._settings, zones=zones))

    def _follow_fading(self, visit: Visit) -> Iterator[Event]:
        """Reports once that the whole view has stayed paler than at first."""
        faded = any(each.branch == FADED for each in visit.comparison.decisions)
        self._faded = [*self._faded[: self._policy.photos_in_a_row], visit] if faded else []
        if len(self._faded) >= self._policy.photos_in_a_row and not self._fading_reported:
            self._fading_reported = True
            yield self._event(EventKind.DOUBT, self._faded[0], None, message=DOUBTS[FADED])

    def _learn(self, visit: Visit, *, settled: bool, reported: bool) -> None:
        """Remembers a settled photo. It also clears the doubts of those just before it, as a second shot would."""
        if reported or self._faded or any(each.sure_photos for each in self._suspicions):
            self._unsettled = []
        elif settled:
            for photo in (*self._unsettled, visit.photo):
                self._light.learn(photo)
            self._unsettled = []
        elif len(self._unsettled) < self._policy.remembered_photos:
            self._unsettled.append(visit.photo)

    def _change_at(self, place: Outline) -> Change | None:
        return next((each for each in self._changes if self._near(place, each.outlines)), None)

    def _near(self, place: Outline, others: Sequence[Outline]) -> bool:
        return any(near(place, other, self._settings.policy.review.known_margin) for other in others)

    def _event(
        self,
        kind: EventKind,
        visit: Visit,
        region: Region | None,
        number: int | None = None,
        before: Visit | None = None,
        message: str = "",
    ) -> Event:
        """An event, with a picture of only its region, beside the first photo or else `before`."""
        marked = replace(visit.comparison, regions=(region,) if region else ())
        earlier, zones = (before.photo, ()) if before else (self._first.photos[0], self._settings.zones)
        return Event(kind, visit.capture, number, region, message, marked_picture(earlier, visit.photo, marked, zones))


def _compare(baseline: engine.Prepared, photo: Photo, settings: engine.Settings) -> Comparison:
    return engine.comparer_for(baseline, photo, settings).from_one_shot()
