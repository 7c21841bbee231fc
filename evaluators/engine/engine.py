"""The engine, which runs jobs and makes shared views for the traces that a snapshot shows."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from evaluators.engine.inputs import SCHEMAS, run_script
from evaluators.engine.jobs import SUMMARIES, ScoringJob, queries_of
from evaluators.engine.queries import TABLES, QueryRunner
from evaluators.engine.scheduler import Scheduler
from evaluators.engine.shared_views import SharedViews, table_of
from evaluators.engine.view_cache import ViewCache
from evaluators.rulebook.definitions import BEHAVIOR, COST_TABLES
from evaluators.rulebook.evaluators import Evaluators
from evaluators.rulebook.profiles import Profile
from tracestore.query.snapshot import Snapshot
from tracestore.query.sqltext import identifier


class Engine:
    """One version of the evaluators at work on a snapshot. The shared views get the parameters of `profile`.

    The snapshot must have the view `cases` if the evaluators have any, or a query uses it.
    """

    def __init__(self, snapshot: Snapshot, evaluators: Evaluators, profile: Profile) -> None:
        self._snapshot, self._evaluators, self._profile = snapshot, evaluators, profile
        self._rulebook = evaluators.rulebook

    def run(self, jobs: Sequence[ScoringJob]) -> list[str]:
        """Run the jobs, and return a query for the rows of each. They hold until the next run."""
        words = set().union(*(query.names for job in jobs for query in queries_of(job.name, self._rulebook)))
        with self._running(words) as (scheduler, views):
            self._snapshot.execute(TABLES)
            for number, job in enumerate(jobs):
                runner = QueryRunner(views, self._rulebook, job.profile, number)
                if job.name == BEHAVIOR:
                    for expectation in runner.expectations(self._snapshot):
                        scheduler.start(partial(runner.expectation, expectation))
                elif job.name in SUMMARIES:
                    scheduler.start(partial(runner.summary, SUMMARIES[job.name]))
                else:
                    scheduler.start(partial(runner.rule, self._rulebook.rules[job.name]))
        run_script(self._snapshot, "verdicts.sql")
        return [
            f"FROM internal.summary_{number}"
            if job.name in SUMMARIES
            else f"SELECT * EXCLUDE (job) FROM internal.found WHERE job = {number}"
            for number, job in enumerate(jobs)
        ]

    def build_views(self, words: Collection[str]) -> None:
        """Make tables of the views among the `words` of a query, and price the calls if it may read their cost."""
        with self._running(words) as (_, views):
            views.make(words, with_costs=bool(COST_TABLES.intersection(words)))

    def list_views(self, names: Collection[str]) -> None:
        """Give these views their columns, unless they stand."""
        standing = {name for name in self._rulebook.views if table_of(name) in self._snapshot.made}
        with Scheduler(self._snapshot) as scheduler:
            views = SharedViews(scheduler, self._evaluators, self._profile, given=standing, empty=True)
            views.make({name.lower() for name in names})

    def group_figures(self, condition: str, *parameters: object) -> None:
        """Make `grouped_figures` from the `scores.figures` of the selected traces that meet `condition`."""
        if not self._rulebook.is_ours(self._rulebook.views["grouped_figures"]):
            self._install()
        self._snapshot.execute(
            f"""CREATE OR REPLACE TABLE figures AS
            FROM scores.figures SEMI JOIN (FROM store.selected WHERE {condition}) USING (trace_id)""",
            *parameters,
        )
        self._snapshot.execute(
            "CREATE OR REPLACE TABLE unused_traces AS SELECT trace_id FROM scores.outlines WHERE is_unused"
        )
        given = {"figures", "unused_traces"}
        self._snapshot.made |= dict.fromkeys(map(table_of, given), "")
        with Scheduler(self._snapshot) as scheduler:
            SharedViews(scheduler, self._evaluators, self._profile, given=given).make({"grouped_figures"})

    @contextmanager
    def _running(self, words: Collection[str]) -> Iterator[tuple[Scheduler, SharedViews]]:
        self._install()
        open_cache = partial(
            ViewCache, self._snapshot, self._evaluators, self._profile, self._rulebook.views_named(set(words))
        )
        cache = open_cache()
        if gaps := cache.gaps(words):
            names, few, all_traces = gaps
            self._snapshot.focus(few)
            self.build_views({name.lower() for name in names})
            self._snapshot.focus(all_traces)
            cache = open_cache()
        with Scheduler(self._snapshot) as scheduler:
            yield scheduler, SharedViews(scheduler, self._evaluators, self._profile, cache=cache)
            scheduler.finish()

    def _install(self) -> None:
        """Install the rulebook's macros, and remove what another version has left and this one must not find."""
        snapshot, rulebook = self._snapshot, self._rulebook
        macros = {f"MACRO {identifier(name)}": text for name, text in rulebook.macros.items()}
        foreign = snapshot.made.keys() - macros - set(map(table_of, rulebook.views))
        new = (text for name, text in macros.items() if snapshot.made.get(name) != text)
        statements = [
            SCHEMAS,
            *(f"DROP {name}" for name in foreign),
            *(f"CREATE OR REPLACE {text.split(maxsplit=1)[1]}" for text in new),
        ]
        snapshot.execute(";".join(statements))
        snapshot.made = {name: mark for name, mark in snapshot.made.items() if name not in foreign} | macros
        snapshot.views = rulebook.public_views
        snapshot.show_answers(self._evaluators.project.settings)
        snapshot.parse_stale_lines()
