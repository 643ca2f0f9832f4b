"""The catalog that scripts translate with."""

import hashlib
import json
from functools import cache

from fastapi import APIRouter, Request, Response

from relook.platform.i18n import Language, catalog

router = APIRouter()


@router.get("/words/{language}.json")
def words(request: Request, language: Language) -> Response:
    body, tag = _words_file(language)
    headers = {"ETag": tag, "Cache-Control": "no-cache"}
    if request.headers.get("if-none-match") == tag:
        return Response(status_code=304, headers=headers)
    return Response(body, media_type="application/json", headers=headers)


@cache
def _words_file(language: Language) -> tuple[bytes, str]:
    body = json.dumps(catalog(language).entries, ensure_ascii=False, separators=(",", ":")).encode()
    return body, f'"{hashlib.sha256(body).hexdigest()[:16]}"'
