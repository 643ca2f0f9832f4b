"""What things are called. All names start with `relook`, which is how the permissions boundary knows them."""

import re

PREFIX = "relook"
DEFAULT_NAME = PREFIX
TOOLKIT_STACK = f"{PREFIX}-toolkit"
GITHUB_STACK = f"{PREFIX}-github"
QUALIFIER = PREFIX  # of the CDK's own roles and bucket, so that those of other apps in the account stay as they are
WORKER = "work-"  # followed by the worker's `Needs`
BOUNDED = "Bounded"  # the parameter that puts an installation's roles under the permissions boundary
GITHUB_ISSUER = "token.actions.githubusercontent.com"


class BadName(ValueError):
    """An installation's name is not valid. The message says what it must be like."""


def checked(name: str) -> str:
    """The installation's name, if it is valid. Raises BadName."""
    if not re.fullmatch(rf"{PREFIX}(-[a-z0-9]{{1,12}})?", name) or name in (TOOLKIT_STACK, GITHUB_STACK, data(PREFIX)):
        raise BadName(
            f"The name must be {PREFIX}, or like {PREFIX}-test: at most 12 letters and digits after the dash."
        )
    return name


def data(name: str) -> str:
    return f"{name}-data"


def function(name: str, own: str) -> str:
    return f"{name}_{own}"


def keys(name: str) -> str:
    return f"{name}-keys"


def boundary(region: str) -> str:
    return f"{PREFIX}-boundary-{region}"


def mail_topics(name: str) -> str:
    """The prefix of an installation's mail topics. No name has an underscore, so it never covers another's."""
    return f"{name}_mail_"
