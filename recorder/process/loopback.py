"""What our servers on loopback have in common."""

from collections.abc import Awaitable, Callable
from typing import Any

import uvicorn


def quiet_server(app: Callable[..., Awaitable[None]], **settings: Any) -> uvicorn.Server:
    """Plain HTTP/1.1 that logs nothing and trusts no proxy. `settings` are uvicorn's."""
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
