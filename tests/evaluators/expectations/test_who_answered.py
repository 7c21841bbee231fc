"""What a case can expect of the agent and model that answer."""

from tests.support.cli import parsed
from tests.support.examples import written
from tests.support.expectations import behavior
from tests.support.projects import use_own_rules_only


def test_the_one_who_was_asked_must_answer(trace):
    trace.write(".opencode/agent/meta/system-builder.md", "---\nname: OpenSystemBuilder\n---\n")
    trace.write("evals/agents/meta/system-builder/config/config.yaml", {"agent": "meta/system-builder"})
    cases = {
        "own.yaml": {"agent": "system-builder"},
        "agents/meta/system-builder/tests/a.yaml": {},
        "agents/shared/tests/a.yaml": {"agent": "system-builder"},
        "agent.yaml": behavior(expectedAgent="meta/system-builder"),
        "model.yaml": behavior(expectedModel="p/OpenSystemBuilder"),
    }
    traces = []
    for name, case in cases.items():
        trace.write(f"evals/{name}", {"prompt": "Go"} | case)
        examples = (written(f"{name} {who}", agent=who, model=f"p/{who}") for who in ("OpenSystemBuilder", "build"))
        traces += parsed(*examples, case=f"evals/{name}")
    trace.store_parsed(traces)
    use_own_rules_only(trace)
    failures = {
        name: [v["message"] for v in r["violations"]] for name, r in trace.results().items() if r["verdict"] != "pass"
    }
    by_another = ["expected the agent OpenSystemBuilder to answer, and build did"]
    assert failures == {
        "own.yaml build": by_another,
        "agents/meta/system-builder/tests/a.yaml build": by_another,
        "agent.yaml build": by_another,
        "model.yaml build": ["expected the model p/OpenSystemBuilder to answer, and p/build did"],
    }
    trace.write("evals/trace.yaml", {"profiles": {"own": {"agents": "system-builder", "rules": "delegation"}}})
    chosen = trace.results("--agent", "meta/system-builder").values()
    assert [list(result["rules"]) for result in chosen] == [["behavior", "delegation"]] * len(cases)
