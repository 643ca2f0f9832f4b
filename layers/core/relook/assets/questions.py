"""Setting a view's questions, and listing its readings."""

from pydantic import Field

from relook.assets.register import changeable_asset
from relook.checks.lookup import get_view
from relook.checks.records.questions import Questions
from relook.checks.records.readings import EarlierQuestions, ReadingsEntry
from relook.checks.records.subjects import View
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.errors import TooLate
from relook.platform.paging import Window, list_page
from relook.platform.records import ListPage, Value, retrying, save


class NewQuestions(Value):
    questions: Questions = Field(description="All of them, in order. Keep a question's `id` to keep its plot.")
    on_version: int | None = Field(default=None, description="Refuse unless this is still `questions_version`.")


def set_questions(backend: Backend, caller: Caller, subject_id: str, view_id: str, new: NewQuestions) -> View:
    """Gives the view a new version of its questions, unless they are the same. The old version is kept."""
    changeable_asset(backend, caller, subject_id)

    def attempt() -> View:
        view = get_view(backend, caller, subject_id, view_id)
        if new.questions == view.questions:
            return view
        if new.on_version not in (None, view.questions_version):
            raise TooLate("Someone has changed these questions meanwhile. Open them again to see what they are now.")
        earlier = EarlierQuestions(
            subject_id=subject_id,
            view_id=view_id,
            version=view.questions_version,
            questions=view.questions,
            replaced_at=backend.now(),
        )
        view = view.but(questions=new.questions, questions_version=earlier.version + 1)
        save(backend.store, view, earlier)
        return view

    return retrying(attempt)


def list_readings(
    backend: Backend, caller: Caller, subject_id: str, view_id: str, window: Window
) -> ListPage[ReadingsEntry]:
    """A page of a view's readings, newest photo first."""
    get_view(backend, caller, subject_id, view_id)
    return list_page(backend, ReadingsEntry, ReadingsEntry.all(subject_id, view_id), window, reverse=True)
