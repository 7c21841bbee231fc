"""Valid sample logs of every format: those in `tests/data`, and the same sessions in the forms that it lacks."""

import gzip
import json
import sqlite3
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

from tracestore.model.events import Json

Files = dict[str, bytes]  # by their paths in a folder

# JSON of each table's rows, so that it can be changed as any other log is. `save` makes the database of it.
DATABASE = "opencode.db.json"

_DATA = Path(__file__).resolve().parents[1] / "tests/data"
_TABLES = {
    "session": "id, parent_id, directory, title, version, time_created, time_updated",
    "message": "id, session_id, data",
    "part": "id, message_id, session_id, data",
}


@cache
def samples() -> dict[str, list[Files]]:
    """The sample logs, by the name of their format."""
    scenarios = [_files(folder) for folder in sorted(_DATA.glob("opencode/*/*"))]
    exports = [[json.loads(data) for name, data in files.items() if name.startswith("export")] for files in scenarios]
    return {
        "opencode": [
            *({name: data} for files in scenarios for name, data in files.items()),
            *scenarios,
            *map(_tree, exports),
            *map(_database, exports),
        ],
        "claude-code": [*_folders("logs/claude-code"), _files(_DATA / "logs/scenario", "claude-*")],
        "claude-code-stream": _folders("logs/claude-code-stream"),
        "codex": [*_folders("logs/codex"), _files(_DATA / "logs/scenario", "codex-*")],
        "gemini-cli": _folders("logs/gemini-cli"),
        "otel": [{file.stem: gzip.decompress(file.read_bytes())} for file in sorted(_DATA.glob("logs/otel/*.gz"))],
        **{form: _folders(f"made/{form}") for form in ("atif", "vcr", "written", "chat")},
    }


def save(files: Files, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if name == DATABASE:
            _save_database(data, folder / Path(name).stem)
        else:
            (folder / name).write_bytes(data)
    return folder


def _folders(parent: str) -> list[Files]:
    return [_files(folder) for folder in sorted((_DATA / parent).iterdir())]


def _files(folder: Path, pattern: str = "**/*") -> Files:
    return {str(file.relative_to(folder)): file.read_bytes() for file in sorted(folder.glob(pattern)) if file.is_file()}


def _tree(exports: list[Json]) -> Files:
    records = {}
    for export in exports:
        records[f"session/project/{export['info']['id']}"] = export["info"]
        for message in export["messages"]:
            records[f"message/{export['info']['id']}/{message['info']['id']}"] = message["info"]
            records |= {f"part/{part['messageID']}/{part['id']}": part for part in message["parts"]}
    return {f"storage/{name}.json": json.dumps(record).encode() for name, record in records.items()}


def _database(exports: list[Json]) -> Files:
    rows: dict[str, list[Json]] = {table: [] for table in _TABLES}
    for export in exports:
        info = export["info"]
        times = {f"time_{name}": time for name, time in info["time"].items()}
        rows["session"].append(info | times | {"parent_id": info.get("parentID")})
        for message in export["messages"]:
            own = {"id": message["info"]["id"], "session_id": info["id"]}
            rows["message"].append(own | {"data": message["info"]})
            rows["part"] += (own | {"id": p["id"], "message_id": own["id"], "data": p} for p in message["parts"])
    return {DATABASE: json.dumps(rows).encode()}


def _save_database(data: bytes, path: Path) -> None:
    """Write an OpenCode database with as much of the JSON `data` as fits into rows."""
    with closing(sqlite3.connect(path)) as database, database:
        for table, columns in _TABLES.items():
            database.execute(f"CREATE TABLE {table} ({columns})")
            with suppress(ValueError, LookupError, TypeError, AttributeError, OverflowError):
                for row in json.loads(data)[table]:
                    cells = map(row.get, columns.split(", "))
                    values = [json.dumps(cell) if isinstance(cell, dict | list) else cell for cell in cells]
                    database.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(values))})", values)
