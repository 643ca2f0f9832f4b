"""Starting a task, reading its state, and restarting or deleting it when its timer is due."""

import hashlib
import logging
from datetime import timedelta
from itertools import islice
from typing import Any

from relook.messages import Message
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.backends.store import Conflict
from relook.platform.errors import Invalid, NotFound, TooLate
from relook.platform.i18n import current_language
from relook.platform.records import find, load, new_id, retrying, save, scan
from relook.platform.records.people import Access
from relook.platform.records.tasks import Task, TaskStatus, UnfinishedTask
from relook.platform.tasks.definition import KEPT_FOR, Definition, In, definition_of
from relook.platform.tasks.work import UNCLAIMED_AFTER

log = logging.getLogger(__name__)

MAX_UNFINISHED = 20  # of one person
UPLOAD_WINDOW = timedelta(hours=1)


def start_task(
    backend: Backend, caller: Caller, definition: Definition[In, Any], order: In, *, upload: int = 0, once: str = ""
) -> Task:
    """Stores a task and starts it.

    With `upload`, a size limit in bytes, it waits for a file first. The same `once` returns the same task for a day.
    """
    caller.require(Access.CAPTURE)
    person_id = caller.person.id
    task_id = _repeatable_id(person_id, definition.name, once) if once else new_id()
    if once and (earlier := find(backend.store, Task, Task.at(task_id))):
        return earlier
    unfinished = scan(backend.store, UnfinishedTask, UnfinishedTask.all(person_id))
    if len(list(islice(unfinished, MAX_UNFINISHED))) == MAX_UNFINISHED:
        raise TooLate("Too much of your work is still under way. Try again when some of it has finished.")
    task = Task(
        id=task_id,
        name=definition.name,
        person_id=person_id,
        language=current_language(),
        order=definition.signature.takes.dump_json(order).decode(),
        status=TaskStatus.WAITING if upload else TaskStatus.QUEUED,
        wake_at=backend.now() + (UPLOAD_WINDOW if upload else UNCLAIMED_AFTER),
        max_input_bytes=upload,
    )
    try:
        save(backend.store, task)
    except Conflict:
        return load(backend.store, Task, task.key)
    if not upload:
        _start_worker(backend, task)
    return task


def _repeatable_id(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:24]


def get_task(backend: Backend, caller: Caller, task_id: str) -> Task:
    caller.require(Access.CAPTURE)
    task = load(backend.store, Task, Task.at(task_id))
    if task.person_id != caller.person.id:
        raise NotFound("There is no such task.")
    return task


def confirm_upload(backend: Backend, caller: Caller, task_id: str) -> Task:
    def attempt() -> Task:
        task = get_task(backend, caller, task_id)
        if task.status is not TaskStatus.WAITING:
            return task
        if not backend.blobs.exists(task.input_key):
            raise Invalid("The file has not arrived. Send it to the upload form first.")
        return _queue(backend, task)

    return retrying(attempt)


def _queue(backend: Backend, task: Task) -> Task:
    task = task.but(status=TaskStatus.QUEUED, wake_at=backend.now() + UNCLAIMED_AFTER)
    save(backend.store, task)
    _start_worker(backend, task)
    return task


def _start_worker(backend: Backend, task: Task) -> None:
    try:
        backend.workers.start(definition_of(task), task.id)
    except Exception:
        log.exception("No worker took task %s; the sweep will hand it over again", task.id)


def handle_due_task(backend: Backend, task_id: str) -> None:
    """Acts on a task whose timer is due: deletes it if it has ended, and else restarts or fails it."""
    task = load(backend.store, Task, Task.at(task_id))
    if task.wake_at > backend.now():
        return
    if task.ended:
        _delete(backend, task)
    elif task.status is TaskStatus.WAITING and not backend.blobs.exists(task.input_key):
        _fail(backend, task, Message("The file never arrived."))
    else:
        _restart(backend, task)


def resume_task(backend: Backend, task_id: str) -> None:
    """Restarts an unfinished task now, since local workers forget their tasks when the server stops."""
    task = load(backend.store, Task, Task.at(task_id))
    if task.status in (TaskStatus.QUEUED, TaskStatus.RUNNING):
        _restart(backend, task)


def _restart(backend: Backend, task: Task) -> None:
    try:
        tries = definition_of(task).tries
    except (ImportError, AttributeError):  # an update has taken this kind of task away
        log.exception("Task %s cannot be started again", task.id)
        tries = 0
    if task.starts < tries:
        _queue(backend, task)
    else:
        _fail(backend, task, Message("The work was interrupted and did not finish."))


def _fail(backend: Backend, task: Task, error: str) -> None:
    save(backend.store, task.but(status=TaskStatus.FAILED, error=error, wake_at=backend.now() + KEPT_FOR))


def _delete(backend: Backend, task: Task) -> None:
    if task.max_input_bytes:
        backend.blobs.delete(task.input_key)
    if task.file_name:
        backend.blobs.delete(task.file_key)
    save(backend.store, delete=[task])
