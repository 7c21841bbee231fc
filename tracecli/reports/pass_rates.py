"""The cases that ran more than once, with a column for each driver, agent and model."""

from collections import defaultdict
from collections.abc import Iterator

from replay import CaseResult, Evaluation
from tracecli.output import rates, tables
from tracecli.output.terminal import paint
from tracecli.reports.sides import agent_on

_MOST_CASES = 25


def pass_rate_table(evaluation: Evaluation, everything: bool) -> Iterator[str]:
    by_case: dict[str, dict[tuple[str, ...], CaseResult]] = defaultdict(dict)
    are_several = len({result.driver for result in evaluation.cases}) > 1
    for result in evaluation.cases:
        agent = agent_on(result.driver, result.agent) if are_several else result.agent
        by_case[result.case_path][agent or "", result.model or "", result.prompt_variant or ""] = result
    rows = {case: cells for case, cells in by_case.items() if sum(cell.traces for cell in cells.values()) > 1}
    if not rows:
        return
    columns = sorted({key for cells in rows.values() for key in cells})
    differing = [place for place in range(3) if len({key[place] for key in columns}) > 1]
    headings = [" ".join(key[place] for place in differing).strip() or "passed" for key in columns]
    worst_first = sorted(
        rows, key=lambda case: max((c.flaky, c.passed < c.traces) for c in rows[case].values()), reverse=True
    )
    shown = sorted(worst_first[: None if everything else _MOST_CASES])
    yield from ("", paint("Passes of each case, with the 95% interval of their rate:", "dim"))
    yield from tables.table(
        ["case", *headings], ([case, *(_cell(rows[case].get(key)) for key in columns)] for case in shown)
    )
    if more := len(rows) - len(shown):
        yield paint(f"… and {more:,} more cases; --all lists them.", "dim")


def _cell(result: CaseResult | None) -> str | None:
    return rates.tally(result.passed, result.traces, result.interval) + " flaky" * result.flaky if result else None
