"""The hash of a trace's content."""

from tracestore.model.events import Event, Trace
from tracestore.model.revisions import RevisionBuilder


def test_the_hash_tells_where_one_output_ends_and_the_next_begins():
    splits = [("ab", ""), ("ab", None), ("a", "b"), ("", "ab"), (None, "ab"), ("a", "c")]
    traces = [Trace("t", "written", [Event("other", "t", output=output) for output in pair]) for pair in splits]
    assert len({RevisionBuilder(trace.events).revision(trace).content_hash for trace in traces}) == len(splits)


def test_every_ascii_character_hashes_as_it_did_in_the_first_format():
    trace = Trace("t", "written", [Event("other", "t", output=f"a{chr(code)}") for code in range(130)])
    assert RevisionBuilder(trace.events).revision(trace).content_hash == "60958a1074d019c2"
