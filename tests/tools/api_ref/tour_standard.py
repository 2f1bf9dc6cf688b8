"""The examples of the standard API. They leave the service as they found it."""

from typing import Any

from placement.api.microversions import Version
from placement.api.standard.common import GENERATION
from tests.support.cloud import allocation_body
from tests.tools.api_ref.recorder import Recorder, uuid_of

HOST, GPU, RACK = uuid_of("compute-1"), uuid_of("compute-1_gpu0"), uuid_of("rack-1")
INSTANCE, MIGRATION = uuid_of("instance-1"), uuid_of("migration-1")
OWNER: dict[str, Any] = {"project_id": "physics", "user_id": "alice"}

_HOST, _GPU = f"/resource_providers/{HOST}", f"/resource_providers/{GPU}"
_STOCK = {
    "VCPU": {"total": 16, "allocation_ratio": 4.0},
    "MEMORY_MB": {"total": 65536, "reserved": 512},
}


def tell(show: Recorder) -> None:
    show("GET /")
    for chapter in (_names, _providers, _inventories, _labels, _allocations, _removal):
        chapter(show)


def _names(show: Recorder) -> None:
    show("POST /resource_classes", {"name": "CUSTOM_LICENCE"})
    show("PUT /resource_classes/CUSTOM_FPGA_SLOT")
    show("GET /resource_classes", keep='"VCPU"|"MEMORY_MB"|CUSTOM_')
    show("GET /resource_classes/CUSTOM_LICENCE")
    show("PUT /traits/CUSTOM_FAST_DISK")
    show("GET /traits/CUSTOM_FAST_DISK")
    show("GET /traits?name=in:CUSTOM_FAST_DISK,HW_CPU_X86_AVX2")


def _providers(show: Recorder) -> None:
    show("POST /resource_providers", {"name": "compute-1", "uuid": HOST})
    show(f"GET {_HOST}")
    show("GET /resource_providers?name=compute-1")
    show.cloud.add_host("gpu0", uuid=GPU)
    show(f"PUT {_GPU}", {"name": "compute-1_gpu0", "parent_provider_uuid": HOST})


def _inventories(show: Recorder) -> None:
    show(f"PUT {_HOST}/inventories", {GENERATION: 0, "inventories": _STOCK})
    show(f"GET {_HOST}/inventories")
    show(f"POST {_HOST}/inventories", {"resource_class": "VGPU", "total": 2})
    show(f"PUT {_HOST}/inventories/VGPU", {GENERATION: 2, "total": 4, "max_unit": 1})
    show(f"GET {_HOST}/inventories/VGPU")


def _labels(show: Recorder) -> None:
    traits = ["HW_CPU_X86_AVX2", "CUSTOM_FAST_DISK"]
    show(f"PUT {_HOST}/traits", {GENERATION: 3, "traits": traits})
    show(f"GET {_HOST}/traits")
    body = {GENERATION: 4, "aggregates": [RACK]}
    show(f"PUT {_HOST}/aggregates", body)
    show(f"PUT {_HOST}/aggregates", body, status=409, caption="The generation is out of date.")
    show(f"GET {_HOST}/aggregates")


def _allocations(show: Recorder) -> None:
    small, large = {"VCPU": 2, "MEMORY_MB": 4096}, {"VCPU": 4, "MEMORY_MB": 8192}
    show(f"PUT /allocations/{INSTANCE}", allocation_body({HOST: {**small, "VGPU": 1}}, **OWNER))
    show(f"GET /allocations/{INSTANCE}")

    inventories = {
        HOST: {GENERATION: 6, "inventories": _STOCK},
        GPU: {GENERATION: 0, "inventories": {"VGPU": {"total": 4}}},
    }
    moved = allocation_body({HOST: small, GPU: {"VGPU": 1}}, 1, **OWNER)
    show(
        "POST /reshaper",
        {"inventories": inventories, "allocations": {INSTANCE: moved}},
        caption="`VGPU` moves from a host to its child, with what an instance holds of it.",
    )

    show(
        "GET /allocation_candidates?resources=VCPU:4,MEMORY_MB:8192&resources_gpu=VGPU:1&limit=10",
        caption="CPUs and memory from anywhere in a tree, and a GPU in a group of its own.",
    )
    show(
        "GET /allocation_candidates?resources=VCPU:4",
        version=Version.CANDIDATES,
        caption="At 1.10, where `allocations` is an array.",
    )

    resize = {
        MIGRATION: allocation_body({HOST: small}, consumer_type="MIGRATION", **OWNER),
        INSTANCE: allocation_body({HOST: large, GPU: {"VGPU": 1}}, 2, **OWNER),
    }
    show("POST /allocations", resize, caption="An instance grows. A migration keeps its old size.")
    show(f"GET {_HOST}/allocations")
    show(f"GET {_HOST}/usages")
    show("GET /usages?project_id=physics")


def _removal(show: Recorder) -> None:
    show(f"DELETE /allocations/{MIGRATION}")
    show.cloud.delete(f"/allocations/{INSTANCE}")
    show(f"DELETE {_GPU}/inventories/VGPU")
    show(f"DELETE {_HOST}/inventories")
    show(f"DELETE {_HOST}/traits")
    show(f"DELETE {_GPU}")
    show.cloud.delete(_HOST)
    show("DELETE /traits/CUSTOM_FAST_DISK")
    show("DELETE /resource_classes/CUSTOM_LICENCE")
    show.cloud.delete("/resource_classes/CUSTOM_FPGA_SLOT")
