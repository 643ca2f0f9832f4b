"""One small call to the configured model, from this process or from a stack's worker."""

from pydantic import BaseModel

from relook.admin.doctor.results import Result, examine, fault
from relook.model.calls import Advisor
from relook.model.errors import Cause, NoAnswer
from relook.model.settings import configured, require_ready
from relook.platform.backends import Backend, Needs, Routine

_MENDS: dict[Cause, str] = {
    "timeout": "See that its server is running, or raise RELOOK_MODEL_TIMEOUT_S.",
    "throttled": "Try again later, or ask its provider for a higher quota.",
    "malformed": "Choose a model that can answer in JSON.",
}
_MEND_ON_BEDROCK = (
    "Call the model once from Bedrock's console in this region, as an administrator, or choose another model."
)
_MEND_ELSEWHERE = "Check the model's name, its server's address, and its key."


class _Sum(BaseModel):
    total: int


def examine_model() -> Result:
    return examine("model", _call)


def _call() -> str:
    """Asks a question in words alone. It counts against no daily cap."""
    try:
        require_ready()
    except ValueError as error:
        raise fault(str(error), "Correct that setting, or unset RELOOK_MODEL to do without a model.") from None
    if (settings := configured()) is None:
        return "None is set up, so its questions go to people."
    try:
        answer = Advisor(settings, take=lambda _cap: None).ask("checks", "Add.", ["What is 2 + 3?"], _Sum, 30)
    except NoAnswer as failure:
        usual = _MEND_ELSEWHERE if settings.url else _MEND_ON_BEDROCK
        raise fault(f"{failure} {failure.detail}", _MENDS.get(failure.cause, usual)) from None
    return f"{answer.usage.model} answered a question."


def _in_worker(_backend: Backend, _payload: str) -> str:
    return examine_model().model_dump_json()


EXAMINE_MODEL = Routine(f"{__name__}:EXAMINE_MODEL", Needs.MODEL, _in_worker)  # with the worker's own role and keys
