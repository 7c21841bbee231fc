"""`trace import` with no path, once or with `--watch`, in a scratch home."""

import hashlib
import json
import signal
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

from recorder.imports.importer import Importer, ImportOptions
from recorder.imports.watcher import Watcher
from tests.support.cli import save
from tests.support.examples import LOGS, OPENCODE, claude_line, claude_turn, json_lines
from tests.support.opencode_storage import make_database
from tracestore.backends.local import LocalBackend
from tracestore.config.project import Project


@pytest.fixture
def home(trace):
    """A session of each agent in this project, one elsewhere, and logs where no agent keeps its sessions."""
    home = Path.home()

    def moved(name):
        return (LOGS / "scenario" / name).read_text().replace("/home/dev/shop", str(trace.root))

    save(home / ".claude/projects/-any/a.jsonl", moved("claude-code.jsonl"))
    save(home / ".codex/sessions/2026/03/01/rollout-a.jsonl", moved("codex-direct.jsonl"))
    (home / ".local/share/opencode").mkdir(parents=True)
    exports = [save(home / "export.json", moved("opencode.json")), OPENCODE / "question/export.json"]
    make_database(home / ".local/share/opencode/opencode.db", exports).close()
    save(home / ".claude/projects/-any/b.jsonl", json_lines(*claude_turn(0, cwd=f"{trace.root}-beside")))
    for decoy in (
        ".claude/history.jsonl",
        ".claude/.credentials.json",
        ".codex/auth.json",
        ".local/share/opencode/auth.json",
    ):
        save(home / decoy, json_lines(*claude_turn(0, session="decoy", cwd=str(trace.root))))
    return home


def test_this_projects_sessions_or_all(trace, home):
    dry = trace("import", "--dry-run")
    assert ("3 traces: 3 new" in dry.out, "rollout-a.jsonl" in dry.out, trace.store.exists()) == (True, True, False)
    trace("import")
    assert trace.rows("SELECT source FROM traces ORDER BY 1") == [("claude-code",), ("codex",), ("opencode",)]
    report = trace.json("import", "--all")
    assert (report["added"], report["unchanged"]) == (2, 3)
    assert trace.json("import", home / ".claude", home / ".codex")["added"] == 0


def test_the_agents_own_variables_move_their_folders(trace, home, monkeypatch):
    for variable in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(variable, str(home / "moved"))
    done = trace("import")
    assert (done.status, "--all" in done.err) == (2, True)
    (home / ".codex").rename(home / "moved")
    assert trace.json("import")["added"] == 1
    monkeypatch.setenv("OPENCODE_DB", str(home / ".local/share/opencode/opencode.db"))
    assert trace.json("import")["added"] == 1


def test_gemini_clis_sessions_are_found_by_a_note_a_list_or_a_hash(trace, monkeypatch):
    def session(name, root):
        header = {"sessionId": name, "projectHash": hashlib.sha256(str(root).encode()).hexdigest()}
        return header | {"messages": [{"id": "u", "type": "user", "content": "Hi"}]}

    monkeypatch.setenv("GEMINI_CLI_HOME", str(Path.home() / "moved"))
    gemini = Path.home() / "moved/.gemini"
    roots = {"hashed": trace.root, "listed": trace.root / "b", "noted": trace.root / "c", "other": "/other"}
    for name, root in roots.items():
        save(gemini / f"tmp/{name}/chats/session-1.json", session(name, root))
    save(gemini / "tmp/noted/.project_root", str(roots["noted"]))
    save(gemini / "projects.json", {"projects": {str(roots["listed"]): "listed"}})
    for decoy in ("oauth_creds.json", "settings.json", "tmp/noted/logs.json"):
        save(gemini / decoy, session("decoy", trace.root))
    trace("import")
    found = trace.rows("SELECT trace_id, root FROM traces ORDER BY 1")
    assert found == [(name, str(roots[name])) for name in ("hashed", "listed", "noted")]
    report = trace.json("import", gemini)
    assert (report["added"], report["unchanged"]) == (1, 3)


def test_a_watch_stores_a_session_when_its_turn_has_ended(trace, home):
    watcher = Watcher(Importer(ImportOptions(), LocalBackend(trace.store), Project.find()))

    def rounds():
        return [(result.counts.added, result.counts.updated) for result in (watcher.round(), watcher.round())]

    assert rounds() == [(3, 0), (0, 0)]
    now = {"session": "live", "cwd": str(trace.root), "timestamp": datetime.now(UTC).isoformat()}
    log = save(home / ".claude/projects/-any/live.jsonl", json_lines(*claude_turn(0, **now)[:2]))
    assert rounds() == [(0, 0), (0, 0)]
    save(log, json_lines(*claude_turn(0, **now)))
    assert rounds() == [(0, 0), (1, 0)]
    # Left in the middle of a turn, long ago.
    save(log.with_name("left.jsonl"), json_lines(claude_line(0, "user", "Hi", "left", cwd=str(trace.root))))
    assert rounds() == [(0, 0), (1, 0)]


def test_a_watch_runs_until_it_is_stopped(trace):
    log = trace.write("logs/s1.jsonl", json_lines(*claude_turn(0)))
    command = [sys.executable, "-m", "tracecli", "import", "logs", "--watch", "--format", "json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as watch:
        try:
            assert json.loads(watch.stdout.readline())["added"] == 1
            log.write_text(json_lines(*claude_turn(0), *claude_turn(1)))
        finally:
            watch.send_signal(signal.SIGINT)
        assert (json.loads(watch.stdout.read())["updated"], watch.wait()) == (1, 0)
