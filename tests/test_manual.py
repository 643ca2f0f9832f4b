"""The manual against the product: nothing is missing from it, and it names nothing that is not there."""

import re
import shlex
from pathlib import Path

import pytest

from relook.policy import Policy
from tools import reference

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "layers/core/relook"
DOCS = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "eval/README.md", *DOCS]
SOURCES = [
    path
    for folder in ("layers/core", "eval", "functions", "stacks", "statemachine", "tests", "tools")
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
    named = {(path.name, page) for path in SOURCES for page in re.findall(r"docs/[\w/-]+\.md", text_of(path))}
    assert [(source, page) for source, page in sorted(named) if not (ROOT / page).exists()] == []


@pytest.mark.parametrize("name", reference.PAGES)
def test_the_reference_says_what_the_code_does(name):
    assert text_of(reference.FOLDER / name) == reference.rendered(name), "run `make reference`"


def test_a_setting_that_the_code_reads_must_be_described(monkeypatch):
    monkeypatch.delitem(reference.VARIABLES, "Mail")
    with pytest.raises(ValueError, match="RELOOK_MAIL_FROM, RELOOK_SMTP_URL"):
        reference.rendered("settings.md")


def test_the_guide_and_the_reference_send_no_reader_to_the_code():
    pages = [page for page in DOCS if page.parent.name != "internals"]
    assert [path for page in pages for path, _ in links_in(page) if path.suffix not in (".md", ".webp")] == []


def test_every_threshold_that_a_page_names_exists():
    groups = Policy().model_dump()
    pattern = rf"`({'|'.join(groups)})\.(\w+_\w+)`"
    named = {each for page in DOCS for each in re.findall(pattern, prose_of(page))}
    assert named
    assert [(group, name) for group, name in named if name not in groups[group]] == []


def test_every_file_that_a_page_names_exists():
    named = {each for page in DOCS for each in re.findall(r"`(\w+/[\w/]+\.(?:py|html|js))`", prose_of(page))}
    assert named
    assert [name for name in named if not any((top / name).exists() for top in (ROOT, PACKAGE))] == []


def test_every_example_names_a_real_command_and_its_own_options():
    known = {
        name: {flag for each in command.params for flag in each.opts} for name, command in reference.COMMANDS.items()
    }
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
