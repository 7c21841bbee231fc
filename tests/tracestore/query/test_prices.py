"""What a trace cost: the source's own figure, else an estimate from list prices or the settings'."""

import random
from datetime import UTC, datetime, timedelta

import pytest
from genai_prices import Usage, calc_price
from genai_prices.data_snapshot import get_snapshot

from recorder.run.spending import spending_of
from tests.support.examples import OWN_RULES_ONLY, claude_line, json_lines, says, user, written
from tracestore import Store
from tracestore.config.project import Settings
from tracestore.model.events import Event, Trace
from tracestore.query.prices import price_calls
from tracestore.query.reader import read

SONNET = "claude-sonnet-4-5"
MARCH = datetime(2026, 3, 1, 14, tzinfo=UTC)
COSTS = "SELECT cost, cost_estimated, unpriced_models FROM traces ORDER BY trace_id"


def model_call(model=SONNET, given=100_000, ts=MARCH, **rest):
    return Event("model_call", "s", model=model, ts=ts, input_tokens=given, **rest)


def trace_of(*calls, name="t", source="codex", **facts):
    trace = Trace(name, source, **facts)
    for call in calls:
        trace.append(call)
    return trace


def spent(*calls, **facts):
    return tuple(spending_of(trace_of(*calls, **facts), Settings()))


@pytest.mark.parametrize(
    ("calls", "dollars"),
    [
        ([model_call(output_tokens=10_000)], 0.45),
        ([model_call(cache_read_tokens=100_000)], 0.03),
        ([model_call(cache_write_tokens=100_000)], 0.375),
        ([model_call(cache_write_tokens=100_000, cache_write_1h_tokens=100_000)], 0.6),
        ([model_call(given=200_000)], 0.6),
        ([model_call(given=200_001)], 1.200006),
        ([model_call(given=150_000), model_call(given=150_000)], 0.9),  # a tier goes by the call, not by the sum
        ([model_call("o3", ts=datetime(2025, 5, 1, tzinfo=UTC))], 1),
        ([model_call("o3", ts=datetime(2025, 7, 1, tzinfo=UTC))], 0.2),
        ([model_call("gpt-5", ts=datetime(2026, 11, 1, tzinfo=UTC), service_tier="priority")], 0.25),
        ([model_call(), model_call(copied=True)], 0.3),
        ([model_call(cache_read_tokens=900_000, cache_write_1h_tokens=5)], 0.03),  # parts that exceed their whole
        ([model_call(f"anthropic/{SONNET}")], 0.3),
        ([model_call(f"company-gateway/{SONNET}-20250929")], 0.3),
        ([model_call(f"global.anthropic.{SONNET}-20250929-v1:0")], 0.3),
    ],
)
def test_list_prices(calls, dollars):
    assert spent(*calls) == (pytest.approx(dollars), True, ())


