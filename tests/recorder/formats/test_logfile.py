"""Log files as they really come: compressed, piped, damaged or huge."""

import base64
import gzip
import hashlib
import io
import json
import re
import shutil
import sys

import pyarrow as pa
import pytest

from recorder.formats import compression, logfile
from recorder.normalize import conversation, subagents
from recorder.normalize.problems import Problems
from tests.support.examples import API_KEY, LOGS, claude_turn, json_lines
from tracestore.write import parquet

RECORDS = [*claude_turn(0, "Café 🙂"), *claude_turn(1)]
TEXT = json_lines(*RECORDS)
EVERYTHING = "SELECT * EXCLUDE (file_id, revision) FROM events ORDER BY trace_id, seq"


def zstd(data):
    return pa.compress(data, "zstd", asbytes=True)


SAVED = {
    "gzip": gzip.compress(TEXT.encode()),
    "zstd frames": zstd(TEXT[:99].encode()) + zstd(TEXT[99:].encode()),
    "BOM and CRLF": TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
    "PowerShell": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "packed UTF-16": gzip.compress(TEXT.encode("utf-16")),
    "UTF-16 with no BOM": TEXT.encode("utf-16-le"),
    "NULs at the start": b"\0" * 9 + TEXT.encode(),
    "status lines": b"Reading input...\n[info] ready\n" + TEXT.encode(),
    "status on the same line": b"Working..." + TEXT.encode(),
    "NULs after a crash": TEXT.encode().replace(b"\n", b"\n\0\0\0", 2) + b"\0" * 99,
    "cut in a character": TEXT.encode() + '{"text": "🙂'.encode()[:-1],
    "CR": TEXT.replace("\n", "\r").encode(),
    "an array": json.dumps(RECORDS).encode(),
    "an indented array": json.dumps(RECORDS, indent=2).encode(),
    "indented records": "\n".join(json.dumps(record, indent=2) for record in RECORDS).encode(),
    "no last line end": TEXT.rstrip().encode(),
}


def test_files_as_tools_save_them(trace):
    trace("import", trace.write("plain.jsonl", TEXT))
    found = {}
    for name, data in SAVED.items():
        (trace.root / f"{name}.log").write_bytes(data)
        report = trace.json("import", f"{name}.log")
        found[name] = (report["unchanged"], report["errors"])
    assert found == dict.fromkeys(SAVED, (1, []))


@pytest.mark.parametrize("folder", ["claude-code/fork", "codex/fork"])
def test_logs_that_were_saved_as_arrays(trace, folder):
    trace("import", LOGS / folder, "--store", "lines")
    shutil.copytree(LOGS / folder, trace.root / "logs")
    for path in trace.root.glob("logs/**/*.jsonl"):
        path.write_text(json.dumps([json.loads(line) for line in path.read_bytes().splitlines()], indent=1))
    assert trace("import", "logs").status == 0
    assert trace.rows(EVERYTHING) == trace.rows(EVERYTHING, "--store", "lines")


def test_standard_input(trace, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(f"{TEXT}oops\n".encode()))))
    done = trace("import", "-")
    assert (done.status, "standard input:9: not valid JSON" in done.err, "1 new" in done.out) == (2, True, True)


def test_odd_characters_and_blobs(trace):
    picture = b"\x89PNG" * 99
    encoded = base64.b64encode(picture).decode()
    image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": encoded}}
    turn = claude_turn(0, "a\u2028b\0c\ud83d", [image, {"type": "text", "text": f"data:image/png;base64,{encoded}"}])
    turn[2]["toolUseResult"] = {"shot": {"base64": encoded}, "sound": json.dumps({"bytes": encoded * 9})}
    trace("import", trace.write("s1.jsonl", json_lines(*turn)))
    kept = f"[image/png, 396 bytes, sha256:{hashlib.sha256(picture).hexdigest()}]"
    assert trace.rows("SELECT coalesce(output, text) FROM events WHERE seq IN (0, 2)") == [
        ("a\u2028b\0c\ufffd",),
        (f"{kept}\n{kept}",),
    ]
    assert encoded not in str(trace.rows(EVERYTHING))


