"""The shared views as tables, each made once and only when a query needs it."""

import threading
from collections.abc import Collection, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial

from evaluators.engine.scheduler import Scheduler
from evaluators.engine.view_cache import ViewCache
from evaluators.rulebook.definitions import Definition, blaming
from evaluators.rulebook.evaluators import Evaluators
from evaluators.rulebook.profiles import Profile
from tracestore.query.connection import Connection
from tracestore.query.prices import price_calls
from tracestore.query.sqltext import identifier


def table_of(view: str) -> str:
    """A view's key in a snapshot's `made`."""
    return f"TABLE {identifier(view)}"


class SharedViews:
    """The maker of the views that have the parameters of one profile. Any of the scheduler's tasks may use it.

    A view that stands already, or comes from the `cache`, needs none of those that it is made of.
    """

    def __init__(
        self,
        scheduler: Scheduler,
        evaluators: Evaluators,
        profile: Profile,
        *,
        cache: ViewCache | None = None,
        given: Collection[str] = (),
        empty: bool = False,
    ) -> None:
        """The `given` views are left as they stand. `empty` gives the others their columns only."""
        self._given, self._limit = given, " LIMIT 0" * empty
        self._scheduler, self._evaluators, self._profile, self._cache = scheduler, evaluators, profile, cache
        self._rulebook, self._made = evaluators.rulebook, scheduler.snapshot.made
        self._lock = threading.Lock()
        self._uses: dict[str, list[Definition]] = {}
        self._started: dict[str, Future[None]] = {}

    def prepare(self, definition: Definition, words: Collection[str]) -> None:
        """Make what the part of a query that has these `words` needs."""
        self.make(words, with_costs=self._rulebook.reads_costs(definition))

    def make(self, words: Collection[str], *, with_costs: bool = False) -> None:
        """Make the views among `words`, and if asked price the calls."""
        views = self._rulebook.views_named(set(words))
        with self._lock:
            for place, view in enumerate(views):
                # Only earlier ones, so that two views that mention each other cannot wait for each other.
                self._uses.setdefault(view.name, [each for each in views[:place] if each.name.lower() in view.names])
        self._await([view for view in views if view.name.lower() in words], with_costs)

    @contextmanager
    def connection(self, definition: Definition, profile: Profile) -> Iterator[Connection]:
        """A connection with a query's variables: its parameters and its phrases."""
        variables = profile.variables(definition, self._rulebook)
        if kinds := self._rulebook.phrase_kinds(definition):
            variables |= self._rulebook.phrasebook.variables(kinds)
        with (
            blaming(definition.path, profile.params.keys() & definition.header.params),
            self._scheduler.connection(variables) as connection,
        ):
            yield connection

    def _await(self, views: list[Definition], with_costs: bool) -> None:
        tasks = {view.name: partial(self._make, view) for view in views}
        if with_costs:
            tasks["/costs"] = partial(self._price)
        with self._lock:
            for name, task in tasks.items():
                if name not in self._started:
                    self._started[name] = self._scheduler.start(task)
        for name in tasks:
            self._started[name].result()

    def _price(self) -> None:
        with self._scheduler.connection({}) as connection:
            price_calls(connection, self._evaluators.project.settings.prices)

    def _make(self, view: Definition) -> None:
        table, cache = table_of(view.name), self._cache
        mark = cache.mark(view) if cache else ""
        if view.name in self._given or (cache and self._made.get(table) == mark):
            return
        with self._scheduler.connection({}) as connection:
            is_loaded = cache and cache.load(connection, view)
        if not is_loaded:
            self._await(self._uses[view.name], self._rulebook.reads_costs(view))
            with self.connection(view, self._profile) as connection:
                connection.execute(f"CREATE OR REPLACE {table} AS FROM {view.query}{self._limit}")
            if cache:
                self._scheduler.start(partial(self._save, cache, view))
        self._made[table] = mark

    def _save(self, cache: ViewCache, view: Definition) -> None:
        with self._scheduler.connection({}) as connection:
            cache.save(connection, view)
