"""The errors of a model as OpenCode reports them, and what each means for the rest of a run."""

from recorder.drivers.ending import ModelRefusedError, may_pass, names_no_model
from recorder.formats.opencode.parts import error_text
from recorder.normalize.jsontext import as_object
from tracestore.errors import suggest
from tracestore.model.events import Json

_OTHER_MODEL = "choose another with --model (`opencode models` lists them), or try --scripted."


def check_model(model: str, offered: list[str]) -> None:
    """Raise `ModelRefusedError` unless OpenCode offers the model."""
    if model not in offered:
        remedy = f"{suggest(model, offered)} Log in to its provider with `opencode auth login`, {_OTHER_MODEL}"
        raise ModelRefusedError(f"OpenCode does not offer the model '{model}'.", remedy)


def refusal(error: Json, model: str | None) -> ModelRefusedError | None:
    """Return the error as a refusal, if every other request to this model would meet it too."""
    text, status = error_text(error), as_object(error.get("data")).get("statusCode")
    cause = f"The model{f' {model}' if model else ''} refused: {text.splitlines()[0] if text else error}"
    if status in (401, 402, 403) or error.get("name") == "ProviderAuthError":
        return ModelRefusedError(cause, f"Check the key and its credit (`opencode auth login`), {_OTHER_MODEL}")
    if status == 404 or names_no_model(f"{error.get('name')} {text}"):
        return ModelRefusedError(cause, f"Check the model's name, {_OTHER_MODEL}")
    return None


def is_provider_fault(error: Json) -> bool:
    """Return whether the same request may well succeed later: a rate limit, an outage, a lost connection."""
    data = as_object(error.get("data"))
    status = data.get("statusCode")
    if isinstance(status, int) and status >= 400:
        return may_pass(status)
    return error.get("name") == "APIError" and data.get("isRetryable") is True
