"""The guide's tools for an asset: those that `relook mcp` serves, held to this asset and the attached photo."""

from collections.abc import Collection
from functools import partial

from pydantic import JsonValue

from relook.agents.guide.toolbox import Action, Arguments, Toolbox
from relook.agents.tools import TOOLS, Tool, parse_arguments
from relook.agents.tools.memory import ToolContext
from relook.agents.tools.shapes import Answer, Checked, History
from relook.checks import lookup, starting
from relook.checks.lookup import get_subject, views_in_use
from relook.messages import Message
from relook.platform import records
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.errors import Invalid, UnreadablePhoto
from relook.platform.paging import Window
from relook.platform.records import Value
from relook.platform.records.people import Person
from relook.platform.tasks import vision_call
from relook.results import Verdict

HAZARD = Message("A hazard was seen in the photo. Keep away from it, and tell whoever is responsible now.")
_GIVEN = ("photo", "subject_id", "request_id", "cursor")  # code fills these in, and the model is not asked for them


class AssetToolbox(Toolbox):
    role = (
        "You help someone inspect one asset. To check the attached photo, call compare_with_memory. A result is one "
        "of same, changed, unsure, retake and different. To speak of an earlier check, read it again with "
        "classify_severity. Call it unchanged only if its newest check says same."
    )
    photo_tool = "compare_with_memory"
    of_a_job = False

    def offered_tools(self) -> dict[str, Action]:
        return {name: self._action(tool) for name, tool in TOOLS.items() if tool.of_one_subject}

    def briefing(self) -> dict[str, JsonValue]:
        subject = get_subject(self.context.backend, self.context.caller, self.subject_id)
        views = views_in_use(self.context.backend.store, subject.id)
        return {"asset": subject.name, "views": {view.id: view.name for view in views}}

    def hazard(self) -> str:
        return HAZARD if any(answer.hazards for answer in self._own_checks()) else ""

    def supported_results(self) -> Collection[str]:
        """The attached photo's verdict. With none, those of the checks read, but `same` only if it is the newest."""
        if self.photo_key:
            return {answer.verdict for answer in self._own_checks() if answer.verdict}
        read = {(each.view_id, each.verdict) for each in self.answers if isinstance(each, Checked)}
        for history in (each for each in self.answers if isinstance(each, History)):
            read |= {(past.view_id, past.verdict) for past in history.checks}
        verdicts = {verdict for _, verdict in read if verdict}
        still_same = all(self._newest(view_id) is Verdict.SAME for view_id in {view for view, _ in read if view})
        return verdicts if still_same else verdicts - {Verdict.SAME}

    def required_result(self) -> str:
        return next((answer.verdict for answer in self._own_checks() if answer.verdict), "")

    def _own_checks(self) -> list[Checked]:
        own_id = records.derived_id(self.context.caller.person.id, self.turn_id)
        return [each for each in self.answers if isinstance(each, Checked) and each.check_id == own_id]

    def _newest(self, view_id: str) -> Verdict | None:
        page = starting.list_history(
            self.context.backend, self.context.caller, self.subject_id, view_id, Window(limit=1)
        )
        return page.items[0].verdict if page.items else None

    def _action(self, tool: Tool) -> Action:
        schema = tool.takes.model_json_schema()
        asked = {name: field for name, field in schema["properties"].items() if name not in _GIVEN}
        required = [name for name in schema.get("required", ()) if name in asked]
        asking = {"type": "object", "properties": asked, "required": required}
        return Action(tool.description, asking, partial(self._run, tool))

    def _run(self, tool: Tool, arguments: Arguments) -> Answer:
        backend, caller, takes = self.context.backend, self.context.caller, tool.takes.model_fields
        if "photo" in takes:
            self.require_photo()
        given = {"photo": self.photo_key, "subject_id": self.subject_id, "request_id": self.turn_id, "cursor": ""}
        arguments = {**arguments, **{name: value for name, value in given.items() if name in takes}}
        if tool.name == "identify":  # its use here is to find that the photo is of another asset
            arguments = {**arguments, "subject_id": None}
        check_id = getattr(parse_arguments(tool.takes, arguments), "check_id", "")
        if check_id and lookup.get_check(backend, caller, check_id).subject_id != self.subject_id:
            raise Invalid("That check is of another asset.")
        if not tool.needs_opencv:
            return tool(self.context, arguments)
        request = ToolRequest(person=caller.person, tool=tool.name, arguments=dict(arguments))
        return tool.gives.model_validate_json(run_vision_tool(backend, request))


class ToolRequest(Value):
    person: Person
    tool: str
    arguments: dict[str, JsonValue]


def context_on_blobs(backend: Backend, caller: Caller) -> ToolContext:
    """A context in which a photo's name is its blob's key. Code gives that name, and the model never does."""
    return ToolContext(backend, caller, lambda key: backend.blobs.get(key).data)


@vision_call
def run_vision_tool(backend: Backend, request: ToolRequest) -> str:
    try:
        return TOOLS[request.tool](context_on_blobs(backend, Caller(request.person)), request.arguments).stored_json()
    except UnreadablePhoto as cause:
        raise Invalid(str(cause)) from cause
