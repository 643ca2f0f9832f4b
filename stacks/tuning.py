"""What a deploy can set with `--set NAME=VALUE`. Each is a parameter of the stack, and a variable of its functions."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from relook.model.settings import DEFAULT_BEDROCK_MODEL, NO_MODEL
from relook.platform.backends.aws.clients import output


class BadSetting(ValueError):
    """A setting is unknown, or its value is not allowed. The message says what can be set."""


@dataclass(frozen=True)
class Setting:
    description: str
    allowed_pattern: str


_NUMBER, _COUNT, _URL = r"(\d+(\.\d+)?)?", r"\d*", r"(https://\S+)?"

# An empty one leaves relook's own default.
TUNING = {
    "model": Setting(f"A Bedrock inference profile's id, a model on the server at ModelUrl, or {NO_MODEL}.", r"\S+"),
    "model_url": Setting("An OpenAI-compatible server, in place of Bedrock.", _URL),
    "model_usd_in": Setting("Dollars a million input tokens, for the cost in traces.", _NUMBER),
    "model_usd_out": Setting("Dollars a million output tokens, for the cost in traces.", _NUMBER),
    "daily_jobs": Setting("The cap on a day's calls for plans.", _COUNT),
    "daily_checks": Setting("The cap on a day's calls about photos.", _COUNT),
    "daily_turns": Setting("The cap on a day's turns of the guide.", _COUNT),
    "search_url": Setting("A search service for manuals, in place of the default.", _URL),
}


def parameters_from(pairs: Iterable[str]) -> dict[str, str]:
    """The stack's parameters for these NAME=VALUE pairs. Raises BadSetting."""
    parameters = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals or (setting := TUNING.get(name.lower())) is None:
            raise BadSetting(f"A setting is NAME=VALUE, with one of these names: {', '.join(TUNING).upper()}.")
        if name.lower() == "model" and value in ("", "bedrock"):  # a template cannot leave this default to relook
            value = DEFAULT_BEDROCK_MODEL
        if not re.fullmatch(setting.allowed_pattern, value):
            raise BadSetting(f"{name} cannot be {value!r}. {setting.description}")
        parameters[output(name)] = value
    return parameters
