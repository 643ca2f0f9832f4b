"""A job's plan: its steps, and what proves each. A template or a model proposes one, and `licensed` screens it."""

from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from relook.messages import KeepsTemplate, Message
from relook.platform.records import OMITTED_IF_EMPTY
from relook.zones import Fraction

MAX_STEPS = 24
MAX_HINTS = 4  # of each role in one step: more cannot be told apart on a phone
MAX_PLACES = 24  # in a whole plan; their outlines share one record with it

Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80)]
Sentences = Annotated[str, StringConstraints(strip_whitespace=True, max_length=600)]
Statement = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=600)]


class PlanModel(BaseModel):
    """The base of a plan's models: frozen, and with no unknown fields."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Hint(PlanModel):
    """A place in the scene. The same name in two steps is the same place, and its outline follows the scene."""

    name: Label
    box: tuple[Fraction, Fraction, Fraction, Fraction] | None = Field(
        default=None, description="x0, y0, x1, y1 in fractions of the photo that the plan was made on."
    )

    @model_validator(mode="after")
    def _encloses_something(self) -> Self:
        if self.box and min(self.box[2] - self.box[0], self.box[3] - self.box[1]) < 0.011:
            raise ValueError(Message("the box must run from top left to bottom right, and span over 1% of the photo"))
        return self


class Source(PlanModel):
    """The manual that a plan follows."""

    title: Annotated[str, StringConstraints(min_length=1, max_length=200)]
    url: Annotated[str, StringConstraints(max_length=2000, pattern=r"^(https?://\S+)?$")] = ""
    manual_id: str = ""


class Citation(PlanModel):
    """Where a step stands in the plan's manual. The quote was found on that page."""

    page: int = Field(ge=1)
    quote: Sentences


class PlanStep(PlanModel):
    title: Label
    instruction: Statement
    claim: Statement = Field(description="What is true once the step is done.")
    must_show: Sentences = Field(default="", description="What the next photo must show.")
    caution: Sentences = ""
    work: tuple[Hint, ...] = Field(default=(), max_length=MAX_HINTS)
    keep: tuple[Hint, ...] = Field(default=(), max_length=MAX_HINTS)
    attested: bool = Field(default=False, description="No photo can show it, so the person's word closes it.")
    sign_off: Annotated[bool, OMITTED_IF_EMPTY] = Field(
        default=False, description="Only a reviewer can pass its photo, which is compared with the job's first."
    )
    citation: Citation | None = None

    @model_validator(mode="after")
    def _can_be_proved(self) -> Self:
        names = [hint.name for hint in (*self.work, *self.keep)]
        if len(set(names)) < len(names):
            raise ValueError(Message("a place can be named only once in a step"))
        if not (self.attested or self.must_show):
            raise ValueError(Message("a step that is not attested must say what its photo must show"))
        if self.sign_off and (self.attested or names):
            raise ValueError(Message("a sign-off needs a photo, and names no places"))
        return self


class Plan(PlanModel):
    title: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=120)]
    steps: tuple[PlanStep, ...] = Field(max_length=MAX_STEPS + 1)  # room for a sign-off
    professional: Annotated[Sentences, KeepsTemplate()] = Field(
        default="", description="Why a professional must do the job; empty if not."
    )
    tools: Sentences = Field(default="", description="What to have at hand.")
    source: Source | None = None
    author: Annotated[str, StringConstraints(max_length=200)] = Field(default="", description="Template or model.")

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        if not (self.steps or self.professional):
            raise ValueError(Message("a plan needs a step, or the reason to call a professional"))
        if any(step.sign_off for step in self.steps[:-1]):
            raise ValueError(Message("only the last step can be a sign-off"))
        if sum(not step.sign_off for step in self.steps) > MAX_STEPS:
            raise ValueError(Message("a plan can have at most {most} steps", most=MAX_STEPS))
        if len({hint.name for hint in self.hints}) > MAX_PLACES:
            raise ValueError(Message("a plan can name at most {most} places", most=MAX_PLACES))
        if self.source is None and any(step.citation for step in self.steps):
            raise ValueError(Message("a step cites a page, but the plan has no source"))
        return self

    @property
    def hints(self) -> tuple[Hint, ...]:
        return tuple(hint for step in self.steps for hint in (*step.work, *step.keep))
