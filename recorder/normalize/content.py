"""Messages' content, as the model APIs shape it."""

from collections.abc import Iterator

from recorder.normalize.blobs import describe, without_blobs
from recorder.normalize.jsontext import as_list, as_object, as_text, without
from tracestore.model.events import Json


def blocks(content: object) -> Iterator[Json]:
    for block in content if isinstance(content, list) else [] if content is None else [content]:
        yield block if isinstance(block, dict) else {"type": "text", "text": as_text(block)}


def block_text(block: Json) -> str:
    """The text of one content block. A picture is its size and hash, and a block of an unknown type is its JSON."""
    if isinstance(text := block.get("text"), str):
        return text
    source = as_object(block.get("source")) or block
    if isinstance(source.get("data"), str) and (source.get("type") == "base64" or "mimeType" in source):
        return describe(source["data"], as_text(source.get("media_type") or source.get("mimeType")))
    url = block.get("image_url")
    shown = as_object(url).get("url") or url or block.get("refusal") or without(block, "cache_control")
    return as_text(without_blobs(shown)) or ""


def text_of(content: object) -> str:
    return "\n".join(map(block_text, blocks(content)))


def leftover(record: object, *held_elsewhere: str) -> Json | None:
    """The part of a record that is worth keeping in the `extra` column."""
    kept = without(as_object(record), *held_elsewhere)
    return {key: value for key, value in kept.items() if value is not None and value not in ("", [], {})} or None


def objects(value: object) -> list[Json]:
    return [item for item in as_list(value) if isinstance(item, dict)]
