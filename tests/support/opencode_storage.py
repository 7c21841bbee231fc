"""OpenCode's database and its older tree of files, made from exported sessions."""

import json
import sqlite3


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
