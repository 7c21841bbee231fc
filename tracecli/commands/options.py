"""Options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

DEFAULT_STORE = "Default: TRACE_STORE, the settings, or traces/ in the root."
_SELECTS = "Only traces"
_ANY = "if it is repeated, of any."
_FORMAT = "How to print the result. Default: as the suffix of --output says, else text."
ROWS_FORMAT = "How to print the rows. Default: as the suffix of --output says, else a table."

TraceIds = Annotated[list[str] | None, Argument(metavar="TRACE_ID", help="Only these; the start of an id is enough.")]
StorePath = Annotated[
    str | None,  # a Path would merge the slashes of a URL
    Option(
        "--store",
        metavar="PATH",
        help=f"The store: a folder, or s3://BUCKET/PREFIX. {DEFAULT_STORE}",
    ),
]
OwnStorePath = Annotated[
    str | None,
    Option(
        "--store",
        metavar="PATH",
        help="The store, which then shares these traces. Default: the usual store, with your own sessions in its "
        "private part.",
    ),
]
ReportStyle = Literal["text", "json"]
ReportFormat = Annotated[ReportStyle, Option("--format", help="How to print the result.")]
GateFormat = Annotated[
    Literal["text", "json", "csv", "markdown", "junit", "github"] | None, Option("--format", help=_FORMAT)
]
ScoreFormat = Annotated[
    Literal["text", "json", "csv", "markdown", "junit", "github", "html", "oac"] | None,
    Option("--format", help=f"{_FORMAT} `oac` is the shape of latest.json."),
]
Output = Annotated[
    Path | None, Option("--output", "-o", metavar="FILE", help="Write the result here, and not to standard output.")
]
TableFormat = Annotated[Literal["table", "json", "csv", "markdown"], Option("--format", help="How to print the rows.")]
Profile = Annotated[str | None, Option("--profile", metavar="NAME", help="Judge by this profile, whatever the agent.")]
Rules = Annotated[
    list[str] | None,
    Option("--rule", metavar="NAME", help="Judge by this rule only; repeatable. `behavior` is a case's own checks."),
]
AllowEmpty = Annotated[bool, Option("--allow-empty", help="Exit 0 if no trace is selected, or none can be judged.")]
Yes = Annotated[bool, Option("--yes", "-y", help="Do not ask.")]
Everything = Annotated[bool, Option("--all", help="List everything, without a limit.")]
Jobs = Annotated[int, Option("--jobs", "-j", metavar="N", min=1, help="Run this many cases at once.")]
Timeout = Annotated[
    int | None, Option("--timeout", metavar="MS", min=1, help="The limit for each turn, whatever the cases say.")
]
Debug = Annotated[
    bool, Option("--debug", "--verbose", help="Log events, and each trace's timeline, to standard error.")
]
RulesDirs = Annotated[
    list[Path] | None,
    Option("--rules-dir", metavar="DIR", help="More rules, which replace those of the same name; repeatable."),
]
NoCache = Annotated[bool, Option("--no-cache", help="Work everything out afresh, and keep nothing in the cache.")]
Ray = Annotated[
    str | None,
    Option("--ray", metavar="ADDRESS", help="Score on this Ray cluster: HOST:PORT, ray://HOST:PORT or auto."),
]

Since = Annotated[
    str | None,
    Option(
        "--since",
        metavar="WHEN",
        help=f"{_SELECTS} from this time on: 90m, 12h, 7d, 2w, today, yesterday, a date, an ISO time, a git ref, "
        "or a file's last commit.",
    ),
]
Until = Annotated[
    str | None,
    Option("--until", metavar="WHEN", help=f"{_SELECTS} up to this time; a day counts to its end."),
]
Source = Annotated[
    list[str] | None,
    Option("--driver", metavar="NAME", help=f"{_SELECTS} of this driver, or other `source`; {_ANY}"),
]
Agent = Annotated[list[str] | None, Option("--agent", metavar="NAME", help=f"{_SELECTS} of this agent; {_ANY}")]
Model = Annotated[
    list[str] | None,
    Option("--model", metavar="NAME", help=f"{_SELECTS} of this model, with or without its provider; {_ANY}"),
]
Case = Annotated[
    list[str] | None,
    Option("--case", metavar="GLOB", help=f"{_SELECTS} of the cases whose paths end like this; {_ANY}"),
]
Run = Annotated[list[str] | None, Option("--run", metavar="ID", help=f"{_SELECTS} of this `trace record` run; {_ANY}")]
Latest = Annotated[
    bool, Option("--latest", help="Only the newest trace of each case, driver, agent, model and prompt variant.")
]
Where = Annotated[
    list[str] | None,
    Option(
        "--where",
        metavar="SQL",
        help=f"{_SELECTS} that meet this condition on the `traces` view; if it is repeated, all of them.",
    ),
]

Selectors = dict[str, Any]
_SELECTORS = {
    "since": Since,
    "until": Until,
    "driver": Source,
    "agent": Agent,
    "model": Model,
    "case": Case,
    "run": Run,
    "latest": Latest,
    "where": Where,
}


def selecting(command: Callable[..., None]) -> Callable[..., None]:
    """Give `command` the options that select traces. It gets their values as its argument `selectors`."""

    @functools.wraps(command)
    def collecting(**arguments: Any) -> None:
        selectors = {name: arguments.pop(name) for name in _SELECTORS}
        command(selectors=selectors, **arguments)

    signature = inspect.signature(command)
    own = list(signature.parameters.values())
    place = list(signature.parameters).index("selectors")
    own[place : place + 1] = [
        own[place].replace(name=name, annotation=kind, default=False if kind is Latest else None)
        for name, kind in _SELECTORS.items()
    ]
    collecting.__signature__ = signature.replace(parameters=own)  # type: ignore[attr-defined]
    collecting.__annotations__ = {parameter.name: parameter.annotation for parameter in own}
    return collecting


Strict = Annotated[bool, Option("--strict", help="Fail a replay that drifts from its recording.")]
Save = Annotated[bool, Option("--save", help="Keep a replay's new trace in the store.")]
Realtime = Annotated[bool, Option("--realtime", help="Have replies and retries take as long as they did.")]
