"""The set-up that tracestore's servers on loopback share."""

from collections.abc import Awaitable, Callable
from typing import Any

import uvicorn


def quiet_server(app: Callable[..., Awaitable[None]], **settings: Any) -> uvicorn.Server:
    """A plain HTTP/1.1 server for `app`, which logs nothing and trusts no proxy. `settings` are uvicorn's."""
    config = uvicorn.Config(
        app,
        interface="asgi3",
        http="h11",
        ws="none",
        lifespan="off",
        log_config=None,
        log_level="critical",  # a cut stream is an error to uvicorn
        access_log=False,
        proxy_headers=False,
        server_header=False,
        **settings,
    )
    return uvicorn.Server(config)
