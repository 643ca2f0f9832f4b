"""What the `shapes` of every use share: the base class, pages of a list, picture addresses and tasks.

A shape is what the API answers with, and what a page is filled from. It only arranges what it is given: reading the
store and deciding rights happen in the use's own `details` module.
"""

import json
from collections.abc import Callable
from datetime import timedelta
from typing import Any, Generic, Self, TypeVar

from pydantic import BaseModel, Field, JsonValue

from relook.checks.records.photos import StoredPhoto
from relook.platform.backends.blobs import Blobs, UploadForm
from relook.platform.records import ListPage
from relook.platform.records.tasks import Task, TaskStatus
from relook.web.language import TranslatedStr

_SIGNED_FOR = timedelta(minutes=30)  # of the address of a picture, a file or an upload

T = TypeVar("T")


def picture_url(blobs: Blobs, picture: StoredPhoto | str | None) -> str | None:
    """A freshly signed address for a photo, or for a blob's key. None if there is no picture."""
    key = picture.picture_key if isinstance(picture, StoredPhoto) else picture
    return blobs.sign_download(key, _SIGNED_FOR) if key else None


class Shape(BaseModel):
    @classmethod
    def like(cls, source: object, **own: Any) -> Self:
        """A shape with the fields given here, and the rest copied from the source's attributes of the same names."""
        return cls(**{name: getattr(source, name) for name in cls.model_fields if name not in own}, **own)


class PageOut(BaseModel, Generic[T]):
    """One page of a list."""

    items: list[T]
    cursor: str | None = Field(description="Pass it back for the next page. Null on the last.")


def paged(page: ListPage[Any], shape: Callable[[Any], T]) -> PageOut[T]:
    """The page with each of its records turned into a shape."""
    return PageOut(items=[shape(item) for item in page.items], cursor=page.cursor)


class TaskFile(BaseModel):
    name: str
    url: str = Field(description="Signed afresh on every request, and good for half an hour.")


class TaskOut(Shape):
    """Long work, such as a report or an import."""

    id: str
    status: TaskStatus
    done: int
    total: int = Field(description="0 while it is not known.")
    note: TranslatedStr
    upload: UploadForm | None = Field(description="While `waiting`: send the file here, then POST to `uploaded`.")
    result: JsonValue
    file: TaskFile | None
    error: TranslatedStr

    @classmethod
    def of(cls, blobs: Blobs, task: Task) -> Self:
        upload = file = None
        if task.status is TaskStatus.WAITING:
            upload = blobs.sign_upload(task.input_key, task.max_input_bytes, _SIGNED_FOR)
        if task.status is TaskStatus.DONE and task.file_name:
            file = TaskFile(name=task.file_name, url=blobs.sign_download(task.file_key, _SIGNED_FOR))
        return cls.like(task, upload=upload, result=json.loads(task.result), file=file)
