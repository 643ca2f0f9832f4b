"""The routes that stand in for S3 and a mailbox when all runs on one machine."""

import threading
from collections.abc import AsyncIterator
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends, FastAPI, Request, Response

from relook.checks.records.photos import check_of_upload, is_upload
from relook.platform.backends.blobs import MissingBlob
from relook.platform.backends.local import LocalBackend
from relook.platform.backends.local.blobs import DOWNLOAD_PATH, UPLOAD_PATH, BadSignature
from relook.platform.backends.local.mail import Letter
from relook.platform.errors import Forbidden, NotFound, TooLate
from relook.platform.records.people import Access
from relook.web.app import create_app
from relook.web.context import BackendDep, CallerDep
from relook.web.errors import RESPONSES, refused
from relook.web.rendering import render
from relook.web.uploads import Upload, read_upload

_router = APIRouter(responses=RESPONSES)
_KEEPING = threading.Semaphore(4)  # uploads in memory at once; the others wait on disk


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


@_router.post(UPLOAD_PATH, status_code=204, tags=["checks"])
def upload(backend: _Local, upload: Annotated[Upload, Depends(_upload)]) -> None:
    """The target of a signed upload form: its `fields`, and then `file`, as multipart/form-data.

    Once this answers, the photo is on disk and its check will finish.
    """
    with _KEEPING:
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


@_router.get("/api/outbox", tags=["access"])
def list_outbox(backend: _Local, caller: CallerDep) -> list[Letter]:
    """The newest mail that was not sent by SMTP."""
    caller.require(Access.ADMIN)
    if caller.person.site:
        raise Forbidden("The outbox holds every site's mail, and you are limited to one.")
    return backend.notifier.letters()


@_router.get("/outbox", include_in_schema=False)
def outbox_page(request: Request, backend: _Local, caller: CallerDep) -> Response:
    return render(request, "outbox", letters=list_outbox(backend, caller), smtp=backend.notifier.smtp is not None)
