"""What lists call a trace."""

import replay
from tests.support.examples import says, user, written
from tests.support.projects import use_own_rules_only

IMAGE = f"[image/png, 395728 bytes, sha256:{'0f' * 32}]"


def test_a_trace_is_named_by_its_title_or_the_first_words_of_its_person(trace):
    use_own_rules_only(trace)
    names = {
        "Why is it red?": written("a", user(f"{IMAGE}\n{IMAGE}\n{IMAGE} [Image #1] Why is it red?")),
        "Like this one": written("b", user(IMAGE), says("Yes?"), user("Like [this one](https://example.com)")),
        "Mend the roof": written("c", user("Mend\n the roof"), note="New session - 2026-03-01T12:00:00.000Z"),
        "Roofing": written("d", user("Mend the roof"), note="Roofing"),
    }
    trace.add(*names.values())
    assert [each.title for each in replay.evaluate(figures=False, allow_empty=True).traces] == list(names)
    for table in (trace("list").out, trace("delete", *"abcd", "--dry-run").out):
        assert [line.split("  ")[-1].strip() for line in table.splitlines()[1:5]] == list(names)
