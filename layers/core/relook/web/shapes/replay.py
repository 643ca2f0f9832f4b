"""A check's trace, told step by step."""

from datetime import datetime
from typing import Self

from pydantic import Field

from relook.checks.records.checks import Check, Status
from relook.checks.records.traces import Event, trace_fault
from relook.checks.routes import Branch, Stage
from relook.checks.wording import event_text, stage_title
from relook.platform.backends import Backend
from relook.results import Decision
from relook.web.language import TranslatedStr
from relook.web.shapes import Shape
from relook.web.shapes.checks import CheckOut
from relook.web.shapes.pictures import PairOut


class StepOut(Shape):
    at: datetime
    stage: Stage
    branch: Branch
    title: TranslatedStr
    told: TranslatedStr = Field(description="What happened, in plain words.")
    decisions: tuple[Decision, ...]
    facts: dict[str, str | int | bool]
    hash: str

    @classmethod
    def of(cls, event: Event) -> Self:
        return cls.like(event, title=stage_title(event), told=event_text(event))


class ReplayOut(Shape):
    check: CheckOut
    steps: list[StepOut]
    pair: PairOut | None
    cause: Decision | None = Field(description="The number that led to the verdict.")
    signed_steps: int = Field(description="How many of the steps the signature covers so far.")
    fault: str | None = Field(description="What is wrong with the signed steps, checked now. Null if nothing is.")

    @classmethod
    def of(cls, backend: Backend, check: Check) -> Self:
        signed = check.seal.events if check.seal else 0
        # A check that has moved on from a signed wait has steps past its seal; a finished one may have none.
        trace = check.trace.but(events=check.events[:signed]) if check.status is Status.RUNNING else check.trace
        return cls(
            check=CheckOut.of(backend, check),
            steps=[StepOut.of(event) for event in check.events],
            pair=PairOut.of(backend, check),
            cause=check.cause,
            signed_steps=signed,
            fault=trace_fault(trace, backend.signer.public_key()) if check.seal else None,
        )
