"""The station itself: it inspects a part, writes the result down, and only then announces it."""

import logging
import time
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial

import numpy as np

from relook.messages import Message
from relook.parts.records.results import PartOutcome, Report
from relook.parts.station.desk import Order
from relook.parts.station.executor import RULES, Inspection, Operator, inspect_part, no_operator
from relook.parts.station.journal import Journal
from relook.parts.station.planning import Planner
from relook.parts.station.recipe import Recipe, fingerprint_of
from relook.parts.station.reports import ResultMessage, marked_picture, report_of
from relook.photos import Photo
from relook.photos.cameras import Camera
from relook.platform.inputs import search_form
from relook.policy.ledger import Ledger
from relook.policy.station import DRIFT_WARNINGS, Drift, drifts

log = logging.getLogger(__name__)

REPEATED = "repeated_picture"
_REPEATED_MESSAGE = Message("This is the same picture as an earlier part's. The camera may have frozen.")
_RECENT_RESULTS = 60  # for the page and for drift
_RECENT_PICTURES = 1000


@dataclass(eq=False)
class Station:
    """One camera's inspections, and what its page and its outlets show of them."""

    name: str
    part: str
    recipe: Recipe  # replaced whole when the server's changes
    journal: Journal
    planner: Planner = RULES
    listeners: list[Callable[[ResultMessage], None]] = field(default_factory=list)
    heartbeat_listeners: list[Callable[[], None]] = field(default_factory=list)
    held_lots: frozenset[str] = frozenset()  # in their search form, as the server last gave them

    recent: tuple[ResultMessage, ...] = ()  # newest first
    counts: Counter[PartOutcome] = field(default_factory=Counter)  # of the latest part's lot, since the station started
    drift: tuple[Drift, ...] = ()
    taken: int = 0
    heartbeat_s: float | None = None  # when the inspection loop last came round
    _latest_picture: dict[str, Callable[[], bytes | None]] = field(default_factory=dict)  # by its result's id
    _reports: deque[Report] = field(default_factory=lambda: deque(maxlen=_RECENT_RESULTS))
    _fingerprints: deque[str] = field(default_factory=lambda: deque(maxlen=_RECENT_PICTURES))
    _previous_frame: Photo | None = None

    def __post_init__(self) -> None:
        self._fingerprints.append(self.journal.last_fingerprint())

    def heartbeat(self) -> None:
        """Notes that the inspection loop is alive. Only that loop calls it, so a stall stops every heartbeat."""
        self.heartbeat_s = time.monotonic()
        for listener in self.heartbeat_listeners:
            listener()

    def inspect(self, camera: Camera, operator: Operator = no_operator) -> tuple[Inspection, Recipe]:
        """Inspects the part in view. Also returns the recipe that was used, which may be replaced meanwhile."""
        recipe = self.recipe
        return inspect_part(recipe.model, camera, recipe.settings.policy.station, self.planner, operator), recipe

    def record(self, inspection: Inspection, recipe: Recipe, order: Order, file_stamp: str = "") -> ResultMessage:
        """Writes the result down and announces it. If it cannot be written this raises, and nobody hears of it."""
        frame = inspection.frame
        fingerprint = fingerprint_of(frame) if frame else ""
        passes = inspection.outcome is PartOutcome.PASS
        copy = fingerprint in self._fingerprints and (passes or inspection.outcome is PartOutcome.REJECT)
        # A near copy that is rejected differs by its defect, so only a pass is doubted for that.
        if frame and (copy or (passes and self._is_frozen(frame, recipe))):
            inspection = inspection.sent_to_review(REPEATED, _REPEATED_MESSAGE)
        report, pictures = report_of(inspection, recipe, self.name, order.lot, order.serial)
        number = self.journal.add(self.part, report, pictures, file_stamp, fingerprint)
        self._fingerprints.append(fingerprint)
        self._previous_frame = frame
        self._follow_drift(report, recipe)
        result = ResultMessage.of(report, number, self.part, self.drift, lot_on_hold=self.on_hold(order.lot))

        same_lot = self.recent and search_form(self.recent[0].lot) == search_form(result.lot)
        self.counts = (self.counts if same_lot else Counter()) + Counter([result.outcome])
        draw = partial(marked_picture, inspection, recipe)  # a part that passed is drawn only if someone looks
        self._latest_picture = {result.id: cache(lambda: pictures.get(report.pictures.marked) or draw())}
        self.recent, self.taken = (result, *self.recent[: _RECENT_RESULTS - 1]), self.taken + 1
        for listener in self.listeners:
            listener(result)
        return result

    def picture_of(self, result_id: str) -> bytes | None:
        """The marked picture of the latest result. None for any other."""
        picture = self._latest_picture.get(result_id)
        return picture() if picture else None

    def on_hold(self, lot: str) -> bool:
        return search_form(lot) in self.held_lots

    def _is_frozen(self, frame: Photo, recipe: Recipe) -> bool:
        """Whether the frame has the previous one's very pixels nearly everywhere, which sensor noise would prevent."""
        if self._previous_frame is None or self._previous_frame.working.shape != frame.working.shape:
            return False
        levels, before = frame.working[::2, ::2], self._previous_frame.working[::2, ::2]
        unclipped = (levels > 0) & (levels < 255)
        unchanged = np.count_nonzero(unclipped & (levels == before))
        return bool(unchanged > recipe.settings.policy.station.frozen_share * np.count_nonzero(unclipped))

    def _follow_drift(self, report: Report, recipe: Recipe) -> None:
        self._reports.append(report)
        lights, focuses = [each.light for each in self._reports], [each.focus for each in self._reports]
        now = tuple(drifts(lights, focuses, recipe.settings.policy.station, Ledger()))
        for drift in set(now).difference(self.drift):
            log.warning("%s", DRIFT_WARNINGS[drift])
        self.drift = now
