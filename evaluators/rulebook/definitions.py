"""Rules and shared views as they are written: a SQL file with a YAML header, or a policy."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from pydantic import RootModel

from evaluators.policies.compiler import compile_policy
from evaluators.rulebook.header import Header, split_header
from evaluators.rulebook.literals import check_literals
from evaluators.rulebook.phrasebook import Phrasebook, check_kinds
from evaluators.rulebook.policy_files import PlacedPolicy, policy_file, read_policies, refuse_stray_policies
from evaluators.rulebook.rule_files import SQL, RuleFiles, files_in, refuse_strays
from tracestore.cases.policy import CasePolicy
from tracestore.config.project import SETTINGS_FILE, ProfileSettings, Project
from tracestore.errors import InputError, QueryError, suggest
from tracestore.query.connection import STORE_VIEWS
from tracestore.query.sqltext import bracketed, literal, macros, subquery, trusted_macros
from tracestore.userfiles import yamlfile
from tracestore.userfiles.spelling import meant
from tracestore.userfiles.textfile import read_text
from tracestore.userfiles.yamlfile import YAML

BEHAVIOR = "behavior"  # what the expectations of a case are reported under
FIGURES = "/figures"  # stands for each trace's metrics among the names of rules, which have no slash
BUILT_IN = Path(__file__).parents[1]
_NOT_CODE = re.compile(r"--[^\n]*|/\*.*?(?:\*/|\Z)|'[^']*'", re.DOTALL)
SCORED_VIEWS = {"verdicts", "violations", "trace_verdicts", "labels"}
_RESERVED_VIEWS = {*STORE_VIEWS, "cases", *SCORED_VIEWS}

PHRASE_MACROS = {"says", "has_phrase", "phrase_pattern", "exception_pattern", "getvariable"}
COST_TABLES = {"traces", "costs", "priced_calls"}
_OUR_COSTS = re.compile(r"(?is)\bstore\.(?:costs|priced_calls)|\A(?=.*\bcost\b).*\b(?:FROM|JOIN) traces\b")

_Profiles = RootModel[dict[str, ProfileSettings]]


@dataclass(frozen=True)
class Definition:
    """A rule, a view or an expectation. `query` and `applies` are in brackets, and known to be a single query each.

    A rule may have been compiled from a `policy`, or from several if cases have one of its name.
    """

    name: str
    path: Path = field(compare=False)
    header: Header
    query: str
    applies: str | None
    policy: CasePolicy | None = field(default=None, compare=False)

    @classmethod
    def load(cls, path: Path) -> Self:
        header, text = split_header(read_text(path), str(path))
        # Parsing all our own queries would be a tenth of a short command.
        checked = bracketed if path.is_relative_to(BUILT_IN) else subquery
        with blaming(path):
            return cls(path.stem, path, header, checked(text), checked(header.applies) if header.applies else None)

    @classmethod
    def of_policy(cls, name: str, placed: PlacedPolicy, project: Project) -> Self:
        policy, judge = placed.policy, project.settings.judge
        description, query, applies = compile_policy(policy, judge.model if judge else None)
        header = Header(description=description, reason=policy.reason, severity=policy.severity, compares_traces=False)
        return cls(name, placed.path, header, bracketed(query), applies and bracketed(applies), policy)

    @classmethod
    def of_cases(cls, name: str, by_case: Mapping[str, PlacedPolicy], project: Project) -> Self:
        """One rule for the policies that cases have under `name`, each for its own case's traces."""
        paths: dict[Self, list[str]] = {}
        for case_path, placed in sorted(by_case.items()):
            paths.setdefault(cls.of_policy(name, placed, project), []).append(case_path)
        queries, applying = [], []
        for each, names in paths.items():
            traces = f"(SELECT trace_id FROM cases WHERE case_path IN ({', '.join(map(literal, names))}))"
            queries.append(f"FROM {each.query} SEMI JOIN {traces} USING (trace_id)")
            applying.append(f"FROM {traces}" + f" SEMI JOIN {each.applies} USING (trace_id)" * bool(each.applies))
        query, applies = (bracketed("\nUNION ALL\n".join(parts)) for parts in (queries, applying))
        return replace(next(iter(paths)), query=query, applies=applies)

    def __hash__(self) -> int:
        return hash(self.query)

    @property
    def is_judged(self) -> bool:
        """Whether its verdicts are a model's answers."""
        return bool(self.policy and self.policy.judge)

    @property
    def sql(self) -> str:
        return f"{self.query} {self.applies or ''}"

    @cached_property
    def names(self) -> set[str]:
        return names_in(self.sql)


