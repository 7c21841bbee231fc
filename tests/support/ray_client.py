"""A program that joins a Ray cluster itself, and runs the `trace` commands that its input lists with their folders.

It prints each one's status, output and errors. They share one job, for which the cluster starts its workers once.
"""

import io
import json
import logging
import os
import sys
from contextlib import redirect_stderr, redirect_stdout

import ray

from tracecli.main import main


def run(folder, arguments, address):
    os.chdir(folder)
    sys.argv = ["trace", *arguments, "--ray", address]
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        try:
            main()
        except SystemExit as stop:
            return stop.code or 0, out.getvalue(), err.getvalue()


[_, address] = sys.argv
with ray.init(address, logging_level=logging.ERROR, log_to_driver=False):
    print(json.dumps([run(*command, address) for command in json.load(sys.stdin)]))
    assert ray.is_initialized(), "a command closed the program's own connection"
