"""The tools that agents are given: `relook mcp` serves this table, and the guide calls the same one.

None takes a threshold, a zone or a stage, and none decides anything that is a person's to decide.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Literal, TypeVar

from pydantic import JsonValue, ValidationError

from relook.agents.tools import shapes
from relook.agents.tools.memory import ToolContext
from relook.platform.errors import Forbidden, Invalid, NotFound, NotSignedIn, TooLate, UnreadablePhoto
from relook.platform.inputs import explain
from relook.platform.records import Value

# Their messages are fit to hand to an agent. Any other failure's may hold a path.
REFUSALS = (NotSignedIn, Forbidden, Invalid, TooLate, NotFound, UnreadablePhoto)

V = TypeVar("V", bound=Value)


def parse_arguments(kind: type[V], arguments: Mapping[str, JsonValue]) -> V:
    """The arguments as this type. Raises Invalid with their faults."""
    try:
        return kind.model_validate(arguments)
    except ValidationError as error:
        raise Invalid(explain(error)) from None


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    takes: type[Value]
    gives: type[shapes.Answer]
    module: Literal["memory", "measuring", "work_lists"] = "memory"  # which holds the function of its name
    records: bool = False
    of_one_subject: bool = True  # only these are offered to the guide

    @property
    def needs_opencv(self) -> bool:
        return self.module == "measuring"

    def __call__(self, context: ToolContext, arguments: Mapping[str, JsonValue]) -> shapes.Answer:
        run = getattr(import_module(f"{__name__}.{self.module}"), self.name)
        answer: shapes.Answer = run(context, parse_arguments(self.takes, arguments))
        return answer


_TABLE = (
    Tool(
        "identify",
        "Find which subject and view a photo shows, by its QR label or else by its picture. Keeps nothing.",
        shapes.OfPhoto,
        shapes.Identified,
        module="measuring",
    ),
    Tool(
        "assess_quality",
        "Say whether a photo is usable, or give the one thing to do for a better one. With a subject, glare and "
        "framing are judged too, against its baseline. Keeps nothing, and gives no verdict.",
        shapes.OfPhotoAndView,
        shapes.Assessed,
        module="measuring",
    ),
    Tool(
        "align",
        "Line a photo up with a view's baseline, and say how much of it is in frame. Keeps nothing, and gives no "
        "verdict.",
        shapes.ToAlign,
        shapes.Aligned,
        module="measuring",
    ),
    Tool(
        "compare_with_memory",
        "Check a photo against what is remembered of its view. This is the only source of a verdict on an asset: "
        "same, changed, unsure, retake or different. It runs every stage and is recorded like any upload, so it may "
        "open a review for a person, and a photo sent twice is refused as resent. Without a subject, that is found "
        "first.",
        shapes.ToCompare,
        shapes.Checked,
        records=True,
    ),
    Tool(
        "look_closer",
        "Look at one region of a check: what the closer look measured, and the place enlarged, before and now.",
        shapes.OfRegion,
        shapes.Magnified,
    ),
    Tool(
        "classify_severity",
        "Read a check: its verdict, each region's kind and severity, the numbers behind them, and whether it waits "
        "for a person.",
        shapes.OfCheck,
        shapes.Checked,
    ),
    Tool(
        "history",
        "A view's past checks, its open findings, and when it is next due.",
        shapes.OfHistory,
        shapes.History,
    ),
    Tool(
        "list_subjects",
        "The subjects and their views, with their ids.",
        shapes.OfSubjects,
        shapes.Subjects,
        of_one_subject=False,
    ),
    Tool(
        "list_due",
        "How many views are due for a photo, and the first of them.",
        shapes.OfDue,
        shapes.DueViews,
        module="work_lists",
        of_one_subject=False,
    ),
    Tool(
        "list_reviews",
        "How many reviews wait for a person, and the first of them. Needs a reviewer's key.",
        shapes.OfList,
        shapes.WaitingReviews,
        module="work_lists",
        of_one_subject=False,
    ),
    Tool(
        "compare_files",
        "Compare a photo with an earlier one, both given as files: same, changed, unsure, retake or different. Keeps "
        "nothing, and counts as no asset's inspection.",
        shapes.OfFiles,
        shapes.Compared,
        module="measuring",
        of_one_subject=False,
    ),
)
TOOLS = {tool.name: tool for tool in _TABLE}
