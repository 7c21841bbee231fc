"""The S3 server: its client, and its errors in plain words."""

import configparser
import os
import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from typing import Self, TypeVar

import pyarrow.fs

from tracestore.errors import InputError, StoreError

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

REQUESTS_AT_ONCE = 16
_CONNECT_SECONDS = 3
_SILENT_SECONDS = 5
_ENDPOINT = re.compile(r"https?://(?:[\w.-]+|\[[\da-fA-F:]+\])(?::\d+)?(?:/[\w./-]*)?", re.ASCII)
_CREDENTIALS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")
_REFUSAL = re.compile(r"ACCESS_DENIED|ACCESS_KEY|SIGNATURE|TOKEN|ExpiredToken|InvalidToken|HTTP status 40[13]")


@dataclass(frozen=True)
class Service:
    """The address of an S3 server. It holds no secret: each process that uses it finds its own credentials."""

    endpoint: str | None
    region: str | None

    @classmethod
    def from_environment(cls) -> Self:
        """The server that the `AWS_*` variables name, else AWS's config file. pyarrow reads no endpoint by itself."""
        endpoint = os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL") or _configured_endpoint()
        if endpoint and not _ENDPOINT.fullmatch(endpoint):
            remedy = "Write AWS_ENDPOINT_URL or `endpoint_url` as https://HOST or http://HOST:PORT, with no login."
            raise InputError("The S3 endpoint is not a plain URL.", remedy)
        region = os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION")
        return cls(endpoint.rstrip("/") if endpoint else None, region or None)

    @property
    def client(self) -> pyarrow.fs.FileSystem:
        return _client(self, frozenset(item for item in os.environ.items() if item[0].startswith("AWS_")))

    @contextmanager
    def explaining(self, action: str, url: str) -> Iterator[None]:
        """Turn a failed request into a `StoreError` with a remedy. `action` is what was to be done with `url`."""
        try:
            yield
        except (OSError, pyarrow.ArrowException) as error:
            cause, remedy = self._diagnose(_without_credentials(" ".join(str(error).split())))
            raise StoreError(f"Cannot {action} {url}: {cause}.", remedy) from None

    def _diagnose(self, message: str) -> tuple[str, str]:
        server = self.endpoint or "AWS"
        said = re.sub(r"^.* operation: ?| ?\(Request ID: .*|No response body\.", "", message).rstrip(". ")
        if "NO_SUCH_BUCKET" in message:
            return f"{server} has no such bucket", "Check its name and AWS_ENDPOINT_URL, or create it."
        if region := re.search(r"bucket is located in '([\w-]+)'", message):
            return f"the bucket is in the region {region[1]}", f"Set AWS_REGION={region[1]}."
        if _REFUSAL.search(message):
            remedy = (
                "Check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, and what they may do in the bucket."
            )
            return f"{server} refused access{f' ({said})' if said else ''}", remedy
        if re.search(r"curlCode: (60|77),", message):
            return f"{server} is not trusted ({said})", "Name the file of its certificate authority in AWS_CA_BUNDLE."
        if "NETWORK_CONNECTION" in message:
            return f"{server} cannot be reached ({said})", "Check AWS_ENDPOINT_URL and the network, and try again."
        return message.rstrip(". "), "Try again, or check AWS_ENDPOINT_URL, AWS_REGION and the credentials."


def require_extra() -> None:
    if not find_spec("fsspec"):
        raise StoreError("A store in S3 needs the extra `s3`.", "Install tracestore again, as '.[s3]' in its folder.")
    if not hasattr(pyarrow.fs, "S3RetryStrategy"):
        raise StoreError("This pyarrow was built without S3.", "Install a full build: pip install --force pyarrow")


def in_parallel(request: Callable[[_Item], _Result], items: Iterable[_Item]) -> list[_Result]:
    """The results of `request` for each item, made in parallel threads.

    After a failure or Ctrl-C, the requests that have begun are finished, and no others begin.
    """
    with ThreadPoolExecutor(REQUESTS_AT_ONCE) as pool:
        return list(pool.map(request, items))


def _configured_endpoint() -> str | None:
    """The `endpoint_url` that the current profile has for S3, or for all services."""
    file = os.path.expanduser(os.environ.get("AWS_CONFIG_FILE") or "~/.aws/config")
    config = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        config.read(file, encoding="utf-8-sig")
    except (configparser.Error, UnicodeError) as error:
        raise InputError(f"{file} cannot be read as AWS's settings.", "Mend it, or set AWS_ENDPOINT_URL.") from error
    name = os.environ.get("AWS_PROFILE") or "default"
    profile = f"profile {name}" if config.has_section(f"profile {name}") else name
    for_s3 = config.get(f"services {config.get(profile, 'services', fallback='')}", "s3", fallback="")
    own = re.search(r"(?m)^endpoint_url\s*=\s*(\S+)", for_s3)
    return own[1] if own else config.get(profile, "endpoint_url", fallback=None)


@lru_cache(maxsize=4)
def _client(service: Service, _variables: frozenset[tuple[str, str]]) -> pyarrow.fs.FileSystem:
    """The client for `service`. It keeps connections and credentials, so it is reused until a variable changes."""
    require_extra()
    return pyarrow.fs.S3FileSystem(
        endpoint_override=service.endpoint,
        region=service.region,
        connect_timeout=_CONNECT_SECONDS,
        request_timeout=_SILENT_SECONDS,
        tls_ca_file_path=os.environ.get("AWS_CA_BUNDLE") or None,
        allow_delayed_open=True,  # a small file then takes one request, not three
    )


def _without_credentials(message: str) -> str:
    """`message` with each credential replaced by its variable's name. Some servers repeat what they were sent."""
    for name in _CREDENTIALS:
        if len(value := os.environ.get(name, "")) >= 8:
            message = message.replace(value, name)
    return message
