"""The language, wording and theme of an answer: from the preferences cookie, or else as the browser asks."""

import re
from typing import Annotated

from pydantic import PlainSerializer, ValidationError
from starlette.requests import HTTPConnection

from relook.messages import MessageStr
from relook.platform.i18n import LANGUAGES, Language, translate
from relook.platform.records.people import Preferences

COOKIE = "relook-preferences"

# A field that holds a sentence of ours. JSON gives it in the reader's language; a template needs `| translate`.
TranslatedStr = Annotated[MessageStr, PlainSerializer(translate, return_type=str, when_used="json")]

_OFFER = re.compile(r"(?:^|,)\s*([a-z]+)[\w-]*\s*(?:;\s*q=(\d(?:\.\d+)?))?")


def as_cookie(preferences: Preferences) -> str:
    return ".".join(preferences.model_dump().values())


def preferences_of(request: HTTPConnection) -> Preferences:
    values = request.cookies.get(COOKIE, "").split(".")
    try:
        return Preferences.model_validate(dict(zip(Preferences.model_fields, values, strict=False)))
    except ValidationError:
        return Preferences()


def asked_for(request: HTTPConnection) -> Language:
    offers = _OFFER.findall(request.headers.get("accept-language", "").lower())
    ranked = sorted(((name, float(weight or 1)) for name, weight in offers), key=lambda offer: -offer[1])
    return next((name for name, weight in ranked if weight and name in LANGUAGES), "en")


def language_for(request: HTTPConnection) -> Language:
    chosen = preferences_of(request).language
    return asked_for(request) if chosen == "auto" else chosen
