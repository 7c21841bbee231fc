"""A Ray cluster that does the batches of a scoring. Only `--ray` loads this."""

import logging
import os
import socket
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any, TypeVar
from urllib.parse import urlsplit

from tracestore.errors import InputError, TraceError
from tracestore.query.snapshot import Shard

# Ray reads these as it loads. A command must not report to anyone, or fill the terminal with Ray's own notes.
for _name, _value in {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0"}.items():
    os.environ.setdefault(_name, _value)
try:
    import ray
except ModuleNotFoundError as error:
    raise InputError("--ray needs the extra `ray`.", "Install tracestore again, as '.[ray]' in its folder.") from error

_Result = TypeVar("_Result")
_PATIENCE = 5  # seconds; Ray itself would try for many minutes
_ADDRESSES = "Give HOST:PORT as `ray start` printed it, ray://HOST:PORT, or auto."
_SAME_INSTALL = "Install the same tracestore and Python on every node."


class Cluster:
    """A connected Ray cluster."""

    def __init__(self, address: str) -> None:
        self.cores = int(ray.cluster_resources().get("CPU", 0))
        if not self.cores:
            raise InputError(f"The Ray cluster at {address} has no CPU to work with.", "Start a worker.")

    def map(self, work: Callable[[Shard], _Result], shards: Iterable[Shard]) -> Iterator[_Result]:
        """The result of `work` on each shard, in order. It runs only so far ahead that each core has its next one."""
        remote: Any = ray.remote(num_cpus=1)(_on_a_worker)
        shared = ray.put(work)
        started: deque[Any] = deque()
        try:
            for shard in shards:
                started.append(remote.remote(version("tracestore"), shared, shard))
                if len(started) > 2 * self.cores:
                    yield _result(started.popleft())
            while started:
                yield _result(started.popleft())
        finally:
            for task in started:
                ray.cancel(task)


@contextmanager
def connect(address: str) -> Iterator[Cluster]:
    """Join the cluster at `address` for the block.

    A program that has called `ray.init` itself keeps that connection.
    """
    if ray.is_initialized():
        yield Cluster(address)
        return
    if address != "auto":
        _knock(address)
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
        ray.shutdown()
        raise InputError(f"Cannot join the Ray cluster at {address}: {_last_line(error)}", _ADDRESSES) from error
    try:
        yield Cluster(address)
    finally:
        ray.shutdown()


def _knock(address: str) -> None:
    try:
        url = urlsplit(address if "://" in address else f"ray://{address}")
        if url.scheme != "ray" or not url.hostname or not url.port:
            raise ValueError
        socket.create_connection((url.hostname, url.port), _PATIENCE).close()
    except ValueError:
        raise InputError(f"'{address}' is not the address of a Ray cluster.", _ADDRESSES) from None
    except OSError as error:
        raise InputError(f"No Ray cluster answers at {address}: {error.strerror or error}.", _ADDRESSES) from error


def _on_a_worker(expected: str, work: Callable[[Shard], _Result], shard: Shard) -> _Result | TraceError:
    """Do one batch. Our own errors are returned, since Ray would wrap them in a traceback."""
    node = socket.gethostname()
    if (found := version("tracestore")) != expected:
        return InputError(f"The Ray node {node} has tracestore {found}, not {expected}.", _SAME_INSTALL)
    for file in shard.files:
        if isinstance(file, os.PathLike) and not os.path.exists(file):
            return InputError(f"The Ray node {node} cannot see {file}.", "Mount the store at that path, or use S3.")
    try:
        return work(shard)
    except TraceError as error:
        return error


def _result(task: Any) -> Any:
    try:
        result = ray.get(task)
    except ray.exceptions.RayError as error:
        raise InputError(f"The Ray cluster failed: {_last_line(error)}", f"{_SAME_INSTALL} See Ray's logs.") from error
    if isinstance(result, TraceError):
        raise result
    return result


def _last_line(error: Exception) -> str:
    return str(error).strip().rpartition("\n")[2]
