"""Rules about the source that import-linter cannot hold."""

import ast
import re
from collections import Counter
from typing import get_args

from tests.support.examples import ROOT
from tracecli.commands import options
from tracecli.reports.formats.registry import REPORTERS

PACKAGES = ("tracestore", "recorder", "evaluators", "replay", "tracecli")


def sources(suffix):
    return {
        file.relative_to(ROOT).as_posix(): file.read_text()
        for package in PACKAGES
        for file in (ROOT / package).rglob(f"*{suffix}")
    }


def test_only_the_engine_and_the_scorer_name_internal_tables():
    naming = {name for name, text in (sources(".py") | sources(".sql")).items() if re.search(r"\binternal\.\w", text)}
    allowed = ("evaluators/engine/", "evaluators/views/", "replay/evaluation/paired.")
    assert naming
    assert {name for name in naming if not name.startswith(allowed)} == set()


def test_each_class_has_a_name_of_its_own_and_says_what_it_is():
    trees = map(ast.parse, sources(".py").values())
    classes = [node for tree in trees for node in tree.body if isinstance(node, ast.ClassDef)]
    assert [name for name, count in Counter(node.name for node in classes).items() if count > 1] == []
    assert [node.name for node in classes if not node.name.startswith("_") and not ast.get_docstring(node)] == []


def test_the_format_options_offer_every_registered_reporter():
    def choices(option):
        optional, _ = get_args(option)
        return set(get_args(get_args(optional)[0]))

    assert choices(options.GateFormat) == set(REPORTERS)
    assert choices(options.ScoreFormat) == {*REPORTERS, "html", "oac"}
