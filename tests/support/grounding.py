"""Schemathesis hooks that put real names and generations into its requests.

Left alone it would never guess a UUID, and would test little but the 404s. Each change is
made only most of the time, and whatever names nothing stays as it was drawn.
"""

import os
from pathlib import Path
from random import Random

import schemathesis

from tests.support import fuzzing
from tests.support.cloud import ANY_STATUS, SHARING, new_uuid
from tests.support.facts import KnownCloud
from tests.support.services import RemoteCloud

_CLASSES = ["VCPU", "VGPU", "DISK_GB"]
_QUERIES = ["resources=VCPU:1", "resources=VCPU:1,DISK_GB:1&resources1=VGPU:1", "resources=PCPU:1"]
_SELDOM_TOGETHER = {
    "affinity",
    "allow_same_host",
    "avoid_hosts",
    "flavor",
    "from_claim",
    "migration",
}

_cloud = RemoteCloud(os.environ["GROUNDING_URL"])
_random = Random(fuzzing.SEED)


def _mostly() -> bool:
    return _random.random() < 0.9


class World:
    """A busy host with an idle child, a spare host and a pool. Earlier worlds stay beside it."""

    def __init__(self) -> None:
        self.providers = host, child, spare, pool = [new_uuid() for _ in range(4)]
        self.rack, self.claim, self.runner = new_uuid(), new_uuid(), new_uuid()
        self.custom = f"CUSTOM_{host[:8].upper()}"

        def declared(uuid, **fields):
            return {"name": f"name-{uuid}", "uuid": uuid, "aggregates": [self.rack], **fields}

        providers = [
            declared(host, inventories=dict.fromkeys(_CLASSES, 64)),
            declared(child, parent=host, inventories=dict.fromkeys(_CLASSES, 8)),
            declared(spare, inventories=dict.fromkeys([*_CLASSES, "MEMORY_MB"], 10_000)),
            declared(pool, inventories={"DISK_GB": 100}, traits=[SHARING]),
        ]
        _cloud.post("/ext/apply", {"providers": providers})
        self.consumer = _cloud.allocate({host: {"VCPU": 1}, pool: {"DISK_GB": 1}})
        self._provider, self._generation = host, None

    def provider(self) -> str:
        self._provider = _random.choice(self.providers)
        return self._provider

    def in_path(self, collection: str, route: str) -> str:
        if collection == "flavors":
            _cloud.put(f"/ext/flavors/{self.custom}", {"query": _QUERIES[0]})
            return self.custom
        if collection == "rolls":
            path, runner = f"/ext/rolls/{self.custom}", {"runner": self.runner}
            _cloud.put(path, {**runner, "run_by": "fuzzer", "hosts": []})
            _cloud.post(path, {**runner, "state": _random.choice(["running", "stopped"])})
            return self.custom
        if collection == "tokens":
            token = {"name": new_uuid(), "roles": ["placement_monitor"]}
            return _cloud.post("/ext/tokens", token).json["name"]
        if collection == "quotas":
            _cloud.put(f"/ext/quotas/{self.custom}", {"resources": {"VCPU": 8}})
            return self.custom
        if collection == "aggregates":
            _cloud.put(f"/ext/aggregates/{self.rack}", {"name": f"rack-{self.rack}"})
            return self.rack
        if route.endswith("/revert"):
            return self._move()
        if collection in ("traits", "resource_classes"):
            _cloud.put(f"/{collection}/{self.custom}")
            return self.custom
        if collection == "claims":
            return _random.choice([self._held_claim, self._held_claim, new_uuid])()
        if collection == "allocations":
            self._generation = _cloud.consumer_generation(self.consumer)
            return self.consumer
        return _random.choice(_CLASSES) if collection == "inventories" else self.provider()

    def _held_claim(self) -> str:
        member = {"consumer": new_uuid(), "query": _QUERIES[0]}
        body = {"project_id": "p", "user_id": "u", "ttl": 600, "members": [member]}
        _cloud.put(f"/ext/claims/{self.claim}", {**body, "consumer_type": "A"}, status=ANY_STATUS)
        return self.claim

    def _move(self) -> str:
        member = {"consumer": self.consumer, "migration": new_uuid()}
        uuid = new_uuid()
        _cloud.put(f"/ext/claims/{uuid}", {"members": [member]}, status=ANY_STATUS)
        return uuid

    def grounded(self, value, key=""):
        """`value`, found under `key`, with real things in place of made-up ones."""
        if isinstance(value, list):
            return [self.grounded(item, key) for item in value]
        if key == "resource_provider" and _mostly():
            return {"uuid": self.provider()}
        if isinstance(value, dict):
            entries = ((self._key(key, name), item) for name, item in value.items())
            return {name: self.grounded(item, name) for name, item in entries}
        if key == "consumer_generation" and _mostly():
            return self._generation
        if type(value) not in (str, int) or not _mostly():
            return value
        if isinstance(value, str):
            return self._text(key) or value
        if key == "resource_provider_generation":
            return _cloud.generation(self._provider)
        return _random.choice([1, 1, value]) if key in _CLASSES else value

    def _key(self, above: str, name: str) -> str:
        if above in ("", "allocations", "inventories") and len(name) == 36:
            # Some of these are consumers, for which any well-formed UUID will do.
            return self.provider()
        return _random.choice(_CLASSES) if above in ("inventories", "resources") else name

    def _text(self, key: str) -> str | None:
        if key in (
            *("host", "hosts", "avoid_hosts", "provider", "parent", "parent_provider_uuid"),
            *("in_tree", "shares_with"),
        ):
            return _random.choice(self.providers)
        if key == "from_claim":
            return self._held_claim()
        if key == "server":
            known = KnownCloud(_cloud)
            known.host(new_uuid())
            return known.server(*known.hosts)
        choices = {
            "associated": ["true", "false"],
            "aggregates": [self.rack, new_uuid()],
            "consumer": [self.consumer, new_uuid(), new_uuid()],
            "migration": [new_uuid()],
            "member_of": [self.rack],
            "query": _QUERIES,
            "required": [f"!{SHARING}"],
            "resource_class": [*_CLASSES, "PCPU"],
            "resources": ["VCPU:1"],
            "root_required": [f"!{SHARING}"],
            "runner": [self.runner],
            "traits": ["HW_NUMA_ROOT", SHARING],
        }
        return _random.choice(choices.get(key, [None]))