@dataclass(frozen=True)
class Rulebook:
    """All of a project's rules, views, phrases and profiles, built-in and its own.

    `home` holds what is built in. `macros` are their statements, by name. `examples` are the files of the rules'
    examples, less those of a rule that a later folder replaces. The rules `of_cases` are their own policies.
    """

    rules: dict[str, Definition]
    views: dict[str, Definition]
    expectations: list[Definition]
    phrasebook: Phrasebook
    macros: dict[str, str]
    profiles: dict[str, ProfileSettings]
    home: Path
    built_in: frozenset[str]
    examples: list[Path] = field(compare=False)
    of_cases: frozenset[str] = frozenset()

    @classmethod
    def load(
        cls,
        project: Project,
        extra_folders: Sequence[Path] = (),
        home: Path = BUILT_IN,
        *,
        is_past: bool = False,
        with_rules: bool = True,
    ) -> Self:
        """Read what is built in, then `evals/rules/`, then `extra_folders`. A later name replaces an earlier one.

        A slip that leaves something without effect is refused, unless the version `is_past`, and cannot be mended.
        """
        ours = RuleFiles.of(home / "rules")
        ours.views = {path.stem: path for path in files_in(home / "views", SQL)}
        ours.phrases = files_in(home / "phrases", YAML)
        own = [RuleFiles.of(folder) for folder in (project.evals / "rules", *extra_folders)]
        for files in own[1:]:
            if not files:
                files.refuse_slips()
                raise no_rule_in(files.folder)
        own[0].policies[:0] = filter(None, [policy_file(project)])
        folders = [ours, *own]
        rules = _load_rules(folders, project) if with_rules else {}
        views = _load([files.views for files in folders], reserved=_RESERVED_VIEWS)
        phrasebook = Phrasebook.load([path for files in folders for path in files.phrases], project.settings.phrases)
        expectations = [Definition.load(path) for path in files_in(home / "expectations", SQL)]
        with blaming(home / "macros.sql"):
            statements = (trusted_macros if home == BUILT_IN else macros)(read_text(home / "macros.sql"))
        file = (home if (home / "profiles.yaml").exists() else BUILT_IN) / "profiles.yaml"
        profiles = yamlfile.parse(_Profiles, read_text(file), str(file)).root
        examples: list[Path] = []
        for files in folders:
            examples = [path for path in examples if path.stem not in files.rules] + files.examples
        rulebook = cls(
            rules, views, expectations, phrasebook, statements, profiles, home, frozenset(ours.rules), examples
        )
        if with_rules and not is_past:
            refuse_strays(project, [*own, ours], rules)
            refuse_stray_policies(project, [path for files in own for path in files.policies])
            for files in own:
                files.refuse_slips()
            if any(files.rules or files.views or files.phrases for files in own):
                rulebook._refuse_idle(project, ours, own)
        return rulebook

    def _refuse_idle(self, project: Project, ours: RuleFiles, own: list[RuleFiles]) -> None:
        """Refuse what the user wrote in a query, a view's header or a file of phrases, and nothing would heed."""
        queries = [*self.rules.values(), *self.views.values()]
        for each in queries:
            if not self.is_sound(each):
                check_literals(each.sql, each.path, project, [view.sql for view in self.views.values()])
        used = set().union(*(each.names for each in queries))
        for name, view in self.views.items():
            if keys := sorted(view.header.model_fields_set & {"applies", "needs", "severity"}):
                remedy = "Move it to the rules that use the view; or if this is a rule, move it out of views/."
                raise InputError(f"{view.path}: `{keys[0]}` has no effect in a view.", remedy)
            if name not in used and (like := meant(name, ours.views)):
                remedy = f"To replace the built-in view, call it {like}.sql; else give it a name less like that."
                raise InputError(f"{view.path}: no rule uses the view '{name}'.", remedy)
        named = set(re.findall(r"\w+", " ".join(f"{each.sql} {each.header.params}" for each in queries)))
        for files in own:
            check_kinds(files.phrases, self.phrasebook, named)

    def with_cases(self, policies: Mapping[str, Mapping[str, PlacedPolicy]], project: Project) -> Self:
        """The rulebook with the `policies` of these cases, which are by their paths, in place of any others'."""
        rules = {name: rule for name, rule in self.rules.items() if name not in self.of_cases}
        names = sorted({name for own in policies.values() for name in own})
        for name in names:
            by_case = {case_path: own[name] for case_path, own in policies.items() if name in own}
            if name in rules or name == BEHAVIOR:
                raise _taken(name, next(iter(by_case.values())), rules.get(name))
            rules[name] = Definition.of_cases(name, by_case, project)
        return replace(self, rules=rules, of_cases=frozenset(names)) if names or self.of_cases else self

    def require(self, name: str, *also_known: str) -> None:
        if name not in (known := [*self.rules, *also_known]):
            raise InputError(f"There is no rule '{name}'.", suggest(name, known))

    def about(self, rule: str) -> tuple[str, str]:
        """What a rule asks, and why, each on one line."""
        if rule == BEHAVIOR:
            return "The trace does what its case expects.", ""
        if not (definition := self.rules.get(rule)):
            return "", ""
        return " ".join(definition.header.description.split()), " ".join(definition.header.reason.split())

    def is_ours(self, definition: Definition) -> bool:
        return definition.path.parts[: len(self.home.parts)] == self.home.parts  # `is_relative_to` is slow

    def is_sound(self, definition: Definition) -> bool:
        """Whether we wrote its SQL, which then needs no checks."""
        return bool(definition.policy) or self.is_ours(definition)

    @cached_property
    def comparing(self) -> set[str]:
        """The rules that must see every selected trace at once, with `BEHAVIOR` and `FIGURES` if they must."""
        comparing_views = {view.name for view in self.views.values() if self.compares(view)}
        queries = {name: rule.sql for name, rule in self.rules.items()} | {FIGURES: "figures"}
        queries[BEHAVIOR] = " ".join(each.sql for each in self.expectations)
        return {name for name, rule in self.rules.items() if self.compares(rule)} | {
            name
            for name, sql in queries.items()
            if comparing_views and any(view.name in comparing_views for view in self.views_used_by(sql))
        }

    def compares(self, definition: Definition) -> bool:
        """Whether a query itself, apart from its views, must see every selected trace at once."""
        stated = definition.header.compares_traces
        return not self.is_ours(definition) if stated is None else stated

    def reads_costs(self, definition: Definition) -> bool:
        """Whether a query needs the calls to be priced, which loads the price list."""
        if not definition.names & COST_TABLES:
            return False
        return not self.is_sound(definition) or bool(_OUR_COSTS.search(definition.sql))

    def phrase_kinds(self, definition: Definition) -> list[str]:
        """The kinds of phrase that a query needs.

        Every pattern is copied at each use of one, so a query of ours gets only the kinds that it names.
        """
        if not definition.names & PHRASE_MACROS:
            return []
        if not self.is_ours(definition):
            return list(self.phrasebook.kinds)
        named = {"lead_in", *re.findall(r"'(\w+)'", definition.sql)}
        return [name for name in self.phrasebook.kinds if name in named]

    @property
    def public_views(self) -> list[str]:
        """The names of the views that a rule may use: the store's, and the shared ones that are not internal."""
        return [*STORE_VIEWS, *(name for name, view in self.views.items() if not view.header.internal)]

    def views_used_by(self, query: str) -> list[Definition]:
        return self.views_named(names_in(query))

    def views_named(self, words: set[str]) -> list[Definition]:
        """The views that a query with these words needs, each after those that it uses.

        A name that is only mentioned counts too, which costs only time.
        """
        ordered: list[Definition] = []
        unvisited = dict(self.views)

        def visit(names: set[str]) -> None:
            for name in [name for name in unvisited if name.lower() in names]:
                if view := unvisited.pop(name, None):
                    visit(view.names)
                    ordered.append(view)

        visit(words)
        return ordered


