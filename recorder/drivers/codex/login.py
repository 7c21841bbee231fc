"""A login for Codex that is worth nothing. What Codex sends depends on its kind, so a replay needs the recorded one."""

import base64
import json
from datetime import UTC, datetime
from pathlib import Path

from recorder.proxy.addresses import DUMMY_KEY
from tracestore.model.events import Json


def write_dummy_login(home: Path, plan: str | None) -> None:
    """Write that of a subscription to this `plan`, or else that of an API key."""
    login: Json = {"auth_mode": "apikey", "OPENAI_API_KEY": DUMMY_KEY}
    if plan:
        claims = {"https://api.openai.com/auth": {"chatgpt_plan_type": plan, "chatgpt_account_id": DUMMY_KEY}}
        token = ".".join(_encoded(part) for part in ({"alg": "none"}, claims, DUMMY_KEY))
        tokens = {"id_token": token, "access_token": DUMMY_KEY, "refresh_token": DUMMY_KEY, "account_id": DUMMY_KEY}
        login = {"auth_mode": "chatgpt", "tokens": tokens, "last_refresh": datetime.now(UTC).isoformat()}
    (home / "auth.json").write_text(json.dumps(login), encoding="utf-8")


def _encoded(value: object) -> str:
    return base64.urlsafe_b64encode(json.dumps(value).encode()).decode().rstrip("=")
