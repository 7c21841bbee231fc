"""The warnings of an import, which come once for each kind."""

from tests.support.rollouts import called, rollout_of, typed


def test_warnings_are_grouped_and_each_file_can_be_found(trace):
    for name in "abc":
        trace.write(f"logs/{name}.jsonl", rollout_of(name, typed("Go"), called("x", "spawn_agent", "{}")))
    trace.write("logs/d.jsonl", rollout_of("d", typed("Go")) + '{"type": "eve')
    trace.write("logs/e.json", {"type": "session.start", "data": {}})
    done = trace("import", "logs")
    assert [line for line in done.err.splitlines() if line.startswith("warning")] == [
        "warning: logs/e.json: the content is a Copilot CLI session, which is not read. "
        "Convert it to ATIF, as Harbor does, and import that.",
        "warning: In 3 sessions, a subagent's log is not in the input: a, b and 1 more.",
        "warning: logs/d.jsonl:4: the last line is cut short, and was left out. "
        "If the agent is still running, import again when it is done.",
    ]
    assert (done.status, "--dry-run --replace --format json" in done.err) == (0, True)
    listed = trace.json("import", "logs", "--dry-run", "--replace")["warnings"]
    assert [(each["kind"], each["place"], each["path"]) for each in listed] == [
        ("unsupported_format", "logs/e.json", "logs/e.json"),
        *(("missing_subagent", name, f"logs/{name}.jsonl") for name in "abc"),
        ("cut_line", "logs/d.jsonl:4", "logs/d.jsonl"),
    ]
