"""A long operation's progress as a bar in the terminal."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import BaseModel
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from relook.platform.tasks.work import Bookmark


class Bar:
    def __init__(self, shown: Progress) -> None:
        self._shown, self._task = shown, shown.add_task("", total=None)

    def progress(self, done: int, total: int, note: str = "") -> None:
        self._shown.update(self._task, completed=done, total=total or None, description=note)

    def bookmark(self, kind: type[Bookmark]) -> Bookmark | None:
        return None

    def keep(self, bookmark: BaseModel) -> None:
        """A command runs to its end in one go."""


@contextmanager
def progress_bar() -> Iterator[Bar]:
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as shown:
        yield Bar(shown)
