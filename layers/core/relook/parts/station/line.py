"""The station itself: it inspects a part, writes the result down, and only then tells of it."""

import logging
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from relook.parts.records.results import PartOutcome, Report
from relook.parts.station.desk import Order
from relook.parts.station.executor import RULES, Inspection, Operator, inspect_part, nobody
from relook.parts.station.journal import Journal
from relook.parts.station.planning import Planner
from relook.parts.station.recipe import Recipe
from relook.parts.station.reports import Label, ResultMessage, marked, report_of
from relook.photos.cameras import Camera
from relook.platform.inputs import search_form
from relook.policy.ledger import Ledger
from relook.policy.station import DRIFT_WARNINGS, Drift, drifts

log = logging.getLogger(__name__)

_REMEMBERED = 60  # results, for the page and for drift


@dataclass(frozen=True, eq=False)
class Latest:
    told: ResultMessage
    inspection: Inspection
    recipe: Recipe
    kept: bytes | None  # the marked picture, if the result has one

    @cached_property
    def picture(self) -> bytes | None:
        """A part that passed is drawn only if someone looks."""
        return self.kept or marked(self.inspection, self.recipe)


@dataclass(eq=False)
class Station:
    name: str
    part: str
    recipe: Recipe  # replaced whole when the server's changes
    journal: Journal
    planner: Planner = RULES
    listeners: list[Callable[[ResultMessage], None]] = field(default_factory=list)
    held_lots: frozenset[str] = frozenset()  # folded names, as the server last gave them

    latest: Latest | None = None
    recent: tuple[ResultMessage, ...] = ()  # newest first
    counts: Counter[PartOutcome] = field(default_factory=Counter)  # of the latest part's lot, since the station started
    drift: tuple[Drift, ...] = ()
    taken: int = 0
    _reports: deque[Report] = field(default_factory=lambda: deque(maxlen=_REMEMBERED))

    def inspect(self, camera: Camera, operator: Operator = nobody) -> tuple[Inspection, Recipe]:
        recipe = self.recipe
        return inspect_part(recipe.model, camera, recipe.settings.policy.station, self.planner, operator), recipe

    def record(self, inspection: Inspection, recipe: Recipe, order: Order, mark: str = "") -> ResultMessage:
        """A result that cannot be written raises, and nobody is told that the part passed."""
        report, pictures = report_of(inspection, recipe, Label(self.name, order.lot, order.serial))
        number = self.journal.add(self.part, report, pictures, mark)
        self._follow_drift(report, recipe)
        told = ResultMessage.of(report, number, self.part, self.drift, lot_on_hold=self.on_hold(order.lot))
        same_lot = self.latest and search_form(self.latest.told.lot) == search_form(told.lot)
        self.counts = (self.counts if same_lot else Counter()) + Counter([told.outcome])
        self.latest = Latest(told, inspection, recipe, pictures.get(report.pictures.marked))
        self.recent, self.taken = (told, *self.recent[: _REMEMBERED - 1]), self.taken + 1
        for listener in self.listeners:
            listener(told)
        return told

    def on_hold(self, lot: str) -> bool:
        return search_form(lot) in self.held_lots

    def _follow_drift(self, report: Report, recipe: Recipe) -> None:
        self._reports.append(report)
        lights, focuses = [each.light for each in self._reports], [each.focus for each in self._reports]
        now = tuple(drifts(lights, focuses, recipe.settings.policy.station, Ledger()))
        for drift in set(now).difference(self.drift):
            log.warning("%s", DRIFT_WARNINGS[drift])
        self.drift = now
