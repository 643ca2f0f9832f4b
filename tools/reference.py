"""Writes the generated pages of docs/reference/ from the code: `make reference`."""

import ast
import inspect
import json
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import typer
from pydantic import BaseModel
from typer.main import get_command

import relook
from relook.cli import app
from relook.model.settings import DEFAULT_BEDROCK_MODEL, Settings
from relook.platform.backends.local import open_local
from relook.platform.backends.local.folder import DataFolder
from relook.policy import Policy
from relook.web.local import create_local_app
from stacks.tuning import TUNING

FOLDER = Path(__file__).parents[1] / "docs/reference"
NOTICE = "<!-- Written by `make reference` from the code. Edit the code, or tools/reference.py. -->"


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (headings, ["---"] * len(headings), *rows)
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def code(value: object) -> str:
    """The value in backticks, or nothing for a value that is not set."""
    return "" if value in (None, "") else f"`{value}`"


# Commands


def commands(group: Any, prefix: str = "relook") -> Iterator[tuple[str, Any]]:
    """Every command, with its full name."""
    for word, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix} {word}")
        else:
            yield f"{prefix} {word}", command


COMMANDS = dict(commands(get_command(app)))


def commands_page() -> Iterator[str]:
    yield "# Commands"
    yield (
        "Exit code 0 means success, and 1 that something was found, such as a change or a failed row. 2 means bad "
        "input or a failure, with the cause on standard error. A command that takes `--data` or `--stack` can run "
        "while that installation's server does. `--help` prints the same text as this page."
    )
    for name, command in COMMANDS.items():
        yield f"## {name}"
        yield inspect.cleandoc(command.help)
        records = (parameter.get_help_record(typer.Context(command)) for parameter in command.params)
        if rows := [(code(usage), meaning) for usage, meaning in filter(None, records)]:
            yield table(("Argument or option", "Meaning"), rows)


# Settings

# The code reads each variable where it needs it. `settings_page` fails unless this table names the same ones.
VARIABLES = {
    "Running": {
        "RELOOK_DATA": "Stands for `--data`, the data folder.",
        "RELOOK_STACK": "Stands for `--stack`, an installation on AWS.",
        "RELOOK_PORT": "Stands for `--port` of `relook serve`.",
        "RELOOK_URL": "Stands for `--url`, the address in links.",
        "RELOOK_PHOTO_DAYS": "Stands for `--photo-days`, after which routine photos are deleted.",
        "RELOOK_PASSPHRASE": "The passphrase of an encrypted backup, for a script.",
    },
    "Downloads": {
        "RELOOK_MODELS": "The folder that holds the weights. By default it is `relook` in the cache folder.",
        "XDG_CACHE_HOME": "The cache folder. By default it is `~/.cache`.",
        "HF_ENDPOINT": "A mirror of the Hugging Face hub to download from.",
        "RELOOK_FACES_DIR": "The folder that holds the face detector. By default it lies beside the weights.",
    },
    "Labels and reports": {
        "RELOOK_FONTS": "Font files or folders, separated as in `PATH`, for scripts that the shipped font lacks, "
        "such as Chinese. They are tried before the machine's own fonts. `make deploy` copies them to AWS.",
    },
    "Mail": {
        "RELOOK_SMTP_URL": "`smtp://user:password@host:587` (STARTTLS), `smtps://…` or `smtp+plain://host:25`. "
        "Without it, mail goes to the Outbox page.",
        "RELOOK_MAIL_FROM": "The sender's address.",
    },
    "Model": {
        "RELOOK_MODEL": f"Without it, no model is used. `bedrock` means `{DEFAULT_BEDROCK_MODEL}`, "
        "with your AWS credentials. It also takes a Bedrock inference profile's id or ARN, or the name of a model at "
        "`RELOOK_MODEL_URL`.",
        "RELOOK_MODEL_URL": "An OpenAI-compatible server that takes images, in place of Bedrock.",
        "RELOOK_MODEL_KEY": "That server's key. `OPENAI_API_KEY` is never sent.",
        "RELOOK_MODEL_TIMEOUT_S": "Seconds for each reply, retries included. A plan gets at least 90. A model on a CPU "
        "needs minutes.",
        "RELOOK_MODEL_USD_IN": "Dollars for a million input tokens. By default this is the default model's list price "
        "on Bedrock, and 0 elsewhere. Set it for any other model, or the recorded cost is wrong.",
        "RELOOK_MODEL_USD_OUT": "The same for output tokens.",
        "RELOOK_DAILY_JOBS": "The most plans that may be begun in a day.",
        "RELOOK_DAILY_CHECKS": "The most calls in a day about a photo or a part.",
        "RELOOK_DAILY_TURNS": "The most chat turns, drafts of plans and manuals in a day.",
    },
    "Makers' manuals": {
        "RELOOK_SEARCH_KEY": "A key for the Brave Search API. Without it, only addresses and uploads work.",
        "RELOOK_SEARCH_URL": "Another origin for that API, such as a proxy.",
        "RELOOK_PRIVATE_MANUALS": "`1` allows private addresses. Anyone who may start a job can then make the server "
        "fetch from your intranet.",
    },
    "Station and MCP server": {
        "RELOOK_SERVER": "Stands for `--server`, the relook that a station reports to.",
        "RELOOK_KEY": "The key, from `relook invite`, that a station or `relook mcp` acts with.",
        "RELOOK_MQTT_PASSWORD": "The password of the user that `--mqtt` names.",
        "RELOOK_STATION_KEY": "Fixes the key of the station's own page and API.",
        "RELOOK_WEBHOOK_SECRET": "Signs the station's webhook. By default the secret is in "
        "`relook-station/webhook-secret`.",
    },
    "Logs": {
        "OPENCV_FFMPEG_LOGLEVEL": "Unless it is set, relook silences FFmpeg's log.",
        "OPENCV_LOG_LEVEL": "Unless it is set, relook silences OpenCV's log once it reads a clip or a HEIC file.",
    },
}


