"""Reading a signed upload form as S3 does: its fields come first, and no byte of the file is kept unless they hold."""

from dataclasses import dataclass
from typing import BinaryIO

from fastapi import Request
from pydantic import BaseModel, ValidationError
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect

from relook.platform.backends.local.blobs import FileBlobs
from relook.platform.errors import Invalid, TooLarge

_MALFORMED = "Send the form's fields as they were given, and then one file."
_MOST_FIELDS = 8
_MAX_FIELD_BYTES = 2048


class _Terms(BaseModel):
    key: str
    max_bytes: int
    expires: int
    signature: str


@dataclass(frozen=True)
class Upload:
    key: str
    file: BinaryIO


class _SignedForm(MultiPartParser):
    def __init__(self, request: Request, blobs: FileBlobs) -> None:
        limits = {"max_files": 1, "max_fields": _MOST_FIELDS, "max_part_size": _MAX_FIELD_BYTES}
        super().__init__(request.headers, request.stream(), **limits)
        self._blobs, self._file_bytes = blobs, 0
        self.terms: _Terms | None = None

    def on_headers_finished(self) -> None:
        super().on_headers_finished()
        if self._current_part.file:
            terms = _Terms.model_validate(dict(self.items))
            self._blobs.verify_upload(terms.key, terms.max_bytes, terms.expires, terms.signature)
            self.terms = terms

    def on_part_data(self, data: bytes, start: int, end: int) -> None:
        if self.terms and self._current_part.file:
            self._file_bytes += end - start
            if self._file_bytes > self.terms.max_bytes:
                raise TooLarge(f"The file is larger than {self.terms.max_bytes // 1_000_000} MB.")
        super().on_part_data(data, start, end)


async def read_upload(request: Request, blobs: FileBlobs) -> Upload:
    """The caller closes its file."""
    if not request.headers.get("content-type", "").startswith("multipart/form-data"):
        raise Invalid(_MALFORMED)
    parser = _SignedForm(request, blobs)
    try:
        form = await parser.parse()
    except (MultiPartException, ValidationError, ClientDisconnect):
        raise Invalid(_MALFORMED) from None
    if not (parser.terms and isinstance(file := form.get("file"), UploadFile)):
        await form.close()
        raise Invalid(_MALFORMED)
    return Upload(parser.terms.key, file.file)
