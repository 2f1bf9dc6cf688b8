"""The public Python client. It imports nothing of the server.

>>> client = connect()
>>> gpu = build_query({"VCPU": 8, "PGPU": 1})
>>> with client.lease([gpu, gpu], project_id="ml", user_id="ada") as lease:
...     hosts = [member["host"]["name"] for member in lease.members]
"""

from placement.client.claims import NO_ROOM, Lease
from placement.client.client import Client, connect
from placement.client.errors import (
    Error,
    LeaseLost,
    NoServer,
    Refusal,
    Unauthenticated,
    Unreachable,
)
from placement.client.history import EventStream
from placement.client.queries import Group, build_query
from placement.client.transport import Json

__all__ = [
    "NO_ROOM",
    "Client",
    "Error",
    "EventStream",
    "Group",
    "Json",
    "Lease",
    "LeaseLost",
    "NoServer",
    "Refusal",
    "Unauthenticated",
    "Unreachable",
    "build_query",
    "connect",
]
