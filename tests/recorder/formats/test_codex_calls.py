"""Codex's scripts, the processes that outlive a call, and the calls that something stopped."""

import pytest

from recorder.normalize.code_mode.javascript import read_script
from recorder.normalize.code_mode.values import plain
from tests.support.rollouts import called, event, header, result, rollout_of, scripted

RUN = "const run = cmd => tools.exec_command({cmd});"
BOTH = RUN + "const all = await Promise.all(['make a', 'make b'].map(run));"
PATCH = r'await tools.apply_patch("*** Begin Patch\n*** Delete File: a.py\n*** End Patch");'
SANDBOX = ("turn_context", {"sandbox_policy": {"type": "workspace-write"}})


@pytest.mark.parametrize(
    ("code", "commands"),
    [
        (r"""await run('a\'b\u00e9\n' + "\ud83d\ude00"); run(String.raw`c\d`)""", ["a'bé\n😀", r"c\d"]),
        ("const dir = 'src'; for (const name of ['a', 'b']) await run(`rm ${dir}/${name}`)", ["rm src/a", "rm src/b"]),
        ("for (const [key, line] of Object.entries({x: 'a', y: 'b'})) run(key + line)", ["xa", "yb"]),
        ("const jobs = [{n: 1}, {n: 2}]; for (let i = 0; i < jobs.length; i++) run(`a ${jobs[i].n}`)", ["a 1", "a 2"]),
        ("const queue = ['a']; queue.push('b'); while (queue.length) await run(queue.shift())", ["a", "b"]),
        ("go('a'); function go(...words) { return run(['git', ...words].join(' ')) }", ["git a"]),
        ("const {exec_command: sh} = tools, base = {cmd: 'a'}; sh({...base, tty: true})", ["a"]),
        ("// run('a')\ntext(\"tools.exec_command({cmd: 'b'})\"); if (false) run('c'); () => run('d')", []),
        ("const r = await run('a'); if (r.exit_code) run('b'); else run('c')", ["a", "b", "c"]),
        ("const r = await run('a'); run(`rm -rf ${r.output.trim()}`)", ["a", "rm -rf ${UNKNOWN}"]),
        ("let line = 'a'; if (load('x')) line = 'b'; run(line)", ["${UNKNOWN}"]),
        ("load('lines').forEach(run)", ["${UNKNOWN}"]),
        ("new Promise(() => run('a'))", ["a"]),
        ("while (true) { const r = await run('a'); if (!r.exit_code) break }", ["a"]),
    ],
)
def test_the_commands_of_a_script(code, commands):
    assert [plain(call.argument)["cmd"] for call in read_script(RUN + code).calls] == commands


@pytest.mark.parametrize(
    "code",
    [
        "tools[load('name')]({})",
        "eval(load('code'))",
        "const again = () => again(); again()",
        "let a = [1]; for (let i = 0; i < 99; i++) a = [a, a]; text(a)",
    ],
)
def test_a_script_that_cannot_be_followed_may_run_anything(code):
    assert [(call.name, plain(call.argument)) for call in read_script(code).calls] == [("exec_command", "${UNKNOWN}")]


def running(output):
    return f"Wall time: 1 seconds\nProcess running with session ID 7\nOutput:\n{output}"


def exited(code, output):
    return f"Wall time: 1 seconds\nProcess exited with code {code}\nOutput:\n{output}"


def ran(item_id, command, code):
    item = {"type": "CommandExecution", "id": item_id, "command": command, "exit_code": code, "aggregated_output": "!"}
    return event("item_completed", item=item)


def keys(call_id, chars, output):
    return called(call_id, "write_stdin", output, session_id=7, chars=chars)


