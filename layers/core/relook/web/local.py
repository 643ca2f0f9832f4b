"""The routes that only a local server has: uploads and downloads in place of S3, the outbox, and its certificate."""

import threading
from collections.abc import AsyncIterator
from functools import partial
from typing import Annotated

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from fastapi import APIRouter, Depends, FastAPI, Request, Response

from relook.checks.records.photos import check_of_upload, is_upload
from relook.platform.backends.blobs import MissingBlob
from relook.platform.backends.local import LocalBackend
from relook.platform.backends.local.blobs import DOWNLOAD_PATH, UPLOAD_PATH, BadSignature
from relook.platform.backends.local.mail import Letter
from relook.platform.errors import Forbidden, NotFound, TooLate
from relook.platform.records.people import Access
from relook.web import roles
from relook.web.app import create_app
from relook.web.dependencies import BackendDep, CallerDep
from relook.web.errors import RESPONSES, refused
from relook.web.rendering import render
from relook.web.uploads import Upload, read_upload

_router = APIRouter(responses=RESPONSES)
_UPLOADS_IN_MEMORY = threading.Semaphore(4)  # the others wait on disk


def create_local_app(backend: LocalBackend) -> FastAPI:
    app = create_app(backend)
    app.state.has_outbox = True
    app.include_router(_router)
    app.add_exception_handler(BadSignature, partial(refused, 403))
    return app


async def _local(backend: BackendDep) -> LocalBackend:
    assert isinstance(backend, LocalBackend)
    return backend


_Local = Annotated[LocalBackend, Depends(_local)]


async def _upload(request: Request, backend: _Local) -> AsyncIterator[Upload]:
    upload = await read_upload(request, backend.blobs)
    with upload.file:
        yield upload


@_router.post(UPLOAD_PATH, status_code=204, tags=["checks"], openapi_extra=roles.SIGNED_FORM)
def upload(backend: _Local, upload: Annotated[Upload, Depends(_upload)]) -> None:
    """Send a signed upload form as multipart/form-data: its `fields`, and then `file`.

    Once this answers, the photo is on disk and its check will finish.
    """
    with _UPLOADS_IN_MEMORY:
        if not backend.blobs.keep_upload(upload.key, upload.file.read()):
            raise TooLate("This check already has its photo. Begin a new check for another.")
    if is_upload(upload.key):
        backend.runner.start(check_of_upload(upload.key))


@_router.get(DOWNLOAD_PATH + "/{key:path}", include_in_schema=False)
def download(backend: _Local, key: str, expires: int, signature: str) -> Response:
    try:
        data = backend.blobs.serve_download(key, expires, signature)
    except MissingBlob:
        raise NotFound("There is no such picture.") from None
    if key.endswith(".jpg"):
        return Response(data, media_type="image/jpeg", headers={"Cache-Control": "private, max-age=600"})
    return Response(data, media_type="application/octet-stream", headers={"Content-Disposition": "attachment"})


@_router.get("/api/outbox", tags=["access"], openapi_extra=roles.ADMIN_OF_ALL_SITES)
def list_outbox(backend: _Local, caller: CallerDep) -> list[Letter]:
    """List the newest mail that was not sent by SMTP."""
    caller.require(Access.ADMIN)
    if caller.person.site:
        raise Forbidden("The outbox holds every site's mail, and you are limited to one.")
    return backend.notifier.letters()


@_router.get("/outbox", include_in_schema=False)
def outbox_page(request: Request, backend: _Local, caller: CallerDep) -> Response:
    return render(request, "outbox", letters=list_outbox(backend, caller), smtp=backend.notifier.smtp is not None)


def fingerprint(authority: x509.Certificate) -> str:
    """The certificate's SHA-256, as a phone shows it."""
    return authority.fingerprint(hashes.SHA256()).hex(" ").upper()


def offer_authority(app: FastAPI, authority: x509.Certificate) -> None:
    """Adds the page from which a phone installs the server's own certificate authority. It needs no sign-in."""
    app.state.authority = authority

    @app.get("/phone", include_in_schema=False)
    def trust_page(request: Request) -> Response:
        return render(request, "trust", name=authority.subject.rdns[0].rfc4514_string().removeprefix("CN="))

    @app.get("/relook.crt", tags=["service"], response_class=Response, openapi_extra=roles.ANYONE)
    def get_authority() -> Response:
        """Get the certificate that a phone installs. It is valid for this server's address alone."""
        return Response(authority.public_bytes(serialization.Encoding.DER), media_type="application/x-x509-ca-cert")
