"""Spares a process that runs many `trace` commands the setup that they would repeat."""

import functools

import duckdb
import typer.main

from evaluators.rulebook.definitions import BUILT_IN, Definition
from evaluators.rulebook.phrasebook import Phrasebook


def cache_setup():
    """Build the commands once, and read the built-in rules and phrases once. A project's own are read each time."""
    typer.main.get_command = functools.cache(typer.main.get_command)
    load_definition, load_phrases = Definition.load, Phrasebook.load
    built_in_definition = functools.cache(load_definition)
    built_in_phrases = functools.cache(lambda *files: load_phrases(files, {}))

    def definition(path):
        return built_in_definition(path) if path.is_relative_to(BUILT_IN) else load_definition(path)

    def phrases(files, additions):
        is_built_in = not additions and all(file.is_relative_to(BUILT_IN) for file in files)
        return built_in_phrases(*files) if is_built_in else load_phrases(files, additions)

    Definition.load, Phrasebook.load = staticmethod(definition), staticmethod(phrases)


def use_one_duckdb_thread():
    """A pool costs each small store's database more than it saves. Commands started as programs keep theirs."""
    connect = duckdb.connect
    duckdb.connect = lambda *names, config=(), **rest: connect(*names, config={"threads": 1, **dict(config)}, **rest)
