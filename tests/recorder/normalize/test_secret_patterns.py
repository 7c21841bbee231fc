"""The quick search for assigned secrets agrees with its regular expression."""

import re

from hypothesis import given
from hypothesis import strategies as st

from recorder.normalize import secret_patterns

TEXT = st.text(max_size=8) | st.text(st.characters(codec="ascii"), max_size=20)


NAMES = "PassWord passwd passphrase _pass -PWD secret \u017fecret to\u212aen api_key SigningKey \u0130".split()  # noqa: SIM905


@given(
    st.lists(st.tuples(st.sampled_from(NAMES), st.text("=: \"'\\\n", max_size=3), TEXT).map("=".join)).map("\n".join)
)
def test_the_quick_search_finds_every_assignment(text):
    expected = [match.span() for match in re.finditer(secret_patterns.ASSIGNMENT, text)]
    assert [match.span() for match in secret_patterns.assignments(text)] == expected
