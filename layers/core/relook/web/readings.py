"""A view's questions and its readings: the API, and the page on which the questions are written."""

from fastapi import APIRouter, Request, Response

from relook.assets import questions, register
from relook.assets.questions import NewQuestions
from relook.checks.lookup import get_view
from relook.checks.records.questions import MAX_QUESTIONS
from relook.web import roles
from relook.web.assets.api import VIEW
from relook.web.dependencies import BackendDep, CallerDep, PagingDep, PathId
from relook.web.reading_shapes import QuestionsOut, ReadingsOut
from relook.web.rendering import render
from relook.web.shapes import PageOut, paged

api = APIRouter(tags=["readings"])
pages = APIRouter()


@api.get(VIEW + "/questions", openapi_extra=roles.CAPTURE)
def get_questions(backend: BackendDep, caller: CallerDep, subject_id: PathId, view_id: PathId) -> QuestionsOut:
    """Read the questions that a view asks beside its photo."""
    return QuestionsOut.like(get_view(backend, caller, subject_id, view_id))


@api.put(VIEW + "/questions", openapi_extra=roles.ADMIN)
def set_questions(
    backend: BackendDep, caller: CallerDep, subject_id: PathId, view_id: PathId, new: NewQuestions
) -> QuestionsOut:
    """Replace a view's questions. Earlier answers keep the words and the limits that they were given under."""
    return QuestionsOut.like(questions.set_questions(backend, caller, subject_id, view_id, new))


@api.get(VIEW + "/readings", openapi_extra=roles.CAPTURE)
def list_readings(
    backend: BackendDep, caller: CallerDep, subject_id: PathId, view_id: PathId, window: PagingDep
) -> PageOut[ReadingsOut]:
    """List the answers to a view's questions, newest photo first."""
    return paged(questions.list_readings(backend, caller, subject_id, view_id, window), ReadingsOut.of)


@pages.get(VIEW + "/questions")
def questions_page(
    request: Request, backend: BackendDep, caller: CallerDep, subject_id: PathId, view_id: PathId
) -> Response:
    subject = register.changeable_asset(backend, caller, subject_id)
    view = get_view(backend, caller, subject_id, view_id)
    return render(
        request, "view_questions", subject=subject, view=view, asked=QuestionsOut.like(view), most=MAX_QUESTIONS
    )
