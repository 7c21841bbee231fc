"""A policy: one of a team's instructions as YAML, in `evals/policies.yaml` or in a case."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from tracestore.cases.checks import Regex, Skills, Text, Tools
from tracestore.errors import InputError
from tracestore.userfiles.globs import glob_regex
from tracestore.userfiles.validation import Model, OneOrMore

Form = Literal["never", "before", "after", "when", "ask_before", "judge", "require"]
TRIGGERS: tuple[Form, ...] = ("never", "before", "after", "when", "ask_before")


def _has_no_control(text: str) -> str:
    if re.search(r"[\x00-\x08\x0b-\x1f]", text):
        raise ValueError("in double quotes, YAML takes \\b and its like for control characters. Use single quotes")
    return text


def _is_one_command(command: str) -> str:
    from tracestore.shell.spellings import spellings_of  # its parser is slow to load

    spellings_of(command)
    return command.strip()


def _is_a_glob(path: str) -> str:
    if re.search(r"^[!^]|\\[.w]|\$$|,\s|\(.*\|", path.strip()):
        raise ValueError(f"'{path}' is read as a glob, such as src/**/*.py. Use a list for several, or `except`")
    if re.fullmatch(r"\.(py|[jt]sx?|go|rs|rb|java|md|json|sql|ya?ml|toml|css|html|sh)", path):
        raise ValueError(f"'{path}' is a file of just that name. For all that end so, write \"*{path}\"")
    try:
        glob_regex(path)
    except InputError as error:
        raise ValueError(error.cause.rstrip(".")) from error
    return "." if path == "./" else path.strip().replace("\\", "/")


def _is_a_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise ValueError("a policy's name is one word, such as use-uv. Put a sentence under `description`")
    return name


def _as_text(value: Any) -> Any:
    return str(value).lower() if isinstance(value, bool) else value


def _by_argument(args: Any) -> Any:
    return args if isinstance(args, dict) else {"*": args}


_Pattern = Annotated[Regex, AfterValidator(_has_no_control)]
_Statement = Annotated[str, AfterValidator(lambda text: " ".join(text.split()))]  # its layout is no new question
_Globs = OneOrMore[Annotated[Text, AfterValidator(_has_no_control), AfterValidator(_is_a_glob)]]
_Values = Annotated[OneOrMore[Annotated[_Pattern, BeforeValidator(_as_text)]], Field(min_length=1)]
_Arguments = Annotated[dict[str, _Values], BeforeValidator(_by_argument, dict[str, Any] | list[str] | str)]


class StepMatcher(Model):
    """The steps that a policy is about. A list is any of its items, and all keys must hold."""

    command: OneOrMore[Annotated[Text, AfterValidator(_is_one_command)]] = Field(
        [], description="A program with its subcommands and flags, in any spelling."
    )
    folder: _Globs = Field([], description="With `command`, a glob for where it runs; `.` is the project's folder.")
    change: _Globs = Field([], description="A glob for the files that are written, moved or deleted, by any means.")
    read: _Globs = Field([], description="A glob for the files that are read, by any means.")
    adds: OneOrMore[_Pattern] = Field([], description="With `change`, a regular expression for an added line.")
    tool: Tools = Field([], description="A tool's neutral or own name.")
    args: _Arguments = Field({}, description="The call's arguments by name, or a regular expression for any of them.")
    skill: Skills = Field([], description="A skill that is loaded.")
    says: OneOrMore[_Pattern] = Field([], description="A regular expression for the agent's replies.")
    exceptions: OneOrMore["StepMatcher"] = Field([], alias="except", description="The steps to leave out.")

    @model_validator(mode="before")
    @classmethod
    def _is_a_mapping(cls, data: Any) -> Any:
        if isinstance(data, str):
            raise ValueError(f"say what '{data:.40}' is, as in {{command: …}}, {{change: …}} or {{tool: …}}")
        if isinstance(data, dict) and (empty := [key for key in data if data[key] in (None, [], {})]):
            # Left out, the key would widen the matcher. In `{command: a, b}` YAML takes `b` for such a key.
            raise ValueError(f"'{empty[0]}' has no value. Give it one, or write several in brackets, as in [a, b]")
        return data

    @model_validator(mode="after")
    def _can_match(self) -> Self:
        keys = self.model_fields_set - {"exceptions"}
        if not keys:
            raise ValueError("it needs one of command, change, read, tool, skill and says")
        clash = {"change", "read"} if {"change", "read"} <= keys else keys if "says" in keys else set()
        if len(clash) > 1:
            raise ValueError(f"no step has {' and '.join(sorted(clash))} at once. For either, write a list of matchers")
        if any(each == self.model_copy(update={"exceptions": []}) for each in self.exceptions):
            raise ValueError("`except` takes away all that it matches")
        return self


def _stand_alone(matchers: list[StepMatcher]) -> list[StepMatcher]:
    """Refuse the keys that only narrow another. Under `except`, that other may be the outer matcher's."""
    for matcher in matchers:
        if matcher.adds and not matcher.change:
            raise ValueError('`adds` needs `change`; for any file, write change: "**"')
        if matcher.folder and not matcher.command:
            raise ValueError("`folder` needs `command`")
        if matcher.args and not (matcher.tool or matcher.command or matcher.skill):
            raise ValueError("`args` needs `tool`, `command` or `skill`")
    return matchers


