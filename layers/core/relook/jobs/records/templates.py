"""Templates for jobs: the file's format, and the versions that a team has saved."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from relook.checks.records.proofs import Reference
from relook.jobs.plans import Plan, PlanModel
from relook.platform.backends.store import Key
from relook.platform.i18n import LANGUAGES, Language
from relook.platform.inputs import ID_PATTERN
from relook.platform.records import OMITTED_IF_EMPTY, Record
from relook.platform.trades import Trades

TEMPLATES = Key("job-templates", "")


class Template(PlanModel):
    """A reusable plan for a job, in one or more languages."""

    format: Literal["relook-template 1"] = "relook-template 1"
    id: Annotated[str, StringConstraints(pattern=ID_PATTERN)]
    version: int = Field(default=1, ge=1, le=99999)
    plans: dict[Language, Plan] = Field(min_length=1)
    outdated: tuple[Language, ...] | None = Field(
        default=None, max_length=len(LANGUAGES), description="Languages whose plans lack an edit made in another."
    )
    trades: Annotated[Trades, OMITTED_IF_EMPTY] = Field(
        default=(), description="Only people who are qualified for all of these may run it."
    )
    reference: Annotated[Reference | None, OMITTED_IF_EMPTY] = None

    @property
    def current_plans(self) -> dict[Language, Plan]:
        return {language: plan for language, plan in self.plans.items() if language not in (self.outdated or ())}

    def plan_in(self, language: Language) -> Plan:
        """The plan in this language or, if that is missing or outdated, in another."""
        plans = self.current_plans or self.plans
        plan = plans.get(language) or next(iter(plans.values()))
        return plan.model_copy(update={"author": f"{self.id} v{self.version}"})

    def reference_for(self, plan: Plan) -> Reference | None:
        """The reference, with only this plan's places and under its names.

        The places are drawn once, in one language. A translation names the same places in the same order.
        """
        if self.reference is None:
            return None
        drawn = {place.name: place for place in self.reference.places}
        alike = (other for other in self.plans.values() if _layout(other) == _layout(plan))
        source = max((plan, *alike), key=lambda each: len(drawn.keys() & {hint.name for hint in each.hints}))
        names = {own.name: theirs.name for own, theirs in zip(plan.hints, source.hints, strict=True)}
        places = (drawn[theirs].model_copy(update={"name": own}) for own, theirs in names.items() if theirs in drawn)
        return self.reference.but(places=tuple(places))


def _layout(plan: Plan) -> list[list[list[int]]]:
    """Which places each step works on and keeps, with each name replaced by where it first comes."""
    names = [hint.name for hint in plan.hints]
    return [[[names.index(hint.name) for hint in hints] for hints in (step.work, step.keep)] for step in plan.steps]


class TemplateVersion(Record):
    """One saved version of a template. It is never changed."""

    template: Template
    person: str
    at: datetime

    @staticmethod
    def all(template_id: str) -> Key:
        return Key(f"job-template#{template_id}", "")

    @staticmethod
    def of(template_id: str, version: int) -> Key:
        return Key(TemplateVersion.all(template_id).partition, f"{version:05}")

    @property
    def key(self) -> Key:
        return self.of(self.template.id, self.template.version)


class LatestTemplate(Record):
    """A template's newest version, and whether it is out of use."""

    template: Template
    retired: bool = False

    @staticmethod
    def at(template_id: str) -> Key:
        return Key(TEMPLATES.partition, template_id)

    @property
    def key(self) -> Key:
        return self.at(self.template.id)
