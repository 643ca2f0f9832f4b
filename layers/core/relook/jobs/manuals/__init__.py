"""Getting a manual for a job's plan to follow."""

from typing import Annotated, Self
from urllib.parse import unquote, urlsplit

from pydantic import Field, StringConstraints, model_validator

from relook.jobs.manuals.pages import SearchUnavailable, UnusableManual, letters_of, store_manual
from relook.jobs.records.manuals import MAX_MANUAL_BYTES, Manual
from relook.messages import Message
from relook.model.calls import Advisor
from relook.model.errors import NoAnswer
from relook.model.settings import has_model
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.errors import Invalid
from relook.platform.inputs import Name
from relook.platform.records import Value, load
from relook.platform.records.people import Access
from relook.platform.records.tasks import Task
from relook.platform.tasks import Needs, Work, start_task, task

Address = Annotated[str, StringConstraints(strip_whitespace=True, max_length=2000, pattern=r"^https?://\S+$")]


class NewManual(Value):
    """Give a brand and a model, or an address, or the name of a PDF that is to be uploaded."""

    brand: Name | None = None
    model: Name | None = None
    url: Address | None = None
    file_name: Name | None = Field(default=None, description="The task then waits for the file.")

    @model_validator(mode="after")
    def _names_one_manual(self) -> Self:
        if sum(map(bool, (self.brand or self.model, self.url, self.file_name))) != 1:
            raise ValueError(Message("give a brand and a model, or an address, or a file"))
        if not (self.url or self.file_name or (letters_of(self.brand or "") and letters_of(self.model or ""))):
            raise ValueError(Message("a search needs both the brand and the model"))
        return self


def begin_manual(backend: Backend, caller: Caller, new: NewManual) -> Task:
    caller.require(Access.CAPTURE)
    if not has_model(backend):
        raise Invalid("No model is set up.")
    return start_task(backend, caller, obtain_manual, new, upload=MAX_MANUAL_BYTES if new.file_name else 0)


def get_manual(backend: Backend, caller: Caller, manual_id: str) -> Manual:
    caller.require(Access.CAPTURE)
    manual = load(backend.store, Manual, Manual.at(manual_id))
    if manual.site:
        caller.require_site(manual.site, "manual")
    return manual


@task(Needs.MODEL, tries=2)
def obtain_manual(work: Work, new: NewManual) -> Manual:
    """Finds, downloads or reads the manual, and stores its text."""
    backend, site = work.backend, work.caller.person.site
    advisor = _advisor(backend)  # first, since it says what to install
    from relook.jobs.manuals import reading, search

    def count() -> None:
        """Counts this against the daily cap on turns, which so limits paid searches and stored text too."""
        try:
            advisor.take("turns")
        except NoAnswer as refusal:
            raise SearchUnavailable(str(refusal)) from refusal

    if new.brand and new.model:
        return search.find_manual(backend, new.brand, new.model, count)
    count()
    if new.url:
        text, _ = search.download(new.url)
        url = new.url.partition("#")[0]
        name = " ".join(unquote(urlsplit(url).path.rpartition("/")[2]).split())[:120]
        return store_manual(backend, text.pages, text.title or name or "PDF", "url", url=url, site=site)
    text = reading.read_pdf(work.input())
    return store_manual(backend, text.pages, text.title or new.file_name or "PDF", "upload", site=site)


def _advisor(backend: Backend) -> Advisor:
    try:
        return Advisor.of(backend)
    except NoAnswer as refusal:
        raise UnusableManual(str(refusal)) from refusal
