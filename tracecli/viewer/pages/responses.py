"""Pages and downloads as HTTP responses."""

from collections.abc import Iterable

from starlette.responses import Response, StreamingResponse

from tracecli.viewer.render.environment import render
from tracecli.viewer.render.links import SiteLinks


def html(template: str, links: SiteLinks | None, status: int, **values: object) -> Response:
    page = render(template, None, links=links, **values)
    return Response(page.encode(errors="backslashreplace"), status, media_type="text/html")


def csv_download(name: str, chunks: Iterable[str]) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return StreamingResponse(chunks, headers=headers, media_type="text/csv")
