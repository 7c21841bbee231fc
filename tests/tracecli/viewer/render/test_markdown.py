"""An agent's Markdown as HTML."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracecli.viewer.render.markdown import markdown

LINK = '<a href="https://a.example/?b=1&amp;c" title="https://a.example/?b=1&amp;c" rel="noreferrer" target="_blank">'
PIECES = [*"[]()<>\"'`*|#-\n\\!&\x1b\u202e ", "```", "http://a", "javascript:", "<script>", "&#x202e;", "1. ", "|-|"]
OUR_TAGS = re.compile(
    r"</?(?:p|ul|ol|li|blockquote|strong|em|s|table|thead|tbody|tr|th|td|br|hr|pre|code|a|span|mark)>"
    r'|<(?:p class="title"|ol start="\d+"|span class="path" title="[^"<>]*")>'
    r'|<a href="http://[^"<>]*" title="[^"<>]*" rel="noreferrer" target="_blank">'
)


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("## Done\n**a** `b`\nc", '<p class="title">Done</p><p><strong>a</strong> <code>b</code><br>c</p>'),
        ("3. a\n4. b", '<ol start="3"><li>a</li><li>b</li></ol>'),
        ("```sh\n<b>\n```", "<pre>&lt;b&gt;\n</pre>"),
        ("|a|\n|-:|\n|1|", "<table><thead><tr><th>a</th></tr></thead><tbody><tr><td>1</td></tr></tbody></table>"),
        ("![x](https://a.example/?b=1&c)", f"<p>!{LINK}x</a></p>"),
        ("[a.py](/src/a.py:3)", '<p><span class="path" title="/src/a.py:3">a.py</span></p>'),
        ("[x](javascript:alert(1))", "<p>[x](javascript:alert(1))</p>"),
        ("[note]: hidden <!-- too -->", "<p>[note]: hidden &lt;!-- too --&gt;</p>"),
        ("|a|b|\n|-|-|\n|`c|d`|e|", "<p>|a|b|<br>|-|-|<br>|<code>c|d</code>|e|</p>"),
        (r"src/__init__.py C:\_a\.b", r"<p>src/__init__.py C:\_a\.b</p>"),
        ("a *Needle*", "<p>a <em><mark>Needle</mark></em></p>"),
    ],
)
def test_structure_is_shown_and_nothing_is_hidden_or_loaded(text, html):
    assert markdown(text, "needle") == html


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_no_text_makes_markup_of_its_own(text):
    assert not re.search('[<>"\x1b\u202e]', OUR_TAGS.sub("", str(markdown(f"[{text}](http://a/{text}) {text}", "a"))))
