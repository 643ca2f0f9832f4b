"""What the API answers with, and what pages are filled from. Picture URLs are signed afresh each time."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any, Generic, Self, TypeVar

from pydantic import BaseModel, Field

from relook.checks.records.photos import StoredPhoto
from relook.platform.backends import Backend
from relook.platform.records import ListPage

PICTURE_LIFE = timedelta(minutes=30)


T = TypeVar("T")


def picture_url(backend: Backend, picture: StoredPhoto | str | None) -> str | None:
    key = picture.picture_key if isinstance(picture, StoredPhoto) else picture
    return backend.blobs.sign_download(key, PICTURE_LIFE) if key else None


class Shape(BaseModel):
    @classmethod
    def like(cls, source: object, **own: Any) -> Self:
        """The fields given here, and the rest from the record's attributes of the same names."""
        return cls(**{name: getattr(source, name) for name in cls.model_fields if name not in own}, **own)


class PageOut(BaseModel, Generic[T]):
    items: list[T]
    cursor: str | None = Field(description="Pass it back for the next page. Null on the last.")


def paged(page: ListPage[Any], shape: Callable[[Any], T]) -> PageOut[T]:
    return PageOut(items=[shape(item) for item in page.items], cursor=page.cursor)
