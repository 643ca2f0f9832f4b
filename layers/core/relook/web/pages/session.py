"""Signing in, and a person's preferences."""

from fastapi import APIRouter, Request, Response

from relook.platform.i18n import LANGUAGES
from relook.web.context import Visitor
from relook.web.rendering import render

router = APIRouter()


@router.get("/enter")
@router.get("/enter/{check_id}")
def enter(request: Request) -> Response:
    return render(request, "enter", check_id=request.path_params.get("check_id"))


@router.get("/preferences")
def preferences_page(request: Request, caller: Visitor) -> Response:
    return render(request, "preferences", languages=LANGUAGES)
