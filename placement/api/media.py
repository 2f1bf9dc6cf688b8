"""Media types, and writing JSON."""

import functools
import json

import numpy as np
import orjson
from werkzeug.http import parse_accept_header

JSON = "application/json"
HTML = "text/html"
PLAIN = "text/plain"


def to_json(data: object) -> bytes:
    try:
        return orjson.dumps(data, default=_plain)
    except orjson.JSONEncodeError:  # A capacity can pass 64 bits.
        return json.dumps(data, separators=(",", ":"), default=_plain).encode()


def _plain(value: object) -> object:
    """A figure that comes from the index may be one of NumPy's."""
    if isinstance(value, np.generic):
        return value.item()
    raise TypeError(f"{type(value).__name__} cannot be written as JSON")


def base_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


def accepts_json(accept: str) -> bool:
    return _quality(accept, JSON) > 0


def error_type(accept: str) -> str:
    for_json, for_html = _quality(accept, JSON), _quality(accept, HTML)
    return HTML if for_html > for_json else JSON if for_json else PLAIN


@functools.lru_cache(maxsize=256)
def _quality(accept: str, media_type: str) -> float:
    """An absent or unreadable header admits everything. Parameters are ignored."""
    offers = {base_type(value): quality for value, quality in parse_accept_header(accept)}
    if not offers or not all("/" in offer for offer in offers):
        return 1
    family = media_type.partition("/")[0]
    return next((offers[key] for key in (media_type, f"{family}/*", "*/*") if key in offers), 0)