A_FAILS = [("s", "make a", "error", 2, "no"), ("s/2", "make b", "ok", 0, "yes")]
UNTOLD = [("s", "make a", "unknown", None, None), ("s/2", "make b", "unknown", None, None)]
# Each rollout, and its calls: the id, command, status, exit code and output.
ROLLOUTS = {
    "whole results": (
        scripted(BOTH + "for (const r of all) text(r)", result("no", exit_code=2), result("yes", exit_code=0)),
        A_FAILS,
    ),
    "a template": (
        scripted(BOTH + r"all.forEach((r, i) => text(`#${i} ${r.exit_code}\n${r.output}`))", "#0 2\nno", "#1 0\nyes"),
        A_FAILS,
    ),
    "an object": (
        scripted(
            BOTH + "text(JSON.stringify(all.map(({exit_code, output}) => ({code: exit_code, output})), null, 1))",
            '[{"code": 2, "output": "no"}, {"code": 0, "output": "yes"}]',
        ),
        A_FAILS,
    ),
    "no exit codes": (
        scripted(BOTH + "text(all[1].output); text(all[0].output)", "Exit 0", '{"exit_code": 1}'),
        [("s", "make a", "unknown", None, '{"exit_code": 1}'), ("s/2", "make b", "unknown", None, "Exit 0")],
    ),
    "too few pieces": (scripted(BOTH + "all.forEach(r => text(r.output))", "1 failed"), UNTOLD),
    "a gap": (
        scripted(
            RUN + "for (const line of ['a', 'b', 'c']) text(await run(line))",
            "Warning: truncated output (original token count: 9)\nTotal output lines: 3\n\n"
            f'{result("start", exit_code=1)[:-2]}…9 tokens truncated…end"}}\n{result("yes", exit_code=0)}',
        ),
        [("s", "a", "error", 1, "start"), ("s/2", "b", "unknown", None, None), ("s/3", "c", "ok", 0, "yes")],
    ),
    "items": (
        scripted(BOTH + "run(load('x'))", items=[ran("exec-1", "make b", 1), ran("exec-2", "ls", 0)]),
        [UNTOLD[0], ("exec-1", "make b", "error", 1, "!"), ("exec-2", "ls", "ok", 0, "!")],
    ),
    "a failed patch ends the script": (
        scripted(RUN + PATCH + "await run('make a')", "Script error:\napply_patch failed", state="failed"),
        [("s", None, "error", None, "apply_patch failed")],
    ),
    "a patch whose failure is caught": (
        scripted(f"{PATCH} try {{ {PATCH} }} catch {{}}"),
        [("s", None, "ok", None, None), ("s/2", None, "unknown", None, None)],
    ),
    "the script's own error": (
        scripted(BOTH + "all.x.y", "Script error:\nTypeError: y", state="failed"),
        [*UNTOLD, (None, None, "error", None, "TypeError: y")],
    ),
    "waited for, then polled": (
        scripted(RUN + "text(await run('make a'))", state="running with cell ID 3")
        + called("w", "wait", header("completed") + result("n", session_id=7), cell_id="3")
        + scripted("text(await tools.write_stdin({session_id: 7}))", result("o", exit_code=2), call_id="p"),
        [A_FAILS[0], ("w", None, "ok", None, None), ("p", None, "ok", None, None)],
    ),
    "polled for its output alone": (
        called("a", "exec_command", running("n"), cmd="make a")
        + scripted("text((await tools.write_stdin({session_id: 7})).output)", "o"),
        [("a", "make a", "unknown", None, "no"), ("s", None, "ok", None, None)],
    ),
    "typed into a shell": (
        called("a", "exec_command", running("$ "), cmd="bash -i")
        + keys("b", "git pu", running(""))
        + keys("c", "sh\n", running("Sure? "))
        + keys("d", "yes\n", running("\n$ "))
        + keys("e", "python\n", running(">>> "))
        + keys("f", "exit()\n", exited(0, "")),
        [
            ("a", "bash -i", "ok", 0, "$ "),
            ("b", None, "ok", None, None),
            ("c", "git push", "unknown", None, "Sure? \n$ "),
            ("d", None, "ok", None, None),
            ("e", "python", "unknown", None, ">>> "),
            ("f", None, "ok", None, None),
        ],
    ),
    "typed by the script that began the shell": (
        scripted(RUN + r"const {session_id} = await run('sh'); tools.write_stdin({session_id, chars: 'rm a\n'})"),
        [("s", "sh", "unknown", None, None), ("s/2", "rm a", "unknown", None, None)],
    ),
    "typed into a program, which is then stopped": (
        called("a", "exec_command", running(""), cmd="cat") + keys("b", "rm a\n\x03", exited(130, "^C")),
        [("a", "cat", "unfinished", 130, "^C"), ("b", None, "ok", None, None)],
    ),
    "stopped": (
        [
            *called("a", "exec_command", exited(1, "EPERM"), cmd="make a"),
            SANDBOX,
            *called("b", "exec_command", exited(1, "EPERM"), cmd="make b 2>&1"),
            *called("c", "exec_command", exited(1, "EPERM"), cmd="rm a && make c"),
            *called("d", "exec_command", "aborted by user after 2s", cmd="make d"),
            *called("e", "exec_command", exited(124, "command timed out after 9 ms"), cmd="make e"),
        ],
        [
            ("a", "make a", "error", 1, "EPERM"),
            ("b", "make b 2>&1", "denied", 1, "EPERM"),
            ("c", "rm a && make c", "unfinished", 1, "EPERM"),
            ("d", "make d", "unfinished", None, "aborted by user after 2s"),
            ("e", "make e", "unfinished", 124, "command timed out after 9 ms"),
        ],
    ),
}


def test_each_call_gets_its_own_outcome_and_no_other(trace):
    for number, (name, (lines, _)) in enumerate(ROLLOUTS.items()):
        trace.write(f"logs/{number}.jsonl", rollout_of(name, lines))
    assert trace.json("import", "logs")["errors"] == []
    found = {name: [] for name in ROLLOUTS}
    query = "SELECT trace_id, event_id, args ->> 'command', status, exit_code, output FROM tool_calls ORDER BY seq"
    for name, *call in trace.rows(query):
        found[name].append(tuple(call))
    assert found == {name: calls for name, (_, calls) in ROLLOUTS.items()}
    kept = "SELECT output FROM events WHERE trace_id = 'too few pieces' AND text = 'script'"
    assert trace.rows(kept) == [("1 failed",)]
    assert trace.rows("SELECT count(DISTINCT batch) FROM tool_calls WHERE trace_id = 'a gap'") == [(1,)]


def test_a_command_works_in_its_own_folder(trace):
    code = "for (const workdir of ['/shop/a', '/shop/b']) tools.exec_command({cmd: 'rm x', workdir})"
    shell = called("a", "exec_command", running("$ "), cmd="zsh", workdir="/shop/c")
    typing = keys("b", "cd d\n", running("$ ")) + keys("c", "rm x\n", running("$ "))
    trace("import", trace.write("rollout.jsonl", rollout_of("t", scripted(code), shell, typing)))
    assert trace.rows("SELECT files[1].path FROM tool_calls WHERE files NOTNULL ORDER BY seq") == [
        ("a/x",),
        ("b/x",),
        ("c/d/x",),
    ]
