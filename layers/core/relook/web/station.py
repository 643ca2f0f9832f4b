"""A station's own page and API. It runs beside the camera, with or without a server."""

import secrets
from collections.abc import Callable

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from relook.parts.records.results import PartOutcome
from relook.parts.station.desk import Desk, Labels
from relook.parts.station.feeds import Feed
from relook.parts.station.line import Station
from relook.parts.station.recipe import fit_to_show
from relook.parts.station.reports import ResultMessage
from relook.photos import encode_jpeg
from relook.platform.errors import NotFound, NotSignedIn, TooLate
from relook.platform.i18n import translate
from relook.policy.station import DRIFT_WARNINGS
from relook.vision.arrays import shrunk
from relook.web import language
from relook.web.dependencies import Bearer
from relook.web.language import TranslatedStr
from relook.web.rendering import render_bare
from relook.web.security import SecureApp

_VIEW_PX = 480
_LISTED = 6
_STATUSES = {NotSignedIn: 401, NotFound: 404, TooLate: 409}


class State(BaseModel):
    """What the station's page shows."""

    run: str  # differs after a restart, when an open page loads itself again
    lot: str
    serial: str
    serial_takes: bool
    lot_on_hold: bool
    busy: bool
    instruction: TranslatedStr
    warnings: list[TranslatedStr]
    counts: dict[PartOutcome, int]
    unreported: int
    has_view: bool
    recent: list[ResultMessage]


def create_station_app(
    station: Station, desk: Desk, feed: Feed, *, url: str, key: str, troubles: Callable[[], list[str]], server: str
) -> FastAPI:
    """The station's app. With a `key`, its API wants that as a bearer token."""
    app = SecureApp(url, title="relook station")

    def require_key(bearer: Bearer) -> None:
        if key and not (bearer and secrets.compare_digest(bearer.credentials.encode(), key.encode())):
            raise NotSignedIn("Open the link that the station printed, or send its key as a bearer token.")

    @app.get("/", include_in_schema=False)
    def page(request: Request) -> Response:
        return render_bare(request, "station", station=station, takes_orders=desk.takes_orders, server=server)

    app.include_router(_routes(station, desk, feed, troubles), prefix="/api", dependencies=[Depends(require_key)])
    app.include_router(language.pages, include_in_schema=False)
    for kind in _STATUSES:
        app.add_exception_handler(kind, _refused)
    return app


def _routes(station: Station, desk: Desk, feed: Feed, troubles: Callable[[], list[str]]) -> APIRouter:
    router, run = APIRouter(), secrets.token_hex(8)

    @router.get("/state")
    def state() -> State:
        return State(
            run=run,
            lot=desk.lot,
            serial=desk.serial,
            serial_takes=desk.serial_takes,
            busy=desk.busy,
            lot_on_hold=station.on_hold(desk.lot),
            instruction=desk.instruction,
            warnings=[*(DRIFT_WARNINGS[drift] for drift in station.drift), *filter(None, (feed.trouble, *troubles()))],
            counts=station.counts,
            unreported=station.journal.waiting,
            has_view=feed.view is not None,
            recent=[each.model_copy(update={"message": translate(each.message)}) for each in station.recent[:_LISTED]],
        )

    @router.post("/trigger")
    def trigger(labels: Labels | None = None) -> ResultMessage:
        """Takes the part that is in view, and answers with its result."""
        return desk.order(**dict(labels or Labels())).result.result()

    @router.put("/labels", status_code=204)
    def label(labels: Labels) -> None:
        """Names the lot, or the serial of the next part."""
        desk.label(**dict(labels))

    @router.post("/continue", status_code=204)
    def carry_on() -> None:
        """Says that the instruction has been followed."""
        desk.confirm_instruction()

    @router.get("/results/{result_id}/picture")
    def picture(result_id: str) -> Response:
        """The marked picture of the latest result. Earlier ones are not kept."""
        return _jpeg(station.picture_of(result_id))

    @router.get("/view")
    def view() -> Response:
        """What the camera sees now, small and with faces blurred."""
        frame = feed.view
        return _jpeg(None if frame is None else encode_jpeg(fit_to_show(shrunk(frame, _VIEW_PX)), 75))

    return router


def _jpeg(data: bytes | None) -> Response:
    if data is None:
        raise NotFound("There is no such picture.")
    return Response(data, media_type="image/jpeg")


def _refused(request: Request, error: Exception) -> Response:
    return JSONResponse({"detail": translate(str(error))}, _STATUSES[type(error)])