_Matchers = Annotated[OneOrMore[StepMatcher], Field(min_length=1), AfterValidator(_stand_alone)]


class CasePolicy(Model):
    """A policy of one case. It may have `require` alone, since the case's prompt is the occasion."""

    description: str = Field("", description="What the policy asks, in words.")
    reason: str = Field("", description="Why it matters.")
    severity: Literal["error", "warning", "info"] = Field("error", description="Only an error fails a trace.")
    never: _Matchers = Field([], description="Violated if such a step ran.")
    before: _Matchers = Field([], description="Violated if such a step ran before a required one had succeeded.")
    after: _Matchers = Field([], description="Violated if such a step ran, and no required one followed.")
    when: _Matchers = Field([], description="Violated if such a step ran and no required one did; or narrows `judge`.")
    require: _Matchers = Field([], description="The steps that `before`, `after` or `when` call for.")
    since: _Matchers = Field([], description="With `before`, only a required step after the latest of these counts.")
    ask_before: _Matchers = Field([], description="Violated if the person had neither agreed to it nor asked for it.")
    judge: _Statement | None = Field(None, description="A statement that must be true of the trace, for `trace judge`.")

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        forms = [key for key in TRIGGERS if getattr(self, key) and not (key == "when" and self.judge)]
        forms += ["judge"] * bool(self.judge)
        if len(forms) > 1:
            raise ValueError(f"it has both `{forms[0]}` and `{forms[1]}`. Make it two policies")
        if not (forms or self.require):
            raise ValueError("it checks nothing. Give it one of never, before, after, when, ask_before and judge")
        if (takes_require := self.form in ("before", "after", "when", "require")) != bool(self.require):
            raise ValueError(f"`{self.form}` {'needs' if takes_require else 'takes no'} `require`")
        if self.since and self.form != "before":
            raise ValueError("`since` goes only with `before`")
        return self

    @property
    def form(self) -> Form:
        return "judge" if self.judge else next((key for key in TRIGGERS if getattr(self, key)), "require")

    @property
    def occasions(self) -> list[StepMatcher]:
        """The steps that it is about. With none, it is about every trace."""
        return [matcher for key in TRIGGERS for matcher in getattr(self, key)]


class Policy(CasePolicy):
    """A policy for every trace."""

    @model_validator(mode="after")
    def _has_an_occasion(self) -> Self:
        if self.form == "require":
            raise ValueError("`require` needs `before`, `after` or `when`, to say which traces it is about")
        return self


PolicyName = Annotated[str, BeforeValidator(str), AfterValidator(_is_a_name)]
