"""Spares a process that runs many `trace` commands the setup that is the same for all of them."""

import functools

import typer.main

from evaluators.rulebook.definitions import BUILT_IN
from tracestore.userfiles import yamlfile


def cache_setup():
    """Build the commands once, and parse each built-in YAML text once. A project's own files are parsed each time."""
    typer.main.get_command = functools.cache(typer.main.get_command)
    parse, parse_once = yamlfile.parse, functools.cache(yamlfile.parse)

    def parse_built_in_once(model, text, name):
        return (parse_once if name.startswith(f"{BUILT_IN}/") else parse)(model, text, name)

    yamlfile.parse = parse_built_in_once
