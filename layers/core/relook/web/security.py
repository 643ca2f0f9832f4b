"""Checks each request's host, origin and size before it is routed, and sets the security headers on each answer."""

import ipaddress
from typing import Any
from urllib.parse import urlsplit

from fastapi import Depends, FastAPI, HTTPException, Request
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.routing import request_response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from relook.platform.backends.local.blobs import UPLOAD_PATH
from relook.platform.i18n import _, use_language
from relook.platform.limits import MAX_BYTES
from relook.web import static_files
from relook.web.language import language_for

MAX_REQUEST_BYTES = 1_000_000
MAX_UPLOAD_REQUEST_BYTES = MAX_BYTES + 10_000  # the form around the photo
# Validation keeps some 1 KB for each faulty value, so a megabyte of `{},` would take gigabytes. A station's largest
# batch, or a view's most zones, has about half of these.
MOST_JSON_VALUES = 60_000
MOST_JSON_OBJECTS = 8000
SIGN_OUT = ("DELETE", "/api/session")
FIXED_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class SecureApp(FastAPI):
    """An app with the checks outside all middleware, so that the answer to a crash has its headers and language too."""

    def __init__(self, public_url: str, blob_origin: str = "", **about: Any) -> None:
        # FastAPI's own /docs loads scripts from another site, so `reference` serves that page.
        super().__init__(docs_url=None, redoc_url=None, dependencies=[Depends(_limit_json_values)], **about)
        self._origins = public_url, blob_origin
        self.mount(static_files.MOUNT, request_response(static_files.serve))

    def build_middleware_stack(self) -> ASGIApp:
        return _SecurityMiddleware(super().build_middleware_stack(), *self._origins)


async def _limit_json_values(request: Request) -> None:
    if request.method != "GET" and "json" in request.headers.get("content-type", "").partition(";")[0].lower():
        body = await request.body()
        if body.count(b",") > MOST_JSON_VALUES or body.count(b"{") > MOST_JSON_OBJECTS:
            raise HTTPException(413, _("The request holds too many values."))


class _SecurityMiddleware:
    def __init__(self, app: ASGIApp, public_url: str, blob_origin: str) -> None:
        self._app = app
        self._public_url = public_url
        self._headers = {
            "Content-Security-Policy": (
                "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; "  # WebAssembly reads labels; eval stays off
                f"style-src 'self'; img-src 'self' blob: {blob_origin}; connect-src 'self' {blob_origin}; "
                "manifest-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
            ),
            **FIXED_HEADERS,
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(self._headers)
                headers.setdefault("Cache-Control", "no-store")
                if (scope["method"], scope["path"]) == SIGN_OUT:
                    headers["Clear-Site-Data"] = '"cache"'  # the pictures; not "storage", where unsent shots wait
            await send(message)

        # Whatever answers GET answers HEAD; the server leaves out the body.
        routed = {**scope, "method": "GET"} if scope["method"] == "HEAD" else scope
        with use_language(language_for(HTTPConnection(scope))):
            if refusal := self._refusal(routed, Headers(scope=scope)):
                status, detail = refusal
                return await JSONResponse({"detail": detail}, status)(routed, receive, send_with_headers)
            return await self._app(routed, receive, send_with_headers)

    def _refusal(self, scope: Scope, headers: Headers) -> tuple[int, str] | None:
        """The status and the reason to refuse a request with. None lets it through."""
        if not self._is_own_host(headers.get("host", "")):
            return 400, _("This server does not answer to that name. Start it with --url set to the address in use.")
        if scope["method"] == "GET":
            return None
        if self._is_cross_site(headers):
            return 403, _("A page on another site cannot act here.")
        length = headers.get("content-length", "0")
        if "transfer-encoding" in headers or not length.isdecimal():
            return 411, _("Send the request with a Content-Length.")
        limit = MAX_UPLOAD_REQUEST_BYTES if scope["path"] == UPLOAD_PATH else MAX_REQUEST_BYTES
        if int(length) > limit:
            return 413, _("The request is larger than {size} MB.", size=limit // 1_000_000)
        return None

    def _is_own_host(self, host: str) -> bool:
        """Whether the host is the public name, localhost or an address. Any other may be DNS rebinding."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            if name not in ("localhost", urlsplit(self._public_url).hostname):
                ipaddress.ip_address(name)
        except ValueError:
            return False
        return True

    def _is_cross_site(self, headers: Headers) -> bool:
        if site := headers.get("sec-fetch-site"):
            return site not in ("same-origin", "none")
        origin = headers.get("origin")
        return origin is not None and origin != self._public_url and origin.partition("://")[2] != headers["host"]
