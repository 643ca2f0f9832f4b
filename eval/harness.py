"""What the benchmarks share: the command line, timing, and the saved results that every figure is written from."""

import os
import platform
import re
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Annotated, ClassVar, Self

import cv2
import typer
from pydantic import BaseModel

from relook.platform.errors import BadInput

RESULTS = Path(__file__).parent / "results"

SaveOption = Annotated[bool, typer.Option("--save", help="Replace the saved results of what was run.")]
ListWrongOption = Annotated[bool, typer.Option("--list-wrong", help="Name each case that is not right.")]
PhotosOption = Annotated[Path, typer.Option(help="The folder that holds cases.json.")]


def run(*commands: Callable[..., None], arguments: Sequence[str] | None = None) -> None:
    """Runs a function as a command, with OpenCV on one thread. Several functions become subcommands."""
    cv2.setNumThreads(1)
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    for command in commands:
        app.command()(command)
    try:
        app(arguments)
    except BadInput as error:
        raise SystemExit(str(error)) from error


class Saved(BaseModel):
    """A benchmark's results, kept as `NAME`.json."""

    NAME: ClassVar[str]

    @classmethod
    def path(cls, folder: Path = RESULTS) -> Path:
        return folder / f"{cls.NAME}.json"

    @classmethod
    def load(cls, folder: Path = RESULTS) -> Self:
        if not cls.path(folder).exists():
            raise SystemExit(f"There is no {cls.path(folder)}. eval/README.md says what writes it.")
        return cls.model_validate_json(cls.path(folder).read_bytes())

    def save(self, folder: Path = RESULTS) -> None:
        self.path(folder).write_bytes(f"{self.model_dump_json(indent=1)}\n".encode())

    def markdown(self) -> str:
        """The results as the manual shows them."""
        raise NotImplementedError

    def publish(self, *, save: bool) -> None:
        """Prints the results, and saves them if asked."""
        print(self.markdown())
        if save:
            self.save()


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A table in Markdown."""
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (headings, ["---"] * len(headings), *rows))


def machine(*, with_cores: bool = False) -> str:
    """The hardware and the versions that a time was measured on."""
    processor = platform.system() == "Linux" and re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
    hardware = f"{platform.machine()} ({processor[1]})" if processor else platform.machine()
    text = f"{platform.system()} {hardware}, Python {platform.python_version()}, OpenCV {cv2.__version__}"
    return f"{text}, {os.cpu_count()} cores" if with_cores else text


def cpu_ms(work: Callable[[], object]) -> float:
    """The CPU time of one call, on all of this process's threads."""
    start = time.process_time()
    work()
    return (time.process_time() - start) * 1000


def warm_cpu_ms(work: Callable[[], object]) -> float:
    """The CPU time of a second call, after the first has filled the caches."""
    work()
    return cpu_ms(work)


def memory_mb(pid: int, *, peak: bool = False) -> float:
    """A process's resident memory, now or at its peak. Linux only: getrusage's peak would include the parent's."""
    status = Path(f"/proc/{pid}/status").read_text()
    kibibytes = status.partition("VmHWM:" if peak else "VmRSS:")[2].split()[0]
    return int(kibibytes) * 1024 / 1e6
