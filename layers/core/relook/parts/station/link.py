"""Keeping a station and its server in step: results go up in batches, and the part type comes down."""

import json
import logging
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from relook.messages import Message
from relook.parts.records.results import Report
from relook.parts.station.journal import Journal
from relook.parts.station.line import Station
from relook.parts.station.recipe import Recipe, open_stored
from relook.parts.station.server import Gone, Outage, Refused, RemotePartType, RemotePicture, Server
from relook.photos import Photo
from relook.platform.inputs import search_form

log = logging.getLogger(__name__)

BATCH = 50
EVERY_S = 1
LONGEST_PAUSE_S = 30
REFRESH_EVERY_S = 10


class Link:
    """A station's connection to its server.

    The station's `own` recipe makes the part type on a server that lacks it. From then on the server's applies, since
    people change it there.
    """

    def __init__(self, server: Server, journal: Journal, part: str, own: Recipe | None) -> None:
        self._server, self._journal, self._part, self._own = server, journal, part, own
        self._part_type_note = f"part type {server.url} {search_form(part)}"
        self._holds_note = f"held lots {server.url} {search_form(part)}"
        self._ids: dict[str, str] = {}  # of part types, by name
        kept = journal.note(self._part_type_note)
        self._known = RemotePartType.model_validate_json(kept) if kept else None
        self._refreshed_s = -float("inf")
        self._in_use: tuple[str, str] | None = None  # the id and the revision
        self._outage = ""
        self._any_aside = False

    @property
    def trouble(self) -> str:
        if self._any_aside and not self._outage:
            return Message("The server refused some results, which stay in the station's journal.")
        return self._outage

    def first_recipe(self) -> Recipe:
        """The recipe to start with: the server's, or in an outage the one that it last gave, or the station's own."""
        try:
            self._refresh()
        except Outage as outage:
            if not (self._known or self._own):
                raise
            self._note_outage(outage)
        recipe = self._new_recipe() or self._own
        assert recipe
        return recipe

    def follow_holds(self, station: Station) -> None:
        """Tells the station which lots are on hold. In an outage, those that were when the server last answered."""
        if self._known is None:
            return
        kept = self._journal.note(self._holds_note)
        held = json.loads(kept) if kept else self._known.held_lots
        with suppress(Outage):
            held = self._server.state(self._known.id).held_lots
        station.held_lots = frozenset(map(search_form, held))
        if json.dumps(held) != kept:
            self._journal.keep_note(self._holds_note, json.dumps(held))

    def keep_following_holds(self, station: Station, stopping: threading.Event) -> None:
        """Follows holds until `stopping` is set. Give it its own thread, so that no upload or learning delays it."""
        while not stopping.wait(EVERY_S):
            try:
                self.follow_holds(station)
            except Exception:
                log.exception("Asking which lots are on hold failed, and will be tried again")

    def keep_up(self, station: Station, stopping: threading.Event) -> None:
        """Syncs until `stopping` is set, and then once more, so that a station leaves nothing behind."""
        pause_s: float = 0
        while True:
            last = stopping.wait(pause_s)
            try:
                self.sync(station)
                pause_s = EVERY_S
            except Exception as error:
                self._note_outage(error)
                pause_s = min(2 * max(pause_s, EVERY_S), LONGEST_PAUSE_S)
            if last:
                return

    def sync(self, station: Station) -> None:
        """Sends all waiting results, and follows the server's part type."""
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
        """Gives the station the server's recipe, if that has changed."""
        if time.monotonic() - self._refreshed_s >= REFRESH_EVERY_S:
            self._refresh()
        if recipe := self._new_recipe():
            station.recipe = recipe
            log.info("Now inspecting with the server's setup %d.", recipe.setup)

    def _refresh(self) -> None:
        """Brings the journal's copy of the part type up to date."""
        if not self._is_current():
            self._download(self._look_up_or_create())
        assert self._known
        self._ids[self._part] = self._known.id
        self._refreshed_s = time.monotonic()

    def _is_current(self) -> bool:
        with suppress(Gone):
            return self._known is not None and self._server.state(self._known.id).revision == self._known.revision
        return False

    def _look_up_or_create(self) -> RemotePartType:
        server, remote = self._server, self._look_up()
        if self._own and not (remote and remote.references):
            part_id = (remote or server.create(self._part, self._own)).id
            server.teach(part_id, self._own)
            remote = server.get(part_id)
        if not (remote and remote.references):
            raise Gone("The server has no such part type with references. Add it there, or name a folder of good ones.")
        return remote

    def _look_up(self) -> RemotePartType | None:
        """The server's part type, by its id once that is known, so that it may be renamed."""
        with suppress(Gone):
            if self._known:
                return self._server.get(self._known.id)
        return self._server.find(self._part)

    def _download(self, remote: RemotePartType) -> None:
        pictures = {each.sha256: each for each in (*remote.references, *remote.known_defects)}
        for sha256 in pictures.keys() - self._journal.picture_names(self._part_type_note):
            self._journal.add_picture(self._part_type_note, sha256, self._server.download(pictures[sha256]))
        self._journal.keep_note(self._part_type_note, remote.model_dump_json(), pictures)
        self._known = remote

    def _new_recipe(self) -> Recipe | None:
        """The server's recipe, learnt and ready. None if it is the one in use."""
        known = self._known
        if known is None or self._in_use == (known.id, known.revision):
            return None
        references, defects = tuple(map(self._open, known.references)), tuple(map(self._open, known.known_defects))
        recipe = Recipe(references, known.zones, known.policy, known.view_width_mm, known.setup, defects)
        recipe.load()
        self._in_use = (known.id, known.revision)
        return recipe

    def _open(self, picture: RemotePicture) -> Photo:
        return open_stored(partial(self._journal.picture, self._part_type_note, picture.sha256))

    def _id_of(self, part: str) -> str:
        if part not in self._ids:
            if (remote := self._server.find(part)) is None:
                raise Gone(Message("The server has no part type named {part}.", part=part))
            self._ids[part] = remote.id
        return self._ids[part]

    def _send(self, part_id: str, reports: Sequence[Report]) -> None:
        """Sends results. A refused batch is halved until the results at fault are found, and those are set aside."""
        try:
            for report in reports:
                for jpeg in self._journal.pictures(report.id).values():
                    self._server.put_picture(part_id, jpeg)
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

    def _note_outage(self, error: Exception) -> None:
        if not isinstance(error, Outage):
            log.error("Reporting failed, and will be tried again", exc_info=error)
        trouble = Message("Results are kept here until the server takes them. {error}", error=Message.of(error))
        if trouble != self._outage:
            log.warning("%s", trouble)
        self._outage, self._refreshed_s = trouble, -float("inf")