def variables_in_code() -> set[str]:
    source = "\n".join(path.read_text(encoding="utf-8") for path in Path(relook.__file__).parent.rglob("*.py"))
    return set(re.findall(r'"((?:RELOOK|HF|XDG|OPENCV)_[A-Z_]+)"', source))


def settings_page() -> Iterator[str]:
    described = {name for group in VARIABLES.values() for name in group}
    if differing := described ^ variables_in_code():
        raise ValueError(f"VARIABLES in tools/reference.py and the code differ in: {', '.join(sorted(differing))}")
    defaults = {each.envvar: each.default for command in COMMANDS.values() for each in command.params}
    defaults |= {field.alias: field.default for field in Settings.model_fields.values() if not field.is_required()}
    yield "# Settings"
    yield "These are environment variables. [Thresholds](thresholds.md) are set for each asset or view instead."
    for title, group in VARIABLES.items():
        yield f"## {title}"
        rows = [(code(name), code(defaults.get(name)), meaning) for name, meaning in group.items()]
        yield table(("Variable", "Default", "Meaning"), rows)
    yield "## On AWS"
    yield 'Give these as `make deploy SET="NAME=VALUE …"`. An empty value restores the default.'
    yield table(("Name", "Meaning"), [(code(name.upper()), about.description) for name, about in TUNING.items()])


# Thresholds

GROUP_PURPOSES = {
    "resend": "Whether a photo is a copy of an earlier one.",
    "identity": "Which asset and view a photo shows.",
    "pairing": "Which before-photo an after-photo shows, when two sets are compared.",
    "sequence": "What `relook watch` reports, and how much light it remembers.",
    "quality": "Whether a photo is bright and sharp enough to use.",
    "alignment": "Whether a photo has been lined up with its baseline.",
    "framing": "How much of the view must be in the picture, and be compared.",
    "change": "When a difference is a change.",
    "verifier": "How the measurements of a closer look add up to a region's score.",
    "kinds": "What a change is called.",
    "severity": "How much a change matters. A kind has three values: when it is small, sizeable and large.",
    "thermal": "When a difference in heat is a change, and how much it matters.",
    "review": "When a person is asked, and reminded.",
    "capture": "How old a photo may be.",
    "station": "A station's budgets, when a part is at rest, and when light or focus has drifted.",
    "gate": "What a job's photo must show to prove a step.",
    "ignoring": "How much of a view a reviewer may ignore.",
    "parts": "The verdict on a part.",
}
_BOUNDS = {"exclusiveMinimum": "over", "minimum": "from", "exclusiveMaximum": "under", "maximum": "up to"}