def test_paths_are_redacted_too(trace):
    trace("import", trace.write("s1.jsonl", json_lines(*claude_turn(0, f"See @{API_KEY}.txt", cwd=f"/{API_KEY}"))))
    assert API_KEY not in str(trace.rows(EVERYTHING))


def test_each_bad_file_is_named_with_its_line_and_cause(trace, monkeypatch):
    monkeypatch.setattr(logfile, "LONGEST_RECORD", 1 << 17)
    monkeypatch.setattr(compression, "LARGEST_UNPACKED", 1 << 20)

    def session(name, line):
        return (json_lines(*claude_turn(0, session=name)) + line + json_lines(*claude_turn(1, session=name))).encode()

    files = {
        "bomb.gz": (gzip.compress(b" " * (2 << 20)), ": unpacks to more than"),
        "broken.jsonl": (session("a", '{"type": \n'), ":5: not valid JSON"),
        "cut.jsonl.gz": (gzip.compress(session("b", ""))[:-5], ": cannot be unpacked to its end"),
        "deep.jsonl": (session("c", '{"a":' * 5000 + "1" + "}" * 5000 + "\n"), ":5: not valid JSON: nested more than"),
        "first.jsonl": (b'{"type": "session_me\n{"type": "event_msg"}\n', ":1: not valid JSON"),
        "garbage.jsonl": (b"\x01\x02 not a log\n", ":1: not valid JSON"),
        "large.json": (b'{\n"steps": "' + b"x" * (1 << 18) + b'"}', ": the document is over"),
        "long.jsonl": (session("d", json_lines({"type": "x" * (1 << 18)})), ":5: the line is over"),
        "odd.jsonl": (session("e", json_lines({"type": "assistant"}, [])), ":5: a record lacks the key 'message'"),
    }
    (trace.root / "logs").mkdir()
    for name, (data, _) in files.items():
        (trace.root / "logs" / name).write_bytes(data)
    for _ in range(2):  # a file with a fault is never passed over as unchanged
        done = trace("import", "logs")
        assert [name for name, (_, cause) in files.items() if f"logs/{name}{cause}" not in done.err] == []
        assert done.status == 2
    assert trace.rows("SELECT trace_id, prompts FROM traces ORDER BY 1") == [(name, 2) for name in "abcde"]


def test_a_trace_too_long_for_memory_is_stored_as_any_other(trace, monkeypatch):
    turns = (line for number in range(30) for line in claude_turn(number, output=f"{API_KEY} {'x' * 2000}"))
    logs = [trace.write("s1.jsonl", json_lines(*turns)), LOGS / "claude-code/fork", LOGS / "codex/fork"]
    trace("import", *logs, "--store", "whole")
    monkeypatch.setattr(conversation, "_HELD_CHARACTERS", 3_000)
    monkeypatch.setattr(subagents, "_PIECE_CHARACTERS", 9_000)
    monkeypatch.setattr(parquet, "ROW_GROUP_BYTES", 1)
    monkeypatch.setattr(parquet, "FILE_BYTES", 1)
    assert trace.json("import", *logs)["redactions"] == 30
    assert trace.rows(EVERYTHING) == trace.rows(EVERYTHING, "--store", "whole")
    assert (trace("compact").status, trace.json("verify")) == (
        0,
        {"files": 5, "traces": 5, "damaged": [], "doubled": []},
    )


def test_only_the_reading_proper_counts_as_progress(trace):
    done = []
    file = logfile.LogFile(trace.write("s1.jsonl", TEXT), advance=done.append)
    looks = [file.opening, file.records(Problems(), quietly=True), file.matches(re.compile(b"Hello"), b"Hello")]
    assert ([len(list(look)) for look in looks], done) == ([8, 8, 1], [])
    assert (len(list(file.records(Problems()))), sum(done)) == (8, len(TEXT))


def test_records_that_share_a_line_are_all_read_and_other_text_there_is_reported(tmp_path):
    (path := tmp_path / "log.jsonl").write_text('{"a": "é}{"}{"b": 2} {"c": 3}\n{"d": 4} oops\n')
    records = list(logfile.LogFile(path, "log").records(problems := Problems()))
    assert [record.value for record in records] == [{"a": "é}{"}, {"b": 2}, {"c": 3}, {"d": 4}]
    assert problems == ["log:2: not valid JSON: Extra data."]
