"""The model that judges, behind OpenAI's Chat Completions or Anthropic's Messages."""

import os
import random
import re
from contextlib import suppress
from typing import NamedTuple

import httpx

from recorder.normalize.content import objects
from recorder.normalize.jsontext import as_object, as_text, object_in
from recorder.normalize.usage import add_usage
from recorder.proxy.addresses import ANTHROPIC, OPENAI
from replay.judging.pacing import Pace, advised_wait
from replay.judging.prompt import BOUNDED_SCHEMA, REPLY_SCHEMA, SYSTEM
from replay.judging.transcript import tokens_in
from tracestore.config.project import SETTINGS_FILE
from tracestore.errors import AgentError, InputError
from tracestore.model.events import Event, Json

LONGEST_REPLY = 8_192  # tokens, with room for reasoning
_PATIENCE = 600  # seconds; a local model may take minutes
TIMEOUT = httpx.Timeout(_PATIENCE, connect=10)
_ATTEMPTS, _ATTEMPTS_UNREACHED = 6, 3
_FIRST_PAUSE = 0.5  # seconds, doubled for each attempt
_TOO_LONG = re.compile(r"(?i)context.(length|size|window)|too (long|large|many tokens)|maximum.{0,30}tokens")
_OUT_OF_CREDIT = re.compile(r"(?i)insufficient_quota|credit balance")
_CUT = ("max_tokens", "length", "model_context_window_exceeded")
# Keys that a server may lack, and which a reply can do without.
_OPTIONAL = {
    "response_format": r"response_format|json_schema|structured",
    "output_config": r"output_config|output.format|structured",
    "max_completion_tokens": r"max_(completion_)?tokens",
}


class Completion(NamedTuple):
    """A model's reply. `usage` has its tokens, and it `is_cut` if it ran out of room."""

    text: str
    usage: Event
    is_cut: bool


class TooLongError(AgentError):
    """A provider's refusal of a request that is longer than its model or its limits take."""


class QuestionFailedError(AgentError):
    """The failure of one request, where another may succeed. Any other `AgentError` holds for all."""


