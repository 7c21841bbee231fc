"""What one attempt on the fake driver stores, and how that is scored after the case or the agent has changed."""

from tests.support.scripts import CALLS, answers, reads, runs, verdicts, write_case, writes


def test_a_trace_is_scored_again_by_today_s_case_and_agent(trace, fake):
    turns = [[reads("README.md"), answers()]]
    write_case(trace.root, *turns, behavior={"mustUseTools": "read"})
    assert trace("record", "--scripted", "--no-evaluators").status == 0

    def verdict(*options):
        return verdicts(trace("evaluate", "--since", "7d", "--format", "json", *options))["case.yaml"]

    write_case(trace.root, *turns, behavior={"mustUseTools": "bash"})
    assert verdict() == ("fail", ["missing-required-tool"])
    write_case(trace.root, *turns, prompts=["Something else"])
    assert verdict() == ("inconclusive", [])

    write_case(trace.root, *turns, behavior={"mustUseTools": "read"})
    agent = trace.root / ".opencode/agent/openagent.md"
    agent.write_text(agent.read_text() + "Be brief.\n")
    done = trace("evaluate")
    assert (done.status, verdict("--strict")) == (0, ("fail", []))
    assert "openagent.md has changed" in done.err


def test_conditions_on_files_are_judged_as_far_as_the_trace_knows(trace, fake):
    for name in ("README.md", "tests/a.js", "src/basket.js", "node_modules/a.js"):
        trace.write(name, "cents")
    turns = [[writes("src/kept.js"), answers()]]
    write_case(trace.root, *turns, agent="build")
    assert trace("record", "--scripted", "--in-place", "--no-evaluators").status == 0

    def outcome(condition):
        write_case(trace.root, *turns, agent="build", postConditions=condition)
        return verdicts(trace("evaluate", "--format=json", "--rule=behavior"))["case.yaml"]

    assert outcome({"fileContains": {"path": "src/kept.js", "text": "absent"}}) == ("fail", ["wrong-file-content"])
    assert outcome({"fileExists": ["README.md", "tests", "src/*/bundle.md"]}) == ("fail", ["missing-file"])
    assert outcome({"fileContains": {"path": "README.md", "text": "a"}}) == ("inconclusive", [])
    assert outcome({"fileExists": "node_modules/a.js"}) == ("inconclusive", [])


def test_the_case_s_strategy_answers_and_debug_shows_each_record(trace, fake):
    write_case(trace.root, [runs("ls"), answers()], approvalStrategy="auto-deny")
    done = trace("record", "--scripted", "--no-evaluators", "--debug")
    assert (done.out.split()[0], "Nothing was scored" in done.err) == ("completed", True)
    assert trace.rows(CALLS) == [("bash", "denied")]
    for shown in ("starting Fake", 'recording.began {"case_path"', 'step {"kind": "user"', 'recording.ended {"ending"'):
        assert f"evals/case.yaml: {shown}" in done.err


def test_the_case_that_init_writes_runs(trace, fake):
    assert trace("init").status == 0
    assert trace("record", "--scripted").out.startswith("PASS")


def test_a_driver_that_cannot_be_followed_says_so(trace, fake):
    done = trace("record", "--attach", "http://127.0.0.1:1")
    assert (done.status, "--attach cannot follow Fake." in done.err, trace.store.exists()) == (2, True, False)
