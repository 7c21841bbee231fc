"""Images and other encoded bytes, which are kept as their size and hash."""

import binascii
import hashlib
import re
from typing import Any

_DATA_URL = re.compile(r"data:([\w.+/-]*)(?:;[\w-]+=[\w.-]+)*;base64,([A-Za-z0-9+/]{16,}=*)")
_MEDIA_KEYS = ("media_type", "mime_type", "mimeType")
_OPAQUE_KEYS = {"base64", "b64_json", "encrypted_content", "signature"}
_SHORTEST_OPAQUE = 64


def without_blobs(value: Any) -> Any:
    """A JSON value, with a few words in place of each blob."""
    if isinstance(value, str):
        return _DATA_URL.sub(lambda url: describe(url[2], url[1]), value) if ";base64," in value else value
    if isinstance(value, list):
        return [without_blobs(item) for item in value]
    if not isinstance(value, dict):
        return value
    media = next((value[key] for key in _MEDIA_KEYS if isinstance(value.get(key), str)), None)
    holds_bytes = value.get("type") in ("base64", "redacted_thinking") or (media and not media.startswith("text/"))
    opaque = _OPAQUE_KEYS | {"data", "blob"} if holds_bytes else _OPAQUE_KEYS
    return {
        key: describe(item, media) if key in opaque and _is_encoded(item) else without_blobs(item)
        for key, item in value.items()
    }


def describe(encoded: str, media_type: str | None) -> str:
    """The size and hash are those of the decoded bytes, so that they can be checked against a file."""
    try:
        data = binascii.a2b_base64(encoded + "==")
    except ValueError:
        data = encoded.encode()
    return f"[{media_type or 'blob'}, {len(data)} bytes, sha256:{hashlib.sha256(data).hexdigest()}]"


def _is_encoded(value: object) -> bool:
    return isinstance(value, str) and len(value) >= _SHORTEST_OPAQUE and " " not in value
