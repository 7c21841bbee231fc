"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

_SELECTS = "Only traces"

StorePath = Annotated[
    Path | None,
    Option("--store", metavar="PATH", help="The store. Default: TRACE_STORE, the settings, or traces/ in the root."),
]
ReportFormat = Annotated[Literal["text", "json"], Option("--format", help="How to print the result.")]
ScoreFormat = Annotated[
    Literal["text", "json", "oac"],
    Option("--format", help="How to print the result; `oac` is the shape of latest.json."),
]
TableFormat = Annotated[Literal["table", "json", "csv", "markdown"], Option("--format", help="How to print the rows.")]
Profile = Annotated[str | None, Option("--profile", metavar="NAME", help="Judge by this profile, whatever the agent.")]
RulesDirs = Annotated[
    list[Path] | None,
    Option("--rules-dir", metavar="DIR", help="More rules, which replace those of the same name; repeatable."),
]

Since = Annotated[
    str | None,
    Option(
        "--since",
        metavar="WHEN",
        help=f"{_SELECTS} from this time on: 90m, 12h, 7d, 2w, today, yesterday, a date, an ISO time, a git ref.",
    ),
]
Until = Annotated[
    str | None,
    Option("--until", metavar="WHEN", help=f"{_SELECTS} up to this time; a day counts to its end."),
]
Agent = Annotated[str | None, Option("--agent", metavar="NAME", help=f"{_SELECTS} of this agent.")]
Model = Annotated[
    str | None, Option("--model", metavar="NAME", help=f"{_SELECTS} of this model, with or without its provider.")
]
Case = Annotated[
    str | None, Option("--case", metavar="GLOB", help=f"{_SELECTS} of the cases whose paths end like this.")
]
Run = Annotated[str | None, Option("--run", metavar="ID", help=f"{_SELECTS} of this `trace record` run.")]
Latest = Annotated[bool, Option("--latest", help="Only the newest trace of each case, agent and model.")]
Where = Annotated[
    str | None, Option("--where", metavar="SQL", help=f"{_SELECTS} that meet this condition on the `traces` view.")
]
