"""The `trace` command as `python -m tracecli`."""

from tracecli.main import main

main()
