"""The two readers of a file of macros agree."""

from tests.support.examples import ROOT
from tracestore.query.sqltext import macros, trusted_macros


def test_the_built_in_macros_are_read_as_the_parser_reads_those_of_another_version():
    sql = (ROOT / "evaluators/macros.sql").read_text()
    assert trusted_macros(sql) == macros(sql)
