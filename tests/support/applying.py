"""Calling `/ext/apply`."""

from typing import Any

from tests.support.cloud import Cloud, Reply


def apply(cloud: Cloud, *providers: object, status: Any = 200, **more: object) -> Reply:
    __tracebackhide__ = True
    return cloud.post("/ext/apply", {"providers": providers, **more}, status=status)


def uuid_of(cloud: Cloud, name: str) -> str:
    (uuid,) = cloud.providers(f"name={name}")
    return uuid


def split_gpus(*totals: object, host: str = "cn1") -> dict[str, Any]:
    """The entry that moves a host's VGPU to children named `gpu0` and so on."""
    children = [{"name": f"gpu{n}", "inventories": {"VGPU": t}} for n, t in enumerate(totals)]
    return {"name": host, "inventories": {"VGPU": None}, "children": children}
