"""A view's past, and a check's."""

from dataclasses import replace

from fastapi import APIRouter, Request, Response

from relook.web import plots
from relook.web.api import checks as checks_api
from relook.web.api import history as history_api
from relook.web.api import subjects as subjects_api
from relook.web.context import BackendDep, CallerDep, Paging, PathId
from relook.web.pages import GLANCE
from relook.web.rendering import render

router = APIRouter()


@router.get(subjects_api.VIEW)
def history_page(
    request: Request, backend: BackendDep, caller: CallerDep, subject_id: PathId, view_id: PathId, window: Paging
) -> Response:
    wear = history_api.get_wear(backend, caller, subject_id, view_id)
    fading = [(point.captured_at, 100 * point.fading) for point in wear.points if point.fading is not None]
    return render(
        request,
        "history",
        subject=subjects_api.get_subject(backend, caller, subject_id),
        view=subjects_api.get_view(backend, caller, subject_id, view_id),
        history=checks_api.list_history(backend, caller, subject_id, view_id, window),
        baselines=subjects_api.list_baselines(backend, caller, subject_id, view_id, replace(GLANCE, limit=5)),
        wear=wear,
        changed=plots.plot([(point.captured_at, 100 * point.changed_share) for point in wear.points]),
        fading=plots.plot(fading, limit=100),
    )


@router.get(subjects_api.VIEW + "/baselines")
def baselines_page(
    request: Request, backend: BackendDep, caller: CallerDep, subject_id: PathId, view_id: PathId, window: Paging
) -> Response:
    return render(
        request,
        "baselines",
        subject=subjects_api.get_subject(backend, caller, subject_id),
        view=subjects_api.get_view(backend, caller, subject_id, view_id),
        baselines=subjects_api.list_baselines(backend, caller, subject_id, view_id, window),
    )


@router.get("/checks/{check_id}/replay")
def replay_page(request: Request, backend: BackendDep, caller: CallerDep, check_id: PathId) -> Response:
    return render(request, "replay", replay=history_api.get_replay(backend, caller, check_id), of_review=False)
