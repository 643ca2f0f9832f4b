"""The reader's language and other preferences, from their cookie or their browser, and the catalog for scripts."""

import hashlib
import json
import re
from functools import cache
from typing import Annotated

from fastapi import APIRouter, Request, Response
from pydantic import PlainSerializer, ValidationError
from starlette.requests import HTTPConnection

from relook.messages import MessageStr
from relook.platform.i18n import LANGUAGES, Language, catalog, translate
from relook.platform.records.people import Preferences

pages = APIRouter()

COOKIE = "relook-preferences"

# A field that holds a sentence of ours. JSON gives it in the reader's language; a template needs `| translate`.
TranslatedStr = Annotated[MessageStr, PlainSerializer(translate, return_type=str, when_used="json")]

_OFFER = re.compile(r"(?:^|,)\s*([a-z]+)[\w-]*\s*(?:;\s*q=(\d(?:\.\d+)?))?")


def as_cookie(preferences: Preferences) -> str:
    return ".".join(preferences.model_dump().values())


def preferences_of(request: HTTPConnection) -> Preferences:
    """The preferences in the cookie, or the defaults if it is missing or broken."""
    values = request.cookies.get(COOKIE, "").split(".")
    try:
        return Preferences.model_validate(dict(zip(Preferences.model_fields, values, strict=False)))
    except ValidationError:
        return Preferences()


def browser_language(request: HTTPConnection) -> Language:
    """The language that Accept-Language ranks highest, of those that relook has."""
    offers = _OFFER.findall(request.headers.get("accept-language", "").lower())
    ranked = sorted(((name, float(weight or 1)) for name, weight in offers), key=lambda offer: -offer[1])
    return next((name for name, weight in ranked if weight and name in LANGUAGES), "en")


def language_for(request: HTTPConnection) -> Language:
    """The language to answer in: the reader's choice, or else the browser's."""
    chosen = preferences_of(request).language
    return browser_language(request) if chosen == "auto" else chosen


@pages.get("/words/{language}.json")
def catalog_for_scripts(request: Request, language: Language) -> Response:
    """The translations that scripts look up with `t`."""
    body, tag = _catalog_file(language)
    headers = {"ETag": tag, "Cache-Control": "no-cache"}
    if request.headers.get("if-none-match") == tag:
        return Response(status_code=304, headers=headers)
    return Response(body, media_type="application/json", headers=headers)


@cache
def _catalog_file(language: Language) -> tuple[bytes, str]:
    """The catalog as JSON, and its ETag."""
    body = json.dumps(catalog(language).entries, ensure_ascii=False, separators=(",", ":")).encode()
    return body, f'"{hashlib.sha256(body).hexdigest()[:16]}"'