class Provider:
    """The API of a model such as `openai/NAME`, with the key and base URL of the usual variables."""

    def __init__(self, model: str) -> None:
        api, _, self._name = model.partition("/")
        self._is_anthropic, self._prefix = api == "anthropic", api.upper()
        base, key, token = (_variable(f"{self._prefix}_{name}") for name in ("BASE_URL", "API_KEY", "AUTH_TOKEN"))
        if self._is_anthropic:
            url = f"{(base or ANTHROPIC).rstrip('/').removesuffix('/v1')}/v1/messages"
            headers = {"anthropic-version": "2023-06-01", "x-api-key": key}
        else:
            url, token = f"{(base or OPENAI).rstrip('/')}/chat/completions", key
            headers = {"openai-organization": _variable("OPENAI_ORG_ID")}
            headers["openai-project"] = _variable("OPENAI_PROJECT_ID")
        headers["authorization"] = token and f"Bearer {token}"
        self._headers = {name: value for name, value in headers.items() if value}
        self._lacks_key = not (key or token or base)
        self._lacking: set[str] = set()
        self._url = _checked(url, f"{self._prefix}_BASE_URL")
        self.host = self._url.netloc.decode()

    def require_key(self) -> None:
        if self._lacks_key:
            remedy = f"Set it, or for a server of your own set {self._prefix}_BASE_URL."
            raise InputError(f"{self._prefix}_API_KEY is not set.", remedy)

    async def complete(self, client: httpx.AsyncClient, pace: Pace, text: str) -> Completion:
        """The reply to `text`, after as many attempts as the provider's advice and our patience allow."""
        attempt = 0
        while True:
            await pace.wait(tokens_in(text))
            body = {key: value for key, value in self._body(text).items() if key not in self._lacking}
            pause = _FIRST_PAUSE * 2**attempt * random.uniform(0.75, 1)
            attempt += 1
            try:
                response = await client.post(self._url, json=body, headers=self._headers)
            except httpx.ReadTimeout as error:  # another attempt would take as long, and be paid for too
                raise QuestionFailedError(f"{self.host} gave no reply within {_PATIENCE // 60} minutes.") from error
            except httpx.RequestError as error:
                if attempt >= _ATTEMPTS_UNREACHED:
                    cause = f"{self.host} does not answer: {str(error).rstrip('.') or type(error).__name__}."
                    raise AgentError(cause, f"Check {self._prefix}_BASE_URL and the network.") from error
                pace.pause(pause)
                continue
            pace.note(response.headers)
            if response.is_success and not (document := object_in(response.text) or {}).get("error"):
                return self._completion(document)
            if not self._does_without(response, body):
                self._raise_unless_passing(response, is_last=attempt >= _ATTEMPTS)
                advised = advised_wait(response.headers)
                pace.pause(pause if advised is None else advised)

    def _body(self, text: str) -> Json:
        messages = [{"role": "user", "content": text}]
        if self._is_anthropic:
            form = {"format": {"type": "json_schema", "schema": REPLY_SCHEMA}}
            own = {"system": SYSTEM, "messages": messages, "max_tokens": LONGEST_REPLY, "output_config": form}
        else:
            own = {
                "messages": [{"role": "system", "content": SYSTEM}, *messages],
                "max_completion_tokens": LONGEST_REPLY,
                "response_format": {
                    "type": "json_schema",
                    "json_schema": {"name": "judgement", "strict": True, "schema": BOUNDED_SCHEMA},
                },
            }
        return {"model": self._name, **own}

    def _completion(self, document: Json) -> Completion:
        if "content" not in document and "choices" not in document:
            raise AgentError(f"What {self.host} sent is no model's reply.", f"Check {self._prefix}_BASE_URL.")
        choice = next(iter(objects(document.get("choices"))), {})
        content = document.get("content") or as_object(choice.get("message")).get("content")
        text = content if isinstance(content, str) else "".join(as_text(b.get("text")) or "" for b in objects(content))
        usage = Event("model_call", "")
        add_usage(usage, as_object(document.get("usage")), cache_apart=self._is_anthropic)
        return Completion(text, usage, (document.get("stop_reason") or choice.get("finish_reason")) in _CUT)

    def _does_without(self, response: httpx.Response, body: Json) -> bool:
        """Whether the response refuses an optional key, which is then left out from now on."""
        refused = {key for key, words in _OPTIONAL.items() if key in body and re.search(words, response.text)}
        if response.status_code not in (400, 422):
            return False
        self._lacking |= refused
        return bool(refused)

    def _raise_unless_passing(self, response: httpx.Response, *, is_last: bool) -> None:
        status, error = response.status_code, (object_in(response.text) or {}).get("error")
        said = " ".join((as_text(as_object(error).get("message") or error) or response.text).split())[:300]
        cause = f"{self.host} answered {status}: {said.rstrip('.') or response.reason_phrase}."
        advice = response.headers.get("x-should-retry")
        if status == 413 or (status != 429 and _TOO_LONG.search(response.text)) or "Request too large" in said:
            raise TooLongError(cause)
        if status in (401, 403):
            raise AgentError(cause, f"Check {self._prefix}_API_KEY.")
        if status in (404, 405) or response.is_redirect:
            raise AgentError(cause, f"Check `judge` in {SETTINGS_FILE}, and {self._prefix}_BASE_URL.")
        if status == 402 or (_OUT_OF_CREDIT.search(response.text) and advised_wait(response.headers) is None):
            raise AgentError(cause, "Add credit to the account.")
        may_pass = advice == "true" or (advice != "false" and (status in (200, 408, 409, 429) or status >= 500))
        if is_last or not may_pass:
            raise AgentError(cause) if status == 429 else QuestionFailedError(cause)


def _checked(text: str, variable: str) -> httpx.URL:
    with suppress(httpx.InvalidURL):
        if (url := httpx.URL(text)).scheme in ("http", "https") and url.host and 0 <= (url.port or 0) < 2**16:
            return url
    raise InputError(f"{variable} is no URL.", "Write it as in http://localhost:8080/v1.")


def _variable(name: str) -> str:
    if not ((value := os.environ.get(name, "").strip()).isascii() and value.isprintable()):
        raise InputError(f"{name} holds a character that no key or URL has.", "Set it again.")
    return value
