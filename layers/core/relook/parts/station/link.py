"""Keeping a station and its server in step: results go up in batches, and the part type comes down."""

import logging
import threading
import time
from collections.abc import Sequence
from contextlib import suppress

from relook.messages import Message
from relook.parts.records.results import Report
from relook.parts.station.journal import Journal
from relook.parts.station.line import Station
from relook.parts.station.recipe import Recipe, unpacked
from relook.parts.station.server import Gone, Outage, Published, Refused, Server
from relook.platform.inputs import search_form

log = logging.getLogger(__name__)

BATCH = 50
EVERY_S = 1
LONGEST_PAUSE_S = 30
REFRESH_EVERY_S = 10


class Link:
    """`own` makes the part type on a server that lacks it. From then on the server's holds, since people change it."""

    def __init__(self, server: Server, journal: Journal, part: str, own: Recipe | None) -> None:
        self._server, self._journal, self._part, self._own = server, journal, part, own
        self._note = f"part type {server.url} {search_form(part)}"
        self._ids: dict[str, str] = {}
        self._known = Published.model_validate_json(text) if (text := journal.note(self._note)) else None
        self._refreshed_s = -float("inf")
        self._in_use = ""
        self._outage = ""
        self._any_aside = False

    @property
    def trouble(self) -> str:
        if self._any_aside and not self._outage:
            return Message("The server refused some results, which stay in the station's journal.")
        return self._outage

    @property
    def held_lots(self) -> frozenset[str]:
        return frozenset(map(search_form, self._known.held_lots if self._known else ()))

    def first_recipe(self) -> Recipe:
        """The server's; in an outage the one that it last gave, or else the station's own."""
        try:
            self._refresh()
        except Outage as outage:
            if not (self._known or self._own):
                raise
            self._troubled(outage)
        recipe = self._recipe() or self._own
        assert recipe
        return recipe

    def keep_up(self, station: Station, stopping: threading.Event) -> None:
        """Ends with one more try, so that a station which stops with its server up leaves nothing behind."""
        pause_s: float = 0
        while True:
            last = stopping.wait(pause_s)
            try:
                self.sync(station)
                pause_s = EVERY_S
            except Exception as error:
                self._troubled(error)
                pause_s = min(2 * max(pause_s, EVERY_S), LONGEST_PAUSE_S)
            if last:
                return

    def sync(self, station: Station) -> None:
        self._follow(station)
        while unsent := self._journal.unsent(BATCH):
            try:
                self._send(self._id_of(unsent.part), unsent.reports)
            except Gone as gone:
                self._ids.pop(unsent.part, None)
                if unsent.part == self._part:
                    raise
                self._put_aside(unsent.reports, gone)  # an earlier run's part type, which this server lacks
            self._follow(station)
        if self._outage:
            log.info("The server is back.")
        self._outage = ""

    def _follow(self, station: Station) -> None:
        if time.monotonic() - self._refreshed_s >= REFRESH_EVERY_S:
            self._refresh()
        station.held_lots = self.held_lots
        if recipe := self._recipe():
            station.recipe = recipe
            log.info("Now inspecting with the server's setup %d.", recipe.setup)

    def _refresh(self) -> None:
        server = self._server
        published = self._look_up()
        if self._own and not (published and published.references):
            part_id = (published or server.create(self._part, self._own)).id
            server.add_references(part_id, self._own)
            published = server.get(part_id)
        if not (published and published.references):
            raise Gone("The server has no such part type with references. Add it there, or name a folder of good ones.")
        self._ids[self._part] = published.id
        if not self._known or _gist(published) != _gist(self._known):
            had = self._journal.pictures(self._note)
            pictures = {each.sha256: had.get(each.sha256) or server.download(each) for each in published.references}
            self._journal.keep_note(self._note, published.model_dump_json(), pictures)
            self._known = published
        self._refreshed_s = time.monotonic()

    def _look_up(self) -> Published | None:
        """By its id once that is known, so that it may be renamed."""
        with suppress(Gone):
            if self._known:
                return self._server.get(self._known.id)
        return self._server.find(self._part)

    def _recipe(self) -> Recipe | None:
        """Ready to use, if the server's is another than the one in use."""
        known = self._known
        if known is None or self._in_use == f"{known.id} {known.revision}":
            return None
        pictures = self._journal.pictures(self._note)
        references = tuple(unpacked(pictures[each.sha256]) for each in known.references)
        recipe = Recipe(references, known.zones, known.policy, known.view_width_mm, known.setup)
        assert recipe.model
        self._in_use = f"{known.id} {known.revision}"
        return recipe

    def _id_of(self, part: str) -> str:
        if part not in self._ids:
            if (published := self._server.find(part)) is None:
                raise Gone(Message("The server has no part type named {part}.", part=part))
            self._ids[part] = published.id
        return self._ids[part]

    def _send(self, part_id: str, reports: Sequence[Report]) -> None:
        try:
            for report in reports:
                self._server.put_pictures(part_id, self._journal.pictures(report.id))
            received = self._server.report(part_id, reports)
        except Refused as refusal:
            if len(reports) == 1:
                return self._put_aside(reports, refusal)
            self._send(part_id, reports[: len(reports) // 2])
            return self._send(part_id, reports[len(reports) // 2 :])
        if set(received) != {report.id for report in reports}:
            raise Outage("The server did not confirm the batch.")
        return self._journal.confirm(received)

    def _put_aside(self, reports: Sequence[Report], why: Outage) -> None:
        log.warning("%d results stay in the journal until the next start. %s", len(reports), why)
        self._any_aside = True
        for report in reports:
            self._journal.set_aside(report.id, str(why))

    def _troubled(self, error: Exception) -> None:
        if not isinstance(error, Outage):
            log.error("Reporting failed, and will be tried again", exc_info=error)
        trouble = Message("Results are kept here until the server takes them. {error}", error=Message.of(error))
        if trouble != self._outage:
            log.warning("%s", trouble)
        self._outage, self._refreshed_s = trouble, -float("inf")


def _gist(published: Published) -> tuple[str, str, list[str]]:
    return published.id, published.revision, published.held_lots
