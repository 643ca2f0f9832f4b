"""Builds the web app from the routes of every use. It is the same app on every backend."""

from fastapi import FastAPI, Response

import relook
from relook.platform.access import RateLimiter
from relook.platform.backends import Backend, DiskSpace
from relook.web import (
    company_sign_in,
    conditions,
    errors,
    guide,
    language,
    readings,
    reference,
    repairs,
    reporting,
    roles,
    round,
    session,
)
from relook.web.admin import api as admin_api
from relook.web.admin import pages as admin_pages
from relook.web.assets import api as assets_api
from relook.web.assets import findings
from relook.web.assets import pages as assets_pages
from relook.web.checks import api as checks_api
from relook.web.checks import pages as checks_pages
from relook.web.jobs import api as jobs_api
from relook.web.jobs import pages as jobs_pages
from relook.web.parts import api as parts_api
from relook.web.parts import pages as parts_pages
from relook.web.programme import api as programme_api
from relook.web.programme import pages as programme_pages
from relook.web.security import SecureApp

API_ROUTERS = (
    *assets_api.ROUTERS,
    findings.api,
    reporting.api,
    *checks_api.ROUTERS,
    *jobs_api.ROUTERS,
    *parts_api.ROUTERS,
    *admin_api.ROUTERS,
    readings.api,
    conditions.api,
    programme_api.router,
    round.api,
    repairs.api,
    guide.api,
    company_sign_in.api,
    session.api,
    session.tasks_api,
)
PAGE_ROUTERS = (
    assets_pages.router,
    findings.pages,
    reporting.pages,
    checks_pages.router,
    jobs_pages.router,
    parts_pages.router,
    admin_pages.router,
    readings.pages,
    conditions.pages,
    programme_pages.router,
    round.pages,
    guide.pages,
    company_sign_in.pages,
    session.pages,
    language.pages,
    reference.pages,
)


def create_app(backend: Backend, *, blob_origin: str = "") -> FastAPI:
    """The app on this backend. `blob_origin` is where signed URLs point, if that is not the app's own origin."""
    app = SecureApp(backend.public_url, blob_origin, title="relook", version=relook.__version__, summary=relook.__doc__)
    app.state.backend = backend
    app.state.rate_limiter = RateLimiter()
    app.state.has_outbox = False
    for router in API_ROUTERS:
        app.include_router(router, prefix="/api", responses=errors.RESPONSES)
    for router in PAGE_ROUTERS:
        app.include_router(router, include_in_schema=False)
    errors.install(app)

    @app.get("/healthz", tags=["service"], openapi_extra=roles.ANYONE)
    def health(response: Response) -> dict[str, str]:
        """Check that the app is up, can read its store and has room.

        `status` is `ok`, `disk_low`, or `disk_full` with the code 503.
        """
        backend.store.list("people", limit=1)
        space = backend.disk_space()
        if space is DiskSpace.FULL:
            response.status_code = 503
        return {"status": space, "version": relook.__version__}

    return app
