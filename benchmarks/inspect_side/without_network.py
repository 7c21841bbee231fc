"""A wrapper that runs a Python script so that it can neither connect, listen nor look up a host.

usage: without_network.py SCRIPT [ARGUMENT...]
"""

import runpy
import sys

_REFUSED = (
    "socket.connect",
    "socket.bind",
    "socket.sendto",
    "socket.sendmsg",
    "socket.getaddrinfo",
    "socket.gethostbyname",
)


def _refuse(event: str, arguments: tuple[object, ...]) -> None:
    if event in _REFUSED:
        raise PermissionError(f"The benchmark allows no {event}: {arguments}")


if __name__ == "__main__":
    sys.addaudithook(_refuse)
    del sys.argv[0]
    runpy.run_path(sys.argv[0], run_name="__main__")
