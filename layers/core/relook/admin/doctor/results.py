"""What the doctor says about one thing."""

from collections.abc import Callable, Iterable
from enum import StrEnum

from relook.platform.records import Value


class Level(StrEnum):
    OK = "ok"
    WARNING = "warning"  # relook works, but not as well as it could
    FAULT = "fault"
    UNCHECKED = "unchecked"  # nothing is known, so it is not called ok


class Result(Value):
    name: str
    level: Level
    found: str
    mend: str = ""


def has_fault(results: Iterable[Result]) -> bool:
    return any(result.level is Level.FAULT for result in results)


class Problem(Exception):
    """Raised by an examination that does not end well, with what it found and how to mend that."""

    def __init__(self, level: Level, found: str, mend: str) -> None:
        super().__init__(found)
        self.level, self.mend = level, mend


def fault(found: str, mend: str) -> Problem:
    return Problem(Level.FAULT, found, mend)


def warning(found: str, mend: str) -> Problem:
    return Problem(Level.WARNING, found, mend)


def unchecked(found: str, mend: str) -> Problem:
    return Problem(Level.UNCHECKED, found, mend)


def examine(name: str, examination: Callable[[], str]) -> Result:
    """Runs an examination, which returns what it found if all is well. Its crash is a fault, and stops no other."""
    try:
        return Result(name=name, level=Level.OK, found=examination())
    except Problem as problem:
        return Result(name=name, level=problem.level, found=str(problem), mend=problem.mend)
    except Exception as error:
        found = f"{type(error).__name__}: {error}"
        return Result(name=name, level=Level.FAULT, found=found, mend="Mend that cause, and run this again.")
