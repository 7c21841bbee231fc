"""`--help` with whole summaries, and without the Python types and braces that Typer puts around arguments."""

import re
from typing import Any

from typer.core import TyperCommand

_PYTHON_TYPE = re.compile(r" <[\w\[\]]+>$")


class PlainHelpCommand(TyperCommand):
    """A command whose help is laid out that way."""

    def get_short_help_str(self, limit: int = 0) -> str:
        return " ".join((self.help or "").partition("\n\n")[0].split())

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [re.sub(r"[{}]", "", piece) for piece in super().collect_usage_pieces(ctx)]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        for kind in ("argument", "option"):
            if rows := [help_row(param, ctx) for param in self.get_params(ctx) if param.param_type_name == kind]:
                with formatter.section(f"{kind.capitalize()}s"):
                    formatter.write_dl(rows)


def help_row(param: Any, ctx: Any) -> tuple[str, str]:
    names, meaning = param.get_help_record(ctx)
    return _PYTHON_TYPE.sub("", names), meaning