def test_the_query_agrees_with_the_library_on_every_model_of_the_big_providers(trace):
    draw, calls, expected = random.Random(0), [], []
    for provider in get_snapshot().providers:
        for model in provider.models if provider.id in ("anthropic", "openai", "google", "deepseek") else ():
            given, when = draw.choice([5_000, 300_000]), MARCH + timedelta(minutes=draw.randrange(-(10**6), 400_000))
            parts = {"cache_read_tokens": given // 2, "cache_write_tokens": given // 4, "cache_write_1h_tokens": 99}
            prices = model.get_prices(when)
            if model.is_match(model.id) and prices.input_mtok and not prices.requests_kcount:
                usage = Usage(input_tokens=given, output_tokens=700, **parts)
                price = calc_price(usage, model.id, provider_id=provider.id, genai_request_timestamp=when)
                calls.append(model_call(f"{provider.id}/{model.id}", given, when, output_tokens=700, **parts))
                expected.append(float(price.total_price))
    trace.store_parsed([trace_of(*calls)])
    with read(trace.store) as snapshot:
        price_calls(snapshot, {})
        found = [cost for (cost,) in snapshot.rows("SELECT cost FROM store.priced_calls ORDER BY seq")]
    assert (len(found) > 100, found) == (True, pytest.approx(expected))


def test_a_sources_own_figure_wins_but_opencodes_zero_is_none():
    assert spent(model_call(cost=7.0), source="opencode") == (7, False, ())
    assert spent(model_call(cost=0.0), source="opencode") == (0.3, True, ())
    assert spent(model_call("own/m", cost=0.0), source="opencode") == (0, False, ("own/m",))
    for free in ("ollama/gpt-5", "opencode/gpt-5-free"):
        assert spent(model_call(free, cost=0.0), source="opencode") == (0, False, ())
    assert spent(model_call(), model_call(cost=7.0), source="otel") == (7.3, True, ())
    assert spent(model_call(), replay_of="other") == (0, False, ())


def test_claude_codes_running_total_covers_the_calls_up_to_it(trace):
    def answer(number, **usage):
        line = claude_line(number, "assistant", "Done.")
        line["message"] |= {"model": SONNET, "usage": {"input_tokens": 100_000} | usage}
        return line

    summary = [{"type": "compaction", "input_tokens": 50_000}]
    total = {"type": "cost-state", "sessionId": "s1", "totalCostUSD": 2}
    lines = [claude_line(0, "user", "Go"), answer(1), answer(2, iterations=summary), total]
    trace("import", trace.write("s1.jsonl", json_lines(*lines)))
    assert trace.rows(COSTS) == [(2, False, [])]
    hour = {"input_tokens": 0, "cache_creation_input_tokens": 10**5}
    hour["cache_creation"] = {"ephemeral_5m_input_tokens": 0, "ephemeral_1h_input_tokens": 10**5}
    lines += [claude_line(3, "user", "More"), answer(4, **hour), answer(5)]
    trace("import", trace.write("s1.jsonl", json_lines(*lines)))
    assert trace.rows(COSTS) == [(2.9, True, [])]


def test_an_unknown_model_is_null_and_named_until_the_settings_price_it(trace):
    mixed = trace_of(model_call(), model_call("homemade"), name="mixed")
    trace.store_parsed([mixed, trace_of(model_call("own/homemade", cache_read_tokens=50_000), name="unknown")])
    trace.write("evals/trace.yaml", OWN_RULES_ONLY)
    assert trace.rows(COSTS) == [(0.3, True, ["homemade"]), (None, None, ["own/homemade"])]
    assert "about $0.3000 (no price for homemade)" in trace("show", "mixed").out
    report = trace("evaluate", "--by", "trace").out
    assert ("~0.3000+" in report, "lacks the price of homemade, own/homemade" in report) == (True, True)

    prices = {"homemade": {"input": 2, "output": 8, "cache_read": 1}, SONNET: {"input": 1, "output": 1}}
    trace.write("evals/trace.yaml", {"prices": prices})
    assert trace.rows(COSTS) == [(0.3, True, []), (0.15, True, [])]
    assert [row["cost"] for row in Store().sql(COSTS)] == [0.3, 0.15]
    assert [(row["trace_id"], row["cost"]) for row in trace.json("list", "--where", "cost < 0.2")] == [
        ("unknown", 0.15)
    ]
    assert [row["cost"] for row in trace.json("list")] == [0.3, 0.15]


@pytest.mark.parametrize("price", [{"input": -1, "output": 1}, {"input": 1}, {"input": 1, "output": 1, "cached": 1}])
def test_a_price_that_is_wrong_is_refused(trace, price):
    trace.add(written("t"))
    trace.write("evals/trace.yaml", {"prices": {"m": price}})
    done = trace("list")
    assert (done.status, "evals/trace.yaml" in done.err) == (2, True)


def test_a_budget_and_a_comparison_go_by_estimates(trace):
    reply = says("Done.") | {"input_tokens": 100_000}
    trace.add(*(written(name, user("Go"), reply, agent="a", model=name) for name in (SONNET, "gpt-5", "homemade")))
    trace.write("evals/trace.yaml", {"profiles": {"general": {"rules": ["budget"], "params": {"max_cost": 0.2}}}})
    results = trace.results()
    assert {name: each["rules"]["budget"] for name, each in results.items()} == {
        SONNET: "violate",
        "gpt-5": "pass",
        "homemade": "unknown",
    }
    assert results[SONNET]["violations"][0]["message"] == "cost: about 0.3, over the budget of 0.2"
    assert results["homemade"]["unknown"] == {"budget": "there is no price for homemade"}
    sides = trace.json("compare", f"model:{SONNET}", "model:homemade")
    assert [[sides[side][key] for key in ("cost_estimated", "unpriced_models")] for side in "ab"] == [
        [True, []],
        [False, ["homemade"]],
    ]
    assert "~0.3000  ~0.1250" in trace("compare", f"model:{SONNET}", "model:gpt-5").out
