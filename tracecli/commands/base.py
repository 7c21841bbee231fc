"""The class of every command: how it reads its options, and how it lays out its help."""

import re
from collections import Counter
from typing import Any

from typer.core import TyperCommand, TyperGroup

_PYTHON_TYPE = re.compile(r" <[\w\[\]]+>$")


class StrictGroup(TyperGroup):
    """A command with subcommands, which drops none of its own options."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _refuse_dropped_options(self, ctx, args)
        return super().parse_args(ctx, args)


class StrictCommand(TyperCommand):
    """A command that drops no option, and whose help has whole summaries and none of Typer's types and braces."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _refuse_dropped_options(self, ctx, args)
        return super().parse_args(ctx, args)

    def get_short_help_str(self, limit: int = 0) -> str:
        return " ".join((self.help or "").partition("\n\n")[0].split())

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [re.sub(r"[{}]", "", piece) for piece in super().collect_usage_pieces(ctx)]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        for kind in ("argument", "option"):
            if rows := [help_row(param, ctx) for param in self.get_params(ctx) if param.param_type_name == kind]:
                with formatter.section(f"{kind.capitalize()}s"):
                    formatter.write_dl(rows)


def _refuse_dropped_options(command: Any, ctx: Any, args: list[str]) -> None:
    """Fail on an option that would be ignored: a second value where one fits, or an unset variable's empty one."""
    values, _, given = command.make_parser(ctx).parse_args(list(args))
    for option, times in Counter(given).items():
        if option.param_type_name != "option" or option.is_flag:
            continue
        if times > 1 and not option.multiple:
            ctx.fail(f"{option.opts[0]} is given {times} times, and takes one value. Leave out all but one.")
        if "" in (values[option.name] if option.multiple else [values[option.name]]) and option.metavar != "TEXT":
            ctx.fail(f"{option.opts[0]} has an empty value. Give one, or leave it out.")


def help_row(param: Any, ctx: Any) -> tuple[str, str]:
    names, meaning = param.get_help_record(ctx)
    return _PYTHON_TYPE.sub("", names), meaning
