"""Declaring a long task or a vision call, and running it in a worker."""

import inspect
import json
import logging
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Any, Generic, TypeVar, get_type_hints

from pydantic import TypeAdapter

from relook import messages
from relook.messages import KEEP_TEMPLATES
from relook.platform.backends import Backend, Needs, Routine, name_of, routine_named
from relook.platform.backends.store import Conflict
from relook.platform.errors import REFUSALS, SERVER_FAILED, refusal_type
from relook.platform.i18n import use_language
from relook.platform.records import find, load, save
from relook.platform.records.tasks import Task, TaskStatus
from relook.platform.tasks.work import WORKER_DEAD_AFTER, Interrupted, Work

In = TypeVar("In")
Out = TypeVar("Out")


class Signature(Generic[In, Out]):
    """Converts a function's second argument and its result to and from JSON, by their type annotations."""

    def __init__(self, function: Callable[[Any, In], Out]) -> None:
        self._function = function

    @cached_property
    def takes(self) -> TypeAdapter[In]:
        _, second = inspect.signature(self._function).parameters
        return self._adapter(second)

    @cached_property
    def gives(self) -> TypeAdapter[Out]:
        return self._adapter("return")

    def _adapter(self, name: str) -> TypeAdapter[Any]:
        return TypeAdapter(get_type_hints(self._function, include_extras=True)[name])


log = logging.getLogger(__name__)

KEPT_FOR = timedelta(days=1)  # how long an ended task and its files stay


@dataclass(frozen=True)
class Definition(Routine, Generic[In, Out]):
    """A function that `@task` has declared."""

    signature: Signature[In, Out]
    tries: int


def task(needs: Needs, *, tries: int = 3) -> Callable[[Callable[[Work, In], Out]], Definition[In, Out]]:
    """Declares a background task. If its worker dies it is run again, `tries` times in all. If it raises, it fails."""

    def declare(function: Callable[[Work, In], Out]) -> Definition[In, Out]:
        signature = Signature(function)

        def perform(work: Work, order: str) -> str:
            return signature.gives.dump_json(function(work, signature.takes.validate_json(order))).decode()

        def run(backend: Backend, task_id: str) -> str:
            if claimed := _claim(backend, task_id):
                with use_language(claimed.language):
                    _run(backend, claimed, perform)
            return ""

        return Definition(name_of(function), needs, run, signature, tries)

    return declare


def definition_of(task: Task) -> Definition[Any, Any]:
    found = routine_named(task.name)
    assert isinstance(found, Definition)
    return found


def _claim(backend: Backend, task_id: str) -> Task | None:
    """Marks a queued task as running, and returns it. None if another worker has it."""
    task = find(backend.store, Task, Task.at(task_id))
    if task is None or task.status is not TaskStatus.QUEUED:
        return None
    running = task.but(status=TaskStatus.RUNNING, starts=task.starts + 1, wake_at=backend.now() + WORKER_DEAD_AFTER)
    try:
        save(backend.store, running)
    except Conflict:
        return None
    return load(backend.store, Task, task.key)


def _run(backend: Backend, task: Task, perform: Callable[[Work, str], str]) -> None:
    work = Work(backend, task)

    def end(status: TaskStatus, **changes: str) -> None:
        work.update(status=status, order="", bookmark="", wake_at=backend.now() + KEPT_FOR, **changes)

    try:
        try:
            end(TaskStatus.DONE, result=perform(work, task.order))
        except REFUSALS as refusal:
            end(TaskStatus.FAILED, error=str(refusal))
        except Exception:
            log.exception("Task %s (%s) failed", task.id, task.name)
            end(TaskStatus.FAILED, error=SERVER_FAILED)
    except Interrupted:
        backend.workers.start(definition_of(task), task.id)  # it is claimed only if this run put it back in the queue


@dataclass(frozen=True)
class VisionCall(Routine, Generic[In, Out]):
    """A function that `@vision_call` has declared."""

    signature: Signature[In, Out]

    def __call__(self, backend: Backend, question: In) -> Out:
        """Runs it in a vision worker. A refusal there, such as Invalid or NotFound, is raised here too."""
        refusal, text = json.loads(backend.workers.call(self, self.signature.takes.dump_json(question).decode()))
        if refusal:
            raise next(kind for kind in REFUSALS if kind.__name__ == refusal)(messages.from_json(text))
        return self.signature.gives.validate_json(text)


def vision_call(function: Callable[[Backend, In], Out]) -> VisionCall[In, Out]:
    """Declares a function that code without OpenCV can call. Its input and result are JSON, so pass blobs' keys."""
    signature = Signature(function)

    def run(backend: Backend, payload: str) -> str:
        try:
            answer = function(backend, signature.takes.validate_json(payload))
        except REFUSALS as refusal:
            return json.dumps([refusal_type(refusal).__name__, messages.to_json(str(refusal))])
        return json.dumps(["", signature.gives.dump_json(answer, context=KEEP_TEMPLATES).decode()])

    return VisionCall(name_of(function), Needs.VISION, run, signature)
