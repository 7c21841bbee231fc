"""OpenCode's database and its older tree of files, made from exported sessions."""

import json
import sqlite3
from contextlib import closing

from recorder.normalize.jsontext import without


def load(path):
    return json.loads(path.read_text())


def make_database(path, exports):
    """The tables and columns of OpenCode 1.19.5 that hold sessions, and one that holds logins."""
    database = sqlite3.connect(path)
    database.executescript("""
        PRAGMA journal_mode = WAL;
        CREATE TABLE session (id, parent_id, directory, title, version, time_created, time_updated);
        CREATE TABLE message (id, session_id, data);
        CREATE TABLE part (id, message_id, session_id, data);
        CREATE TABLE credential (value);""")
    for export in map(load, exports):
        info = export["info"]
        row = [*map(info.get, ("id", "parentID", "directory", "title", "version")), *info["time"].values()]
        database.execute("INSERT INTO session VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        for message in reversed(export["messages"]):
            keys = [message["info"].pop(key) for key in ("id", "sessionID")]
            database.execute("INSERT INTO message VALUES (?, ?, ?)", [*keys, json.dumps(message["info"])])
            for part in reversed(message["parts"]):
                keys = [part.pop(key) for key in ("id", "messageID", "sessionID")]
                database.execute("INSERT INTO part VALUES (?, ?, ?, ?)", [*keys, json.dumps(part)])
    database.commit()
    return database


def make_tree(trace, exports):
    for export in map(load, exports):
        trace.write(f"data/storage/session/project/{export['info']['id']}.json", export["info"])
        for message in export["messages"]:
            trace.write(f"data/storage/message/{export['info']['id']}/{message['info']['id']}.json", message["info"])
            for part in message["parts"]:
                trace.write(f"data/storage/part/{part['messageID']}/{part['id']}.json", part)
    return trace.root / "data"


START = 1_790_000_000_000
TOKENS = {"input": 60, "output": 4, "reasoning": 3, "cache": {"read": 40, "write": 0}}


def old_export(*messages, session="ses_a", version="1.19.5"):
    """An export of OpenCode 1. Each message is its own record followed by its parts, and takes ten seconds."""
    listed = []
    for number, (info, *parts) in enumerate(messages):
        ids, at = {"id": f"msg_{number}", "sessionID": session}, START + number * 10_000
        parts = [part | ids | {"id": f"prt_{number}_{n}", "messageID": ids["id"]} for n, part in enumerate(parts)]
        listed.append({"info": ids | {"time": {"created": at, "completed": at + 1}} | info, "parts": parts})
    time = {"created": START, "updated": START}
    return {"info": {"id": session, "directory": "/shop", "version": version, "time": time}, "messages": listed}


def old_prompt(text):
    return {"role": "user"}, {"type": "text", "text": text}


def old_reply(*parts, model="mock/m", tokens=TOKENS):
    provider, _, name = model.partition("/")
    return {"role": "assistant", "providerID": provider, "modelID": name, "tokens": tokens}, *parts


def new_export(*records, session="ses_a", start=START, **info):
    """An export of OpenCode 2, whose records are ten seconds apart."""
    times = ({"created": start + n * 10_000, "completed": start + n * 10_000 + 1} for n in range(len(records)))
    listed = [
        {"id": f"msg_{n}", "time": time} | each for n, (each, time) in enumerate(zip(records, times, strict=True))
    ]
    time = {"created": start, "updated": start + len(records)}
    return {"info": {"id": session, "location": {"directory": "/shop"}, "time": time} | info, "messages": listed}


def prompt(text, **rest):
    return {"type": "user", "text": text} | rest


def reply(*content, **rest):
    said = [{"type": "text", "text": item} if isinstance(item, str) else item for item in content]
    model = {"providerID": "mock", "id": "m"}
    return {"type": "assistant", "agent": "build", "model": model, "content": said, "tokens": TOKENS} | rest


def tool(name, args, output="done", *, error=None, took=1, **metadata):
    state = {"status": "completed", "content": [{"type": "text", "text": output}]}
    state = {"status": "error", "error": {"type": error, "message": output}} if error else state
    time = {"created": START, "ran": START + 5000, "completed": START + 5000 + took}
    state |= {"input": args, "metadata": metadata}
    return {"type": "tool", "id": "call_1", "name": name, "state": state, "time": time}


def add_new_tables(path, *exports, split=False):
    """The tables of OpenCode 2 that hold sessions. With `split`, a reply's content has rows of its own."""
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript("""
            CREATE TABLE session_v2 (
                id, parent_id, directory, path, title, version, revert, time_created, time_updated);
            CREATE TABLE session_message (id, session_id, type, seq, data);
            CREATE TABLE session_part (message_id, session_id, ordinal, type, data);
            CREATE TABLE IF NOT EXISTS credential (value);""")
        for export in exports:
            info = export["info"]
            row = [info["id"], info.get("parentID"), info["location"]["directory"], info.get("subpath"), None]
            row += [info.get("version", "2.2.5"), json.dumps(info.get("revert")), *info["time"].values()]
            database.execute("INSERT INTO session_v2 VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
            for seq, record in reversed(list(enumerate(export["messages"]))):
                data, keys = without(record, "id", "type"), [record["id"], info["id"]]
                for ordinal, item in enumerate(data.pop("content", []) if split else []):
                    row = [*keys, ordinal, item["type"], json.dumps(item)]
                    database.execute("INSERT INTO session_part VALUES (?, ?, ?, ?, ?)", row)
                row = [*keys, record["type"], seq, json.dumps(data)]
                database.execute("INSERT INTO session_message VALUES (?, ?, ?, ?, ?)", row)
    return path
