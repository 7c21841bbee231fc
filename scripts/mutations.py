"""Random damage to a log: in its records, which keeps it valid JSON or YAML, or in its bytes."""

import copy
import gzip
import json
import math
from collections.abc import Iterator
from random import Random
from typing import Any

import yaml
from sample_logs import DATABASE, Files

# Where a value lies: its container, and its key or index.
Slot = tuple[Any, Any]

_ODD_VALUES: list[Any] = [
    *(None, True, False, [], {}, [[]], [None], [{}], {"": None}, {"type": []}, ["a", 1]),
    *(0, -1, 1.5, 2**31, 2**53 - 1, -(2**52), 2**63, 10**30, 10**400, 1e308, math.inf, math.nan),
    *(
        "",
        " ",
        "0",
        "-1",
        "\0",
        "\ud800",
        "é\U0001f600",
        "{",
        "[]",
        '{"a": 1e999}',
        "NaN",
        "../..",
        "/",
        "*",
        "9" * 5000,
    ),
    *("0001-01-01T00:00:00Z", "1969-12-31T23:59:59Z", "9999-12-31T23:59:59.999999Z", "2026-02-30"),
    *("a " * 3000, "(" * 3000, "cd x && rm -rf $(cat <<EOF\n", "password=" * 500, json.loads("[" * 150 + "]" * 150)),
]
_ODD_BYTES = [
    *(b"\0", b"\xff", b"\r", b"\n", b'"', b"\\", b"{", b"}", b"[", b"\xef\xbb\xbf", b"\\ud800", b"e999", b"9" * 30),
    *(b"!!binary ", b"!!set ", b"!!timestamp 2026-01-01 #", b"!!float .nan #", b"&a ", b"*a ", b"? ", b"---\n"),
]


def mutate(files: Files, chance: Random) -> Files:
    """A copy of `files` with one to three random changes."""
    files = dict(files)
    for _ in range(chance.choice([1, 1, 2, 3])):
        [name] = chance.choices(list(files), [len(data) + 1 for data in files.values()])
        roll = chance.random()
        if roll < 0.04:
            files[f"copy-{name}"] = _in_records(name, files[name], chance)
        elif roll < 0.07 and len(files) > 1:
            del files[name]
        elif roll < 0.09 and name != DATABASE:
            files[name] = _in_bytes(gzip.compress(files[name], mtime=0), chance)
        elif roll < 0.22:
            files[name] = _in_bytes(files[name], chance)
        else:
            files[name] = _in_records(name, files[name], chance)
    return files


def _in_bytes(data: bytes, chance: Random) -> bytes:
    start = chance.randint(0, len(data))
    end = start + chance.choice([0, 1, 8, 300])
    piece = chance.choice([b"", data[start:end] * 2, chance.randbytes(end - start), *chance.sample(_ODD_BYTES, 3)])
    return data[:start] if chance.random() < 0.15 else data[:start] + piece + data[end:]


def _in_records(name: str, data: bytes, chance: Random) -> bytes:
    is_yaml = name.endswith(".yaml")
    try:
        if is_yaml or name.endswith(".json"):
            records = [yaml.load(data, yaml.CSafeLoader) if is_yaml else json.loads(data)]
        else:
            records = [json.loads(line.removeprefix(b"data:")) for line in data.split(b"\n") if line.strip()]
    except (ValueError, LookupError, AttributeError, yaml.YAMLError):
        return _in_bytes(data, chance)
    for _ in range(chance.choice([1, 2, 4, 12])):
        _change(records, chance, [*_ODD_VALUES, b"\xff", {1: 2, "a": 3}, {"a"}] if is_yaml else _ODD_VALUES)
    if is_yaml:
        return yaml.safe_dump_all(records, sort_keys=False).encode()
    start = "data: " if name.endswith(".sse") else ""
    return "".join(f"{start}{json.dumps(record)}\n" for record in records).encode()


def _change(records: list[Any], chance: Random, odd_values: list[Any]) -> None:
    # By key first, so that a key that is on one line in a hundred gets its turn.
    by_key: dict[object, list[Slot]] = {}
    for container, key in _slots(records):
        by_key.setdefault(key if isinstance(container, dict) else None, []).append((container, key))
    if not by_key:
        return
    alike = by_key.get(None, []) if chance.random() < 0.2 else chance.choice(list(by_key.values()))
    (container, key), (other, other_key) = chance.choice(alike), chance.choice(alike)
    value, roll = container[key], chance.random()
    if isinstance(value, str) and value.startswith(("{", "[")) and roll < 0.7:
        container[key] = _in_records(".json", value.encode(errors="replace"), chance).decode(errors="replace")
    elif roll < 0.15:
        del container[key]
    elif isinstance(container, list) and roll < 0.7:
        container.insert(chance.randint(0, len(container)), container.pop(key) if roll < 0.4 else copy.deepcopy(value))
    elif roll < 0.35:  # ids that repeat, and links that go in a circle
        container[key] = copy.deepcopy(other[other_key])
    else:
        odd = chance.choice(odd_values)
        for each, its_key in alike if roll < 0.5 else [(container, key)]:
            each[its_key] = copy.deepcopy(odd)


def _slots(value: Any) -> Iterator[Slot]:
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _slots(value[key])
