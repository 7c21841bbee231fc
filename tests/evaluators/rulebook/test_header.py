"""A rule's header takes effect wherever and however people write it, and a remark stays a remark."""

import pytest

from evaluators.rulebook.header import split_header
from tracestore.errors import InputError

QUERY = "SELECT trace_id FROM traces"


@pytest.mark.parametrize(
    "form",
    [
        "/*\nseverity: warning\n*/\nQUERY",
        "-- Mine.\n\n/*\nseverity: warning\n*/\nQUERY",
        "/* Copyright: us */\n/*\n# Why?\nseverity: warning\n    */\nQUERY",
        "/* severity: warning */ QUERY",
        "/*severity: warning*/QUERY",
        "/* {severity: warning, reason: Why} */\nQUERY",
        "/* description: Mine.\n   severity: warning */\nQUERY",
        "/*\n    description: Mine.\n    severity: warning\n*/\nQUERY",
        "/**\n * params:\n *   globs: ['**/*.py']\n * severity: warning\n */\nQUERY",
        "/**\nseverity: warning\n**/\nQUERY",
        "/*\ndescription: Nothing in */tmp, or in src/**/\nseverity: warning\n*/\nQUERY",
        "/*\nNo shell, ever.\n\nSeverity: warning\n*/\nQUERY",
        "/*\nseverity warning\n*/\nQUERY",
        "-- Author: me\n-- description: Mine.\n-- severity: warning\nQUERY",
        "-- params:\n--   most: 3\n--\n--severity=warning\nQUERY",
        "QUERY;\n/*\nseverity: warning\n*/\n",
        "QUERY\n-- severity: warning",
        "/*\nseverity: warning\n*/\n-- reason: it reads better\n-- applies: only to the shell\nQUERY",
    ],
)
def test_a_header_takes_effect(form):
    header, query = split_header(text := form.replace("QUERY", QUERY), "r.sql")
    assert header.severity == "warning"
    assert query.partition(QUERY)[0].count("\n") == text.partition(QUERY)[0].count("\n")


@pytest.mark.parametrize(
    "text",
    [
        f"/* Finds the shell. */ {QUERY}",
        f"/* note: slow */ {QUERY}",
        f"/*\nFinds the shell: any call.\nTODO: more\n*/\n{QUERY}",
        f"-- Needs: an index\n-- Reason: a: b\n-- needs work\n{QUERY}",
        "SELECT trace_id\n-- severity: warning\nFROM traces  -- severity: info",
        "SELECT trace_id, '\n-- severity: warning\n/* severity: info */' FROM traces",
    ],
)
def test_a_remark_stays_one(text):
    header, query = split_header(text, "r.sql")
    assert (header.model_fields_set, query) == (set(), text)


@pytest.mark.parametrize(
    ("top", "message"),
    [
        ("-- Mine.\n-- severty: warning", "r.sql:2: unknown key 'severty'. Did you mean 'severity'?"),
        ("/* needs: permisions */", "expected 'permissions'"),
        ("-- Mine.\n/*\nlevel: warning\n*/", "r.sql:3: unknown key 'level'"),
        ("-- severity: info\n/*\nreason: Why.\n*/", "r.sql:1: 'severity' is set outside the header"),
        ("-- severity: info\n-- severity: error", "'severity' is given twice"),
        ("/*\nparams: {mode: a}\nchoices: {mdoe: [a]}\n*/", "no parameter 'mdoe'. Did you mean 'mode'?"),
        ("/*\nparams: {mode: c}\nchoices: {mode: [a, b]}\n*/", "mode is 'c', which is not among its choices"),
    ],
)
def test_a_slip_in_a_header_is_named(top, message):
    with pytest.raises(InputError) as refusal:
        split_header(f"{top}\n{QUERY}", "r.sql")
    assert message in str(refusal.value)