def names_in(sql: str) -> set[str]:
    """The words of a query outside its comments and strings, in lower case."""
    return set(re.findall(r"\w+", code_of(sql)))


def code_of(sql: str) -> str:
    return _NOT_CODE.sub(" ", sql).lower()


def no_rule_in(folder: Path | str) -> InputError:
    return InputError(f"There is no rule in {folder}.", "Name a folder that holds NAME.sql files.")


@contextmanager
def blaming(path: Path, settings: Collection[str] = ()) -> Iterator[None]:
    """Make a query's error name the file that holds the query, and those of its parameters that the user set."""
    try:
        yield
    except QueryError as error:
        remedy = f"Check {', '.join(sorted(settings))} in {SETTINGS_FILE}." if settings else None
        raise QueryError(f"{path}: {error.cause}", error.remedy or remedy) from error


def _load_rules(folders: Sequence[RuleFiles], project: Project) -> dict[str, Definition]:
    """The rules and policies of `folders`. A later one replaces an earlier, but no policy a built-in rule."""
    rules = _load([files.rules for files in folders], reserved={BEHAVIOR})
    for number, files in enumerate(folders):
        own = {name: rules[name] for name in (*folders[0].rules, *files.rules)}
        for name, placed in (each for path in files.policies for each in read_policies(path, project).items()):
            if name in own or name == BEHAVIOR:
                raise _taken(name, placed, own.get(name))
            own[name] = Definition.of_policy(name, placed, project)
            if not any(name in later.rules for later in folders[number + 1 :]):
                rules[name] = own[name]
    return dict(sorted(rules.items()))


def _taken(name: str, placed: PlacedPolicy, other: Definition | None) -> InputError:
    owner = other.path if other and not other.path.is_relative_to(BUILT_IN) else "a built-in rule"
    return InputError(f"{placed.place}: the name '{name}' is taken by {owner}.", "Rename the policy.")


def _load(folders: list[dict[str, Path]], reserved: set[str]) -> dict[str, Definition]:
    paths = {name: path for folder in folders for name, path in folder.items()}
    for name in reserved & paths.keys():
        raise InputError(f"{paths[name]}: the name '{name}' is taken.", "Rename the file.")
    return {name: Definition.load(paths[name]) for name in sorted(paths)}
