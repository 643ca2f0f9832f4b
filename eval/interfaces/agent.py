"""`relook mcp` through the official client."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from eval.interfaces.inputs import Pair
from eval.interfaces.meter import metered, only_child
from relook.admin.people import owner
from relook.assets.register import NewSubject, create_subject
from relook.checks import starting
from relook.checks.running import run_check
from relook.platform.access import Caller
from relook.platform.backends.local import open_local
from relook.platform.backends.local.folder import DataFolder
from relook.platform.records import new_id

Call = Callable[..., tuple[Any, dict[str, float]]]  # a tool's result, and its cost


@contextmanager
def agent_for(pair: Pair, data: Path) -> Iterator[tuple[Call, list[str]]]:
    """With two assets that have the pair's baseline."""
    subject_ids = _assets_with(pair.references[0], DataFolder(data))
    arguments = ["-c", "from relook.cli import main; main()", "mcp", "--data", str(data)]
    server = StdioServerParameters(command=sys.executable, args=[*arguments, "--photos", str(pair.photo.parent)])
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:

        def call(tool: str, **given: Any) -> tuple[Any, dict[str, float]]:
            with metered(only_child()) as spent:
                result = portal.call(client.call_tool, tool, given)
            if result.is_error:
                raise SystemExit(f"{tool}: {result.content}")
            return result.structured_content, spent

        yield call, subject_ids


def tool_cpu_ms(pair: Pair, data: Path) -> dict[str, int]:
    """The first asset warms the server."""
    cpu_ms, photo = {}, pair.photo.name
    with agent_for(pair, data) as (call, subject_ids):

        def timed(tool: str, **given: Any) -> Any:
            result, spent = call(tool, **given)
            cpu_ms[tool] = round(1000 * spent["cpu_s"])
            return result

        for subject_id in subject_ids:
            timed("identify", photo=photo)
            for tool in ("assess_quality", "align", "compare_with_memory"):
                check = timed(tool, photo=photo, subject_id=subject_id)
            for tool in ("look_closer", "classify_severity"):
                timed(tool, check_id=check["check_id"])
            timed("history", subject_id=subject_id)
            timed("list_subjects")
    return cpu_ms


def _assets_with(baseline: Path, folder: DataFolder) -> list[str]:
    folder.create()
    with open_local(folder, run_check) as backend:
        caller = Caller(owner(backend))
        made = [create_subject(backend, caller, NewSubject(name=f"Asset {number}")).id for number in range(2)]
        for subject_id in made:
            draft = starting.draft_check(backend, caller, starting.NewCheck(subject_id=subject_id), new_id())
            starting.submit(backend, draft, baseline.read_bytes())
        backend.runner.wait_until_idle()
    return made
