"""The heavy parts that are installed only on request, and what to say when one is missing."""

from importlib.metadata import requires
from importlib.util import find_spec
from typing import Literal

Extra = Literal["aws", "mcp", "models"]
_MODULES: dict[Extra, tuple[str, ...]] = {"aws": ("boto3",), "mcp": ("mcp",), "models": ("strands", "pypdf", "openai")}


def lacking(extra: Extra) -> str:
    """Empty if it is installed. It names the libraries, since relook may have come from a checkout, a wheel or git."""
    if all(map(find_spec, _MODULES[extra])):
        return ""
    listed = (line.partition(";") for line in requires("relook") or ())
    wanted = " ".join(f'"{library.strip()}"' for library, _, marker in listed if marker.rstrip("'\"").endswith(extra))
    return f"needs relook's {extra} extra. Install it with: pip install {wanted}"
