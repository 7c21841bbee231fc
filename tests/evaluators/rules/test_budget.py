"""What `budget` calls a runaway, and how a budget that was set differs."""

from tests.support.clock import timed


def hours_of_work(first, last):
    return [("model", start, start + 300) for start in range(first * 3600, last * 3600, 300)]


def test_a_runaway_is_one_prompts_work_and_a_budget_is_the_whole_traces(trace):
    prompt, cached = ("prompt", 0, 0), {"input_tokens": 150_000_000, "cache_read_tokens": 145_000_000}
    trace.store_parsed(
        [
            timed("all-day", prompt, *hours_of_work(0, 3), ("prompt", 10_800, 10_800), *hours_of_work(3, 6)),
            timed("cached", prompt, ("model", 0, 1, cached), ("read", 1, 2)),
            timed("overnight", prompt, ("model", 0, 1), ("bash", 1, 40_000)),
            timed("unattended", prompt, prompt, *hours_of_work(0, 5)),
        ]
    )

    def found():
        results = trace.results("--rule", "budget").items()
        return {name: (v["severity"], v["seq"], v["message"]) for name, result in results for v in result["violations"]}

    assert found() == {
        "unattended": ("warning", 1, "one prompt took 300 minutes of work, over the runaway mark of 240")
    }
    trace.write("evals/trace.yaml", {"profiles": {"general": {"params": {"max_minutes": 330}}}})
    assert found() == {"all-day": ("error", None, "minutes: 360, over the budget of 330")}
