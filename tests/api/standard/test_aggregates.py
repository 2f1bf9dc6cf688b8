"""Which groups a provider belongs to."""

import pytest

from tests.support.cloud import Cloud
from tests.support.worlds import AGGREGATES

GEN = "resource_provider_generation"
A, B, C = AGGREGATES


def test_before_1_19_the_body_is_a_list_and_the_generation_stands_still(cloud: Cloud) -> None:
    host = cloud.add_host()
    path = f"/resource_providers/{host}/aggregates"
    assert cloud.providers(f"member_of={A}") == []

    reply = cloud.put(path, [C, A, B], version="1.18")

    assert reply.json == {"aggregates": [C, A, B]}
    assert cloud.get(path, version="1.18").json.keys() == {"aggregates"}
    assert (cloud.aggregates(host), cloud.generation(host)) == ({A, B, C}, 0)
    assert cloud.providers(f"member_of={A}") == [host]


def test_from_1_19_every_write_checks_and_bumps_the_generation(cloud: Cloud) -> None:
    path = f"/resource_providers/{cloud.add_host(aggregates=[A, B])}/aggregates"

    cloud.put(path, {"aggregates": [C, B], GEN: 1}, version="1.19")
    same = cloud.put(path, {"aggregates": [C, B], GEN: 2}, version="1.19")
    stale = cloud.put(path, {"aggregates": [], GEN: 2}, status=409)

    assert same.json == {"aggregates": [C, B], GEN: 3}
    assert stale.error_code == "placement.concurrent_update"
    assert "Please update the generation and try again." in stale.detail
    assert sorted(cloud.get(path).json["aggregates"]) == [B, C]


@pytest.mark.parametrize(
    ("version", "body", "cause"),
    [
        ("1.18", {"aggregates": [A], GEN: 0}, "is not of type 'array'"),
        ("1.19", [A], "is not of type 'object'"),
        ("1.18", ["cow"], "'cow' is not a 'uuid'"),
        ("1.18", [A, A], "has non-unique elements"),
        ("1.19", {"aggregates": [A, A.upper()], GEN: 0}, "has non-unique elements"),
    ],
)
def test_a_bad_list_is_refused(sqlite_cloud: Cloud, version: str, body: object, cause: str) -> None:
    path = f"/resource_providers/{sqlite_cloud.add_host()}/aggregates"

    assert cause in sqlite_cloud.put(path, body, version=version, status=400).detail
