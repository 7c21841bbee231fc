"""The entry point. It imports nearly nothing, so that Ctrl-C is handled from the first moments."""

import sys


def main() -> None:
    try:
        from tracecli.app import run

        run()
    except BaseException as error:
        if not _is_interruption(error):
            raise
        print("error: Interrupted.", file=sys.stderr)
        sys.exit(2)


def _is_interruption(error: BaseException | None) -> bool:
    """Whether an error comes from Ctrl-C. A library that is being loaded may wrap that in an error of its own."""
    while error and not isinstance(error, KeyboardInterrupt):
        error = error.__cause__ or error.__context__
    return error is not None
