"""From a refusal to its status and body."""

import html
from collections.abc import Iterable
from http import HTTPStatus
from wsgiref.types import StartResponse, WSGIEnvironment

from placement import errors
from placement.api import media
from placement.errors import PlacementError, clipped

_LONGEST_DETAIL = 8000
_RETRY_AFTER_SECONDS = 2
# Nova's own tests match this, and the space after it.
_CONFLICT_PREAMBLE = "There was a conflict when trying to complete your request."
_STATUSES: dict[type[PlacementError], int] = {
    errors.Invalid: 400,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.TooComplex: 422,
    errors.Unavailable: 503,
}


class HttpError(PlacementError):
    """A refusal that has meaning only in HTTP."""

    def __init__(self, status: int, detail: str, code: str | None = None, **extra: object) -> None:
        super().__init__(detail, code, **extra)
        self.status = status
        self.headers: dict[str, str] = {}


def status_of(error: PlacementError) -> HTTPStatus:
    if isinstance(error, HttpError):
        return HTTPStatus(error.status)
    return HTTPStatus(next((s for kind, s in _STATUSES.items() if isinstance(error, kind)), 500))


def headers_of(error: PlacementError) -> dict[str, str]:
    if isinstance(error, errors.Unavailable):
        return {"Retry-After": str(_RETRY_AFTER_SECONDS)}
    return error.headers if isinstance(error, HttpError) else {}


def refuse(
    error: PlacementError, environ: WSGIEnvironment, start_response: StartResponse
) -> Iterable[bytes]:
    """For the layers outside the dispatcher, which know no microversion."""
    status, request_id = status_of(error), environ["openstack.request_id"]
    body, kind = body_of(error, environ.get("HTTP_ACCEPT", ""), request_id, with_code=True)
    headers = {"Content-Type": kind, "Content-Length": str(len(body)), **headers_of(error)}
    start_response(f"{status:d} {status.phrase}", list(headers.items()))
    return [body]


def body_of(
    error: PlacementError, accept: str, request_id: str, with_code: bool, standard: bool = False
) -> tuple[bytes, str]:
    """The body, and its content type."""
    status = status_of(error)
    # osc-placement shows only the last line.
    detail = clipped(" ".join(error.detail.splitlines()), _LONGEST_DETAIL)
    if standard and status == HTTPStatus.CONFLICT:
        detail = f"{_CONFLICT_PREAMBLE}\n\n {detail}"
    kind, title = media.error_type(accept), f"{status:d} {status.phrase}"
    if kind == media.JSON:
        entry = {"status": int(status), "title": status.phrase, "detail": detail}
        if with_code:
            entry["code"] = f"placement.{error.code}"
        return media.to_json({"errors": [{**entry, "request_id": request_id, **error.extra}]}), kind
    if kind == media.HTML:
        body = f"<h1>{title}</h1>{html.escape(detail, quote=False)}"
        text = f"<html><head><title>{title}</title></head><body>{body}</body></html>"
    else:
        text = f"{title}\n\n{detail}\n"
    return text.encode(errors="replace"), f"{kind}; charset=UTF-8"
