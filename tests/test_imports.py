"""Imports point inward. docs/architecture.md says what each layer is for."""

import ast
from importlib.util import find_spec
from pathlib import Path

import pytest

import relook

PACKAGE = Path(relook.__file__).parent
# Innermost first. A module may import from its own layer and from those above it in this list.
LAYERS = (
    ("results", "errors", "limits", "zones", "words", "labels", "label_stock", "qr", "extras"),
    ("vision", "photos", "backends", "outbound", "pdf", "plans", "facefile", "pretrained"),
    ("policy",),
    ("records", "engine", "faces", "marks", "samples", "input_files", "label_sheets"),
    ("advisor", "webhooks"),
    ("workflow",),
    (
        "operations",
        "tasks",
        "reports",
        "spreadsheets",
        "station",
        "advisor.guide",
        "advisor.planner",
        "advisor.manuals",
    ),
    ("evaluation", "web", "mcp", "archive"),
    ("cli",),
)
DEPTHS = {f"relook.{name}": depth for depth, names in enumerate(LAYERS) for name in names}
BARRED = {
    "relook.vision": ("relook.photos", "relook.backends", "relook.outbound", "boto3", "pydantic"),
    "relook.policy": ("cv2", "numpy", "relook.vision", "relook.backends"),
    "relook.engine": ("relook.records", "relook.backends"),
    "relook.records": ("cv2", "numpy", "relook.engine", "relook.vision"),
    "relook.backends": ("cv2", "relook.vision"),
}


def within(module, package):
    return f"{module}.".startswith(f"{package}.")


def depth_of(module):
    homes = [package for package in DEPTHS if within(module, package)]
    return DEPTHS[max(homes, key=len)] if homes else None


def imported_by(node):
    """What runs, so not what only the type checker sees."""
    if isinstance(node, ast.If) and getattr(node.test, "id", "") == "TYPE_CHECKING":
        return
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    if isinstance(node, ast.ImportFrom):
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    for child in ast.iter_child_nodes(node):
        yield from imported_by(child)


@pytest.fixture(scope="module")
def imports():
    paths = (path for path in PACKAGE.rglob("*.py") if path != PACKAGE / "__init__.py")
    return {
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts): set(imported_by(ast.parse(path.read_bytes())))
        for path in paths
    }


def test_every_module_has_a_layer_and_every_layer_exists(imports):
    assert [module for module in imports if depth_of(module) is None] == []
    assert [package for package in DEPTHS if find_spec(package) is None] == []


def test_no_module_imports_from_a_layer_outside_its_own(imports):
    outward = [
        f"{module} imports {name}"
        for module, names in imports.items()
        for name in names
        if (depth_of(name) or 0) > (depth_of(module) or 0)
    ]
    assert not outward, "\n".join(sorted(outward))


@pytest.mark.parametrize("package", BARRED)
def test_a_layer_keeps_to_its_job(imports, package):
    strays = [
        f"{module} imports {name}"
        for module, names in imports.items()
        for name in names
        if within(module, package) and any(within(name, barred) for barred in BARRED[package])
    ]
    assert not strays, "\n".join(sorted(strays))
