"""Putting the web app together. It is the same app on every backend."""

import pkgutil
from importlib import import_module
from types import ModuleType

from fastapi import APIRouter, FastAPI

import relook
from relook.platform.access import RateLimiter
from relook.platform.backends import Backend
from relook.web import api, errors, pages
from relook.web.guard import GuardedApp


def create_app(backend: Backend, *, blob_origin: str = "") -> FastAPI:
    """`blob_origin` is where signed URLs point, if that is not the app's own origin."""
    app = GuardedApp(
        backend.public_url, blob_origin, title="relook", version=relook.__version__, summary=relook.__doc__
    )
    app.state.backend = backend
    app.state.turnstile = RateLimiter()
    app.state.has_outbox = False
    for router in _routers(api):
        app.include_router(router, prefix="/api", responses=errors.RESPONSES)
    for router in _routers(pages):
        app.include_router(router, include_in_schema=False)
    errors.install(app)

    @app.get("/healthz", tags=["service"])
    def health() -> dict[str, str]:
        """Answers while the app can read its store."""
        backend.store.list("people", limit=1)
        return {"status": "ok", "version": relook.__version__}

    return app


def _routers(package: ModuleType) -> list[APIRouter]:
    return [import_module(f"{package.__name__}.{each.name}").router for each in pkgutil.iter_modules(package.__path__)]