def field_comments(group: type[BaseModel]) -> dict[str, str]:
    """For each field, the comment above it and the one beside it."""
    source = inspect.getsource(group)
    lines, comments = source.splitlines(), {}
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.AnnAssign):
            last = first = node.lineno - 1
            while lines[first - 1].lstrip().startswith("#"):
                first -= 1
            *above, beside = (line.partition("# ")[2] for line in lines[first : last + 1])
            sentence = [f"{beside[0].upper()}{beside[1:]}."] if beside else []
            comments[ast.unparse(node.target)] = " ".join(above + sentence)
    return comments


def threshold_rows(group: BaseModel) -> Iterator[tuple[str, str, str, str]]:
    comments, schemas = field_comments(type(group)), group.model_json_schema()["properties"]
    for name, default in group.model_dump(mode="json", warnings=False).items():
        bounds = [f"{words} {schemas[name][key]:g}" for key, words in _BOUNDS.items() if key in schemas[name]]
        yield code(name), code(json.dumps(default)), ", ".join(bounds), comments[name]


def thresholds_page() -> Iterator[str]:
    yield "# Thresholds"
    yield (
        "Every number that decides a verdict is here, with the reason for its value. "
        "[Tune an asset](../guide/tune-an-asset.md#change-a-threshold) says which ones to try first."
    )
    yield (
        "Override them by group and name in an asset's or a view's Settings, where the view's value comes first. "
        "`--policy FILE` and `relook.compare(policy=…)` take the same JSON. A misspelt name is an error."
    )
    example = {"review": {"reminder_hours": 4}, "severity": {"foreign_object": ["high", "high", "critical"]}}
    yield f"```json\n{json.dumps(example)}\n```"
    for name, group in Policy():
        yield f"## {name}"
        yield GROUP_PURPOSES[name]
        yield table(("Name", "Default", "Allowed", "Note"), threshold_rows(group))


# Routes


def openapi_schema() -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as root:
        folder = DataFolder(Path(root) / "data")
        folder.create()
        with open_local(folder, lambda *_: None) as backend:
            return create_local_app(backend).openapi()


def route_row(method: str, path: str, operation: dict[str, Any]) -> tuple[str, str, str]:
    purpose = " ".join(operation.get("description", operation["summary"]).split())
    role = code(operation.get("x-role"))
    if operation.get("x-mailed-link"):
        role += ", or the link in that review's mail"
    return code(f"{method.upper()} {path}"), role, purpose


def routes_page() -> Iterator[str]:
    groups: dict[str, list[tuple[str, str, str]]] = defaultdict(list)
    for path, operations in sorted(openapi_schema()["paths"].items()):
        group = path.removeprefix("/api").split("/")[1]
        groups[group] += [route_row(method, path, operation) for method, operation in operations.items()]
    yield "# Routes"
    yield (
        "Each route of the HTTP API, with the lowest [role](../guide/people.md#choose-a-role) that may use it. "
        "`admin_of_all_sites` is an administrator who is not limited to one site, and `signed_form` needs an upload "
        "form in place of a key. [The HTTP API](api.md) has what the routes share."
    )
    for group, rows in sorted(groups.items()):
        yield f"## {group}"
        yield table(("Route", "Role", "Purpose"), rows)


PAGES: dict[str, Callable[[], Iterator[str]]] = {
    "commands.md": commands_page,
    "settings.md": settings_page,
    "thresholds.md": thresholds_page,
    "routes.md": routes_page,
}


def rendered(name: str) -> str:
    """The whole text of one of the `PAGES`."""
    return "\n\n".join((NOTICE, *PAGES[name]())) + "\n"


def main() -> None:
    for name in PAGES:
        (FOLDER / name).write_text(rendered(name), encoding="utf-8")


if __name__ == "__main__":
    main()
