"""The manual against the product: nothing is missing from it, and it names nothing that is not there."""

import re
import shlex
from pathlib import Path

import pytest
from typer.main import get_command

from relook.cli import app
from relook.policy import Policy

ROOT = Path(__file__).parents[1]
DOCS = sorted((ROOT / "docs").glob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "eval/README.md", *DOCS]
SOURCES = [
    path
    for folder in ("layers/core", "eval", "functions", "stacks", "statemachine", "tests")
    for path in (ROOT / folder).rglob("*.py")
]


def text_of(path):
    return path.read_text(encoding="utf-8")


def prose_of(page):
    return re.sub(r"```.*?```", "", text_of(page), flags=re.DOTALL)


def links_in(page):
    """Each as a file and a heading's anchor."""
    targets = (each.partition("#") for each in re.findall(r"\]\((?!https?:)([^)]+)\)", prose_of(page)))
    return [((page.parent / path).resolve() if path else page, anchor) for path, _, anchor in targets]


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)", prose_of(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def commands(group=None, name="relook"):
    for word, command in (group or get_command(app)).commands.items():
        yield from (
            commands(command, f"{name} {word}") if hasattr(command, "commands") else [(f"{name} {word}", command)]
        )


def missing(names, page):
    assert names
    return sorted(name for name in names if f"`{name}`" not in text_of(ROOT / "docs" / page))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_to_a_file_and_a_heading(page):
    broken = [
        f"{path.name}#{anchor}"
        for path, anchor in links_in(page)
        if not path.exists() or (anchor and anchor not in anchors_of(path))
    ]
    assert broken == []


def test_the_readme_leads_to_every_page_and_every_picture_is_shown():
    assert set(DOCS) - {path for path, _ in links_in(ROOT / "README.md")} == set()
    assert set((ROOT / "docs/images").iterdir()) - {path for page in PAGES for path, _ in links_in(page)} == set()


def test_the_code_points_to_no_page_that_is_gone():
    named = {(path.name, page) for path in SOURCES for page in re.findall(r"docs/[\w-]+\.md", text_of(path))}
    assert [(source, page) for source, page in sorted(named) if not (ROOT / page).exists()] == []


def test_every_command_is_listed():
    assert missing(dict(commands()), "commands.md") == []


def test_every_group_of_routes_is_listed(relook):
    assert missing({re.match(r"(/api)?/[^/]+", path)[0] for path in relook.app.openapi()["paths"]}, "api.md") == []


def test_every_group_of_thresholds_is_listed():
    assert missing(Policy.model_fields, "policy.md") == []


def test_every_example_names_a_real_command_and_its_own_options():
    known = {name: {flag for each in command.params for flag in each.opts} for name, command in commands()}
    examples = {
        each
        for page in PAGES
        for each in re.findall(r"(?:^ *|`|\$ |bin/)(relook [a-z][^`#>\n]*)", "\n".join(code_in(page)), re.MULTILINE)
    }
    assert len(examples) > len(known)
    for example in examples:
        names = [name for name in known if f"{example} ".startswith(f"{name} ") or name.startswith(f"{example} ")]
        assert names, example
        assert {word for word in shlex.split(example) if word.startswith("--")} <= known[names[0]], example


def code_in(page):
    return re.findall(r"```(?:sh|console)\n.*?```", text_of(page), re.DOTALL) + re.findall(r"`[^`]+`", prose_of(page))
