"""`relook serve --demo`: the same app, over whichever sandbox a visitor's cookie names."""

import copy
import re

from fastapi import FastAPI, Request, Response
from fastapi.responses import RedirectResponse
from starlette.datastructures import State
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send

from relook.platform.backends.local import LocalBackend
from relook.platform.i18n import _
from relook.web import roles
from relook.web.dependencies import session_cookie, set_cookie
from relook.web.errors import refused
from relook.web.local import create_local_app
from relook.web.rendering import render
from relook.web.sandboxes import LIFE, Allowance, NoFreeSandbox, Sandbox, Sandboxes
from relook.web.security import SIGN_OUT

COOKIE = "relook-demo"

_FOR_ANYONE = re.compile(r"/(static/.+|words/.+|healthz|demo|api/demo|preferences|api/session/preferences)")
# What is not named here is refused, so a route that is added later is closed to visitors until someone opens it.
_STARTS_WORK = re.compile(
    r"/uploads|/api/(checks/[^/]+/(retry|view|notes|findings|unblurred)|subjects/[^/]+/walk/[^/]+|reports|exports|labels"
    r"|jobs/[^/]+/(alarm|closeout))"
)
_CHANGES = re.compile(
    r"/api/(session|checks(/[^/]+/(upload|skip-second-shot))?|reviews/[^/]+/(decision|job)|findings/[^/]+"
    r"|jobs(/[^/]+/(plan|zones|attest|advance|back|abandon))?"
    r"|sites(/[^/]+(/merge)?)?|subjects(/[^/]+(/walk|/views(/[^/]+(/baselines/.+)?)?)?)?)"
)


class Demo:
    """The demo as an ASGI app. `lobby` answers visitors who have no sandbox."""

    def __init__(self, lobby: LocalBackend, sandboxes: Sandboxes) -> None:
        self._sandboxes = sandboxes
        self.app = app = create_local_app(lobby)
        app.state.sandbox = None
        app.add_middleware(_SandboxLimits, sandboxes)
        _add_entry_routes(app, lobby, sandboxes)
        app.middleware_stack = app.build_middleware_stack()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        token = HTTPConnection(scope).cookies.get(COOKIE, "") if scope["type"] == "http" else ""
        visitors_app = self.app
        if sandbox := self._sandboxes.find(token):
            # A copy shares the routes, which take long to build. They find the backend in its state.
            visitors_app = copy.copy(self.app)
            visitors_app.state = State({key: self.app.state[key] for key in self.app.state})
            visitors_app.state.backend, visitors_app.state.sandbox = sandbox.backend, sandbox
        await visitors_app(scope, receive, send)


def _add_entry_routes(app: FastAPI, lobby: LocalBackend, sandboxes: Sandboxes) -> None:
    @app.get("/demo", include_in_schema=False)
    def demo_page(request: Request) -> Response:
        return render(request, "demo", minutes=LIFE.seconds // 60, allowance=Allowance())

    @app.post("/api/demo", status_code=201, tags=["access"], openapi_extra=roles.ANYONE)
    def enter(request: Request) -> Response:
        """Open a sandbox, unless this browser has one, and sign in to it."""
        token = request.cookies.get(COOKIE, "")
        try:
            token = token if sandboxes.find(token) else sandboxes.open(request.client.host if request.client else "")
        except NoFreeSandbox as why:
            return refused(429, request, why)
        sandbox = sandboxes.find(token)
        assert sandbox
        response = Response("{}", 201, media_type="application/json")
        for name, secret in ((COOKIE, token), (session_cookie(sandbox.backend), sandbox.session)):
            set_cookie(lobby, response, name, secret, LIFE)
        return response


class _SandboxLimits:
    def __init__(self, app: ASGIApp, sandboxes: Sandboxes) -> None:
        self._app, self._sandboxes = app, sandboxes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._answer(Request(scope)) if scope["type"] == "http" else None
        await (answer or self._app)(scope, receive, send)

    def _answer(self, request: Request) -> Response | None:
        """The refusal or the redirect for a request. None lets it through."""
        sandbox: Sandbox | None = request.app.state.sandbox
        path = request.scope["path"]
        if _FOR_ANYONE.fullmatch(path) or (sandbox and request.method == "GET"):
            return None
        if sandbox is None:
            if request.method == "GET" and "text/html" in request.headers.get("accept", ""):
                return RedirectResponse("/demo", 303)
            return refused(401, request, _("You have no sandbox here, or its time is up. Open the demo again."))
        if (request.method, path) == SIGN_OUT:
            self._sandboxes.end(sandbox)
            return None
        if request.method == "DELETE" or not (_STARTS_WORK.fullmatch(path) or _CHANGES.fullmatch(path)):
            return refused(403, request, _("The demo leaves this out. Run relook yourself to try it."))
        if not _spend(sandbox.left, path, int(request.headers.get("content-length", 0))):
            return refused(403, request, _("That is more than this sandbox has left. Sign out to start a new one."))
        return None


def _spend(left: Allowance, path: str, length_bytes: int) -> bool:
    """Takes a request from the sandbox's allowance. False if too little is left."""
    runs = 1 if _STARTS_WORK.fullmatch(path) else 0
    if left.changes < 1 or left.runs < runs or left.upload_bytes < length_bytes:
        return False
    left.changes -= 1
    left.runs -= runs
    left.upload_bytes -= length_bytes
    return True
