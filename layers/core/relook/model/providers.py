"""The two providers, as Strands models. Neither streams nor retries: `metered` decides how long to go on."""

from typing import Any

from strands.models import Model

from relook.model.settings import Settings


def provider(settings: Settings, max_tokens: int, schema: dict[str, Any] | None) -> Model:
    return _openai(settings, max_tokens, schema) if settings.url else _bedrock(settings, max_tokens)


def adapt_parameters(model: Model, error: Exception) -> bool:
    """Drops or renames the parameter that an OpenAI-compatible server refused. False if the error names none."""
    if getattr(error, "status_code", None) not in (400, 422):
        return False
    params = model.get_config()["params"]
    if "max_tokens" in params and "max_completion_tokens" in str(error):
        params["max_completion_tokens"] = params.pop("max_tokens")
        return True
    refused = next((name for name in ("response_format", "temperature") if name in params and name in str(error)), "")
    return params.pop(refused, None) is not None


def _openai(settings: Settings, max_tokens: int, schema: dict[str, Any] | None) -> Model:
    from strands.models.openai import OpenAIModel

    class Compatible(OpenAIModel):
        def format_request(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
            """The request without empty lists, since some servers refuse an empty list of tools."""
            return {key: value for key, value in super().format_request(*args, **kwargs).items() if value != []}

    params: dict[str, Any] = {"max_tokens": max_tokens, "temperature": 0}
    if schema:  # a small local model keeps to the form only when its server holds it to it
        params["response_format"] = {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}
    client = {
        "base_url": str(settings.url),
        # Never left unset: the client would send this server whatever OPENAI_API_KEY holds.
        "api_key": settings.key.get_secret_value() if settings.key else "none",
        "timeout": None,  # `metered` times the whole request, which also stops a reply that trickles in
        "max_retries": 0,
    }
    return Compatible(client_args=client, model_id=settings.model_id, params=params, stream=False)


def _bedrock(settings: Settings, max_tokens: int) -> Model:
    from botocore.config import Config
    from strands.models import BedrockModel

    waits = Config(
        connect_timeout=min(5, settings.timeout_s), read_timeout=settings.timeout_s, retries={"total_max_attempts": 1}
    )
    return BedrockModel(
        boto_client_config=waits,
        model_id=settings.model_id,
        max_tokens=max_tokens,
        streaming=False,
    )
