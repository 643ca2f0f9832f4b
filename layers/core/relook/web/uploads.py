"""Reading a signed upload form as S3 does: its fields come first, and no byte of the file is kept unless they hold."""

from contextlib import ExitStack
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile
from typing import IO

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ValidationError
from python_multipart import MultipartParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header
from starlette.requests import ClientDisconnect

from relook.messages import Message
from relook.platform.backends.local.blobs import FileBlobs
from relook.platform.errors import Invalid, TooLarge

_MALFORMED = Message("Send the form's fields as they were given, and then one file.")
_MOST_FIELDS = 8
_MAX_FIELD_BYTES = 2048
_IN_MEMORY_BYTES = 1024 * 1024  # a larger file waits on disk


class _Terms(BaseModel):
    key: str
    max_bytes: int
    expires: int
    signature: str


@dataclass(frozen=True)
class Upload:
    key: str
    file: IO[bytes]


class _SignedForm:
    """Takes the form's parts as they arrive, and writes the file only once the signature before it is verified."""

    def __init__(self, boundary: bytes, blobs: FileBlobs, file: IO[bytes]) -> None:
        self._blobs, self._file = blobs, file
        self._header_name = self._header_value = b""
        self._disposition: dict[bytes, bytes] = {}
        self._fields: list[tuple[bytes, bytearray]] = []
        self._file_terms: _Terms | None = None  # set while the file arrives
        self.upload: Upload | None = None  # set once it has arrived whole
        self.parser = MultipartParser(
            boundary,
            {
                "on_header_field": self._on_header_name,
                "on_header_value": self._on_header_value,
                "on_header_end": self._on_header_end,
                "on_headers_finished": self._on_headers_finished,
                "on_part_data": self._on_part_data,
                "on_part_end": self._on_part_end,
            },
        )

    def _on_header_name(self, data: bytes, start: int, end: int) -> None:
        self._header_name += data[start:end]

    def _on_header_value(self, data: bytes, start: int, end: int) -> None:
        self._header_value += data[start:end]

    def _on_header_end(self) -> None:
        if self._header_name.lower() == b"content-disposition":
            _, self._disposition = parse_options_header(self._header_value)
        self._header_name = self._header_value = b""

    def _on_headers_finished(self) -> None:
        name, is_file = self._disposition.get(b"name"), b"filename" in self._disposition
        if is_file and name == b"file" and not self.upload:
            fields = {field.decode(errors="replace"): value.decode(errors="replace") for field, value in self._fields}
            terms = _Terms.model_validate(fields)
            self._blobs.verify_upload(terms.key, terms.max_bytes, terms.expires, terms.signature)
            self._file_terms = terms
        elif is_file or name is None or len(self._fields) == _MOST_FIELDS:
            raise Invalid(_MALFORMED)
        else:
            self._fields.append((name, bytearray()))

    def _on_part_data(self, data: bytes, start: int, end: int) -> None:
        if terms := self._file_terms:
            if self._file.tell() + end - start > terms.max_bytes:
                raise TooLarge(Message("The file is larger than {size} MB.", size=terms.max_bytes // 1_000_000))
            self._file.write(data[start:end])
        else:
            _, value = self._fields[-1]
            if len(value) + end - start > _MAX_FIELD_BYTES:
                raise Invalid(_MALFORMED)
            value.extend(data[start:end])

    def _on_part_end(self) -> None:
        if self._file_terms:
            self._file.seek(0)
            self.upload = Upload(self._file_terms.key, self._file)
        self._disposition, self._file_terms = {}, None


async def read_upload(request: Request, blobs: FileBlobs) -> Upload:
    """The file of a signed form, and the key to store it under. The caller closes the file."""
    content_type, options = parse_options_header(request.headers.get("content-type"))
    if content_type != b"multipart/form-data" or b"boundary" not in options:
        raise Invalid(_MALFORMED)
    with ExitStack() as on_failure:
        file = on_failure.enter_context(SpooledTemporaryFile(_IN_MEMORY_BYTES))
        try:
            form = _SignedForm(options[b"boundary"], blobs, file)
            async for chunk in request.stream():
                await run_in_threadpool(form.parser.write, chunk)  # it may write to disk
            form.parser.finalize()
        except (FormParserError, ValidationError, ClientDisconnect):
            raise Invalid(_MALFORMED) from None
        if not form.upload:
            raise Invalid(_MALFORMED)
        on_failure.pop_all()
        return form.upload
