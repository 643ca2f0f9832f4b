"""A toolbox as Strands wants it: tools, and the hooks that bound the agent."""

from typing import Any

from strands.hooks import BeforeModelCallEvent, BeforeToolCallEvent, HookProvider, HookRegistry
from strands.tools.tools import PythonAgentTool
from strands.types.tools import ToolResult, ToolUse

from relook.agents.guide.toolbox import MOST_CALLS, Toolbox
from relook.agents.records import CallEnding
from relook.messages import Message


def tools_of(toolbox: Toolbox) -> list[PythonAgentTool]:
    def use(asked: ToolUse, /, **_: Any) -> ToolResult:
        worked, text = toolbox.use(asked["name"], asked["input"] or {})
        return {
            "toolUseId": asked["toolUseId"],
            "status": "success" if worked else "error",
            "content": [{"text": text}],
        }

    return [
        PythonAgentTool(
            name,
            {"name": name, "description": action.description, "inputSchema": {"json": action.schema}},
            use,
        )
        for name, action in toolbox.actions.items()
    ]


class TurnLimits(HookProvider):
    """Hooks that end the turn at a hazard, and cancel a tool call that is not allowed."""

    def __init__(self, toolbox: Toolbox) -> None:
        self._toolbox = toolbox

    def register_hooks(self, registry: HookRegistry, **_: Any) -> None:
        registry.add_callback(BeforeModelCallEvent, self._interrupt_at_a_hazard)
        registry.add_callback(BeforeToolCallEvent, self._before_tool)

    def _interrupt_at_a_hazard(self, event: BeforeModelCallEvent | BeforeToolCallEvent) -> None:
        """Ends the turn if there is a hazard. Nothing resumes it, since only a person can clear one."""
        if hazard := self._toolbox.hazard():
            event.interrupt("hazard", hazard)

    def _before_tool(self, event: BeforeToolCallEvent) -> None:
        self._interrupt_at_a_hazard(event)
        toolbox, name, arguments = self._toolbox, event.tool_use["name"], event.tool_use["input"]
        if len(toolbox.calls) >= MOST_CALLS:
            event.cancel_tool = "No more tools can be used in this turn."
        elif name not in toolbox.actions:
            event.cancel_tool = Message("There is no such tool.")
            toolbox.note(name, arguments, CallEnding.REFUSED, event.cancel_tool)
        elif refusal := toolbox.why_not_allowed(name):
            event.cancel_tool = refusal.instruction
            toolbox.note(name, arguments, CallEnding.CANCELLED, refusal.instruction)
