"""A case that its driver cannot run is inconclusive, and is no sample of the agent."""

from tests.support.examples import bash, user, written
from tests.support.projects import use_own_rules_only
from tracestore.cases.case import Case
from tracestore.model.events import Event, Trace

WHY = "the driver command cannot send attachments"


def test_it_is_inconclusive_whatever_its_case_expects_and_leaves_the_means_alone(trace):
    use_own_rules_only(trace)
    case = {"prompt": "Go", "behavior": {"mustUseTools": ["bash"]}}
    trace.write("evals/a.yaml", case)
    trace.store_written(written("ran", user("Go"), bash("ls"), agent="main", model="m"), case="evals/a.yaml")
    facts = {"case_path": "evals/a.yaml", "prompts_hash": Case.model_validate(case).prompts_hash, "run_id": "1"}
    events = [Event("other", "unrun")]
    trace.store_parsed(
        [Trace("unrun", "written", events, trace_agent="main", trace_model="m", unsupported=WHY, **facts)]
    )

    result = trace.json("evaluate")
    [unrun] = [each for each in result["traces"] if each["trace_id"] == "unrun"]
    assert (unrun["verdict"], unrun["reason"], unrun["violations"], unrun["ok"]) == ("inconclusive", WHY, [], False)
    assert {(each["traces"], each["pass_rate"], each["figures"]["tool_calls"]) for each in result["groups"]} == {
        (1, 1, 1)
    }
    assert [(each["traces"], each["pass_rate"]) for each in result["cases"]] == [(1, 1)]
    for style in ("text", "junit", "markdown", "github", "csv"):
        assert WHY in trace("evaluate", "unrun", "--format", style).out
