import json
from datetime import timedelta
from typing import Self

from pydantic import BaseModel, Field, JsonValue

from relook.platform.backends import Backend
from relook.platform.backends.blobs import UploadForm
from relook.platform.records.tasks import Task, TaskStatus
from relook.web.language import TranslatedStr
from relook.web.shapes import Shape

_SIGNED_FOR = timedelta(minutes=30)


class TaskFile(BaseModel):
    name: str
    url: str = Field(description="Signed afresh on every request, and good for half an hour.")


class TaskOut(Shape):
    id: str
    status: TaskStatus
    done: int
    total: int = Field(description="0 while it is not known.")
    note: TranslatedStr
    upload: UploadForm | None = Field(description="While `waiting`: send the file here, then POST to `uploaded`.")
    result: JsonValue
    file: TaskFile | None
    error: TranslatedStr

    @classmethod
    def of(cls, backend: Backend, task: Task) -> Self:
        upload = file = None
        if task.status is TaskStatus.WAITING:
            upload = backend.blobs.sign_upload(task.input_key, task.max_input_bytes, _SIGNED_FOR)
        if task.status is TaskStatus.DONE and task.file_name:
            file = TaskFile(name=task.file_name, url=backend.blobs.sign_download(task.file_key, _SIGNED_FOR))
        return cls.like(task, upload=upload, result=json.loads(task.result), file=file)