def _complete(case) -> None:
    """Meet the rules that a schema cannot state, such as "either `query` or `flavor`"."""
    body, requests = case.body if isinstance(case.body, dict) else {}, []
    if case.path in ("/allocation_candidates", "/ext/explain", "/ext/fit"):
        if case.method.upper() == "GET":
            case.query = {"resources": "", **(case.query or {})}
        requests = [body]
    elif case.path.endswith("/revert") and _random.random() < 0.5:
        case.body = {}  # The members that are drawn are seldom the claim's.
    elif case.path.startswith("/ext/rolls/") and _random.random() < 0.5:
        if case.method.upper() == "POST":
            body.pop("hosts", None)  # Those that are drawn are not the roll's.
    elif isinstance(body.get("members"), list):
        body.update({"project_id": "p", "user_id": "u", **body})
        requests = [member for member in body["members"] if isinstance(member, dict)]
        if _random.random() < 0.5:
            for part in (body, *requests):
                for key in part.keys() & _SELDOM_TOGETHER:
                    del part[key]
    elif case.method.upper() == "DELETE" and _random.random() < 0.5:
        case.query = {}  # A `state` that is drawn is seldom the claim's.
    elif case.path == "/traits" and isinstance((case.query or {}).get("name"), str):
        case.query["name"] = _random.choice(["in:", "startswith:"]) + case.query["name"]
    for request in requests:
        if "flavor" in request:
            request.pop("query", None)
        else:
            request.setdefault("query", "")


_world: list[World] = []


@schemathesis.hook
def before_load_schema(context, raw_schema):
    """A document is true of one microversion only, so that header is fixed, and not fuzzed."""
    for methods in raw_schema["paths"].values():
        for operation in methods.values():
            parameters = operation.get("parameters", [])
            parameters[:] = [p for p in parameters if p["name"] != "OpenStack-API-Version"]


@schemathesis.hook
def before_call(context, case, kwargs):
    if not _world:
        _world.append(World())
    (world,) = _world
    segments = case.path.split("/")
    for name in case.path_parameters or ():
        if _mostly():
            collection = segments[segments.index(f"{{{name}}}") - 1]
            case.path_parameters[name] = world.in_path(collection, case.path)
    if _mostly():
        _complete(case)
    case.query = world.grounded(case.query)
    if isinstance(case.body, dict | list):
        case.body = world.grounded(case.body)


@schemathesis.hook
def after_call(context, case, response):
    if case.method.upper() == case.operation.method.upper():
        with Path(os.environ["GROUNDING_LOG"]).open("a") as log:
            print(response.status_code, case.operation.label, file=log)
    if response.status_code < 300 and case.method.upper() != "GET":
        _world.clear()
