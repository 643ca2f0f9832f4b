"""Lists every module that a Lambda function may import. A handler loads most stages and tasks only as it runs them."""

import ast
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from eval.aws.template import Installation
from layers.build import ROOT
from relook.checks.routes import MODEL_STAGES, ROUTES, VISION_STAGES
from relook.checks.running import implementation_of
from stacks import names

_CORE = ROOT / "layers/core"
_STAGES = {"vision": VISION_STAGES, "model": MODEL_STAGES, "flow": ROUTES.keys() - VISION_STAGES - MODEL_STAGES}
_MODEL = ["relook.model.metered", "relook.model.providers", "strands.models.bedrock", "strands.models.openai"]
_RULES = ["relook.assets.rules", "relook.jobs.rules"]
# What is imported further down than in a task's own body.
_DEEPER = {
    "api": [*_RULES, "relook.jobs.planner", "relook.platform.webhook_signing", "babel.messages.pofile", "segno"],
    "vision": ["relook.assets.judging", "relook.jobs.judging", *_RULES],
    "flow": _RULES,
    "approval": [*_RULES, "babel.messages.pofile"],
    "canary": ["relook.samples.shoot"],
    "model": [*_MODEL, *_RULES],
    "sweep": ["babel.messages.pofile"],
    "work-model": [*_MODEL, "relook.agents.guide.harness"],
    "work-plain": [
        "relook.admin.delivery",
        "relook.platform.webhook_signing",
        "relook.assets.label_sheets",
        "openpyxl",
    ],
    "work-vision": ["relook.photos.faces", "relook.photos.taken", "relook.parts.station.calibration"],
}


def modules_of(installation: Installation, function: str) -> list[str]:
    modules = [installation.functions[function]["Handler"].rpartition(".")[0], *_DEEPER.get(function, ())]
    modules += (implementation_of(stage).__module__ for stage in _STAGES.get(function, ()))
    for worker, module, inside in _tasks():
        if function == worker:
            modules += [module, *inside]
        elif function == "sweep":  # it reads a task's declaration to start it again
            modules.append(module)
    return sorted(set(modules))


@cache
def _tasks() -> list[tuple[str, str, list[str]]]:
    """For each task and vision call: its worker, its module, and what its body imports."""
    return [
        (names.WORKER + needs, _module_at(path), list(_imports_in(node)))
        for path in _CORE.rglob("*.py")
        for node in ast.parse(path.read_text(encoding="utf-8")).body
        if isinstance(node, ast.FunctionDef) and (needs := _worker_kind(node))
    ]


def _worker_kind(function: ast.FunctionDef) -> str:
    """Which worker runs a function, read from its decorator. Empty if it is no task or vision call."""
    match function.decorator_list:
        case [ast.Name("vision_call")]:
            return "vision"
        case [ast.Call(ast.Name("task"), [ast.Attribute(attr=needs)])]:
            return needs.lower()
    return ""


def _imports_in(function: ast.FunctionDef) -> Iterator[str]:
    for node in ast.walk(function):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            package = _CORE.joinpath(*node.module.split("."))
            yield node.module
            yield from (f"{node.module}.{each.name}" for each in node.names if (package / f"{each.name}.py").exists())


def _module_at(path: Path) -> str:
    return ".".join(path.relative_to(_CORE).with_suffix("").parts).removesuffix(".__init__")
