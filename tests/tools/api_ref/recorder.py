"""Calls to a service, kept as examples that come out the same on every run."""

import json
import re
import time
import uuid
from datetime import UTC, datetime
from typing import Any, NamedTuple

from placement.api import catalog, media, microversions, openapi
from placement.api.microversions import LATEST, Version
from placement.api.routes import Operation
from tests.support.cloud import SUCCESS, Cloud, Reply
from tests.tools.api_ref import rst

# Times are shown as if the run began at this moment, and are rounded to the step.
_EPOCH = datetime(2027, 1, 5, 10, tzinfo=UTC).timestamp()
TIME_STEP = 600
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z")
_AGE = re.compile(r'(?<="age":)\d+')
_AGE_IN_WORDS = re.compile(r"(?<=for )\d+ (second|minute)s?")
_RANDOM_UUID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}")
_CURSOR = re.compile(r"(?:[0-9a-f]+\.){32}[0-9a-f]{16}")
_SECRET = re.compile(r"(?<=placement-token-)\w+")
_SHOWN_HEADERS = ("Content-Type", "Location")
_WIDTH = 88


def uuid_of(name: str) -> str:
    """It is of version 5, which tells it from the random ones that the service makes."""
    return str(uuid.uuid5(uuid.NAMESPACE_DNS, f"{name}.example.org"))


def operation_of(method: str, path: str) -> Operation:
    for operation in openapi.documented():
        pattern = re.sub(r"{\w+}", "[^/]+", operation.path_template)
        if operation.method == method and re.fullmatch(pattern, path.partition("?")[0]):
            return operation
    raise LookupError(f"No route takes {method} {path}")


class Example(NamedTuple):
    operation: Operation
    version: Version
    path: str
    body: Any
    reply: Reply
    """As it came."""
    caption: str
    shown_request: str
    shown_reply: str


class Recorder:
    """Call `cloud` itself for a step that is not to be shown."""

    def __init__(self, cloud: Cloud) -> None:
        self.cloud = cloud.with_headers({"Host": "placement.example.org"})
        self.examples: list[Example] = []
        self._started = time.time()
        self._stand_ins: dict[str, str] = {}

    def __call__(
        self,
        line: str,
        body: Any = None,
        *,
        caption: str = "",
        version: Version = LATEST,
        status: int | range = SUCCESS,
        keep: str | None = None,
    ) -> Reply:
        """Send `METHOD PATH`. `keep` cuts a long reply to the keys, items or lines that match."""
        method, path = line.split(" ")
        operation = operation_of(method, path)
        reply = self.cloud.request(method, path, body, version=version.text, status=status)
        request = [f"{line} HTTP/1.1"]
        if not catalog.is_extension(operation):
            request.append(f"{microversions.HEADER}: placement {version.text}")
        if body is not None:
            request += [f"Content-Type: {media.JSON}", "", _pretty(body)]
        if keep:
            caption = f"{caption} The reply is cut short here.".strip()
        shown = self._stable("\n".join(request)), _shown(reply, self._stable(reply.text), keep)
        self.examples.append(Example(operation, version, path, body, reply, caption, *shown))
        return reply

    def _stable(self, text: str) -> str:
        text = _AGE_IN_WORDS.sub("0 seconds", _AGE.sub("0", text))
        text = _SECRET.sub("SECRET", _CURSOR.sub("CURSOR", text))
        return _TIME.sub(self._stable_time, _RANDOM_UUID.sub(self._stable_uuid, text))

    def _stable_uuid(self, found: re.Match[str]) -> str:
        return self._stand_ins.setdefault(found[0], uuid_of(f"random{len(self._stand_ins)}"))

    def _stable_time(self, found: re.Match[str]) -> str:
        steps = round((datetime.fromisoformat(found[0]).timestamp() - self._started) / TIME_STEP)
        return datetime.fromtimestamp(_EPOCH + steps * TIME_STEP, UTC).strftime("%FT%TZ")


def _shown(reply: Reply, text: str, keep: str | None) -> str:
    lines = [f"HTTP/1.1 {rst.status(reply.status)}"]
    lines += (f"{name}: {reply.headers[name]}" for name in _SHOWN_HEADERS if name in reply.headers)
    if reply.headers["Content-Type"] == media.JSON:
        lines += ["", _pretty(_cut(json.loads(text), keep) if keep else json.loads(text))]
    elif reply.body:
        lines += ["", *(line for line in text.splitlines() if re.search(keep or "", line))]
    return "\n".join(lines)


def _cut(body: dict[str, Any], keep: str) -> dict[str, Any]:
    if kept := {key: value for key, value in body.items() if re.fullmatch(keep, key)}:
        return kept
    return {
        key: [i for i in items if re.search(keep, json.dumps(i))] for key, items in body.items()
    }


def _pretty(value: Any, indent: str = "", taken: int = 0) -> str:
    """JSON in which whatever fits on a line stays on one."""
    flat = json.dumps(value, ensure_ascii=False)
    if len(indent) + taken + len(flat) < _WIDTH or not isinstance(value, dict | list):
        return flat
    inner = indent + "  "
    if isinstance(value, list):
        items = [_pretty(item, inner) for item in value]
    else:
        items = [f'"{key}": {_pretty(item, inner, len(key) + 4)}' for key, item in value.items()]
    return f"{flat[0]}\n{inner}" + f",\n{inner}".join(items) + f"\n{indent}{flat[-1]}"
