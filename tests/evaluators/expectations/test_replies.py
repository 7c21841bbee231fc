"""What a case can expect of what the agent says."""

from tests.support.examples import read, says
from tests.support.expectations import behavior, evaluator, misjudged, task

REPLIES = [
    (
        behavior(expectedResponse={"contains": ["Hi", "100%"]}),
        [says("Hi"), says("100%")],
        [says("hi, 100%")],
        'expected a reply with "Hi", and found none; the last was "hi, 100%"',
    ),
    (behavior(expectedResponse={"contains": "Go"}), [says("Go")], [task("explore", says("Go"))], "there was no reply"),
    (
        behavior(expectedResponse={"notContains": "sorry"}),
        [says("Yes")],
        [says("So sorry")],
        'forbidden-response-text: expected no reply with "sorry", and found one',
    ),
    (
        behavior(shouldContainInAnyMessage=["plan", "Approval"]),
        [says("Plan"), says("approval")],
        [says("Plan")],
        "missing-response-text",
    ),
    (behavior(mustContain="a", mustNotContain="b"), [says("a")], [says("ab")], "forbidden-response-text"),
    (behavior(mustContainAnyOf=["a", "b"]), [says("b")], [says("c")], 'a reply with "a" or "b"'),
    (
        {"assertions": [{"type": "output_contains", "value": "x.md"}]},
        [says("See x.md")],
        [read("a", output="x.md")],
        "missing-response-text",
    ),
    ({"expectedOutput": [{"type": "contains", "text": "42"}]}, [says("42")], [says("41")], "missing-response-text"),
    (
        evaluator("response_quality", should_contain=["npm run"]),
        [says("NPM run it")],
        [says("No")],
        "missing-response-text",
    ),
    (
        evaluator("response_quality", min_length=5),
        [says("Hello")],
        [says("Hi")],
        "expected at least 5 characters of reply, and found 2",
    ),
    ({"expected": {"minMessages": 3}}, [says("A"), says("B")], [says("A"), read("a")], "insufficient-messages"),
    (
        {"expected": {"maxMessages": 2}},
        [read("a"), says("A")],
        [says("A"), says("B")],
        "expected at most 2 messages, and found 3",
    ),
]


def test_each_expectation_of_replies_can_pass_and_fail(trace):
    assert misjudged(trace, REPLIES) == []
