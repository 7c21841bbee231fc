"""Shows how the time and memory of import and of each report grow with the number of traces, and with one's length."""

import shutil
import subprocess
import sys
from collections.abc import Collection
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple, get_args

from measuring import Cost, print_heading, print_row
from workbench import HERE, Workbench, megabytes_of, open_workbench, options

from tracecli.commands.options import ScoreFormat

_FORMATS = get_args(get_args(get_args(ScoreFormat)[0])[0])
_PIECE = 10_000  # traces, or a gigabyte
_BARE_FROM = 1_000_000


class Load(NamedTuple):
    """A set of traces to measure. `script` prints it, given `arguments`, and the store holds that so many `times`."""

    title: str
    name: str
    traces: int
    script: str
    arguments: list[str]
    times: int = 1


def many(traces: int) -> Load:
    if traces >= _BARE_FROM:
        title, times = f"{traces:,} traces, no tool output", traces // _PIECE
        return Load(title, f"bare-{traces}", times * _PIECE, "reshaped.py", ["bare", str(_PIECE)], times)
    return Load(f"{traces:,} traces", f"store-{traces}", traces, "workload.py", [str(traces)])


def _long(events: int) -> Load:
    return Load(f"one trace of {events:,} events", f"joined-{events}", 1, "reshaped.py", ["joined", str(events)])


def import_load(bench: Workbench, load: Load, store: Path) -> Cost:
    """Import a load, and return the cost.

    It goes piece by piece, since `trace import` would save all of a pipe to a file. Making a piece is not timed.
    """
    piece, costs = bench.folder / "piece.jsonl", []
    with subprocess.Popen([sys.executable, HERE / load.script, *load.arguments], stdout=subprocess.PIPE) as source:
        assert source.stdout
        for done in range(0, load.traces // load.times, _PIECE):
            with piece.open("wb") as file:
                if load.traces == 1:
                    shutil.copyfileobj(source.stdout, file)  # its one line would swell this process
                else:
                    file.writelines(islice(source.stdout, _PIECE))
            costs.append(bench.import_into(store, piece, min(_PIECE, load.traces - done)))
    piece.unlink()
    if load.times > 1:
        subprocess.run([sys.executable, HERE / "reshaped.py", "copied", str(load.times), store], check=True)
    return Cost(sum(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))


def _measure(bench: Workbench, load: Load, parts: Collection[str]) -> None:
    def show(command: str, cost: Cost) -> None:
        each = f"{cost.seconds / load.traces * 1000:,.2f}"
        print_row([load.title, command, f"{cost.seconds:,.1f}", each, f"{cost.megabytes:,.0f} MB"])

    fill = partial(import_load, bench, load)
    cost = bench.renew(load.name, fill) if "import" in parts else None
    store = bench.kept(load.name, fill)
    if cost and load.times == 1:
        show(f"`trace import`, to {megabytes_of(store):,.0f} MB", cost)
    for style in (style for style in _FORMATS if style in parts):
        show(f"`trace evaluate --format {style}`", bench.evaluate(store, load.traces, style=style))


def main() -> None:
    parser = options(__doc__, ["import", *_FORMATS])
    parser.add_argument("--traces", type=int, nargs="+", default=[10_000, 100_000], help="0 for none")
    parser.add_argument("--events", type=int, default=100_000, help="of the one long trace; 0 for none")
    given = parser.parse_args()
    print_heading("Store", "Command", "Seconds", "Milliseconds a trace", "Peak memory")
    with open_workbench(given.folder) as bench:
        for load in (*map(many, filter(None, given.traces)), *map(_long, filter(None, [given.events]))):
            _measure(bench, load, given.only)


if __name__ == "__main__":
    main()
