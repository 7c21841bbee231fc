"""Images and other encoded bytes, which are kept as their size and hash."""

import binascii
import hashlib
import re
from typing import Any

_DATA_URL = re.compile(r"data:([\w.+/-]*)(?:;[\w-]+=[\w.-]+)*;base64,([A-Za-z0-9+/]{16,}=*)")
_MEDIA_KEYS = ("media_type", "mime_type", "mimeType")
_OPAQUE_KEYS = {"base64", "b64_json", "encrypted_content", "signature"}
_SHORTEST_OPAQUE, _SHORTEST_BARE = 64, 2048
_BARE = re.compile(rf'"([A-Za-z0-9+/]{{{_SHORTEST_BARE},}}+=*)"')  # a whole string, even inside JSON text


def without_blobs(value: Any) -> Any:
    """A JSON value, with a few words in place of each blob."""
    if isinstance(value, str):
        return _without_encoded_text(value)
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
    """The placeholder for a base64 blob: its media type, size and hash.

    The size and hash are those of the decoded bytes, so that they can be checked against a file.
    """
    try:
        data = binascii.a2b_base64(encoded + "==")
    except ValueError:
        data = encoded.encode()
    return f"[{media_type or 'blob'}, {len(data)} bytes, sha256:{hashlib.sha256(data).hexdigest()}]"


def _without_encoded_text(text: str) -> str:
    if ";base64," in text:
        text = _DATA_URL.sub(lambda url: describe(url[2], url[1]), text)
    if len(text) < _SHORTEST_BARE:
        return text
    return _BARE.sub(_described_if_mixed, f'"{text}"')[1:-1]


def _described_if_mixed(found: re.Match[str]) -> str:
    """A long string's placeholder if it looks like base64. Hexadecimal, or one letter repeated, is kept as text."""
    is_mixed = all(re.search(kind, found[1]) for kind in ("[g-z]", "[G-Z]", "[0-9]"))
    return f'"{describe(found[1], None)}"' if is_mixed else found[0]


def _is_encoded(value: object) -> bool:
    return isinstance(value, str) and len(value) >= _SHORTEST_OPAQUE and " " not in value
