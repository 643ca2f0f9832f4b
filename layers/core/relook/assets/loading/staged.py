"""Loading photos from a browser or a program: list the files, upload those that have a place, then start."""

from datetime import timedelta
from typing import Annotated

from pydantic import AwareDatetime, Field, StringConstraints

from relook.assets.loading import Loader, LoadProblem, LoadPurpose, LoadReport, PlacedPhoto
from relook.assets.loading.paths import PathMatcher, is_photo
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.backends.blobs import STAGING, MissingBlob, UploadForm
from relook.platform.errors import NotFound
from relook.platform.i18n import translate
from relook.platform.limits import MAX_BYTES
from relook.platform.records import Value, new_id
from relook.platform.records.people import Access
from relook.platform.records.tasks import Task
from relook.platform.tasks import Needs, Work, start_task, task

MAX_FILES = 2000  # their list fits one request, and on AWS is placed within its time limit
FORMS_AT_ONCE = 50
_FORM_LIFE = timedelta(hours=1)


class ListedFile(Value):
    path: Annotated[str, StringConstraints(min_length=1, max_length=400)] = Field(description="With / between folders.")
    modified_at: AwareDatetime | None = Field(default=None, description="Used where photo and path give no date.")


class Listing(Value):
    files: tuple[ListedFile, ...] = Field(min_length=1, max_length=MAX_FILES)


class Destination(Value):
    path: str
    subject_id: str
    subject_name: str
    view_id: str
    view_name: str


class Staged(Value):
    id: str
    photos: tuple[Destination, ...]
    problems: tuple[LoadProblem, ...] = Field(description="Photos for which no place was found.")
    other_files: int = Field(description="Hidden, or not photos.")


class Upload(Value):
    path: str
    form: UploadForm


class LoadOrder(Value):
    load_id: str
    purpose: LoadPurpose


class _Manifest(Value):
    photos: tuple[PlacedPhoto, ...]


def stage(backend: Backend, caller: Caller, listing: Listing) -> Staged:
    """Finds the view of each listed file, and keeps the list for the uploads. It changes no record."""
    caller.require(Access.ADMIN)
    matcher, photos, shown, problems = PathMatcher(backend, caller), [], [], []
    files = {file.path: file for file in listing.files if is_photo(file.path)}
    for path, file in files.items():
        try:
            subject, view = matcher.view_of(path)
        except ValueError as error:
            problems.append(LoadProblem(path=path, message=translate(str(error))))
            continue
        where = {"path": path, "subject_id": subject.id, "view_id": view.id}
        photos.append(PlacedPhoto(**where, modified_at=file.modified_at or backend.now()))
        shown.append(Destination(**where, subject_name=subject.name, view_name=view.name))
    load_id = new_id()
    backend.blobs.put(_manifest_key(caller, load_id), _Manifest(photos=tuple(photos)).model_dump_json().encode())
    return Staged(
        id=load_id, photos=tuple(shown), problems=tuple(problems), other_files=len(listing.files) - len(files)
    )


def uploads(backend: Backend, caller: Caller, load_id: str, start: int) -> list[Upload]:
    """Upload forms for the next few photos. They are signed a few at a time, so that each is fresh when it is used."""
    keys = list(_staged_keys(backend, caller, load_id).items())[start : start + FORMS_AT_ONCE]
    return [Upload(path=photo.path, form=backend.blobs.sign_upload(key, MAX_BYTES, _FORM_LIFE)) for photo, key in keys]


def start_load(backend: Backend, caller: Caller, order: LoadOrder) -> Task:
    caller.require(Access.ADMIN)
    return start_task(backend, caller, load_staged, order, once=order.load_id)


@task(Needs.VISION)
def load_staged(work: Work, order: LoadOrder) -> LoadReport:
    backend, keys = work.backend, _staged_keys(work.backend, work.caller, order.load_id)
    loader = Loader(backend, work.caller, order.purpose, lambda photo: backend.blobs.get(keys[photo]).data)
    report = loader.run(list(keys), work)
    for key in keys.values():
        work.progress(len(keys), len(keys))
        backend.blobs.delete(key)
    backend.blobs.delete(_manifest_key(work.caller, order.load_id))
    return report


def _staged_keys(backend: Backend, caller: Caller, load_id: str) -> dict[PlacedPhoto, str]:
    """The blob key of each photo of a load. It starts with the subject's id, so it is erased with the subject."""
    caller.require(Access.ADMIN)
    try:
        manifest = _Manifest.model_validate_json(backend.blobs.get(_manifest_key(caller, load_id)).data)
    except MissingBlob:
        raise NotFound("There is no such list of photos. Choose the folder again.") from None
    return {photo: f"{STAGING}/{photo.subject_id}/{load_id}-{at}" for at, photo in enumerate(manifest.photos)}


def _manifest_key(caller: Caller, load_id: str) -> str:
    return f"{STAGING}/loads/{caller.person.id}-{load_id}"
