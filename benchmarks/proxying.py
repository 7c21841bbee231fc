"""A benchmark of the proxy: the time to the first chunk, and the store's size for a long session."""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from pydoc_data.topics import topics

import httpx
from standin import Json, Says, StandIn

_TURNS = 100
_ROUTES = {"chat": "chat/completions", "responses": "responses", "messages": "messages"}
# The characters of a prompt and of a reply. An agent's prompts are mostly tool output.
_SESSIONS = {"agent": (3_000, 500), "chat": (100, 2_000)}
_SYSTEM_PROMPT = 20_000


def session(kind: str) -> tuple[str, list[tuple[str, str]]]:
    """The system prompt and the turns, cut from Python's own reference so that no text occurs twice."""
    text = "\n".join(dict.fromkeys("\n".join(topics.values()).splitlines()))
    text += "\n".join(dict.fromkeys(Path(subprocess.__file__).read_text().splitlines()))
    prompt, reply = _SESSIONS[kind]
    starts = range(_SYSTEM_PROMPT, _SYSTEM_PROMPT + _TURNS * (prompt + reply), prompt + reply)
    assert starts.stop <= len(text)
    return text[:_SYSTEM_PROMPT], [(text[at : at + prompt], text[at + prompt : at + prompt + reply]) for at in starts]


def requests(protocol: str, kind: str) -> Iterator[Json]:
    system, turns = session(kind)
    history = [{"role": "system", "content": system}]
    for prompt, reply in turns:
        history.append({"role": "user", "content": prompt})
        yield {"model": "m", "stream": True, "input" if protocol == "responses" else "messages": list(history)}
        history.append({"role": "assistant", "content": reply})


def agent(protocol: str, kind: str, direct: str) -> None:
    """Play the agent behind the proxy: hold the session through it and then directly, and print the times.

    There is no pause between requests.
    """
    with httpx.Client(trust_env=False) as client:
        for base in (os.environ["OPENAI_BASE_URL"], direct):
            for body in requests(protocol, kind):
                request = client.build_request("POST", f"{base}/{_ROUTES[protocol]}", json=body)
                began, response = time.perf_counter(), client.send(request, stream=True)
                chunks = response.iter_raw()
                next(chunks)
                print(1000 * (time.perf_counter() - began))
                for _ in chunks:
                    pass


def measure(protocol: str, kind: str) -> str:
    system, turns = session(kind)
    # Uneven, since regular gaps would be stored for nothing.
    replies = [Says(reply, pause=lambda: random.expovariate(1 / 0.002)) for _, reply in turns]
    with (
        StandIn(*replies) as tapped,
        StandIn(*(Says(reply) for _, reply in turns)) as direct,
        tempfile.TemporaryDirectory() as folder,
    ):
        command = [sys.executable, "-m", "tracecli", "proxy", "--store", folder, "--", sys.executable, __file__]
        environment = os.environ | dict.fromkeys(("OPENAI_BASE_URL", "ANTHROPIC_BASE_URL"), tapped.url)
        done = subprocess.run([*command, protocol, kind, direct.url], env=environment, capture_output=True, check=True)
        stored = sum(file.stat().st_size for file in Path(folder).glob("*.parquet"))
        sent = sum(int(seen.headers["content-length"]) + sum(map(len, seen.chunks)) for seen in tapped.seen)
    times = list(map(float, done.stdout.split()))
    added = [through - straight for through, straight in zip(times[:_TURNS], times[_TURNS:], strict=True)]
    unique = len("".join([system, *map("".join, turns)]).encode())
    cells = [
        f"{kind}, {protocol}",
        f"{statistics.median(times[_TURNS:]):.1f} ms",
        f"{statistics.median(added):.1f} ms",
        f"{statistics.quantiles(added, n=20)[-1]:.1f} ms",
        f"{sent / 1e6:.0f} MB",
        f"{unique / 1e3:.0f} kB",
        f"{stored / 1e3:.0f} kB",
        f"{stored / unique:.2f}",
    ]
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    if sys.argv[1:]:
        agent(*sys.argv[1:])
    else:
        print(
            "| Session | Direct | Added | 95th percentile | Traffic | Unique | Stored | Ratio |\n" + "| --- " * 8 + "|"
        )
        for each in _SESSIONS:
            for name in _ROUTES:
                print(measure(name, each), flush=True)
